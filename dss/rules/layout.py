"""Lines for the printer: filling long lists, and putting comments back beside what they describe."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate

from dss.rules.comments import tidy, words
from dss.rules.model import Remark

WIDTH = 100
# A statement is a list of clauses, and a clause a list of lines.
Clauses = list[list[str]]

# Enough to split what the printer writes, where a space or a bracket ends every bare word.
_LEXEME = r'"(?:[^"\\]|\\.)*+"|`(?:[^`\\]|\\.)*+`|[(){},:]|\.\.\.?|(?:(?!\.\.)[^ (){},])++'


def fill(items: Iterable[str], first: str, indent: str, width: int) -> list[str]:
    """The items with commas between, as many to a line as fit. The first line begins with `first`."""
    lines: list[str] = []
    for item in items:
        if not lines:
            lines.append(first + item)
        elif len(lines[-1]) + len(item) + 3 <= width:
            lines[-1] += f", {item}"
        else:
            lines[-1] += ","
            lines.append(indent + item)
    return lines


def enclose(opening: str, items: Sequence[str], closing: str, indent: str, width: int) -> list[str]:
    """A bracketed list, on one line if it fits. `opening` holds its own indentation."""
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= width or not items:
        return [line]
    return [opening, *fill(items, f"{indent}  ", f"{indent}  ", width), indent + closing]


def comment_lines(comments: Sequence[str], gaps: Sequence[int] = ()) -> list[str]:
    lines = []
    spaced = set(gaps)
    for index, comment in enumerate(comments):
        # A program may have put users' text in a comment, where a line break must not start a statement.
        lines += [_comment(line) for line in re.split("\r\n|[\n\r\u2028\u2029]", comment)]
        if index in spaced:
            lines.append("")
    return lines


def _comment(text: str) -> str:
    text = tidy(text)
    return f"#{text}" if not text.partition(" ")[0].strip("#") and text[:1] != " " else f"# {text}"


def with_remarks(usual: Clauses, spread: Clauses, remarks: Sequence[Remark]) -> list[str]:
    """The statement with its remarks. A clause is spread, an item to a line, only if a remark needs that."""
    spread_ends = _ends([line for clause in spread for line in clause])
    remarks = [_at_a_line_end(remark, spread_ends) for remark in remarks]
    wanted = {remark.after for remark in remarks}
    lines: list[str] = []
    done = 0
    for usual_lines, spread_lines in zip(usual, spread, strict=True):
        ends = _ends(spread_lines, done)
        fits = wanted.intersection(ends).issubset(_ends(usual_lines, done))
        lines += usual_lines if fits else spread_lines
        done = ends[-1]
    return _insert(lines, remarks)


def _ends(lines: Sequence[str], before: int = 0) -> list[int]:
    """How many words of the statement have passed at the end of each line."""
    lexemes = [re.findall(_LEXEME, line) for line in lines]
    counted = words(lexeme for line in lexemes for lexeme in line)
    return list(accumulate((sum(next(counted) for _ in line) for line in lexemes), initial=before))[1:]


def _at_a_line_end(remark: Remark, ends: Sequence[int]) -> Remark:
    index = min(bisect_left(ends, remark.after), len(ends) - 1)
    if remark.own_line and ends[index] > remark.after:
        # It was above a word in the middle of this line, so it goes above the line, if that is within the statement.
        return Remark(remark.text, ends[max(index - 1, 0)], own_line=index > 0)
    return remark._replace(after=ends[index])


def _insert(lines: list[str], remarks: Sequence[Remark]) -> list[str]:
    placed: dict[tuple[int, bool], list[str]] = {}
    for remark in remarks:
        placed.setdefault((remark.after, remark.own_line), []).append(_comment(remark.text))
    result = []
    for line, below, end in zip(lines, [*lines[1:], ""], _ends(lines), strict=True):
        result.append("  ".join([line, *placed.pop((end, False), ())]))
        depth = len(below) - len(below.lstrip()) + (2 if below.lstrip()[:1] in ("", "}", ")") else 0)
        result += [" " * depth + comment for comment in placed.pop((end, True), ())]
    return result
