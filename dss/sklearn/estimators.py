"""Estimators that learn as `dss learn` does, and predict as `dss score` does."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from dss.data.arrays import from_numpy, strings, to_numpy
from dss.data.dataset import Dataset
from dss.data.opening import OpenTable
from dss.data.options import ReadOptions
from dss.data.table import Batch, Cells, Field, Table
from dss.engine.table import score_columns
from dss.errors import DssError, Problem
from dss.learner import Learner
from dss.learning import learn_from
from dss.rules.model import RuleSet
from dss.rules.values import Kind
from dss.scoring import Scorer
from dss.sklearn.tables import (
    as_learned,
    class_labels,
    encode_classes,
    features,
    frame_or_array,
    target_name,
    target_values,
    weighted_table,
)
from dss.trees.tree import Tree

MOST_REPEATS = 1_000_000
_READING = ("ignore", "use", "types", "missing", "decimal", "date_format")
# Enough for argmax to find the decided class among equals.
_EDGE = 1e-12


class EstimatorError(DssError, ValueError):
    """scikit-learn's callers expect a ValueError for bad data or options."""


@contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except DssError as error:
        raise EstimatorError(*error.problems) from error.__cause__


class _CaseLearner(Learner):
    """Where pruning holds rows out, a row of weight 3 is three cases to draw from, and their order has no say."""

    def fit(self, data: Dataset) -> tuple[RuleSet, Tree | None]:
        if {**self.shared, **self.options}["prune"] in ("cost-complexity", "reduced-error"):
            rows = np.lexsort([column.values for column in (*data.inputs, data.target)])
            if data.weights.sum() <= MOST_REPEATS and not (data.weights % 1).any():
                rows = rows.repeat(data.weights[rows].astype(np.intp))
                data = replace(data, weights=np.ones(len(data)))
            data = data.take(rows)
        return super().fit(data)


class _RuleEstimator(BaseEstimator):  # type: ignore[misc]
    """A plugin's options cannot be listed in a signature, so any keyword is a parameter, and `fit` checks it."""

    algorithm: str

    def __init__(self, algorithm: str, **options: Any) -> None:
        self.set_params(algorithm=algorithm, **options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key == key.strip("_")}

    def set_params(self, **params: Any) -> Self:
        self.__dict__.update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "rules_")

    @_as_value_errors()
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learns `rules_`. A row's weight is the number of cases that it stands for."""
        self.__dict__.pop("rules_", None)
        X, _ = validate_data(self, frame_or_array(X), y, skip_check_array=True)
        names = list(getattr(self, "feature_names_in_", [f"x{index}" for index in range(X.shape[1])]))
        name, y = target_name(y, names), target_values(y)
        weights = np.ones(len(y)) if sample_weight is None else _checked_weights(sample_weight)
        check_consistent_length(X, y, weights)

        options = {key: value for key, value in self.get_params().items() if value is not None and key != "algorithm"}
        reading = ReadOptions(target=name, **{key: options.pop(key) for key in _READING if key in options})
        target, outcomes = self._read_target(reading, y, weights)
        if target.kind is Kind.NUMBER:
            reading = replace(reading, types={**reading.types, name: "number"})
        fields, columns = features(X, names, range(len(names)))
        table = weighted_table([*fields, target], [*columns, outcomes], weights)
        learned = learn_from(table, reading, _CaseLearner.named(self.algorithm, options))
        self._names, self.rules_ = learned.data.names, learned.rules
        return self

    def _read_target(self, reading: ReadOptions, y: NDArray[Any], weights: NDArray[np.float64]) -> tuple[Field, Cells]:
        """Also notes what to answer for a row that the rules cannot decide."""
        raise NotImplementedError

    @_as_value_errors()
    def _score(self, X: Any, probabilities: Sequence[str] = ()) -> pa.Table:
        """The engine's columns. Only the features that a rule tests are read."""
        X = validate_data(self, frame_or_array(X), reset=False, skip_check_array=True)
        engine = self.rules_.engine
        fields, columns = features(X, self._names, (i for i, name in enumerate(self._names) if name in engine.tested))
        declared = {each.name: each for each in engine.ruleset.inputs}
        columns = [as_learned(cells, declared[field.name]) for field, cells in zip(fields, columns, strict=True)]
        table = OpenTable(Table(fields, lambda: iter([Batch(columns)])))
        inputs = Scorer(engine, table, ReadOptions()).read_inputs(next(table.batches(), Batch([])).columns)
        scored = score_columns(engine, inputs, X.shape[0], probabilities)
        if scored["decision"].null_count and (row := scored["status"].cast(pa.string()).index("invalid").as_py()) >= 0:
            message = f"row {row + 1} of X: {scored['warnings'][row].as_py()}"
            raise DssError(Problem("invalid-row", message, "Correct it, or make it None or NaN for a gap."))
        return scored


