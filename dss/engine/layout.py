"""A rule set laid out for deciding: its boxes in order, their index, and the tree behind its learned rules."""

from bisect import bisect_left
from functools import cached_property

from dss.engine.index import Index
from dss.engine.splits import NO_TREE, Splits, rebuild
from dss.rules.boxes_space import Space
from dss.rules.conditions import tested_inputs
from dss.rules.model import Evidence, RuleSet


class Layout:
    """What only unknowns need is made on first use. Threads that race to make it all make the same."""

    def __init__(self, ruleset: RuleSet) -> None:
        self.rules = ruleset.rules
        self.target = ruleset.target
        self.names = ruleset.rule_names()
        self.space = Space(ruleset)
        self.inputs = list(self.space.dimensions)
        by_rule = self.space.rule_boxes(ruleset)
        self.boxes = [box for boxes in by_rule for box in boxes]
        self.rule_of = [i for i, boxes in enumerate(by_rule) for _ in boxes]
        self.index = Index(self.boxes)
        self.outcomes = [rule.outcome for rule in self.rules]
        self.class_order = {label: i for i, label in enumerate(self.target.labels)}
        # For each input that is tested, the first rule that tests it.
        self.first_test: dict[str, int] = {}
        for i, rule in enumerate(self.rules):
            for name in tested_inputs(rule.condition):
                self.first_test.setdefault(name, i)

    @cached_property
    def evidence(self) -> list[Evidence | None]:
        """Each rule's evidence if it is fresh, and None for a policy."""
        return [rule.evidence if rule.learned else None for rule in self.rules]

    @cached_property
    def splits(self) -> Splits:
        """The tree of all the rules or, failing that, of the learned ones. A policy in it has no weight.

        An edited outcome, or a decision table typed by hand, so keeps the proof that the rules do not overlap.
        """
        every = [box for box, rule in enumerate(self.rule_of) if not self.rules[rule].otherwise]
        learned = [box for box in every if self.evidence[self.rule_of[box]] is not None]
        splits = self._tree_of(every)
        if splits is NO_TREE and learned != every:
            splits = self._tree_of(learned)
        return self._tree_below_adopted(learned) if splits is NO_TREE else splits

    def _tree_below_adopted(self, learned: list[int]) -> Splits:
        """A policy that was given evidence overlaps the leaves below it, which still form their tree."""
        if not learned or (self.rules[-1].otherwise and self.evidence[-1]):
            # An ELSE that decides past cases closes an ordered list.
            return NO_TREE
        starts = range(len(learned) // 2 + 1)
        start = bisect_left(starts, True, 1, key=lambda start: self._tree_of(learned[start:]) is not NO_TREE)
        return self._tree_of(learned[start:]) if start in starts else NO_TREE

    def _tree_of(self, boxes: list[int]) -> Splits:
        if len({self.rule_of[box] for box in boxes}) < len(boxes):
            return NO_TREE
        evidence = {box: self.evidence[self.rule_of[box]] or {} for box in boxes}
        return rebuild({box: self.boxes[box] for box in boxes}, evidence, self.space.whole)

    def tests(self, rule: int, dimensions: tuple[int, ...]) -> bool:
        return not {self.inputs[d] for d in dimensions}.isdisjoint(tested_inputs(self.rules[rule].condition))
