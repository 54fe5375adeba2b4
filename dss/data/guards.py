"""Columns that would mislead a learner: IDs, free text, and leaks of the target."""

import re

import numpy as np

from dss.data.dataset import Column, Dataset
from dss.rules.values import Kind

EMPTY = "it is empty"
MAX_CLASSES = 1000
# In fewer rows than this, all-different labels are no sign of anything.
_ENOUGH_ROWS = 8
_NEARLY_ALL = 0.9
_LEAK_ROWS, _LEAK_SAMPLE = 500, 5000
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid))$|[a-z](ID|Id)$|^(?i:id)[\W_]")
_COUNTER_NAME = re.compile(
    r"^$|^#$|^unnamed|^\.\.\.1$|id$|(^|[\W_]|row)(no|nr|num|number|index|idx|row|seq|serial|stt|obs|case|record)\.?$",
    re.IGNORECASE,
)


def reason_to_leave_out(column: Column, given_name: str) -> str | None:
    """Why a column says nothing about the next case, as the end of a sentence. `given_name` may be blank."""
    named = bool(_ID_NAME.search(given_name))
    if (gaps := column.missing()).all():
        return EMPTY
    if column.kind is Kind.NUMBER and not (named or _COUNTER_NAME.search(given_name)):
        return None
    values = column.values[~gaps] if gaps.any() else column.values
    if len(values) < (3 if named or not given_name else _ENOUGH_ROWS):
        return None
    if column.kind is Kind.LABELS and len(column.labels) * 2 > len(values):
        different = int(np.count_nonzero(np.bincount(values)))
        head = column.labels[:200]
        if different * 2 > len(values) and sum(label.count(" ") + 1 for label in head) >= 5 * len(head):
            return "it is free text"
        return "it looks like an ID" if different >= _NEARLY_ALL * len(values) else None
    if column.kind is Kind.NUMBER and (values == np.floor(values)).all():
        different = len(np.unique(values))
        if named and different >= _NEARLY_ALL * len(values):
            return "it looks like an ID"
        if different == len(values) and values.max() - values.min() < len(values) / _NEARLY_ALL:
            return "it looks like a row counter"
    return None


def leaks(dataset: Dataset) -> list[str]:
    """The inputs that alone predict the class almost perfectly: fitted on half a sample, and tried on the rest."""
    if len(dataset) < _LEAK_ROWS or dataset.target.kind is not Kind.LABELS or len(dataset.target.labels) > 100:
        return []
    rows = np.random.default_rng(0).choice(len(dataset), min(len(dataset), _LEAK_SAMPLE), replace=False)
    classes, count = dataset.target.values[rows], len(dataset.target.labels)
    half = len(rows) // 2
    guessing = np.count_nonzero(classes[half:] != np.bincount(classes).argmax())
    found = []
    for column in dataset.inputs:
        values = column.values[rows]
        if column.kind.ordered:
            # The class of the next value up.
            order = np.argsort(values[:half])
            guesses = classes[order[np.searchsorted(values[order], values[half:]).clip(max=half - 1)]]
        else:
            groups = np.unique(values, return_inverse=True)[1]
            table = np.bincount(groups[:half] * count + classes[:half], minlength=(groups.max() + 1) * count)
            guesses = table.reshape(-1, count).argmax(axis=1)[groups[half:]]
        errors = np.count_nonzero(guesses != classes[half:])
        if errors <= 0.01 * half and errors * 10 < guessing:
            found.append(column.name)
    return found
