"""CSV, TSV and txt. Arrow parses each block of regular lines, and Python's csv module any other block."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from dss.plugin.loaders import FOOTNOTE, SEPARATORS, Batch, ReadOptions, Source, Table, contains, find_layout
from dss_plugins.loaders.dialect import Dialect, find_dialect

_HEAD_ROWS, _HEAD_BYTES = 100, 1 << 20


@dataclass(frozen=True)
class Record:
    """`start` and `end` are offsets in the file."""

    cells: list[str]
    start: int
    end: int
    text: str


def read(source: Source, options: ReadOptions) -> Table:
    text = source.as_utf8(options.encoding)
    hint = re.match(rb'"?sep=([\t !#-~])"?[,;\t]*(\r\n?|\n)', text.head(1000), re.IGNORECASE)
    start = hint.end() if hint else 0
    dialect = find_dialect(text.after(start), options.delimiter or (hint[1].decode() if hint else None))
    head = []
    for record in islice(_records(text, dialect, start), _HEAD_ROWS):
        head.append(record)
        if record.end > _HEAD_BYTES and len(head) > 5:
            break
    layout = find_layout([record.cells for record in head], text, options)
    body = _Body(text, dialect, head[layout.skip - 1].end if layout.skip else start, len(layout.fields))
    names = {mark: name for name, mark in SEPARATORS.items()}
    details = {
        "encoding": str(text.encoding),
        "delimiter": names.get(dialect.delimiter, dialect.delimiter),
        "header": "yes" if layout.header else "no",
    }
    point = dialect.delimiter not in ";\t"
    return Table(layout.fields, body.batches, body.line_of, details, layout.notices, decimal_point=point, handmade=True)


def _records(text: Source, dialect: Dialect, start: int) -> Iterator[Record]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in text.after(start).lines():
            taken.append(line)
            yield line if line.endswith(("\n", "\r")) else line + "\n"

    end = start
    try:
        for cells in dialect.parse(lines()):
            raw = "".join(taken)
            # A quote that is never closed would swallow the rows after it.
            if len(taken) > 1 or (cells and cells[-1].endswith(("\n", "\r"))):
                list(dialect.parse(iter(taken), strict=True))
            taken.clear()
            yield Record(cells, end, end := end + len(raw.encode()), raw)
    except csv.Error as error:
        message = "a quote opens on this line and is not closed where its cell ends"
        hint = 'Close the quote. Inside a quoted cell, write a quote as "".'
        if "field limit" in str(error):
            message += f", or a cell is longer than {csv.field_size_limit():,} characters"
            hint += " If a cell is that long, shorten it, or save the table as Parquet."
        raise text.error("open-quote", message, hint, _line_at(text, end), taken[0]) from None


def _line_at(text: Source, offset: int) -> int:
    number = 1
    for line in text.lines():
        if (offset := offset - len(line.encode())) < 0:
            break
        number += 1
    return number


@dataclass(frozen=True)
class _Body:
    text: Source
    dialect: Dialect
    start: int
    width: int

    def batches(self) -> Iterator[Batch]:
        done = self.start
        for start, end, batch in self.text.after(self.start).blocks(self.quickly):
            start, end = self.start + start, self.start + end
            if batch is not None and start == done:
                yield batch
                done = end
            elif done < end:
                # A cell of several lines may run on into the next block, which was then parsed from the wrong place.
                rest, done = self.slowly(done, end)
                yield rest

    def quickly(self, block: bytes) -> Batch | None:
        quoted = self.dialect.quote.encode() in block
        if self._needs_care(block):
            return None
        names = [str(index) for index in range(self.width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block if block.endswith(b"\n") else block + b"\n"),
                pyarrow.csv.ReadOptions(column_names=names, block_size=len(block) + 1, use_threads=False),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.delimiter,
                    quote_char=self.dialect.quote,
                    escape_char=self.dialect.escape or False,
                    newlines_in_values=quoted,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        # A line end in a cell may be an open quote, or the block may end inside that cell.
        return None if quoted and any(contains(cells, b"\r\n") for cells in table.columns) else Batch(table.columns)

    def _needs_care(self, block: bytes) -> bool:
        """Arrow knows nothing of padding or runs of spaces, and drops the blank lines that are one column's gaps."""
        spaced = self.dialect.delimiter == " "
        if self.dialect.aligned or (self.dialect.padded and not spaced):
            return True
        marks = [b"  ", b"\t", b" \n", b" \r", b"\n ", b"\r "] if spaced else []
        if self.width == 1:
            marks += [b"\n\n", b"\n\r", b"\r\r", b"\n ", b"\x1a"]
        return any(mark in b"\n" + block[:1] or mark in block for mark in marks)

    def slowly(self, start: int, end: int) -> tuple[Batch, int]:
        rows: list[list[str]] = []
        for record in self._rows(start):
            if record.start >= end:
                break
            rows.append(self._fitted(record))
            start = record.end
        return Batch.of_rows(rows), max(start, end)

    def line_of(self, row: int) -> int | None:
        record = next(islice(self._rows(self.start), row, None), None)
        return _line_at(self.text, record.start) if record else None

    def _rows(self, start: int) -> Iterator[Record]:
        """In a table of one column a blank line is a row with a gap, unless it is at the end."""
        blanks: list[Record] = []
        for record in _records(self.text, self.dialect, start):
            if record.text.strip("\x1a \r\n") and (
                len(record.cells) == self.width or any(map(str.strip, record.cells))
            ):
                yield from blanks
                blanks.clear()
                yield record
            elif self.width == 1:
                blanks.append(record)

    def _fitted(self, record: Record) -> list[str]:
        cells = record.cells or [""]
        if len(cells) >= self.width and not any(map(str.strip, cells[self.width :])):
            return cells[: self.width]
        if len(cells) == 1 and FOOTNOTE.match(cells[0]):
            return cells + [""] * (self.width - 1)
        hint = "Add the missing cells, even if they are empty."
        if len(cells) > self.width:
            hint = "Put quotes round any cell that holds the separator, or name the separator with --delimiter."
        message = f"expected {self.width} values, found {len(cells)}"
        raise self.text.error(
            "ragged-row", message, hint, _line_at(self.text, record.start), record.text.splitlines()[0]
        )
