"""`dss decide`: one explained decision."""

from typing import Any

import click

from dss.cli.output import json_option, show, show_json


@click.command()
@click.argument("rules")
@click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--ignore-extra", is_flag=True, help="Skip names that are not inputs, instead of refusing them.")
@json_option
def decide(rules: str, values: tuple[str, ...], ignore_extra: bool, as_json: bool) -> None:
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
    engine = load(rules).engine
    case: dict[str, str] = {}
    for value in values:
        # A name may hold `=` just as a value may, so the first cut that gives an input's name wins.
        pairs = [(value[:i], value[i + 1 :]) for i, character in enumerate(value) if character == "="]
        pairs += [(name.strip("`"), text) for name, text in pairs]
        name, text = next((pair for pair in pairs if engine.match_input(pair[0])), pairs[0])
        if name in case:
            raise click.UsageError(f"{name!r} is given twice. Give each input once.")
        case[name] = text
    decision = engine.decide(case, ignore_extra=ignore_extra).to_dict()
    if as_json:
        show_json(decision)
    else:
        show(_report(decision, engine.ruleset.target.name))
    if decision["status"] == "invalid":
        click.get_current_context().exit(1)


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
    heading = f"{target}: no decision" if outcome is None else f"{target} = {value_text(outcome)}"
    return "\n".join([heading, *(f"  {label:<11} {text}" for label, text in rows)])


def _step(step: dict[str, Any]) -> str:
    if step["value"] is None:
        return str(step["condition"])
    return f"{step['condition']}  ({'by default' if step.get('default') else 'given'} {step['value']})"
