"""Decides one case at a time, and explains it."""

from collections.abc import Mapping
from typing import Any

from dss.data.habits import Habits
from dss.engine.cases import CaseReader, Remarks
from dss.engine.decision import Decision
from dss.engine.explain import Explainer
from dss.engine.index import Point
from dss.engine.layout import Layout
from dss.engine.values import described
from dss.engine.verdict import Judge
from dss.rules.model import RuleSet


class Engine:
    """A rule set ready to decide. Raises RuleFileError if a rule has too many alternatives.

    Threads may share it with no lock: what it keeps is stored whole, and is the same whoever makes it.
    """

    def __init__(self, ruleset: RuleSet, *, name: str = "", version: str = "") -> None:
        self.ruleset = ruleset
        self.name = name
        self.version = version
        self.layout = Layout(ruleset)
        self.tested = frozenset(self.layout.first_test)
        self.reader = CaseReader(self.layout.space, ruleset.target.name, self.tested, Habits.of(ruleset))
        self.judge = Judge(self.layout)
        self._explainer = Explainer(self.layout, name, version)
        # The table engine keeps its arrays here, since this module must not import NumPy.
        self.table_cache: Any = None

    def match_input(self, name: str) -> str | None:
        """The input that a key or a column's heading names."""
        return self.reader.match(name)

    def prepare(self) -> None:
        """Does now what would otherwise wait for the first decision that needs it."""
        anywhere: Point = [0.0] * len(self.layout.space.whole)
        for rule in range(len(self.ruleset.rules)):
            self._explainer.form(self.judge.by_rule(rule), anywhere)
        for reader in self.reader.readers:
            reader.labels.nearest("")
        _ = self.layout.splits

    def decide(self, case: Mapping[str, Any], *, ignore_extra: bool = False) -> Decision:
        """The explained decision. A bad case never raises: its status is `invalid`, and `errors` says why."""
        if type(case) is not dict and not isinstance(case, Mapping):
            refusal = Remarks()
            refusal.refuse(None, "wrong-type", f"a case must map input names to values, and not be {described(case)}")
            return self._invalid(refusal)
        point, shown, remarks = self.reader.read(case, ignore_extra)
        if remarks is not None or None in point:
            return self._decide_with_care(point, shown, remarks)
        layout = self.layout
        box = layout.index.first(point)
        verdict = self.judge.by_rule(layout.rule_of[box]) if box >= 0 else self.judge.no_rule
        return Decision(verdict.form or self._explainer.form(verdict, point), shown)

    def _decide_with_care(self, point: Point, shown: list[Any], remarks: Remarks | None) -> Decision:
        layout = self.layout
        new: tuple[int, ...] = ()
        warnings: list[str] = []
        if remarks is not None:
            if remarks.errors:
                return self._invalid(remarks)
            if remarks.new:
                warnings = [remarks.new[d] for d in sorted(remarks.new)]
                new = tuple(sorted(d for d in remarks.new if point[d] is None))
        defaulted = self.reader.complete(point, shown)
        verdict = self.judge.settle(point, new)
        # A default had no say if only later rules test its input.
        last = len(layout.rules) if verdict.rule is None else verdict.rule
        used = [(layout.inputs[d], d) for d in defaulted if layout.first_test[layout.inputs[d]] <= last]
        warnings += verdict.warnings
        return Decision(verdict.form or self._explainer.form(verdict, point), shown, warnings, used)

    def locate(self, case: Mapping[str, Any]) -> tuple[Point, list[Any], tuple[int, ...]]:
        """A valid case's place, its values as they were sent, and the dimensions that have a new label."""
        point, shown, remarks = self.reader.read(case, ignore_extra=True)
        new = tuple(sorted(d for d in remarks.new if point[d] is None)) if remarks else ()
        self.reader.complete(point, shown.copy())
        return point, shown, new

    def passed(self, case: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The rules above the last possible one that a valid case fails, each with the test that stopped it."""
        point, shown, new = self.locate(case)
        verdict = self.judge.settle(point, new)
        self.reader.complete(point.copy(), shown)
        reached = verdict.possible or (verdict.rule,)
        passed = []
        for rule, name in enumerate(self.layout.names[: None if verdict.gap else reached[-1]]):
            if steps := self._explainer.trail(rule).failed(point):
                condition = " OR ".join([step.condition for step in steps])
                values = {step.input: shown[step.dimension] for step in steps}
                passed.append({"rule": name, "condition": condition, "values": values})
        return passed

    def _invalid(self, remarks: Remarks) -> Decision:
        return Decision(self._explainer.invalid(remarks.errors), (), errors=remarks.errors)
