"""Rewrites the evidence in a rule file's text, and leaves every other character as it was typed."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from dss.rules.model import Rule
from dss.rules.printer import format_evidence
from dss.rules.source import compose

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`|(#[^\r\n]*)')


def with_evidence_text(text: str, rules: Iterable[Rule]) -> str:
    """`rules` were parsed from `text`, are in its order, and hold the evidence and tags to write."""
    typed, parts, done = _Typed(text), [], 0
    ending = re.search("\r\n?|\n", text)
    newline = ending[0] if ending else "\n"
    for rule in rules:
        assert rule.span is not None
        assert rule.evidence is not None
        start, end = map(typed.offset, rule.evidence_span or (rule.span[1], rule.span[1]))
        before, after = typed.line_around(start)
        margin = newline + before[: len(before) - len(before.lstrip(" \t"))]
        evidence = format_evidence(rule.evidence, rule.tag).replace("\n  ", margin)
        if rule.evidence_span is None:
            # It gets a line of its own in a rule that is laid out so, unless that would take a comment along.
            spread = typed.offset(rule.span[0]) < start - len(before) and not after.strip()
            evidence = (margin if spread else " ") + evidence
        elif comments := [*filter(None, _QUOTED_OR_COMMENT.findall(text[start:end]))]:
            evidence = evidence.replace(" ", "  " + "".join(comment + margin + "  " for comment in comments), 1)
        parts += [text[done:start], evidence]
        done = end
    return "".join([*parts, text[done:]])


class _Typed:
    """A text as it was typed. The parser saw it with no byte order mark, composed, and with plain line feeds."""

    def __init__(self, text: str) -> None:
        body = text.lstrip("\ufeff")
        lines = _LINE.findall(body)
        self._lines = [line.rstrip("\r\n") for line in lines]
        self._starts = list(accumulate(map(len, lines), initial=len(text) - len(body)))
        self._parsed_starts = list(accumulate((len(compose(line)) + 1 for line in self._lines), initial=0))

    def offset(self, parsed: int) -> int:
        row = bisect_right(self._parsed_starts, parsed) - 1
        line, column = self._lines[row], parsed - self._parsed_starts[row]
        return self._starts[row] + bisect_right(range(len(line) + 1), column, key=lambda n: len(compose(line[:n]))) - 1

    def line_around(self, offset: int) -> tuple[str, str]:
        row = bisect_right(self._starts, offset, hi=len(self._lines)) - 1
        line, column = self._lines[row], offset - self._starts[row]
        return line[:column], line[column:]
