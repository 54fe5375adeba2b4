"""Where the table starts in a sheet or a text file, and whether its first row holds names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from dss.data.cells import GAP_WORDS
from dss.data.options import ReadOptions
from dss.data.source import Source
from dss.data.table import Field
from dss.text import counted, fold

_FIGURE = re.compile(r"[-+−(]?[$€£¥₹]? ?[-.]?\d[\d.,:/'’\sTZ+-]*([eE][-+]?\d+)?( ?[%$€£¥₹₫)])?")
_RULE = re.compile(r"[-=+:\s]*")
_UNIT_MARK = re.compile(r"\s*([(\[]|[%$€£¥₹]\s*$)")
# What a database client or a report puts on a line of its own below the table.
FOOTNOTE = re.compile(
    r"\(\d+ rows?( affected)?\)$|(sources?|notes?|quelle|fuente|fonte|nguồn|источник) ?: ", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    """`skip` is the number of rows before the first row of data."""

    fields: list[Field]
    skip: int
    header: bool
    notices: list[str]


def find_layout(rows: Sequence[Sequence[str]], source: Source, options: ReadOptions) -> Layout:
    """From the first hundred or so rows, blank ones included."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise source.error("empty-table", "this file is empty", "Give a table with a row for each case.")
    top = _top(rows, filled, source.expected)
    first, body = rows[top], [row for row, count in zip(rows[top + 1 :], filled[top + 1 :], strict=True) if count]
    header = _is_header(first, body, source) if options.header is None else options.header
    notices = []
    if titles := sum(map(bool, filled[:top])):
        title = next(cell.strip() for row in rows for cell in row if cell.strip())
        notices.append(f'skipped {counted(titles, "line")} above the table, from "{title[:60]}"')
    if not header and options.header is None:
        notices.append(
            "the first row looks like data, so the columns are named column1, column2...; --header overrides"
        )
    names = list(first) if header else [""] * len(first)
    skip = top + header
    if header and len(body) > 1 and all(cell.startswith('{"ImportId"') for cell in body[1]):
        notices.append("skipped the survey's questions and import IDs under the header")
        skip = rows.index(body[1], skip) + 1
    elif header and body and (len(body) > 3 or "---" in "".join(body[0][:2])) and _holds_units(body[0], body[1:]):
        what = "line" if _RULE.fullmatch("".join(body[0])) else "row of units"
        notices.append(f"skipped the {what} under the header ({', '.join(filter(None, body[0]))[:60]})")
        skip = rows.index(body[0], skip) + 1
    return Layout([Field(name) for name in _fitted(names, body)], skip, header, notices)


def _fitted(names: list[str], body: Sequence[Sequence[str]]) -> list[str]:
    """As many names as the rows have cells, where the difference is a closing separator or R's row numbers."""
    widths = {len(row) for row in body}
    if widths == {len(names) - 1} and not names[-1].strip():
        return names[:-1]
    if widths == {len(names) + 1} and len(body) > 2 and all(row[0] == str(n) for n, row in enumerate(body, 1)):
        return ["", *names]
    return names


def _holds_units(row: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Only dashes; or words over columns of figures, no figure, and nothing that could be a label of a case."""
    if all(_RULE.fullmatch(cell) for cell in row) and not any(set(row) & set(other) - {""} for other in rest):
        return True
    over_figures = 0
    for index, cell in enumerate(map(str.strip, row)):
        below = [other[index].strip() for other in rest if index < len(other)]
        if cell.lower() in GAP_WORDS:
            continue
        if _FIGURE.fullmatch(cell) or cell in below:
            return False
        if _mostly_figures(below):
            over_figures += 1
        elif cell[0] not in "([":
            return False
    return over_figures > 1 or (over_figures == 1 and any(map(_UNIT_MARK.match, row)))


def _mostly_figures(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in GAP_WORDS]
    return sum(bool(_FIGURE.fullmatch(cell)) for cell in filled) * 2 > len(filled)


def _top(rows: Sequence[Sequence[str]], filled: Sequence[int], expected: frozenset[str]) -> int:
    """The first row that is not a title, a remark or blank."""
    used = [i for i, count in enumerate(filled) if count]
    width = Counter(len(rows[i]) for i in reversed(used)).most_common(1)[0][0]
    fullest = max(filled[i] for i in used if len(rows[i]) == width)
    for i in used[:-1]:
        cells = [cell.strip() for cell in rows[i] if cell.strip()]
        remark = cells[0].startswith(("#", "//")) and (
            len(rows[i]) != width or _names_over_figures(rows[i + 1 : i + 3])
        )
        # A header may leave a name blank, but not most of them.
        sparse = len(cells) * 2 <= fullest and not (fullest == 2 == width and not rows[i][0].strip())
        set_apart = len(cells) < fullest and not filled[i + 1] and len(cells) <= 2
        here, below = (len(expected.intersection(map(fold, row))) for row in rows[i : i + 2])
        if not (remark or sparse or set_apart) or here > below:
            return i
        if _FIGURE.fullmatch(cells[0]) and len(rows[i]) == width and filled[i + 1]:
            return i
    return used[-1] if filled[used[-1]] > filled[used[0]] else used[0]


def _names_over_figures(rows: Sequence[Sequence[str]]) -> bool:
    return [any(_FIGURE.fullmatch(cell.strip()) for cell in row) for row in rows] == [False, True]


def _is_header(first: Sequence[str], body: Sequence[Sequence[str]], source: Source) -> bool:
    names = [fold(cell) for cell in first]
    if source.expected.intersection(names) or names == [str(i) for i in range(max(len(names), 2))]:
        return True
    rows = [row for row in body if len(row) >= len(first)]
    like_data = like_name = 0
    for index, name in enumerate(names):
        cells = [cell for row in rows if (cell := row[index].strip().casefold()) not in GAP_WORDS]
        if name in GAP_WORDS or not cells:
            continue
        if _mostly_figures(cells):
            if not _FIGURE.fullmatch(name):
                return True
            like_data += 1
        elif name in cells:
            like_data += 1
        elif len(set(cells)) * 3 <= len(cells):
            like_name += 1
    figures = any(map(_FIGURE.fullmatch, names))
    if not like_data or _are_steps(names) or (like_data * 2 <= like_name and not figures):
        return True
    if like_data > like_name * 2 and (like_data > 1 or figures):
        return False
    raise source.error(
        "ambiguous-header",
        "the first row could be column names or a case",
        "Add --header if it holds names, or --no-header if it does not.",
        excerpt=", ".join(first),
    )


def _are_steps(names: Sequence[str]) -> bool:
    """Years or wavelengths as names: a word, and then whole numbers that rise evenly."""
    numbers = [int(name) for name in names if name.isdecimal() and len(name) < 9]
    steps = {after - before for before, after in pairwise(numbers)}
    return (
        len(numbers) >= 2
        and len(steps) == 1
        and min(steps) > 0
        and (len(numbers) > 5 or 1900 < numbers[0] < numbers[-1] < 2100)
    )
