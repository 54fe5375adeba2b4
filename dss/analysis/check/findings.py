"""What a check finds, and its report."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from dss.analysis.regions import Case, case_text
from dss.errors import Problem
from dss.text import counted

Severity = Literal["error", "warning", "info"]

SEVERITIES = ("error", "warning", "info")
# Of one code, in the report for people.
SHOWN = 10


@dataclass(frozen=True, slots=True)
class Finding:
    """`rules` names the rule that it is about, then any others that take part. `when` and `rows` are a gap's."""

    code: str
    severity: Severity
    line: int | None
    message: str
    example: Case | None = None
    hint: str = ""
    rules: tuple[str, ...] = ()
    when: str | None = None
    rows: int | None = None
    column: int | None = None
    excerpt: str | None = None

    @classmethod
    def of(cls, problem: Problem) -> Finding:
        place: dict[str, Any] = {"column": problem.column, "excerpt": problem.excerpt}
        return cls(problem.code, "error", problem.line, problem.message, hint=problem.hint, **place)

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__} | {"rules": list(self.rules)}

    def text(self, source: str | None) -> str:
        message = f"{self.severity}: {self.message} [{self.code}]"
        hint = self.hint if self.example is None else f"For example: {case_text(self.example)}\n  {self.hint}".rstrip()
        return str(Problem(self.code, message, hint, source, self.line, self.column, self.excerpt))


@dataclass(frozen=True, slots=True)
class Report:
    """The findings, the gravest first. `rules` and `tests` are counts, and None if the file did not load."""

    findings: list[Finding]
    source: str | None = None
    rules: int | None = None
    tests: int | None = None
    notices: list[str] = field(default_factory=list)

    @property
    def proved(self) -> bool:
        """Whether every question was settled, so that no finding is missing."""
        return self.rules is not None and all(finding.code != "not-proved" for finding in self.findings)

    def ok(self, strict: bool = False) -> bool:
        faults = ("error", "warning") if strict else ("error",)
        return all(finding.severity not in faults for finding in self.findings)

    def to_dict(self) -> dict[str, Any]:
        findings = [finding.to_dict() for finding in self.findings]
        counts = {"rules": self.rules, "tests": self.tests}
        return {"ok": self.ok(), "proved": self.proved, **counts, "findings": findings, "notices": self.notices}

    def text(self) -> str:
        lines = []
        seen: Counter[tuple[str, str]] = Counter()
        for finding in self.findings:
            seen[finding.severity, finding.code] += 1
            if seen[finding.severity, finding.code] <= SHOWN or finding.severity == "error":
                lines.append(finding.text(self.source))
        for (severity, code), number in seen.items():
            if number > SHOWN and severity != "error":
                lines.append(f"{severity}: and {number - SHOWN:,} more, which --json lists [{code}]")
        return "\n".join([*lines, self._summary()])

    def _summary(self) -> str:
        totals = Counter(finding.severity for finding in self.findings)
        found = f"{counted(totals['error'], 'error')}, {counted(totals['warning'], 'warning')}"
        if self.rules is None:
            return f"The file does not load: {counted(totals['error'], 'error')}."
        checked = f"{counted(self.rules, 'rule')} and {counted(self.tests or 0, 'test')}"
        return f"Checked {checked}: {found}." if self.proved else f"Not proved: {checked} have at least {found}."
