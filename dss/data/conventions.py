"""Whether 1,234 is a thousand and 03/04/2024 is in March: settled by evidence in the table, or else refused."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from threading import Lock

import numpy as np
import pyarrow as pa

from dss.data import dates
from dss.data.arrays import as_text, contains, is_text, matches
from dss.data.cells import Distinct
from dss.data.dates import Dates
from dss.data.habits import DAY_FIRST, MONTH_FIRST, Habits
from dss.data.numbers import Numerals
from dss.data.opening import OpenTable
from dss.data.options import ReadOptions

Votes = Callable[[Distinct], Counter[str]]
_SAMPLE_ROWS = 2000
_NO_HABITS = Habits()


class Conventions:
    """Called only for a column with doubtful cells and no evidence of its own in the rows at hand.

    `ahead` gives the table's columns batch by batch, for the evidence in the other rows and columns.
    What was `learned` settles a doubt that the table leaves open, and is never overruled by a mere hint.
    `borrowed` then holds the options that it stood in for.
    """

    def __init__(
        self,
        table: OpenTable,
        options: ReadOptions,
        ahead: Callable[[], Iterator[Sequence[pa.ChunkedArray]]],
        learned: Habits = _NO_HABITS,
    ) -> None:
        self.table = table
        self.options = replace(options, missing=(*options.missing, *learned.missing))
        self.learned = learned
        self.borrowed = {("--missing", mark) for mark in learned.missing if mark not in options.missing}
        self._ahead = ahead
        self._elsewhere: dict[bytes, set[str]] = {}
        self._lock = Lock()

    def trusts_points(self) -> bool:
        """Whether 1.234 can be taken at face value: the format says so, and no column has decimal commas."""
        usual = self.table.table.decimal_point and self.learned.decimal != ","
        return usual and "," not in self._in_table(_decimal_votes, b",")

    def decimal(self, index: int, numerals: Numerals, first_row: int) -> str:
        if own := self._in_column(index, _decimal_votes):
            return own
        doubtful = numerals.doubtful()
        example = numerals.cells.text(np.argmax(doubtful))
        hinted = self._hinted_decimal(example, numerals)
        if hinted and self.learned.decimal in (None, hinted):
            return hinted
        if self.learned.decimal and not hinted:
            self.borrowed.add(("--decimal", "point" if self.learned.decimal == "." else "comma"))
            return self.learned.decimal
        point, comma = ("a whole number", "a fraction") if "," in example else ("a fraction", "a whole number")
        raise self.table.error(
            "ambiguous-number",
            f'in column "{self.table.names[index]}", {example} could have a thousands mark or a decimal mark',
            f"Add --decimal point if it is {point}, or --decimal comma if it is {comma}.",
            first_row + numerals.cells.first_row(doubtful),
        )

    def date_format(self, index: int) -> str | None:
        """The one given, or else the one learned with, unless this table has its dates the other way round."""
        pattern = self.learned.date_format
        if self.options.date_format or not pattern:
            return self.options.date_format
        if order := dates.order_of(pattern):
            own = self._in_column(index, _order_votes)
            if ({own} if own else self._in_table(_order_votes, b"/-")) - {order}:
                return None
        self.borrowed.add(("--date-format", pattern))
        return pattern

    def date_order(self, index: int, found: Dates, first_row: int) -> str:
        if own := self._in_column(index, _order_votes):
            return own
        others = self._in_table(_order_votes, b"/-")
        learned = dates.order_of(self.learned.date_format) or self.learned.date_order
        if len(others) == 1 and learned in (None, *others):
            return min(others)
        example = found.cells.text(np.argmax(found.doubtful()))
        if learned and not others:
            self.borrowed.add(("--date-format", dates.pattern_for(example, learned)))
            return learned
        day, month = (dates.pattern_for(example, order) for order in (DAY_FIRST, MONTH_FIRST))
        raise self.table.error(
            "ambiguous-date",
            f'in column "{self.table.names[index]}", {example} could have the day or the month first',
            f"Add --date-format {day} for the day first, or --date-format {month} for the month.",
            first_row + found.cells.first_row(found.doubtful()),
        )

    def _hinted_decimal(self, example: str, numerals: Numerals) -> str | None:
        others = self._in_table(_decimal_votes, b".,")
        if "," not in example and self.table.table.decimal_point:
            return None if others == {","} else "."
        if others or "," not in example:
            return min(others) if len(others) == 1 else None
        # Dollars have no thousandths; and beside 950, in a file that commas separate, 1,234 is no fraction.
        unmarked = matches(numerals.parts["digits"], r"^[1-9]\d\d$").any()
        return "." if example.lstrip("-(")[0] in "$£¥₹" or (unmarked and self.table.table.decimal_point) else None

    def _in_column(self, index: int, votes_of: Votes) -> str | None:
        for columns in self._ahead():
            if votes := votes_of(Distinct.of(columns[index])):
                return winner(votes)
        return None

    def _in_table(self, votes_of: Votes, marks: bytes) -> set[str]:
        """What the columns that hold any of these marks say."""
        with self._lock:
            if marks not in self._elsewhere:
                heads = [as_text(column[:_SAMPLE_ROWS]) for column in next(self._ahead()) if is_text(column)]
                polls = (votes_of(Distinct.of(head)) for head in heads if contains(head, marks))
                self._elsewhere[marks] = {winner(votes) for votes in polls if votes}
            return self._elsewhere[marks]


def winner(votes: Counter[str]) -> str:
    return votes.most_common(1)[0][0]


def _decimal_votes(cells: Distinct) -> Counter[str]:
    numerals = Numerals.of(cells.without_gap_words())
    return numerals.votes() if numerals.numeric.sum() * 2 > len(numerals.numeric) else Counter()


def _order_votes(cells: Distinct) -> Counter[str]:
    return Dates.of(cells).votes() if dates.may_be_dates(cells) else Counter()
