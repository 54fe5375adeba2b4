"""Compares two rule sets: which cases get another outcome, or a proof that none does."""

from collections.abc import Iterable, Mapping
from typing import Any

from dss.analysis.diff.difference import Change, Difference, Flip, Flips
from dss.analysis.diff.joint import Joint, NoOutcome, Result
from dss.analysis.diff.notes import Notes
from dss.analysis.diff.search import Changed, changed_regions
from dss.analysis.regions import Regions, merged, shares
from dss.data.options import ReadOptions
from dss.engine.engine import Engine
from dss.rules.boxes import Box, holds
from dss.rules.boxes_space import PRESENT
from dss.rules.model import Outcome

__all__ = ["Change", "Difference", "Logged", "diff"]

# A past decision: its id, its input, and its outcome. The input is None if masking has left too little of it.
Logged = tuple[str, Mapping[str, Any] | None, Outcome | None]


def diff(
    old_engine: Engine,
    new_engine: Engine,
    data: Any = None,
    reading: ReadOptions | None = None,
    logged: Iterable[Logged] | None = None,
) -> Difference:
    """`data` is a table or a file of cases for both to decide. Raises DataError if that cannot be read."""
    joint = Joint(old_engine, new_engine)
    regions = Regions(joint.space, new_engine.ruleset, old_engine.ruleset)
    changed = changed_regions(joint)
    changes, missing = _changes(changed, joint, regions)
    notes = Notes(old_engine, new_engine, joint, regions)
    rows = None
    if data is not None:
        from dss.analysis.diff.flipped_rows import flipped_rows

        rows = flipped_rows(old_engine, new_engine, data, reading or ReadOptions())
    log = None if logged is None else _replayed(new_engine, logged)
    declarations = [*notes.declarations()]
    alike = not changes and not any(note.differs for note in declarations)
    return Difference(changes, changed.complete, declarations, notes.unknowns(missing, alike), rows, log)


def _changes(changed: Changed, joint: Joint, regions: Regions) -> tuple[list[Change], list[Box]]:
    """The changes to complete cases, the largest first but refusals last, and the regions with a missing input."""
    space = joint.space
    flags = set(space.missing.values())
    found: list[tuple[Box, Result, Result]] = []
    missing: list[Box] = []
    for (old, new), boxes in changed.regions.items():
        complete = [] if flags else boxes
        for box in boxes if flags else ():
            if all(holds(box[flag], PRESENT) for flag in flags.intersection(box)):
                complete.append({d: extent for d, extent in box.items() if d not in flags})
            else:
                missing.append(box)
        found += [(box, old, new) for box in merged(complete, space.whole)]
    # An example may leave out an input only if that makes both files consider the same values, and no other rules.
    needed = [
        dimension
        for dimension, (old, new) in enumerate(joint.pairs)
        if space.axes[dimension].input.name in space.missing
        or (old and new and (old.kind, old.low, old.high, old.labels) != (new.kind, new.low, new.high, new.labels))
    ]
    sizes = shares([box for box, _, _ in found], space.whole)
    changes = []
    for i in sorted(range(len(found)), key=lambda i: (NoOutcome.INVALID in found[i][1:], -sizes[i])):
        box, *results = found[i]
        (before, old_status), (after, new_status) = map(_outcome_and_status, results)
        changes.append(Change(regions.text(box), before, after, regions.example(box, needed), old_status, new_status))
    return changes, missing


def _outcome_and_status(result: Result) -> tuple[Outcome | None, str]:
    return (None, result.value) if isinstance(result, NoOutcome) else (result, "decided")


def _replayed(engine: Engine, logged: Iterable[Logged]) -> Flips:
    flips = Flips()
    for identifier, case, outcome in logged:
        if case is None:
            flips.masked += 1
            continue
        flips.cases += 1
        if (now := engine.decide(case).decision) != outcome:
            flips.counts[outcome, now] += 1
            flips.keep([Flip(identifier, outcome, now)])
    return flips
