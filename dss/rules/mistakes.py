"""Faults at an offset in a rule file, and how they become problems with a line and a column."""

from collections.abc import Iterable

from dss.errors import Problem, RuleFileError

_LONGEST_EXCERPT = 2_000


class Mistake(Exception):
    """Never leaves the package: `refusal` turns it into the error that users see."""

    def __init__(self, offset: int, code: str, message: str, hint: str) -> None:
        super().__init__(message)
        self.offset = offset
        self.code = code
        self.message = message
        self.hint = hint


class LineCounter:
    """Line numbers for offsets that never go back, in time linear in the text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1
        self.line_start = 0

    def line_at(self, offset: int) -> int:
        if breaks := self._text.count("\n", self._offset, offset):
            self._line += breaks
            self.line_start = self._text.rfind("\n", self._offset, offset) + 1
        self._offset = offset
        return self._line


def refusal(mistakes: Iterable[Mistake], text: str, source: str | None) -> RuleFileError:
    lines = LineCounter(text)
    problems = []
    # In a sketch, one token both declares a name and uses it, and its fault is found twice.
    distinct = {(mistake.offset, mistake.message): mistake for mistake in mistakes}
    for _, mistake in sorted(distinct.items()):
        line = lines.line_at(mistake.offset)
        start = lines.line_start
        column = mistake.offset - start + 1
        excerpt = text[start : start + _LONGEST_EXCERPT].partition("\n")[0] if column <= _LONGEST_EXCERPT else None
        problems.append(Problem(mistake.code, mistake.message, mistake.hint, source, line, column, excerpt))
    return RuleFileError(*problems)


def brief(text: str) -> str:
    """`text`, short enough to quote in a message."""
    return text if len(text) <= 60 else f"{text[:57]}..."
