"""How the table that rules were learned from was written, kept in their header so that scoring reads alike."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from dss.data.options import ReadOptions
from dss.errors import OptionError, Problem, RuleFileError
from dss.rules.model import RuleSet, Statement
from dss.text import clean, printable

DAY_FIRST, MONTH_FIRST = "day first", "month first"
_PREFIX = "Table read with "


@dataclass(frozen=True)
class Habits:
    """Only what a later table may not show by itself. `units` is keyed by column."""

    missing: Sequence[str] = ()
    decimal: str | None = None
    date_format: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    date_order: str | None = None

    def comments(self) -> tuple[str, ...]:
        """A line for the rule file's header, or none if the table was plain."""
        noted = {key: value for key, value in asdict(self).items() if value}
        return (_PREFIX + printable(json.dumps(noted, ensure_ascii=False)),) if noted else ()

    @classmethod
    def of(cls, ruleset: RuleSet) -> Habits:
        # In a file with no header, a comment at the top belongs to the first statement.
        parts: list[RuleSet | Statement] = [ruleset, *ruleset.inputs, ruleset.target, *ruleset.rules]
        comments = (line for part in parts for line in part.comments)
        line = next((line for line in comments if line.startswith(_PREFIX + "{")), _PREFIX + "{}")
        try:
            noted = cls(**json.loads(line.removeprefix(_PREFIX)))
            checked = ReadOptions(missing=noted.missing, decimal=noted.decimal, date_format=noted.date_format)
            units = {clean(name): clean(unit) for name, unit in dict(noted.units).items()}
            if noted.date_order not in (None, DAY_FIRST, MONTH_FIRST):
                raise ValueError(noted.date_order)
            return cls(checked.missing, checked.decimal, checked.date_format, units, noted.date_order)
        except TypeError, ValueError, RecursionError, OptionError:
            message = f'cannot read the comment "{_PREFIX}..." at the top'
            hint = f'Write it as in # {_PREFIX}{{"missing": ["-999"]}}, or remove it.'
            raise RuleFileError(Problem("bad-header", message, hint, ruleset.source, excerpt=line)) from None
