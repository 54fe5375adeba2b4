"""Tables as CSV: quoted only where they must be, and with nothing that a spreadsheet would run."""

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dss.data.arrays import as_text, chunks, contains, first_bytes, per_value, string, strings, text_bytes

_STARTS = b"=+-@\t\r"
_FORMULA = r"^(?:[\t\r]|\s*[-+=@])"
# A bare sign, or one signed number with its currency or unit, computes nothing.
_HARMLESS = r"^\s*(?:[-+=@/]*|[-+] ?\p{Sc}? ?[.,]?\d[\d.,'’\p{Zs}]*(?:[eE][-+]?\d+)? ?[\pL\p{Sc}%°]{0,8})\s*$"


def write_header(out: BinaryIO, names: Iterable[str], delimiter: str = ",") -> None:
    cells = _escaped(pa.chunked_array([strings(names)]))
    out.write(f"{delimiter.join(cells.to_pylist())}\n".encode())


def write_rows(out: BinaryIO, table: pa.Table, delimiter: str = ",") -> None:
    *columns, last = (_escaped(column) for column in table.columns)
    join = pc.JoinOptions("replace", "")
    last = pc.binary_join_element_wise(last, string(""), string("\n"), options=join)
    for lines in chunks(pc.binary_join_element_wise(*columns, last, string(delimiter), options=join)):
        offsets, data = text_bytes(lines)
        out.write(data[offsets[0] : offsets[-1]].data)


def _escaped(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    numeric = pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)
    return as_text(cells) if numeric else per_value(cells, _escaped_text)


def _escaped_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if _may_hold_formulas(cells):
        live = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS))
        cells = pc.if_else(live, pc.binary_join_element_wise(string("'"), cells, string("")), cells)
    # A spreadsheet may split on a semicolon or a tab, whatever the file's own separator.
    if contains(cells, b'",;\t\r\n'):
        quoted = pc.binary_join_element_wise(
            string('"'), pc.replace_substring(cells, '"', '""'), string('"'), string("")
        )
        cells = pc.if_else(pc.match_substring_regex(cells, '[",;\t\r\n]'), quoted, cells)
    return cells


def _may_hold_formulas(cells: pa.ChunkedArray) -> bool:
    if not contains(cells, _STARTS):
        return False
    if not any(np.isin(first_bytes(chunk), list(_STARTS + b" \n\f"), kind="table").any() for chunk in chunks(cells)):
        return False
    # Negative numbers are the usual cause, and are quicker to parse than to match.
    try:
        cells[:20].cast(pa.float64())
        return not pc.all(pc.is_finite(cells.cast(pa.float64()))).as_py()
    except pa.ArrowInvalid:
        return True
