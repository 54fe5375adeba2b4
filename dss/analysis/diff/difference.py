"""What a comparison of two rule sets finds, for programs and for people."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from dss.analysis.diff.notes import Note
from dss.analysis.regions import Case, case_text
from dss.engine.wording import listed, rounded
from dss.rules.model import Outcome
from dss.rules.printer import format_value
from dss.text import counted

MAX_FLIPS = 1_000
# Of each list, in the report for people.
SHOWN = 20
# One new range, or one test of IS MISSING, makes a region for each rule, and those would bury the rest.
ALIKE_SHOWN = 3


class Change(NamedTuple):
    """Every complete case for which `when` holds goes from `old` to `new`. Where one is None, its status says why."""

    when: str
    old: Outcome | None
    new: Outcome | None
    example: Case
    old_status: str
    new_status: str


class Flip(NamedTuple):
    """`id` is a logged decision's id, or a row's number from 1."""

    id: str | int
    old: Outcome | None
    new: Outcome | None


@dataclass
class Flips:
    """How real cases fare. `measures` holds the old and the new figure for each name, if true outcomes are known."""

    cases: int = 0
    masked: int = 0
    counts: Counter[tuple[Outcome | None, Outcome | None]] = field(default_factory=Counter)
    first: list[Flip] = field(default_factory=list)
    measures: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @property
    def flipped(self) -> int:
        return self.counts.total()

    def keep(self, flips: Iterable[Flip]) -> None:
        self.first += islice(flips, MAX_FLIPS - len(self.first))

    def to_dict(self, unit: str, key: str) -> dict[str, Any]:
        counts = self.counts.most_common(MAX_FLIPS)
        return {
            unit: self.cases,
            "flipped": self.flipped,
            "transitions": [{"old": old, "new": new, "count": count} for (old, new), count in counts],
            "flips": [{key: flip.id, "old": flip.old, "new": flip.new} for flip in self.first],
            **{name: {"old": old, "new": new} for name, (old, new) in self.measures.items()},
        }

    def lines(self, place: str, noun: str) -> Iterator[str]:
        yield f"{place}: {self.flipped:,} of {counted(self.cases, noun)} would get another decision."
        if self.masked:
            yield f"  {self.masked:,} more could not be replayed, because inputs were masked"
        for (old, new), count in self.counts.most_common(SHOWN):
            yield f"  {count:,} from {_shown(old)} to {_shown(new)}"
        if self.first:
            yield f"  such as {noun}{'s' * (len(self.first) > 1)} {listed([str(flip.id) for flip in self.first[:5]])}"
        for name, figures in self.measures.items():
            was, now = ("none" if x is None else f"{x:.2%}" if name == "accuracy" else rounded(x) for x in figures)
            yield f"  {name} was {was} and is {now}"


@dataclass(frozen=True)
class Difference:
    """Unless `proved`, the search reached a limit, and there may be changes beyond those listed."""

    changes: list[Change]
    proved: bool
    declarations: list[Note]
    unknowns: list[Note]
    data: Flips | None = None
    log: Flips | None = None

    @property
    def equivalent(self) -> bool:
        """Whether it is proved that each complete case that either accepts gets the same outcome from both."""
        return self.proved and not self.changes and not any(note.differs for note in self.declarations)

    @property
    def differs(self) -> bool:
        """Whether they are not proved equivalent, or some case with unknowns, row or past decision fares otherwise."""
        flipped = any(flips and flips.flipped for flips in (self.data, self.log))
        return not self.equivalent or flipped or any(note.differs for note in self.unknowns)

    def to_dict(self) -> dict[str, Any]:
        return {
            "equivalent": self.equivalent,
            "proved": self.proved,
            "differs": self.differs,
            "changes": [change._asdict() for change in self.changes],
            "declarations": [note.to_dict() for note in self.declarations],
            "unknowns": [note.to_dict() for note in self.unknowns],
            "data": self.data and self.data.to_dict("rows", "row") | {"notices": self.data.notices},
            "log": self.log and self.log.to_dict("decisions", "id") | {"masked": self.log.masked},
        }

    def text(self) -> str:
        blocks = [self._verdict()]
        refused = sum("invalid" in (change.old_status, change.new_status) for change in self.changes)
        decided = len(self.changes) - refused
        for change in self.changes[: min(decided, SHOWN)] + self.changes[decided : decided + ALIKE_SHOWN]:
            was, now = _shown(change.old, change.old_status), _shown(change.new, change.new_status)
            blocks.append(f"IF {change.when}\n  was {was}, now {now}\n  for example: {case_text(change.example)}")
        if decided > SHOWN:
            blocks.append(f"And {counted(decided - SHOWN, 'smaller region')}, which --json lists.")
        if refused > ALIKE_SHOWN:
            more = counted(refused - ALIKE_SHOWN, "more region")
            blocks.append(f"And {more} that one file's declarations refuse, which --json lists.")
        for heading, notes in (("Declarations", self.declarations), ("Unknown inputs", self.unknowns)):
            alike = [note for note in notes if note.code == "missing-changed"][ALIKE_SHOWN:]
            lines = [_note_text(note) for note in notes if note not in alike][:SHOWN]
            lines += [f"  and {len(notes) - len(lines):,} more, which --json lists"] if notes[len(lines) :] else []
            blocks += ["\n".join([f"{heading}:", *lines])] if notes else []
        for flips, place, noun in ((self.data, "In the data", "row"), (self.log, "In the log", "decision")):
            blocks += ["\n".join(flips.lines(place, noun))] if flips else []
        return "\n\n".join(blocks)

    def _verdict(self) -> str:
        if self.changes:
            limit = "" if self.proved else " The search reached its limit, so it is not proved that these are all."
            return f"The outcome changes in {counted(len(self.changes), 'region')}.{limit}"
        if not self.proved:
            return "Not proved: the search reached its limit before it found a change or ruled one out."
        if not self.equivalent:
            return "Not equivalent: the two do not take the same cases. No outcome changes where they can be compared."
        but = " Some other cases do not." if self.differs else ""
        return f"Equivalent: every complete case gets the same outcome.{but}"


def _note_text(note: Note) -> str:
    example = "" if note.example is None else f"\n    for example: {case_text(note.example)}"
    return f"  {note.message}{example}" + ("\n    which was {}, now {}".format(*note.answers) if note.answers else "")


def _shown(outcome: Outcome | None, status: str = "") -> str:
    return {"no_rule": "no rule", "": "no decision"}.get(status, status) if outcome is None else format_value(outcome)
