"""How a text file separates and quotes its cells."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from dss.plugin.loaders import Source

_MARKS = ",;\t|"
_SAMPLE_LINES = 100
_GUTTER = re.compile(r"\s{2,}|\t")


@dataclass(frozen=True)
class Dialect:
    """`padded` says that spaces follow the separator, even before a quote.

    `aligned` says that it takes two spaces to separate cells, so that a label may hold one.
    """

    delimiter: str
    quote: str = '"'
    escape: str | None = None
    padded: bool = False
    aligned: bool = False

    def parse(self, lines: Iterator[str], *, strict: bool = False) -> Iterator[list[str]]:
        if self.aligned:
            lines = (_GUTTER.sub("\t", line.strip()) + "\n" for line in lines)
        elif self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter="\t" if self.aligned else self.delimiter,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.padded,
            strict=strict,
        )


def find_dialect(text: Source, delimiter: str | None) -> Dialect:
    head = text.head()
    lines = [line.decode(errors="ignore") for line in head.replace(b"\0", b"").splitlines() if line.strip()]
    cut_short = len(lines) > 1 and text.after(len(head)).head(1)
    sample = "\n".join((lines[:-1] if cut_short else lines)[:_SAMPLE_LINES])
    unquoted = re.sub(r'"[^"]*"', "q", sample).split("\n")
    marks = [delimiter] if delimiter else _candidates(unquoted, text)
    mark, quote, escape = marks[0], '"', None
    # The detector is slow to import, so it is asked only where there is a choice: of separator, quote or escape.
    edge = re.escape(mark)
    if len(marks) > 1 or re.search(rf"(^|{edge})'.*'({edge}|$)|\\\"[^,;\t\n]", sample, re.MULTILINE):
        import clevercsv

        if found := clevercsv.Detector().detect(sample, delimiters=marks):
            mark = found.delimiter or mark
            quote, escape = "'" if found.quotechar == "'" else '"', "\\" if found.escapechar == "\\" else None
    if mark != " ":
        return Dialect(mark, quote, escape, padded=f"{mark} {quote}" in sample)
    return Dialect(mark, quote, escape, padded=True, aligned=_are_aligned(unquoted))


def _candidates(lines: list[str], text: Source) -> list[str]:
    """The separators that are on most lines. A table of one column gets one that it does not hold."""
    marks = [mark for mark in _MARKS if sum(mark in line for line in lines) * 2 > len(lines)]
    if marks == [","] and "," not in lines[0] and not any(re.search(r"(?<!\d),|,(?!\d)|,\d+,", line) for line in lines):
        # Those are decimal commas.
        return [" " if _are_spaced(lines, text) else ";"]
    if marks:
        return [mark for mark in marks if all(mark in line for line in lines)] or marks
    return [next((mark for mark in _MARKS if mark in lines[0]), " " if _are_spaced(lines, text) else ",")]


def _are_spaced(lines: list[str], text: Source) -> bool:
    if lines[0].strip().casefold() in text.expected:
        return False
    widths = [len(line.split()) for line in lines]
    if text.suffix == ".csv":
        # Two words on every line are more likely one column.
        return len(set(widths)) == 1 and widths[0] > 2
    return _are_aligned(lines) or (widths[-1] > 1 and widths.count(widths[-1]) * 2 > len(widths))


def _are_aligned(lines: list[str]) -> bool:
    widths = {len(_GUTTER.split(line.strip())) for line in lines}
    return len(widths) == 1 and widths != {1}
