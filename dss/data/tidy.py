"""What people leave in a sheet besides the data: empty rows and columns, repeated headers, totals and footnotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dss.data.arrays import among, as_text, chunks, first_bytes, from_numpy, joined, string, to_numpy
from dss.data.cells import GAP_WORDS, trimmed
from dss.data.layout import FOOTNOTE
from dss.data.table import Batch, Cells, Table
from dss.text import counted, fold

# Totals can be told only beside some of the rows that they add up.
_FEW_ROWS = 3
_TOTAL = re.compile(
    r"((grand|overall) )?(totals?|sum)( general)?|totale|totaal|summe|gesamt|suma|razem"
    r"|итого|всего|tổng( cộng)?|合计|合計"
)


class Tidier:
    """`table` is the given one without them. `notices` is complete once its batches have been read."""

    def __init__(self, table: Table) -> None:
        self._given = table
        self._skipped: list[int] = []
        self.notices: list[str] = []
        empty = {index for index, field in enumerate(table.fields) if not field.name.strip()}
        for batch in filter(len, table.batches()) if empty else ():
            if not (empty := {index for index in empty if _equal(_text(batch.columns[index]), "").all()}):
                break
        self._kept = [index for index in range(len(table.fields)) if index not in empty]
        fields = [table.fields[index] for index in self._kept]
        self.table = replace(table, fields=fields, batches=self._batches, line_of=self._line_of)

    def _batches(self) -> Iterator[Batch]:
        names = [field.name.strip() for field in self.table.fields]
        skipped: list[int] = []
        start = 0
        # One batch is held back, since only the last can end in totals.
        held: Batch | None = None
        for batch in filter(len, self._given.batches()):
            columns = [_text(batch.columns[index]) for index in self._kept]
            if len(names) > 1:
                starts = np.concatenate([first_bytes(chunk) for chunk in chunks(columns[0])])
                rows = np.union1d(_rows_equal(columns, [""] * len(names), starts), _rows_equal(columns, names, starts))
                if len(rows):
                    keep = from_numpy(~np.isin(np.arange(len(batch)), rows))
                    columns = [column.filter(keep) for column in columns]
                    skipped += (start + rows).tolist()
                    # Another pass may have got further.
                    self._skipped = max(self._skipped, skipped, key=len)
            start += len(batch)
            if held and len(Batch(columns)) < _FEW_ROWS:
                columns = [joined(pair) for pair in zip(held.columns, columns, strict=True)]
            elif held:
                yield held
            held = Batch(columns)
        self.notices = [f"skipped {counted(len(skipped), 'row')}, empty or repeating the header"] if skipped else []
        while held and (note := _footnote(held)):
            self.notices.append(f'skipped a line below the table, "{note[:60]}"')
            held = Batch([column[:-1] for column in held.columns])
        if held and (word := _totals_word(held)):
            self.notices.append(f'skipped the last row, which holds totals ("{word}")')
            held = Batch([column[:-1] for column in held.columns])
        if held:
            yield held

    def _line_of(self, row: int) -> int | None:
        for skipped in self._skipped:
            row += skipped <= row
        return self._given.line_of(row)


def _equal(cells: Cells, text: str) -> NDArray[np.bool_]:
    return among(trimmed(pc.coalesce(cells, string(""))), [text])


def _rows_equal(columns: Sequence[Cells], texts: Sequence[str], starts: NDArray[np.uint8]) -> NDArray[np.intp]:
    """`starts`, the first byte of each row, rules out most rows at a glance."""
    rows = np.flatnonzero((starts <= ord(" ")) | (starts > 127) | (starts == f"{texts[0]} ".encode()[0]))
    for column, text in zip(columns, texts, strict=True):
        if not len(rows):
            break
        rows = rows[_equal(column.take(from_numpy(rows)), text)]
    return rows


def _footnote(batch: Batch) -> str | None:
    first, *others = ((column[-1].as_py() or "").strip() for column in batch.columns)
    return first if others and not any(others) and FOOTNOTE.match(first) else None


def _totals_word(batch: Batch) -> str | None:
    """The last row holds totals if it says so, and otherwise has only figures and blanks where cases have labels."""
    last = [(column[-1].as_py() or "").strip() for column in batch.columns]
    words = [index for index, cell in enumerate(last) if cell.lower() not in GAP_WORDS and not re.search(r"\d", cell)]
    if len(batch) < _FEW_ROWS or len(words) != 1 or not _TOTAL.fullmatch(fold(word := last[words[0]]).rstrip(": ")):
        return None
    if _equal(batch.columns[words[0]], word).sum() > 1:
        return None
    above = [column[:-1] for column in batch.columns]
    return word if "" in last or any(map(_could_be_sum, last, above, strict=False)) else None


def _could_be_sum(cell: str, above: Cells) -> bool:
    try:
        values = to_numpy(above, np.float64)
        return bool(float(cell) >= values.sum() * 0.999 > values.max() or np.isclose(float(cell), values.sum()))
    except ValueError:
        return len(cell) > (pc.max(pc.utf8_length(above)).as_py() or 0) and any(map(str.isdigit, cell))


def _text(cells: Cells) -> Cells:
    return as_text(cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]))
