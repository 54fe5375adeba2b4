"""A rule file as data. Places in the source take no part in equality, so a reprinted file equals its original."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from dss.rules.conditions import Condition, tested_inputs
from dss.rules.tag import evidence_tag
from dss.rules.values import Kind, Value

Outcome = str | float
# Start and end, as offsets into the text that `normalise_source` gives.
Span = tuple[int, int]


class Remark(NamedTuple):
    """A comment within a statement or just behind it, which follows the first `after` of its words."""

    text: str
    after: int
    own_line: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """`comments` are the lines above the statement, each without its `#` and the space after that.

    `gaps` holds the index of each of them that has an empty line below it.
    """

    comments: tuple[str, ...] = ()
    line: int | None = field(default=None, compare=False)
    span: Span | None = field(default=None, compare=False, repr=False)
    gaps: tuple[int, ...] = field(default=(), compare=False, repr=False)
    remarks: tuple[Remark, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Input(Statement):
    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    open: bool = False
    low: float | None = None
    high: float | None = None
    fixed: bool = False
    default: Value | None = None


@dataclass(frozen=True, slots=True)
class Target(Statement):
    """What is decided: one of `labels`, or a number if `kind` is NUMBER."""

    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    costs: Mapping[str, float] = field(default_factory=dict)
    open: bool = False


@dataclass(frozen=True, slots=True)
class Spread:
    """The evidence for a numeric outcome."""

    count: float
    mean: float
    sd: float


# An empty mapping stands for a leaf that no case reached, whatever the target's kind.
Evidence = Mapping[str, float] | Spread


@dataclass(frozen=True, slots=True)
class Rule(Statement):
    """An IF-THEN rule or, with `otherwise`, the closing ELSE, whose condition is ALWAYS."""

    condition: Condition
    outcome: Outcome
    name: str | None = None
    because: str | None = None
    evidence: Evidence | None = None
    tag: str | None = None
    otherwise: bool = False
    # From EVIDENCE to the end of the tag, so that it can be rewritten in place.
    evidence_span: Span | None = field(default=None, compare=False, repr=False)

    @property
    def learned(self) -> bool:
        """Whether the evidence is fresh. Any other rule is a policy."""
        return self.evidence is not None and self.tag == evidence_tag(self.condition, self.outcome)


@dataclass(frozen=True, slots=True)
class RuleTest(Statement):
    """A TEST, which expects either an outcome or a status."""

    title: str
    given: Mapping[str, Value]
    outcome: Outcome | None = None
    status: str | None = None


@dataclass(frozen=True, slots=True)
class RuleSet:
    """Type-checked rules: each name and label in them is spelt as declared. A sketch has no `title`."""

    title: str | None
    inputs: tuple[Input, ...]
    target: Target
    rules: tuple[Rule, ...]
    tests: tuple[RuleTest, ...] = ()
    comments: tuple[str, ...] = ()
    source: str | None = field(default=None, compare=False)
    # These carry the comments of the RULESET line (but for `comments`), of END, and of what is below END.
    header: Statement = field(default=Statement(), compare=False, repr=False)
    end: Statement = field(default=Statement(), compare=False, repr=False)
    footer: Statement = field(default=Statement(), compare=False, repr=False)

    def rule_names(self) -> list[str]:
        """What a decision calls each rule: its name, `ELSE`, or else its position, as in `#3`."""
        return [rule.name or ("ELSE" if rule.otherwise else f"#{i}") for i, rule in enumerate(self.rules, 1)]

    def condition_count(self) -> int:
        """One for each input that a rule tests, so that a range or a set counts once."""
        return sum(len(tested_inputs(rule.condition)) for rule in self.rules)
