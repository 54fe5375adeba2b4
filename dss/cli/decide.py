"""`dss decide`: one explained decision."""

import sys
from typing import TYPE_CHECKING, Any

import click

from dss.cli.output import json_option, show, show_json
from dss.text import printable

if TYPE_CHECKING:
    from dss.engine.engine import Engine
    from dss.rules.model import Input

# Of the rules that a case passed, in the report for people.
_PASSED = 12


@click.command()
@click.argument("rules")
@click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--full", is_flag=True, help="Add the rules that were passed, and what would give another outcome.")
@click.option("--ask", is_flag=True, help="Ask for the inputs that still matter, until the outcome is certain.")
@click.option("--ignore-extra", is_flag=True, help="Skip names that are not inputs, instead of refusing them.")
@json_option
def decide(rules: str, values: tuple[str, ...], full: bool, ask: bool, ignore_extra: bool, as_json: bool) -> None:
    """Decide one case by the rule file RULES, and say why.

    An input that you leave out is unknown. The exit status is 1 if the case is invalid.

    \b
    Example:
      dss decide loans.rules age=41 "monthly income=3200" housing=own
    """
    from dss.api import load

    for value in values:
        if "=" not in value:
            raise click.UsageError(f"{value!r} is not NAME=VALUE. Quote a pair that has spaces: 'monthly income=3200'")
    loaded = load(rules)
    engine = loaded.engine
    case: dict[str, str] = {}
    for value in values:
        # A name may hold `=` just as a value may, so the first cut that gives an input's name wins.
        pairs = [(value[:i], value[i + 1 :]) for i, character in enumerate(value) if character == "="]
        pairs += [(name.strip("`"), text) for name, text in pairs]
        name, text = next((pair for pair in pairs if engine.match_input(pair[0])), pairs[0])
        if name in case:
            raise click.UsageError(f"{name!r} is given twice. Give each input once.")
        case[name] = text
    if ask and engine.decide(case, ignore_extra=ignore_extra).status != "invalid":
        _interview(engine, case)
    decision = loaded.decide(case, full=full, ignore_extra=ignore_extra).to_dict()
    if as_json:
        show_json(decision)
    else:
        show(_report(decision, engine.ruleset.target.name))
    if decision["status"] == "invalid":
        click.get_current_context().exit(1)


def _interview(engine: Engine, case: dict[str, str]) -> None:
    """Adds the answers to `case`. Questions go to standard error, so that the result can be piped."""
    from dss.engine.interview import next_question

    doubted = None
    while declared := next_question(engine, case):
        click.echo(printable(_question(declared)), nl=False, err=True)
        line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace") if sys.stdin else ""
        if not line or not sys.stdin.isatty():
            click.echo(printable(line.strip()), err=True)
        if not line:
            return
        answer = {declared.name: line.strip()}
        *_, remarks = engine.reader.read(answer, ignore_extra=False)
        if remarks and remarks.errors:
            click.echo(printable(f"  {remarks.errors[0]['message']}"), err=True)
        elif remarks and remarks.new and answer != doubted:
            doubted = answer
            click.echo(printable(f"  {min(remarks.new.values())}; type it again if it is right"), err=True)
        else:
            case |= answer


def _question(declared: Input) -> str:
    from dss.engine.values import wanted
    from dss.engine.wording import value_text

    blank = "if unknown" if declared.default is None else f"for {value_text(declared.default)}"
    return f"{declared.name} ({wanted(declared)}; blank {blank})? "


def _report(decision: dict[str, Any], target: str) -> str:
    from dss.engine.wording import listed, value_text

    outcome = decision["decision"]
    rows = [("status", decision["status"])]
    if decision["rule"]:
        rows.append(("rule", decision["rule"]))
    if decision["confidence"] is not None:
        rows.append(("confidence", f"{decision['confidence']:.3f}"))
    rows += [("error", error["message"]) for error in decision.get("errors", ())]
    if decision["status"] != "invalid":
        rows.append(("why", decision["explanation"]))
    rows += [("" if i else "path", _step(step)) for i, step in enumerate(decision["path"])]
    if decision["possible"]:
        rows.append(("possible", listed(decision["possible"], most=12)))
    if decision["needs"]:
        rows.append(("needs", ", ".join(decision["needs"])))
    rows += [("warning", warning) for warning in decision["warnings"]]
    passed = [_passed(each) for each in decision.get("passed", ())]
    if len(passed) > _PASSED:
        # Policies stand at the top, and the rules most like the one that decided just above it.
        passed[_PASSED // 2 : -_PASSED // 2] = [f"... {len(passed) - _PASSED:,} more, which --json lists"]
    rows += [("" if i else "passed", text) for i, text in enumerate(passed)]
    rows += [("" if i else "what if", _what_if(each)) for i, each in enumerate(decision.get("what_if", ()))]
    heading = f"{target}: no decision" if outcome is None else f"{target} = {value_text(outcome)}"
    return "\n".join([heading, *(f"  {label:<11} {text}" for label, text in rows)])


def _passed(passed: dict[str, Any]) -> str:
    values = [f"{name} is {'missing' if value is None else value}" for name, value in passed["values"].items()]
    return f"{passed['rule']} needs {passed['condition']}, but {' and '.join(values)}"


def _what_if(what_if: dict[str, Any]) -> str:
    doubt = " (not proved to be the least change)" if what_if["changes"] and not what_if["proved"] else ""
    return f"{what_if['explanation']}{doubt}"


def _step(step: dict[str, Any]) -> str:
    if step["value"] is None:
        return str(step["condition"])
    return f"{step['condition']}  ({'by default' if step.get('default') else 'given'} {step['value']})"
