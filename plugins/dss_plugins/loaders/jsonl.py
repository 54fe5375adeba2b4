"""JSON Lines. Arrow parses each block in which every key keeps one type, and the json module any other block."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from dss.plugin.loaders import Batch, Field, ReadOptions, Source, Table, from_records

_HINT = 'Write one object on each line, such as {"age": 41}.'


def read(source: Source, options: ReadOptions) -> Table:
    text = source.as_utf8(options.encoding)
    listed = text.head().lstrip().startswith(b"[")

    def blocks() -> Iterator[tuple[dict[str, Any], int]]:
        return iter([_listed(text)]) if listed else _blocks(text)

    # A key may first appear on the last line.
    names = list(dict.fromkeys(name for columns, _ in blocks() for name in columns))

    if not listed and _is_one_wrapper(text):
        hint = f'{_HINT} In pandas, save it with orient="records".'
        raise text.error("bad-json", "this is one object that holds the whole table", hint, 1)

    def batches() -> Iterator[Batch]:
        for columns, rows in blocks():
            yield Batch([columns.get(name, pa.nulls(rows)) for name in names])

    def line_of(row: int) -> int | None:
        filled = (number for number, line in enumerate(text.lines(), 1) if line.strip())
        return None if listed else next(islice(filled, row, None), None)

    return Table([Field(name) for name in names], batches, line_of, {"encoding": str(text.encoding)})


def _is_one_wrapper(text: Source) -> bool:
    """Whether the only line is an object of lists or objects, as pandas saves a table by default."""
    lines = list(islice(filter(str.strip, text.lines()), 2))
    values = _parse(lines[0].encode(), text, 1).values() if len(lines) == 1 else ()
    return bool(values) and all(isinstance(value, dict | list) for value in values)


def _blocks(text: Source) -> Iterator[tuple[dict[str, Any], int]]:
    start, first = 0, 1
    while block := text.after(start).block():
        try:
            table = _quickly(block)
            yield dict(zip(table.column_names, table.columns, strict=True)), len(table)
        except pa.ArrowException:
            lines = enumerate(block.splitlines(), first)
            records = [_object(_parse(line, text, n), text, n) for n, line in lines if line.strip()]
            yield from_records(records), len(records)
        start, first = start + len(block), first + block.count(b"\n")


def _quickly(block: bytes) -> pa.Table:
    # Arrow's parser recurses, and would overflow the stack on brackets nested deeply enough.
    if b"[" in block or block.count(b"{") > block.count(b"\n") + 1:
        raise pa.ArrowInvalid("nested values")
    table = pyarrow.json.read_json(pa.BufferReader(block))
    # Arrow takes text that looks like a date for a timestamp, which would change its spelling.
    fields = [f.with_type(pa.string()) if pa.types.is_timestamp(f.type) else f for f in table.schema]
    if pa.schema(fields) == table.schema:
        return table
    parsing = pyarrow.json.ParseOptions(explicit_schema=pa.schema(fields))
    return pyarrow.json.read_json(pa.BufferReader(block), parse_options=parsing)


def _listed(text: Source) -> tuple[dict[str, Any], int]:
    records = [_object(item, text, None) for item in _parse(text.head(-1), text, 1)]
    return from_records(records), len(records)


def _parse(content: bytes, text: Source, line: int) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise text.error("bad-json", f"this is not JSON: {error.msg}", _HINT, line + error.lineno - 1) from None
    except RecursionError, ValueError:
        raise text.error("bad-json", "a value is too long or nested too deeply", _HINT, line) from None


def _object(item: Any, text: Source, line: int | None) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise text.error("bad-json", "expected an object for each row", _HINT, line)
    return {key: json.dumps(v, ensure_ascii=False) if isinstance(v, dict | list) else v for key, v in item.items()}
