"""Rules as a decision table in an Excel workbook."""

import io
import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from xlsxwriter import Workbook

from dss.plugin.exporters import Options, Rules, Statement, cannot_express, printable, tested_inputs, value_text
from dss_plugins.exporters.decision_table import HOW_TO_READ, accepted, rows

# Excel's own limits.
MOST_COLUMNS, MOST_CHARACTERS = 16_384, 32_767

_HEADER_ROW = 3
# In characters, and in points.
_WIDEST, _LINE, _TALLEST = 48, 15, 409
_INK, _BLUE, _GREY = "#1B2430", "#0B5C8A", "#5B6676"
# Text that stays text even when someone edits the cell.
_TEXT = {"num_format": "@", "quote_prefix": True}
_FIGURES = (("align", "right"),)
_CELL = {
    "align": "left",
    "indent": 1,
    "valign": "vcenter",
    "text_wrap": True,
    "border": 1,
    "border_color": "#DDE2E9",
    "font_color": _INK,
}

Cell = str | float | None


class _Column(NamedTuple):
    heading: str
    cells: Sequence[Cell]
    colour: str = _GREY
    style: tuple[tuple[str, Any], ...] = ()


def export(rules: Rules, options: Options) -> bytes:
    ruleset, stream = rules.ruleset, io.BytesIO()
    title = ruleset.title or rules.name
    with Workbook(stream, {"in_memory": True}) as book:
        # A fixed time, so that the same rules give the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        note = f"{HOW_TO_READ} An empty cell takes any value. Version {rules.version}."
        _Sheet(rules, book, "Rules").fill(title, note, _rule_columns(rules), ruleset.rules)
        _Sheet(rules, book, "Inputs").fill(title, "What a case holds.", _input_columns(rules), ruleset.inputs)
    return stream.getvalue()


def _rule_columns(rules: Rules) -> list[_Column]:
    table, bold = rows(rules), (("bold", True),)
    used = {name for row in table for name in row.cells}
    if len(used) > MOST_COLUMNS - 10:
        rule = next(rule for rule in reversed(rules.ruleset.rules) if tested_inputs(rule.condition))
        raise cannot_express(rules, rule, f"a sheet has no room for {len(used):,} inputs", "Export to html.")
    names = [declared.name for declared in rules.ruleset.inputs if declared.name in used]
    outcomes = [row.rule.outcome for row in table]
    optional = [
        _Column("Because", [row.rule.because for row in table]),
        _Column("Past cases", [row.cases for row in table], style=(*_FIGURES, ("num_format", "#,##0.0"))),
        _Column("Agreeing", [row.agreeing for row in table], style=(*_FIGURES, ("num_format", "0.0%"))),
    ]
    joint = [row.joint for row in table]
    return [
        _Column("Rule", [row.name for row in table], style=bold),
        *(_Column(name, [row.cells.get(name) for row in table], _BLUE) for name in names),
        *([_Column("Further condition", joint, _BLUE)] if any(joint) else []),
        _Column(rules.ruleset.target.name, outcomes, "#00704F", (*bold, ("bg_color", "#E8F5F0"))),
        *(column for column in optional if any(cell is not None for cell in column.cells)),
        _Column("Evidence", [row.evidence for row in table], style=(("font_color", _GREY),)),
    ]


def _input_columns(rules: Rules) -> list[_Column]:
    inputs = rules.ruleset.inputs
    return [
        _Column("Input", [each.name for each in inputs], _BLUE, (("bold", True),)),
        _Column("Takes", [accepted(each) for each in inputs]),
        _Column("If left out", ["unknown" if each.default is None else value_text(each.default) for each in inputs]),
    ]


def _width(cell: Cell) -> float:
    """A generous guess, in digits. A line break takes up the rest of its line."""
    if not isinstance(cell, str):
        return 8
    wide = 0 if cell.isascii() else sum(east_asian_width(char) == "W" for char in cell)
    return 1.1 * (len(cell) + wide) + _WIDEST * cell.count("\n")


class _Sheet:
    def __init__(self, rules: Rules, book: Workbook, name: str) -> None:
        self._rules, self._book, self._sheet = rules, book, book.add_worksheet(name)

    def fill(self, title: str, note: str, columns: list[_Column], statements: Sequence[Statement]) -> None:
        sheet, style = self._sheet, self._book.add_format
        self._text(0, 0, title, style(_TEXT | {"bold": True, "font_size": 16, "font_color": _INK}), None)
        self._text(1, 0, note, style(_TEXT | {"font_color": _GREY}), None)
        for x, column in enumerate(columns):
            heading = (
                _CELL | dict(column.style) | _TEXT | {"bold": True, "font_color": "white", "bg_color": column.colour}
            )
            self._text(_HEADER_ROW, x, column.heading, style(heading), None)
            words, figures = style(_CELL | dict(column.style) | _TEXT), style(_CELL | dict(column.style))
            for y, (cell, statement) in enumerate(zip(column.cells, statements, strict=True), _HEADER_ROW + 1):
                if isinstance(cell, int | float):
                    sheet.write_number(y, x, cell, figures)
                else:
                    self._text(y, x, cell or "", words, statement)
        self._size(columns)
        sheet.freeze_panes(_HEADER_ROW + 1, 1)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(_HEADER_ROW)

    def _size(self, columns: list[_Column]) -> None:
        """Not every spreadsheet makes a row taller for wrapped text, and a cut-off condition would mislead."""
        lines = [1] * (len(columns[0].cells) + 1)
        for x, column in enumerate(columns):
            widths = [_width(cell) for cell in (column.heading, *column.cells)]
            self._sheet.set_column(x, x, min(max(widths), _WIDEST) + 4)
            lines = [max(most, math.ceil(width / _WIDEST)) for most, width in zip(lines, widths, strict=True)]
        for y, count in enumerate(lines, _HEADER_ROW):
            self._sheet.set_row(y, min(count * _LINE + 6, _TALLEST))

    def _text(self, y: int, x: int, text: str, style: Any, statement: Statement | None) -> None:
        text = printable(text)
        if len(text) > MOST_CHARACTERS // 2 and len(text.encode("utf-16-le")) > 2 * MOST_CHARACTERS:
            message = f"a cell holds at most {MOST_CHARACTERS:,} characters, and {text[:20]!r}... has more"
            raise cannot_express(self._rules, statement, message, "Shorten or split it, or export to html.")
        if not text:
            self._sheet.write_blank(y, x, None, style)
        elif text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for markup of its own, and not escape it.
            if self._sheet.write_rich_string(y, x, text[0], text[1], text[2:], style):
                raise cannot_express(self._rules, statement, "a cell cannot hold this text", "Shorten it.")
        else:
            self._sheet.write_string(y, x, text, style)
