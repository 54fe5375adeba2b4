"""Which inputs stay out of the decision log, while edits add, drop and rename them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from dss.api import Rules
from dss.errors import Problem
from dss.rules.completion import declarations
from dss.store.history import History
from dss.text import fold, nearest

_EVERY_REVISION = 2**31 - 1


class Masks:
    def __init__(self, names: Sequence[str], history: History) -> None:
        self._names = names
        self._history = history
        self._inputs_of = lru_cache(100_000)(self._read_inputs)

    def hidden(self, rules: Rules) -> list[str]:
        """The masked inputs and, where another version had one that this lacks, each input that may be it, renamed."""
        declared = {fold(each.name) for each in rules.ruleset.inputs}
        masked = set(map(fold, self._names))
        absent = masked - declared
        for revision in self._history.revisions(rules.name, _EVERY_REVISION) if absent else ():
            if revision.version and absent and absent & (then := self._inputs_of(rules.name, revision.version)):
                masked |= declared - then
                absent -= then
        return [each.name for each in rules.ruleset.inputs if fold(each.name) in masked]

    def idle(self, live: Iterable[Rules]) -> list[Problem]:
        """A mask that names no input is misspelt, or its input has been dropped or renamed."""
        inputs = {each.name for rules in live for each in rules.ruleset.inputs} if self._names else set()
        problems = []
        for name in self._names:
            if inputs and name not in inputs and fold(name) not in map(fold, inputs):
                close = nearest(name, inputs)
                hint = f"Did you mean {close!r}?" if close else "Name one input with each --mask."
                problems.append(Problem("idle-mask", f"no rule set has an input {name!r} to mask", hint))
        return problems

    def _read_inputs(self, name: str, version: str) -> frozenset[str]:
        declared = declarations(self._history.text(name, version) or "")
        return frozenset(fold(each.name) for each in declared.inputs) if declared else frozenset()
