from pathlib import Path

import pytest

from dss.data.reading import ReadOptions, read_dataset
from dss.data.source import Upload
from dss.errors import DataError
from dss.rules.values import Kind, format_ordered, from_number

FAULTS = Path(__file__).parent / "faults"


def read(content, name="table.csv", **options):
    """Text or bytes are a file's content; anything else goes to the reader as it is."""
    if isinstance(content, str | bytes):
        content = Upload(name, content.encode() if isinstance(content, str) else content)
    return read_dataset(content, ReadOptions(**options), any_target=True)


def values(column):
    """Labels as text, numbers as floats, dates in ISO 8601, and None for a gap."""
    if not column.kind.ordered:
        return [column.labels[code] if code >= 0 else None for code in column.values]
    return [
        None if gap else float(value) if column.kind is Kind.NUMBER else format_ordered(from_number(column.kind, value))
        for value, gap in zip(column.values, column.missing(), strict=True)
    ]


def cells(content, name="table.csv", **options):
    return {column.name: values(column) for column in read(content, name, **options).columns}


def one_column(*texts, delimiter=";", **options):
    rows = [f'"{text}"{delimiter}{"ab"[row % 2]}' for row, text in enumerate(texts)]
    return cells("\n".join([f"x{delimiter}y", *rows]), **options)["x"]


def refusal(job, *arguments, **options):
    with pytest.raises(DataError) as caught:
        job(*arguments, **options)
    return caught.value.problems[0]
