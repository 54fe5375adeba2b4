"""Which statement each comment belongs to, and where in it."""

import re
import unicodedata
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypedDict

from dss.rules.limits import MAX_COMMENTS
from dss.rules.mistakes import LineCounter, Mistake
from dss.rules.model import Remark, Span
from dss.rules.syntax import Token
from dss.text import printable


class Place(TypedDict, total=False):
    """The fields that every Statement has."""

    comments: tuple[str, ...]
    line: int | None
    span: Span | None
    gaps: tuple[int, ...]
    remarks: tuple[Remark, ...]


class _Comment(NamedTuple):
    text: str
    start: int
    end: int
    own_line: bool


def words(lexemes: Iterable[str]) -> Iterator[bool]:
    """For each lexeme, whether every layout of its statement has it, so that a remark can be placed by counting."""
    previous = ""
    in_list = False
    for lexeme in lexemes:
        if lexeme == "(":
            in_list = previous.upper() == "IN"
            yield in_list
        elif lexeme == ")":
            yield in_list
            in_list = False
        else:
            yield lexeme not in (",", ":", "..")
        previous = lexeme


def tidy(comment: str) -> str:
    return unicodedata.normalize("NFC", printable(comment.replace("\xa0", " ").rstrip()))


def _reason_first(remark: Remark, evidence: int, reason: int) -> Remark:
    """The printer puts the two words of a reason above the evidence, and each clause takes its remarks along."""
    described = remark.after if remark.own_line else remark.after - 1
    if evidence <= described < reason:
        return remark._replace(after=remark.after + 2)
    if reason <= described < reason + 2:
        return remark._replace(after=remark.after - (reason - evidence))
    return remark


class Comments:
    """Takes comments as they are scanned, and gives them out to statements in the order of the text."""

    def __init__(self, text: str, scan: Callable[[str, int, int], Iterator[Token]]) -> None:
        self._text = text
        self._scan = scan
        self._lines = LineCounter(text)
        self._pending: deque[_Comment] = deque()
        self._count = 0

    def add(self, lexeme: str, start: int) -> None:
        self._count += 1
        if self._count > MAX_COMMENTS:
            raise Mistake(start, "limit", f"the file has more than {MAX_COMMENTS:,} comments", "Remove some.")
        body = lexeme[1:].replace("\xa0", " ").removeprefix(" ").rstrip()
        if not body.isprintable() and (separator := re.search("[\v\f\x85\u2028\u2029]", lexeme)):
            # Some editors break the line there, and would show the rest of the comment as a rule.
            message = f"this comment holds U+{ord(separator[0]):04X}, which ends a line only in some editors"
            raise Mistake(start + separator.start(), "syntax", message, "Replace it with a line break or a space.")
        own_line = not self._text[start - self._indent(start) : start].strip()
        self._pending.append(_Comment(tidy(body), start, start + len(lexeme), own_line))

    def place(self, start: int, end: int, following: int) -> Place:
        """The place of the statement from `start` to `end`, given where the next one begins."""
        place = Place(line=self._lines.line_at(start), span=(start, end))
        if self._pending:
            place.update(self.above(start))
            place["remarks"] = self._remarks(start, end, following)
        return place

    def above(self, start: int | None = None) -> Place:
        """The comments before `start`, or all that are left."""
        taken = []
        while self._pending and (start is None or self._pending[0].start < start):
            taken.append(self._pending.popleft())
        starts = [comment.start for comment in taken[1:]] + ([] if start is None else [start])
        pairs = enumerate(zip(taken, starts, strict=False))
        gaps = tuple(index for index, (comment, below) in pairs if self._text.count("\n", comment.end, below) > 1)
        return Place(comments=tuple(comment.text for comment in taken), gaps=gaps)

    def _remarks(self, start: int, end: int, following: int) -> tuple[Remark, ...]:
        taken: list[_Comment] = []
        reach = end
        while self._pending:
            comment = self._pending[0]
            if comment.own_line and comment.start > end:
                # Like a clause that was commented out, an indented line straight below a statement is part of it.
                if reach == end or not taken[-1].own_line:
                    margin = max(self._indent(start), self._indent(following))
                if self._text.count("\n", reach, comment.start) > 1 or self._indent(comment.start) <= margin:
                    break
            reach = max(reach, comment.end)
            taken.append(self._pending.popleft())
        if not taken:
            return ()
        tokens = list(self._scan(self._text, start, end))
        counted = words(token.text for token in tokens)
        starts = [token.start for token, counts in zip(tokens, counted, strict=True) if counts]
        remarks = [Remark(comment.text, bisect_left(starts, comment.start), comment.own_line) for comment in taken]
        clauses = {token.type: bisect_left(starts, token.start) for token in tokens}
        if clauses.get("EVIDENCE", len(starts)) < clauses.get("BECAUSE", 0):
            return tuple(_reason_first(remark, clauses["EVIDENCE"], clauses["BECAUSE"]) for remark in remarks)
        return tuple(remarks)

    def _indent(self, offset: int) -> int:
        return offset - self._text.rfind("\n", 0, offset) - 1
