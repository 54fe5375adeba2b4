"""What the engine made of cases whose right answer is known."""

from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dss.data.arrays import to_numpy
from dss.data.dataset import Column, Dataset
from dss.engine.engine import Engine
from dss.engine.table import score_columns
from dss.engine.verdict import Status
from dss.rules.model import RuleSet

STATUSES: tuple[str, ...] = get_args(Status)


class Decisions(NamedTuple):
    """An entry for each case. Classes, statuses and rules are given by position, with -1 or NaN for none."""

    actual: NDArray[Any]
    weights: NDArray[np.float64]
    decided: NDArray[Any]
    statuses: NDArray[np.int32]
    rules: NDArray[np.int32]

    @classmethod
    def of(cls, scored: pa.Table, ruleset: RuleSet, target: Column, weights: NDArray[np.float64]) -> Decisions:
        """From the engine's columns. `target` has every class of the rules among its labels."""
        outcomes = scored["decision"]
        decided = to_numpy(outcomes, np.float64, np.nan) if target.kind.ordered else _positions(outcomes, target.labels)
        statuses, rules = _positions(scored["status"], STATUSES), _positions(scored["rule"], ruleset.rule_names())
        return cls(target.values, weights, decided, statuses, rules)

    @classmethod
    def on(cls, data: Dataset, engine: Engine) -> Decisions:
        scored = score_columns(engine, {column.name: column for column in data.inputs}, len(data))
        return cls.of(scored, engine.ruleset, data.target, data.weights)

    @classmethod
    def joined(cls, parts: Sequence[Decisions]) -> Decisions:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: NDArray[Any]) -> Decisions:
        return Decisions(*(field[rows] for field in self))

    def invalid(self) -> NDArray[np.bool_]:
        return np.equal(self.statuses, STATUSES.index("invalid"))


def _positions(column: pa.ChunkedArray, words: Sequence[str]) -> NDArray[np.int32]:
    coded, places = column.combine_chunks(), {word: place for place, word in enumerate(words)}
    lookup = np.array([*(places[word] for word in coded.dictionary.to_pylist()), -1], np.int32)
    return lookup.take(to_numpy(coded.indices, np.int32, -1))
