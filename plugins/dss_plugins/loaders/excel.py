"""Workbooks. Cells are read as text, as from a CSV file, since one column may mix numbers, dates and words."""

from typing import Any

import fastexcel
import pyarrow as pa
import pyarrow.compute as pc

from dss.plugin.loaders import Batch, ReadOptions, Source, Table, as_text, find_layout, strings

_HEAD_ROWS = 100


def read(source: Source, options: ReadOptions) -> Table:
    try:
        with source.open() as stream:
            book = fastexcel.read_excel(stream.read())
        sheet = _sheet(book, source, options.sheet)
        texts = sheet.to_arrow().columns
        numbers = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float").to_arrow().columns
    except fastexcel.FastExcelError as error:
        message = f"cannot read this workbook: {str(error).splitlines()[0]}"
        raise source.error("bad-workbook", message, "Save it again as .xlsx, without a password, or as CSV.") from None
    columns = [_exact(*pair) for pair in zip(texts, numbers, strict=True)]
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
    """fastexcel rounds a number's text to nine decimals, and gives a date a time."""
    plain = pc.if_else(pc.match_substring_regex(texts, r"^-?\d+(\.\d+)?$"), texts, strings([None])[0])
    rounded = pc.and_kleene(
        pc.is_valid(plain), pc.and_kleene(pc.is_valid(numbers), pc.not_equal(plain.cast(pa.float64()), numbers))
    )
    texts = pc.if_else(rounded, as_text(pa.chunked_array([numbers])), texts)
    return pc.replace_substring_regex(texts, r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1")
