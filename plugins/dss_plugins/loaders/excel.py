"""Workbooks. Cells are read as text, as from a CSV file, since one column may mix numbers, dates and words."""

import io
import re
import zipfile
import zlib
from typing import Any

import fastexcel
import pyarrow as pa
import pyarrow.compute as pc

from dss.plugin.loaders import Batch, ReadOptions, Source, Table, as_text, find_layout, strings
from dss_plugins.loaders import delimited

_HEAD_ROWS = 100
# A sheet is read as a full rectangle, so one stray cell in a far corner could take all memory.
MAX_SHEET_CELLS = 100_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
# Text that shows, or hints, that the comma is the decimal mark.
_COMMAS = r"\d,\d|\d\.\d{3}\.\d"


def read(source: Source, options: ReadOptions) -> Table:
    content = source.head(-1)
    if source.suffix == ".xls" and not re.match(rb"PK|\xd0\xcf|\W*<", content) and b"\t" in content[:1000]:
        # Many programs export tab-separated text under this name.
        return delimited.read(source, options)
    try:
        _check_size(content, source)
        book = fastexcel.read_excel(content)
        sheet = _sheet(book, source, options.sheet)

        def load(dtype: Any) -> Any:
            return book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes=dtype).to_arrow().columns

        columns = [_exact(*pair) for pair in zip(sheet.to_arrow().columns, load("float"), strict=True)]
        if options.decimal == "," or any(pc.any(pc.match_substring_regex(c, _COMMAS)).as_py() for c in columns):
            # Only a cell that holds a number, and not the text of one, can be read as true or false.
            columns = [_beyond_doubt(*pair, options.decimal) for pair in zip(columns, load("boolean"), strict=True)]
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        message = f"cannot read this workbook: {str(error).partition(chr(10))[0]}"
        raise source.error("bad-workbook", message, "Save it again as .xlsx, without a password, or as CSV.") from None
    head = zip(*(column[:_HEAD_ROWS].to_pylist() for column in columns), strict=True)
    layout = find_layout([[cell or "" for cell in row] for row in head], source, options)
    notices = layout.notices
    if options.sheet is None and len(book.sheet_names) > 1:
        notices = [f'read the sheet "{sheet.name}" of {", ".join(book.sheet_names)}; --sheet picks another', *notices]
    batch = Batch([column[layout.skip :] for column in columns])
    details = {"sheet": sheet.name, "header": "yes" if layout.header else "no"}
    return Table(
        layout.fields, lambda: iter([batch]), lambda row: layout.skip + row + 1, details, notices, handmade=True
    )


def _check_size(content: bytes, source: Source) -> None:
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        source.limit_size(unpacked=sum(part.file_size for part in package.infolist()))
        if source.uploaded and (damaged := package.testzip()):
            raise zipfile.BadZipFile(f"{damaged} is damaged")
        for name in (name for name in package.namelist() if "worksheets/" in name):
            sheet = package.read(name)
            if not source.uploaded and _states_a_fair_size(sheet):
                continue
            column, row = b"A", b"1"
            for cell in _FILLED_CELL.finditer(sheet):
                column, row = max(column, cell[1], key=_by_length), max(row, cell[2], key=_by_length)
            source.limit_size(cells=_area(column, row))
            if _area(column, row) > MAX_SHEET_CELLS:
                message = f"a sheet reaches {(column + row).decode()}, which makes more than {MAX_SHEET_CELLS:,} cells"
                raise source.error("too-large", message, "Delete any stray cell far from the table, or save it as CSV.")


def _states_a_fair_size(sheet: bytes) -> bool:
    """Spares a look at each cell. Some programs leave the size stale, which a far longer cell name gives away."""
    if not (stated := _DIMENSION.search(sheet, 0, 4096)) or _area(*stated.groups()) > MAX_SHEET_CELLS:
        return False
    column, row = stated.groups()
    return not re.search(rb' r="(?:[A-Z]{%d}|[A-Z]*+\d{%d})' % (len(column) + 1, len(row) + 1), sheet)


def _by_length(place: bytes) -> tuple[int, bytes]:
    return len(place), place


def _area(column: bytes, row: bytes) -> int:
    return int(row) * sum((letter - 64) * 26**power for power, letter in enumerate(reversed(column)))


def _beyond_doubt(texts: pa.Array, truths: pa.Array, decimal: str | None) -> pa.Array:
    """The number 1.234 must not be taken for a thousand, whatever the text cells around it look like."""
    if decimal == ",":
        return pc.if_else(truths.is_valid(), pc.replace_substring(texts, ".", ","), texts)
    return pc.if_else(truths.is_valid(), pc.replace_substring_regex(texts, r"^-?[1-9]\d?\d?\.\d{3}$", r"\00"), texts)


def _sheet(book: fastexcel.ExcelReader, source: Source, wanted: str | int | None) -> Any:
    """The one asked for, or else the first that is visible and holds more than a cover note."""

    def load(name: str) -> Any:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")

    names = book.sheet_names
    if wanted is None:
        tables = (s for s in map(load, names) if s.visible == "visible" and s.width > 1 and s.height > 1)
        return next(tables, None) or load(names[0])
    by_key = {str(n): name for n, name in enumerate(names, 1)} | {name.strip().casefold(): name for name in names}
    if name := by_key.get(str(wanted).strip().casefold()):
        return load(name)
    raise source.error("unknown-sheet", f'there is no sheet "{wanted}"', f"The sheets are {', '.join(names)}.")


def _exact(texts: pa.Array, numbers: pa.Array) -> pa.Array:
    """fastexcel rounds a number's text to nine decimals, gives a date a time, and gives a time the day before day 1."""
    plain = pc.if_else(pc.match_substring_regex(texts, r"^-?\d+(\.\d+)?$"), texts, strings([None])[0])
    rounded = pc.and_kleene(
        pc.is_valid(plain), pc.and_kleene(pc.is_valid(numbers), pc.not_equal(plain.cast(pa.float64()), numbers))
    )
    texts = pc.if_else(rounded, as_text(pa.chunked_array([numbers])), texts)
    return pc.replace_substring_regex(texts, r"^1899-12-31 (.*)$|^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1\2")
