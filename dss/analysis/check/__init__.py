"""Checks a rule set: runs its tests, and finds what its rules do that their author may not have meant."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from dss.analysis.check.faults import RuleFaults
from dss.analysis.check.findings import SEVERITIES, Finding, Report
from dss.analysis.cover import Cover, Steps
from dss.analysis.regions import Regions, merged, shares
from dss.data.options import ReadOptions
from dss.engine.engine import Engine
from dss.engine.testing import failed_tests
from dss.engine.wording import listed
from dss.errors import RuleFileError
from dss.rules.boxes import Box, OutOfSteps
from dss.rules.conditions import tested_inputs
from dss.rules.parser import parse_ruleset
from dss.rules.printer import format_name
from dss.text import counted

if TYPE_CHECKING:
    from dss.analysis.check.census import Census

__all__ = ["Finding", "Report", "check", "check_text"]

MAX_GAPS = 10_000


def check_text(text: str, source: str | None = None, data: Any = None, reading: ReadOptions | None = None) -> Report:
    """Like `check`, but syntax and type errors are findings too."""
    try:
        engine = Engine(parse_ruleset(text, source))
    except RuleFileError as error:
        return Report([Finding.of(problem) for problem in error.problems], source)
    return check(engine, data, reading)


def check(engine: Engine, data: Any = None, reading: ReadOptions | None = None) -> Report:
    """`data` is a table or a file of cases. Raises DataError if that cannot be read."""
    ruleset, cover = engine.ruleset, Cover.of(engine)
    regions, steps = Regions(cover.space, ruleset), Steps(len(cover.boxes))
    gaps, finished = _find_gaps(cover, steps)
    census = None
    if data is not None:
        from dss.analysis.check.census import take_census

        census = take_census(engine, gaps, data, reading or ReadOptions())
    findings = [Finding.of(problem) for problem in failed_tests(engine)]
    findings += RuleFaults(engine, cover, regions, steps)
    findings += _lacking_inputs(engine, census.lacking if census else set())
    findings += _gap_findings(engine, regions, gaps, finished, census)
    findings += _untested(engine)
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return Report(findings, ruleset.source, len(ruleset.rules), len(ruleset.tests), census.notices if census else [])


def _find_gaps(cover: Cover, steps: Steps) -> tuple[list[Box], bool]:
    """The gaps, and whether they are all that there are."""
    if {} in cover.boxes:
        return [], True
    pieces: list[Box] = []
    try:
        with steps.question() as budget:
            pieces.extend(islice(cover.remainder({}, cover.all, budget), MAX_GAPS + 1))
        finished = len(pieces) <= MAX_GAPS
    except OutOfSteps:
        finished = False
    return merged(pieces[:MAX_GAPS], cover.space.whole), finished


def _gap_findings(
    engine: Engine, regions: Regions, gaps: list[Box], finished: bool, census: Census | None
) -> Iterator[Finding]:
    # A gap has no line of its own, so it is put where an ELSE would close it.
    ruleset = engine.ruleset
    line = ruleset.rules[-1].line if ruleset.rules else ruleset.target.line
    sizes = shares(gaps, regions.space.whole)
    for i in sorted(range(len(gaps)), key=lambda i: (-census.rows[i] if census else 0, -sizes[i])):
        when, rows = regions.text(gaps[i]), census.rows[i] if census else None
        message = f"no rule holds when {when}" + ("" if rows is None else f" ({counted(rows, 'row')} of the data)")
        yield Finding("gap", "warning", line, message, regions.example(gaps[i]), when=when, rows=rows)
    if not finished:
        message = f"it is not proved that there is no {'other ' * bool(gaps)}gap: the search reached its limit"
        yield Finding("not-proved", "warning", line, message, hint="An ELSE closes every gap.")


def _lacking_inputs(engine: Engine, lacking: set[str]) -> Iterator[Finding]:
    layout = engine.layout
    for rule, name, evidence in zip(layout.rules, layout.names, layout.evidence, strict=True):
        if lacking and evidence is None and (absent := [n for n in tested_inputs(rule.condition) if n in lacking]):
            message = f"the policy {name} tests {listed([*map(format_name, absent)])}, which no row of the data has"
            hint = "The data cannot show how this rule fares. See that real cases will give the input."
            yield Finding("not-in-data", "warning", rule.line, message, hint=hint, rules=(name,))


def _untested(engine: Engine) -> Iterator[Finding]:
    """A test covers the rule that decides its case."""
    ruleset, names = engine.ruleset, engine.layout.names
    if ruleset.tests:
        covered = {engine.decide(test.given).rule for test in ruleset.tests}
        for rule, name in zip(ruleset.rules, names, strict=True):
            if name not in covered:
                message = f"no test covers {'the' if rule.otherwise else 'rule'} {name}"
                yield Finding("untested", "info", rule.line, message, rules=(name,))
    elif ruleset.rules:
        message = "the file has no TEST, so no rule is covered"
        yield Finding("untested", "info", ruleset.rules[0].line, message, rules=tuple(names))
