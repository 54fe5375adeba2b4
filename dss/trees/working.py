"""Writes the steps for a terminal, as Markdown or as JSON."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from dss.rules.evidence import readable
from dss.rules.values import format_ordered
from dss.trees.steps import Candidate, Step, Threshold, figure

_HEADINGS = ("input", "gain", "split info", "ratio", "threshold", "")
_MOST_BRANCHES = 24


def steps_text(steps: Sequence[Step], markdown: bool = False) -> str:
    lines: list[str] = []
    for step in steps:
        title, facts = f"Step {step.number}: {' AND '.join(step.path) or 'all cases'}", list(_facts(step))
        table = [_HEADINGS, *map(_row, step.candidates)] if step.candidates else []
        conclusions = [*_cuts(step), _choice(step), *(f"  {line}" for line in _branches(step)), *_prunings(step)]
        if markdown:
            rows = [f"| {' | '.join(map(_escaped, row))} |" for row in table]
            rows = [rows[0], "| --- " * len(_HEADINGS) + "|", *rows[1:], ""] if rows else []
            lines += [f"## {_escaped(title)}", "", *(f"- {_escaped(fact)}" for fact in facts), "", *rows]
            lines += [*(re.sub("^ *", r"\g<0>- ", _escaped(line)) for line in conclusions), ""]
        else:
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            rows = ["  " + "  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in table]
            lines += [title, *(f"  {line}" for line in (*facts, *rows, *conclusions)), ""]
    return "\n".join(lines)


def step_in_words(step: Step, cases: float) -> dict[str, Any]:
    """The same in parts, for a page, with the best inputs first. `cases` are those at the node in the finished tree."""
    conclusions = [_choice(step), *_prunings(step)]
    if not math.isclose(cases, step.cases, rel_tol=1e-3):
        conclusions.append("The grower weighed other cases here than the node now shows, because of costs or pruning.")
    ranked = sorted(step.candidates, key=lambda each: (each.input != step.winner, -(each.gain or 0)))
    table = {"header": _HEADINGS, "rows": list(map(_row, ranked)), "winner": step.winner}
    details = {"facts": list(_facts(step)), "branches": list(_branches(step)), "cuts": list(_cuts(step))}
    return {**table, "conclusions": conclusions, **details}


STEP_FORMATS: dict[str, Callable[[Sequence[Step]], str]] = {
    ".txt": steps_text,
    ".md": lambda steps: steps_text(steps, markdown=True),
    ".json": lambda steps: json.dumps([asdict(step) for step in steps], ensure_ascii=False, indent=1) + "\n",
}


def _number(value: Threshold | None) -> str:
    return value or "" if value is None or isinstance(value, str) else format_ordered(value)


def _weight(weight: float) -> str:
    return format_ordered(round(weight, 3))


def _facts(step: Step) -> Iterator[str]:
    cases = _weight(step.cases)
    if step.measure == "variance":
        yield f"{cases} cases, with the mean {format_ordered(readable(step.counts['mean'], step.impurity**0.5))}"
        yield f"variance = {step.counts['squares']:.6g}/{cases} = {step.impurity:.6g}"
        return
    counts = {label: _weight(weight) for label, weight in step.counts.items() if weight}
    yield f"{cases} cases: {', '.join(f'{count} {label}' for label, count in counts.items())}"
    shares = [f"{count}/{cases}" for count in counts.values()]
    if step.measure == "gini":
        yield f"gini = 1{''.join(f' - ({share})²' for share in shares)} = {figure(step.impurity)}"
    else:
        yield f"entropy ={''.join(f' - {share} log2({share})' for share in shares)} = {figure(step.impurity)}"


def _row(candidate: Candidate) -> tuple[str, ...]:
    figures = ("" if x is None else figure(x) for x in (candidate.gain, candidate.split_information, candidate.ratio))
    verdict = "" if candidate.verdict == "eligible" else candidate.verdict
    return candidate.input, *figures, _number(candidate.threshold), verdict


def _cuts(step: Step) -> Iterator[str]:
    for candidate in step.candidates:
        if candidate.tried:
            tried = ", ".join(f"{_number(threshold)} ({figure(gain)})" for threshold, gain in candidate.tried)
            more = (
                f" and {candidate.cuts - len(candidate.tried):,} more" if candidate.cuts > len(candidate.tried) else ""
            )
            penalty = f"; less a penalty of {figure(candidate.penalty)}" if candidate.penalty else ""
            yield f"cuts of {candidate.input} (gain): {tried}{more}{penalty}"


def _choice(step: Step) -> str:
    return f"{f'Test {step.winner}' if step.winner else 'A leaf'}: {'; '.join(step.reasons)}."


def _branches(step: Step) -> Iterator[str]:
    for part in step.branches[:_MOST_BRANCHES]:
        share = f"{_weight(part.cases)}/{_weight(step.cases)}"
        yield f"{part.test}: {share} of the cases, {step.measure} {figure(part.impurity)}"
    if len(step.branches) > _MOST_BRANCHES:
        yield f"other branches: {len(step.branches) - _MOST_BRANCHES:,}"


def _prunings(step: Step) -> Iterator[str]:
    for comparison in step.pruning:
        figures = ", ".join(f"{name.replace('_', ' ')} {figure(value)}" for name, value in comparison.figures.items())
        yield f"{comparison.method[:1].upper()}{comparison.method[1:]}: {figures}; {comparison.verdict}."


def _escaped(text: str) -> str:
    """Names and labels stay text, whatever marks they hold."""
    return re.sub(r"[\\`*_\[\]<>|&#~$]", r"\\\g<0>", " ".join(text.splitlines()))