class RuleClassifier(ClassifierMixin, _RuleEstimator):  # type: ignore[misc]
    """Learns IF-THEN rules that decide a class, and keeps them in `rules_`.

    `algorithm` is any that `dss plugins` lists, and `options` are its own, `cost`, and those of reading a column.
    """

    def __init__(self, algorithm: str = "c45", **options: Any) -> None:
        super().__init__(algorithm, **options)

    def predict(self, X: Any) -> NDArray[Any]:
        """The rules' decisions. A row that they cannot decide gets the likeliest class of the training rows."""
        check_is_fitted(self)
        decided = to_numpy(self._score(X)["decision"].chunk(0).indices, np.int32, -1)
        classes: NDArray[Any] = self.classes_[[*self._declared(), int((self._prior * self._costs()).argmax())]]
        return classes.take(decided, mode="wrap")

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The engine's probabilities, weighted by any `cost`. The greatest in each row is the one of `predict`."""
        check_is_fitted(self)
        declared, labels = self._declared(), self.rules_.ruleset.target.labels
        scored = self._score(X, labels)
        decided = np.array([*declared, -1])[to_numpy(scored["decision"].chunk(0).indices, np.int32, -1)]
        chances = np.zeros((len(scored), len(self.classes_)), order="F")
        for index, column in zip(declared, scored.columns[-len(labels) :], strict=True):
            chances[:, index] = to_numpy(column, np.float64)
        chances[decided < 0] = self._prior
        unsupported = np.flatnonzero(~chances.any(axis=1))
        chances[unsupported, decided[unsupported]] = 1
        chances *= self._costs()
        _put_first(chances, decided)
        chances /= chances.sum(axis=1, keepdims=True)
        return chances

    def _read_target(self, reading: ReadOptions, y: NDArray[Any], weights: NDArray[np.float64]) -> tuple[Field, Cells]:
        self.classes_, codes = encode_classes(y)
        self._labels = class_labels(self.classes_, reading.missing)
        self._prior = np.bincount(codes, weights) / weights.sum()
        cells = pa.DictionaryArray.from_arrays(from_numpy(codes), strings(self._labels))
        return Field(str(reading.target), Kind.LABELS, self._labels), cells

    def _declared(self) -> list[int]:
        """The index in `classes_` of each class of the rules."""
        places = {label: index for index, label in enumerate(self._labels)}
        return [places[label] for label in self.rules_.ruleset.target.labels]

    def _costs(self) -> NDArray[np.float64]:
        return np.array([self.rules_.ruleset.target.costs.get(label, 1.0) for label in self._labels])


class RuleRegressor(RegressorMixin, _RuleEstimator):  # type: ignore[misc]
    """Learns IF-THEN rules that decide a number, and keeps them in `rules_`.

    `algorithm` is any that predicts numbers, and `options` are its own, and those of reading a column.
    """

    def __init__(self, algorithm: str = "cart", **options: Any) -> None:
        super().__init__(algorithm, **options)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The rules' decisions. A row that they cannot decide gets the mean of the training rows."""
        check_is_fitted(self)
        return to_numpy(self._score(X)["decision"], np.float64, self._mean)

    def _read_target(self, reading: ReadOptions, y: NDArray[Any], weights: NDArray[np.float64]) -> tuple[Field, Cells]:
        y = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        self._mean = float(np.average(y, weights=weights))
        return Field(str(reading.target), Kind.NUMBER), from_numpy(y)


def _checked_weights(given: Any) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = check_array(given, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    if weights.ndim != 1 or weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must hold one weight for each row: none negative, and not all zero.")
    return weights


def _put_first(chances: NDArray[np.float64], decided: NDArray[np.intp]) -> None:
    """Where a rule decides a class that its evidence ties or ranks lower, that class draws level and edges ahead."""
    rows = np.flatnonzero((chances.argmax(axis=1) != decided) & (decided >= 0))
    chances[rows, decided[rows]] = chances[rows].max(axis=1) * (1 + _EDGE)
