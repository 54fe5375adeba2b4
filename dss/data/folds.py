"""Splitting rows at random into parts that each mirror the whole."""

import numpy as np
from numpy.typing import NDArray

from dss.data.dataset import Dataset


def _dealing_order(data: Dataset, seed: int) -> NDArray[np.intp]:
    """The rows by target, and shuffled among equals. NumPy keeps this generator's stream the same in every release."""
    shuffled = np.random.RandomState(seed).permutation(len(data))
    return shuffled[np.argsort(data.target.values[shuffled], kind="stable")]


def stratified_folds(data: Dataset, folds: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold."""
    fold = np.empty(len(data), np.intp)
    fold[_dealing_order(data, seed)] = np.arange(len(data)) % folds
    return fold


def stratified_sample(data: Dataset, share: float, seed: int) -> NDArray[np.bool_]:
    """A mask of that share of the rows."""
    chosen = np.empty(len(data), bool)
    chosen[_dealing_order(data, seed)] = np.diff(np.floor(np.arange(len(data) + 1) * share + 0.5)) > 0
    return chosen
