"""Which rows an algorithm learns from, and which it is then tested on."""

import os
import re
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from dss.data.dataset import Column, Dataset
from dss.data.folds import stratified_folds, stratified_sample
from dss.data.reading import Reading
from dss.errors import DataError, OptionError, Problem
from dss.files import StrPath, read_bytes
from dss.text import counted

FOLDS = 10
HOLDOUT = 2 / 3
MAX_REPEATS = 1_000
CURVE_SHARES = (0.05, 0.1, 0.2, 0.4, 0.6, 0.8)


@dataclass(frozen=True, eq=False)
class Split:
    """The rows in the given `fold` are for testing, and a `share` of the others for learning.

    A label that only test rows have is new to the rules, as it would be in use, except in the `declared` columns.
    """

    folds: NDArray[np.intp]
    fold: int
    seed: int = 1
    share: float = 1
    declared: frozenset[str] = frozenset()

    def training(self, data: Dataset) -> Dataset:
        rest = data.take(self.folds != self.fold)
        if self.share < 1:
            rest = rest.take(stratified_sample(rest, self.share, self.seed))
        inputs = (column if column.name in self.declared else _without_unseen_labels(column) for column in rest.inputs)
        return replace(rest, inputs=tuple(inputs))

    def test(self, data: Dataset) -> Dataset:
        return data.take(self.folds == self.fold)


def _without_unseen_labels(column: Column) -> Column:
    if not column.labels:
        return column
    seen = column.counts() > 0
    if seen.all():
        return column
    codes = np.append(seen.cumsum() - 1, -1).astype(np.int32)
    return replace(column, values=codes[column.values], labels=tuple(compress(column.labels, seen)))


@dataclass(frozen=True)
class Plan:
    """`splits` holds those of all the `repeats`."""

    description: str
    splits: tuple[Split, ...]
    repeats: int = 1

    def smaller(self) -> list[Plan]:
        """The same tests after learning from fewer rows, for each share that leaves at least two."""
        rows = min(int((split.folds != split.fold).sum()) for split in self.splits)
        sizes = {round(rows * share): share for share in CURVE_SHARES if 2 <= round(rows * share) < rows}
        return [replace(self, splits=tuple(replace(s, share=share) for s in self.splits)) for share in sizes.values()]


