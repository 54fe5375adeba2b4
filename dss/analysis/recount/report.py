"""What a recount did, for programs and for people."""

from dataclasses import asdict, dataclass
from typing import Any

from dss.engine.wording import listed, percent, rounded, value_text
from dss.rules.model import Outcome
from dss.text import counted


@dataclass(frozen=True)
class Fit:
    """The share of cases that were decided rightly or, for a number, the root of the mean squared error."""

    accuracy: float | None = None
    rmse: float | None = None

    def __str__(self) -> str:
        if self.rmse is not None:
            return f"RMSE {rounded(self.rmse)}"
        return "no decision" if self.accuracy is None else f"{percent(self.accuracy)} right"


@dataclass(frozen=True)
class PolicyRecord:
    """The cases that a policy alone decides, how it fares on them, and how the learned rules would."""

    rule: str
    cases: float
    fit: Fit
    learned_fit: Fit | None

    def __str__(self) -> str:
        if not self.cases:
            return f"{self.rule} decides no case"
        cases = f"{rounded(self.cases)} case{'s' * (self.cases != 1)}"
        rival = f" (the learned rules: {self.learned_fit})" if self.learned_fit else ""
        return f"{self.rule} decides {cases}: {self.fit}{rival}"


@dataclass(frozen=True)
class Recount:
    """`changed` names the rules whose evidence was rewritten, those `adopted` among them.

    `contradicted` holds the rules whose evidence now speaks for another class, and that class.
    """

    rows: int
    learned: int
    changed: list[str]
    adopted: list[str]
    contradicted: dict[str, Outcome]
    policies: list[PolicyRecord]
    notices: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def text(self) -> str:
        changed = f"new evidence for {len(self.changed):,}" if self.changed else "no evidence changed"
        lines = [f"Counted {counted(self.rows, 'row')} for {counted(self.learned, 'learned rule')}: {changed}."]
        if self.adopted:
            lines.append(f"Adopted {listed(self.adopted)}, which learning again will now replace.")
        if self.contradicted:
            rules = [f"{rule} ({value_text(outcome)})" for rule, outcome in self.contradicted.items()]
            lines.append(f"The evidence now favours another outcome in {listed(rules, most=8)}.")
        if self.policies:
            lines += ["Policies, left as they are:", *(f"  {policy}" for policy in self.policies)]
        return "\n".join(lines)
