"""What a loader hands over: cells as the file holds them, before anything is made of their text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from dss.data.arrays import strings
from dss.data.options import ReadOptions
from dss.data.source import Source
from dss.rules.values import Kind

type Cells = pa.Array | pa.ChunkedArray


@dataclass(frozen=True)
class Field:
    """A column's name, which may be blank, and the kind and labels that the format declares for it, if any.

    In a column that is declared LABELS or TEXT only a null is a gap: `?` is a label like any other.
    """

    name: str
    kind: Kind | None = None
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Batch:
    """Some rows, as one Arrow array for each field. Text is typed later; any other Arrow type is taken as it is."""

    columns: Sequence[Cells]
    weights: Cells | None = None

    @classmethod
    def of_rows(cls, rows: Iterable[Sequence[str | None]]) -> Batch:
        return cls([strings(cells) for cells in zip(*rows, strict=True)])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0


@dataclass(frozen=True)
class Table:
    """`batches` may be called more than once, and starts from the first row each time.

    `line_of` gives the line of a row (counted from 0), and is called only to report an error.
    `details` is what `dss inspect` shows of how the file was read.
    `decimal_point` says that the format writes 1.234 for a little over one.
    `handmade` says that the table may hold empty rows, empty columns and a totals row, which are not data.
    """

    fields: Sequence[Field]
    batches: Callable[[], Iterator[Batch]]
    line_of: Callable[[int], int | None] = lambda row: None
    details: Mapping[str, str] = field(default_factory=dict)
    notices: Sequence[str] = ()
    decimal_point: bool = True
    handmade: bool = False


@dataclass(frozen=True)
class Loader:
    """A file format. `extensions` are lower case, with the dot.

    `recognises` sees the first bytes of a file that has no telling extension, such as standard input.
    """

    name: str
    description: str
    extensions: tuple[str, ...]
    read: Callable[[Source, ReadOptions], Table]
    recognises: Callable[[bytes], bool] = lambda head: False