@dataclass(frozen=True, kw_only=True)
class Method:
    """What a user asks for. `holdout` is the share to learn from, or True for two thirds."""

    folds: int | None = None
    fold_file: StrPath | None = None
    holdout: float | bool = False
    seed: int = 1
    repeats: int = 1
    curve: bool = False

    def __post_init__(self) -> None:
        if (self.folds is not None) + (self.fold_file is not None) + (self.holdout is not False) > 1:
            raise wrong("--folds, --fold-file and --holdout each split the rows their own way", "Give one of them.")
        if self.folds is not None and not _whole(self.folds, 2, 2**31):
            raise wrong(f"folds cannot be {self.folds!r}", "Give a whole number of 2 or more.")
        if not (isinstance(self.holdout, bool) or (isinstance(self.holdout, float) and 0 < self.holdout < 1)):
            raise wrong(f"holdout cannot be {self.holdout!r}", "Give the share to learn from, such as 0.8.")
        if not isinstance(self.fold_file, str | os.PathLike | None):
            raise wrong("fold_file must be the path of a file", "Write the folds to one, a number on each line.")
        if not _whole(self.seed, 0, 2**31):
            raise wrong(f"seed cannot be {self.seed!r}", f"Give a whole number from 0 to {2**31}.")
        if not _whole(self.repeats, 1, MAX_REPEATS):
            raise wrong(f"repeats cannot be {self.repeats!r}", f"Give a whole number from 1 to {MAX_REPEATS}.")
        if self.repeats > 1 and self.fold_file is not None:
            raise wrong("a fold file gives the same folds at every repeat", "Leave out --repeats, or use --folds.")

    def plan(self, table: Reading) -> Plan:
        data = table.dataset
        if len(data) < 2:
            message = "one row cannot be both learned from and tested on"
            raise DataError(Problem("too-few-rows", message, "Give a table with more rows."))
        if self.fold_file is not None:
            folds = read_folds(self.fold_file, table)
            splits = tuple(Split(folds, fold, self.seed) for fold in np.unique(folds).tolist())
            name = f"cross-validation on the {len(splits):,} folds of {os.fspath(self.fold_file)}"
        else:
            seeds = range(self.seed, self.seed + self.repeats)
            name, splits = self._holdouts(data, seeds) if self.holdout else self._cross_validations(data, seeds)
            name += f", seed {self.seed}" if self.repeats == 1 else f", mean over seeds {seeds[0]} to {seeds[-1]}"
        return Plan(name, tuple(replace(split, declared=table.declared) for split in splits), self.repeats)

    def _holdouts(self, data: Dataset, seeds: range) -> tuple[str, tuple[Split, ...]]:
        share = HOLDOUT if self.holdout is True else self.holdout
        splits = tuple(Split(stratified_sample(data, share, seed).astype(np.intp), 0, seed) for seed in seeds)
        learned = int(splits[0].folds.sum())
        if not 0 < learned < len(data):
            message = f"a share of {share:g} of {counted(len(data), 'row')} leaves none to "
            raise wrong(message + ("test on" if learned else "learn from"), "Give a share nearer to a half.")
        return f"a holdout after learning from the other {counted(learned, 'row')}", splits

    def _cross_validations(self, data: Dataset, seeds: range) -> tuple[str, tuple[Split, ...]]:
        count = self.folds or min(FOLDS, len(data))
        if count > len(data):
            raise wrong(f"{len(data):,} rows cannot fill {count:,} folds", f"Use --folds {len(data)} or fewer.")
        dealt = {seed: stratified_folds(data, count, seed) for seed in seeds}
        splits = tuple(Split(folds, fold, seed) for seed, folds in dealt.items() for fold in range(count))
        return f"{count:,}-fold cross-validation", splits


def read_folds(path: StrPath, table: Reading) -> NDArray[np.intp]:
    """The fold of each case, from a file that has a digit, or a number on a line, for each row of the table."""

    def refusal(message: str, line: int | None = None) -> DataError:
        hint = "Give each row's fold, in order: one digit a row, or one whole number a line."
        return DataError(Problem("bad-folds", message, hint, os.fspath(path), line))

    text = read_bytes(path).decode("utf-8-sig", "replace").replace(",", " ")
    # A column that was saved from a spreadsheet or a data frame has its name on top.
    text = re.sub(r'\A"?[^\W\d][^\r\n]*', "", text)
    if stray := re.search(r"[^0-9\s]\S{0,20}", text):
        raise refusal(f"{stray[0]!r} is not the number of a fold", text.count("\n", 0, stray.start()) + 1)
    given = text.split()
    # A run of digits may be wrapped over lines, which are then longer than any fold's number.
    if len(given) == 1 or (len(given) != table.rows and max(map(len, given), default=0) > 9):
        given = list("".join(given))
    if len(given) != table.rows:
        raise refusal(f"this file gives the fold of {counted(len(given), 'row')}, but the table has {table.rows:,}")
    target = next(column for column in table.columns if column.name == table.dataset.target.name)
    named = np.array([number.lstrip("0")[:20] for number in given])[~target.missing()]
    if len(named) != len(table.dataset):
        raise wrong("a fold file cannot follow the rows once duplicates are dropped", "Use --folds instead.")
    names, folds = np.unique(named, return_inverse=True)
    if len(names) < 2:
        raise refusal("every row is in the same fold, which leaves none to learn from")
    return folds


def wrong(message: str, hint: str) -> OptionError:
    return OptionError(Problem("bad-option", message, hint))


def _whole(number: object, least: int, most: int) -> bool:
    return isinstance(number, int | np.integer) and least <= int(number) <= most
