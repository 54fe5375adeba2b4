"""Rules and decisions as HTML for a notebook.

Styles are inline and name no opaque colour, so they follow the notebook's theme and touch nothing else on its page.
"""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import islice
from typing import Any

from dss.drawing.style import one_line
from dss.engine.wording import value_text
from dss.rules.model import Evidence, Rule, RuleSet, Spread
from dss.rules.printer import format_condition
from dss.text import counted

MOST_RULES = 40
MOST_ITEMS = 12
MOST_CHARACTERS = 600

_CELL = "text-align:left;vertical-align:top;padding:.3em .8em;border-top:1px solid #8885;overflow-wrap:break-word"


def rules_html(ruleset: RuleSet, name: str, version: str) -> str:
    """The first rules and the last, which is often the ELSE."""
    rules, names = ruleset.rules, ruleset.rule_names()
    shown = range(len(rules)) if len(rules) <= MOST_RULES else [*range(MOST_RULES - 1), -1]
    rows = [_row(_rule_cells(rules[index], names[index])) for index in shown]
    if hidden := len(rules) - len(rows):
        rows.insert(-1, _row(["…", f"{counted(hidden, 'more rule')}; print() shows them all", "", ""]))
    heading = _row(["rule", "if", f"then {ruleset.target.name}", "evidence"], headings=4)
    return _table(ruleset.title or name, f"{counted(len(rules), 'rule')}, version {version}", [heading, *rows])


def decision_html(decision: Mapping[str, Any]) -> str:
    """From `Decision.to_dict`."""
    chances = sorted((decision["probabilities"] or {}).items(), key=lambda pair: -pair[1])
    parts = {
        "why": [error["message"] for error in decision.get("errors", ())] or [decision["explanation"]],
        "path": [_step(step) for step in decision["path"]],
        "confidence": [] if decision["confidence"] is None else [f"{decision['confidence']:.3f}"],
        "probabilities": [_some(f"{label} {chance:.1%}" for label, chance in chances)],
        "possible": [_some(decision["possible"])],
        "needs": [_some(decision["needs"])],
        "warnings": decision["warnings"],
        "what if": [each["explanation"] for each in decision.get("what_if", ())],
    }
    rows = [_row([title, lines], headings=1) for title, lines in parts.items() if any(lines)]
    outcome = "no decision" if decision["decision"] is None else value_text(decision["decision"])
    return _table(outcome, decision["status"] + (f" by {decision['rule']}" if decision["rule"] else ""), rows)


def _rule_cells(rule: Rule, name: str) -> list[str | list[str]]:
    condition = "otherwise" if rule.otherwise else format_condition(rule.condition)
    outcome = [value_text(rule.outcome), *([f"because {rule.because}"] if rule.because else [])]
    return [name, condition, outcome, _evidence(rule.evidence or {}) if rule.learned else "policy"]


def _evidence(evidence: Evidence) -> str:
    if isinstance(evidence, Spread):
        return f"cases {_count(evidence.count)}, sd {evidence.sd:.4g}"
    ranked = sorted(evidence.items(), key=lambda pair: -pair[1])
    return _some(f"{label}: {_count(weight)}" for label, weight in ranked if weight) or "no cases"


def _count(weight: float) -> str:
    return f"{weight:,.1f}".removesuffix(".0")


def _step(step: Mapping[str, Any]) -> str:
    given = f" ({'by default' if step.get('default') else 'given'} {step['value']})"
    return f"{step['condition']}{'' if step['value'] is None else given}"


def _first(items: Iterable[str]) -> list[str]:
    first = list(islice(items, MOST_ITEMS + 1))
    return first if len(first) <= MOST_ITEMS else [*first[:-1], "…"]


def _some(items: Iterable[str]) -> str:
    return ", ".join(_first(items))


def _text(text: str) -> str:
    return escape(one_line(text, MOST_CHARACTERS))


def _row(cells: Sequence[str | list[str]], headings: int = 0) -> str:
    """A list is the lines of one cell."""
    parts = []
    for index, cell in enumerate(cells):
        tag, lines = "th" if index < headings else "td", [cell] if isinstance(cell, str) else _first(cell)
        parts.append(f'<{tag} style="{_CELL}">{"<br>".join(map(_text, lines))}</{tag}>')
    return f"<tr>{''.join(parts)}</tr>"


def _table(title: str, remark: str, rows: Sequence[str]) -> str:
    # The classes keep MathJax from typesetting what stands between two dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f'<p><strong>{_text(title)}</strong> <span style="opacity:.75">· {_text(remark)}</span></p>'
        f'<table style="border-collapse:collapse;table-layout:auto;margin-left:0">{"".join(rows)}</table></div>'
    )
