"""ARFF's data. Arrow parses each block of plain dense rows, and a tokeniser any other block."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dss.plugin.loaders import Batch, Kind, ReadOptions, Source, Table, from_numpy, strings
from dss_plugins.loaders.arff_header import CLOSE, GAP, OPEN, ArffError, Header, Token, read_header, tokens

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Sparse rows grow when they are filled in.
_BATCH_CELLS = 1 << 20
_CODED = pa.dictionary(pa.int32(), pa.string())
# Arrow would also take 'a'b for ab, and a bare b c for one cell. Each cell must be one token.
_CELL = r"(?:'[^'\r\n]*'|[^\x00- ,'}]*|[ \t]*[-+.0-9eE]+[ \t]*)"
_PLAIN_ROWS = rf"^{_CELL}(?:[,\r\n]{_CELL})*$"
Value = float | str | None


def read(source: Source, options: ReadOptions) -> Table:
    text = source.as_utf8(options.encoding)
    header = read_header(text)
    body = Body(text.after(header.size), header)
    return Table(header.fields, body.batches, body.line_of, {"encoding": str(text.encoding)})


@dataclass(frozen=True)
class Body:
    text: Source
    header: Header

    def batches(self) -> Iterator[Batch]:
        # What a sparse row leaves out is zero or the first label; for a string, Weka takes the first in the file.
        omitted: list[Value] = [
            0.0 if field.kind and field.kind.ordered else next(iter(field.labels), None) for field in self.header.fields
        ]
        for start, end, batch in self.text.blocks(self.quickly):
            yield from (
                self.slowly(self.text.after(start).head(end - start), start, omitted) if batch is None else [batch]
            )

    def quickly(self, block: bytes) -> Batch | None:
        """None unless each cell is a number or exactly a declared label, so that both ways agree."""
        fields = self.header.fields
        if any(field.kind not in (Kind.NUMBER, Kind.LABELS) for field in fields):
            return None
        if b"%" in block:
            block = re.sub(rb"(?m)^%[^\r\n]*", b"", block)
            if b"%" in block:
                return None
        if any(mark in block for mark in b'{\\"'):
            return None
        if b" " in block and b"'" not in block:
            block = block.replace(b", ", b",")
        if any(mark in block for mark in b"' \t}") and not _is_plain(block):
            return None
        types = {str(i): pa.float64() if field.kind is Kind.NUMBER else _CODED for i, field in enumerate(fields)}
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(column_names=list(types), block_size=len(block) + 1, use_threads=False),
                pyarrow.csv.ParseOptions(quote_char="'", double_quote=False),
                pyarrow.csv.ConvertOptions(
                    column_types=types,
                    null_values=["?"],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        for field, cells in zip(fields, table.columns, strict=True):
            if field.kind is Kind.LABELS:
                seen = pa.chunked_array([chunk.dictionary for chunk in cells.chunks], pa.string())
                if pc.index_in(seen, value_set=strings(each for each in field.labels if _is_exact(each))).null_count:
                    return None
        return Batch(table.columns)

    def slowly(self, block: bytes, start: int, omitted: list[Value]) -> Iterator[Batch]:
        fields = self.header.fields
        unseen = [index for index, value in enumerate(omitted) if value is None]
        rows, weights = [], []
        for number, line in enumerate(block.splitlines()):
            try:
                if words := tokens(line.decode()):
                    weights.append(_take_weight(words))
                    rows.append(self._sparse(words, omitted) if words[0] == OPEN else self._dense(words))
                    for index in unseen:
                        omitted[index] = rows[-1][index] if omitted[index] is None else omitted[index]
            except ArffError as error:
                place = self._lines_before(start) + number + 1
                raise self.text.error("bad-arff", error.args[0], error.args[1], place, line.decode()) from None
            if len(rows) * len(fields) >= _BATCH_CELLS:
                yield self._batch(rows, weights)
                rows, weights = [], []
        if rows:
            yield self._batch(rows, weights)

    def line_of(self, row: int) -> int | None:
        lines = enumerate(self.text.lines(), self.header.lines + 1)
        return next(islice((number for number, line in lines if re.match(r"[\0- ,]*[^\0- ,%]", line)), row, None), None)

    def _lines_before(self, start: int) -> int:
        return self.header.lines + len(self.text.head(start).splitlines())

    def _dense(self, words: list[Token]) -> list[Value]:
        if len(words) != len(self.header.fields):
            hint = "Write ? for a missing value, and put quotes round a value with spaces or commas."
            raise ArffError(f"expected {len(self.header.fields)} values, found {len(words)}", hint)
        return [self._value(index, word) for index, word in enumerate(words)]

    def _sparse(self, words: list[Token], omitted: list[Value]) -> list[Value]:
        row, last = omitted.copy(), -1
        if words[-1] != CLOSE or len(words) % 2:
            raise ArffError("this sparse row is incomplete", "Write it as {index value, index value}.")
        for index, word in zip(words[1:-1:2], words[2:-1:2], strict=True):
            if not re.fullmatch("[0-9]{1,9}", index.text) or not last < int(index.text) < len(row):
                raise ArffError(f'"{index.text}" is not the next index', f"Indices rise from 0 to {len(row) - 1}.")
            last = int(index.text)
            row[last] = self._value(last, word)
        return row

    def _value(self, index: int, word: Token) -> Value:
        field = self.header.fields[index]
        if word == GAP:
            return None
        try:
            if field.kind is Kind.DATETIME:
                moment = datetime.strptime(re.sub("(UTC|GMT)$", "+0000", word.text), self.header.dates[index])
                return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / timedelta(microseconds=1)
            return float(word.text.replace("_", "!")) if field.kind is Kind.NUMBER else word.text
        except ValueError, re.error:
            what = "a number" if field.kind is Kind.NUMBER else "a date in the declared pattern"
            raise ArffError(
                f'"{word.text}" in "{field.name}" is not {what}', "Correct it, or write ? for a gap."
            ) from None

    def _batch(self, rows: list[list[Value]], weights: list[float]) -> Batch:
        columns = []
        for field, cells in zip(self.header.fields, zip(*rows, strict=True), strict=True):
            if field.kind in (Kind.NUMBER, Kind.DATETIME):
                values = np.array(cells, np.float64)
                column = from_numpy(values, np.isnan(values))
                columns.append(
                    column
                    if field.kind is Kind.NUMBER
                    else column.cast(pa.int64(), safe=False).cast(pa.timestamp("us"))
                )
            else:
                columns.append(strings(cells).dictionary_encode())
        return Batch(columns, from_numpy(np.array(weights)))


def _is_exact(label: str) -> bool:
    """Whether a cell that Arrow reads as this label cannot be a gap, or another label with padding."""
    return bool(label) and label == label.strip() and not re.search(r"[\0-\x1f]", label)


def _is_plain(block: bytes) -> bool:
    return bool(pc.match_substring_regex(strings([block.decode()]), _PLAIN_ROWS)[0].as_py())


def _take_weight(words: list[Token]) -> float:
    """Removes a closing {weight} from the row."""
    if len(words) < 4 or words[-1] != CLOSE or words[-3] != OPEN:
        return 1.0
    text = words[-2].text
    del words[-3:]
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArffError(f'"{text}" is not a weight', "A weight is a number that is not negative.")
