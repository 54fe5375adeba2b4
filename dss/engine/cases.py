"""Reads a case: matches its keys with the inputs, checks its values, and lets defaults stand in."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from dss.data.clock import CLOCK, hours
from dss.data.habits import Habits
from dss.engine.index import Point
from dss.engine.values import BadValue, ValueReader, described
from dss.engine.wording import quoted
from dss.rules.boxes_space import MISSING, PRESENT, Space
from dss.rules.values import Kind
from dss.text import NameIndex, clean

_EXACT = 2.0**53
_SUGGESTIONS = 20


class Remarks:
    """What is out of the ordinary in a case. `new` holds the warning for each dimension that has a new label."""

    __slots__ = ("errors", "keys", "new")

    def __init__(self) -> None:
        self.errors: list[dict[str, Any]] = []
        self.new: dict[int, str] = {}
        self.keys: dict[str, str] = {}

    def refuse(self, name: str | None, code: str, message: str) -> None:
        self.errors.append({"input": name, "code": code, "message": message})


class CaseReader:
    def __init__(self, space: Space, target: str, tested: frozenset[str], habits: Habits) -> None:
        self._units = habits.units
        self.gaps = _gap_marks(habits)
        self._space = space
        self.readers = [ValueReader(axis) for axis in space.axes]
        self._names = NameIndex(space.dimensions)
        self._target = NameIndex([target])
        # An input that no rule tests has a place from the start, so that its absence costs nothing.
        self._blank: Point = [None if name in tested else 0.0 for name in space.dimensions]
        self._blank += [None] * len(space.missing)
        self._unseen: list[Any] = [None] * len(self._blank)
        self._missing = [(space.dimensions[name], flag) for name, flag in space.missing.items()]
        self.defaults = {
            i: reader.read(reader.axis.input.default)
            for i, reader in enumerate(self.readers)
            if reader.axis.input.default is not None and reader.name in tested
        }
        self._shortcuts = {reader.name: _shortcut(i, reader, self.gaps) for i, reader in enumerate(self.readers)}

    def match(self, key: str) -> str | None:
        if key in self._shortcuts:
            return key
        # The target's own name is never taken for an input that differs from it only in case.
        return None if self._target.find(key) == clean(key) else self._names.find(key)

    def read(self, case: Mapping[Any, Any], ignore_extra: bool) -> tuple[Point, list[Any], Remarks | None]:
        """The case's place and its values as they are shown, by dimension."""
        point, shown, remarks = self._blank.copy(), self._unseen.copy(), None
        shortcuts = self._shortcuts
        for key, raw in case.items():
            try:
                dimension, labels, fraction, start, stop = shortcuts[key]
                kind = type(raw)
                if kind is str:
                    point[dimension] = labels[raw]
                    shown[dimension] = raw
                    continue
                if (kind is fraction or kind is int) and start <= raw < stop:
                    point[dimension] = raw + 0.0
                    shown[dimension] = raw
                    continue
                if raw is None:
                    continue
            except KeyError:
                pass
            remarks = remarks or Remarks()
            name = self._input_for(key, case, ignore_extra, remarks)
            if name is not None:
                dimension = self._space.dimensions[name]
                try:
                    place, shown[dimension], warning = self.readers[dimension].read(self._as_learned(dimension, raw))
                except BadValue as error:
                    remarks.refuse(name, error.code, error.message)
                    continue
                if place is not None:
                    point[dimension] = place
                if warning:
                    remarks.new[dimension] = warning
        return point, shown, remarks

    def complete(self, point: Point, shown: list[Any]) -> list[int]:
        """Settles IS MISSING, then lets the defaults stand in. Gives the dimensions where one did."""
        for dimension, flag in self._missing:
            point[flag] = MISSING if shown[dimension] is None else PRESENT
            shown[flag] = shown[dimension]
        defaulted = []
        for dimension, default in self.defaults.items():
            if shown[dimension] is None:
                point[dimension], shown[dimension], _ = default
                defaulted.append(dimension)
        return defaulted

    def _as_learned(self, dimension: int, raw: Any) -> Any:
        """A mark for a gap, or a time of day, means what it does in a table."""
        if not (self.gaps or self._units):
            return raw
        reader = self.readers[dimension]
        if isinstance(raw, str):
            if raw.strip() in self.gaps:
                return None
            if self._units.get(reader.name) == CLOCK and (time := hours(raw.strip())) is not None:
                return time
        # Among numbers, -999 covers -999.0 too.
        if not isinstance(raw, bool if reader.kind in (Kind.NUMBER, Kind.INTEGER) else (bool, str)):
            with suppress(TypeError, ValueError, OverflowError):
                return None if float(raw) in self.gaps else raw
        return raw

    def _input_for(self, key: Any, case: Mapping[Any, Any], ignore_extra: bool, remarks: Remarks) -> str | None:
        if not isinstance(key, str):
            if not ignore_extra:
                remarks.refuse(described(key), "unknown-input", f"an input's name must be text, not {described(key)}")
            return None
        name = self.match(key)
        if name is None:
            if not ignore_extra and self._target.find(key) is None:
                close = self._names.nearest(key) if len(remarks.errors) < _SUGGESTIONS else None
                hint = f" (did you mean {quoted(close)}?)" if close else ""
                remarks.refuse(
                    key.encode(errors="replace").decode(), "unknown-input", f"{quoted(key)} is not an input{hint}"
                )
            return None
        if name != key:
            twin = name if name in case else remarks.keys.setdefault(name, key)
            if twin != key:
                remarks.refuse(name, "duplicate-input", f"{name} is given twice, as {quoted(twin)} and {quoted(key)}")
        return name


def _gap_marks(habits: Habits) -> set[str | float]:
    marks: set[str | float] = {mark.strip() for mark in habits.missing}
    for mark in habits.missing:
        with suppress(ValueError):
            marks.add(float(mark))
    return marks


def _shortcut(
    dimension: int, reader: ValueReader, gaps: set[str | float]
) -> tuple[int, dict[str, float], type | None, float, float]:
    """The values that need no conversion: labels spelt as declared, and numbers in range that a float holds."""
    if reader.kind in (Kind.NUMBER, Kind.INTEGER) and reader.axis.domain:
        start, stop = reader.axis.domain
        # Marks such as -999 and 9999 lie outside the usual values, which so keep their shortcut.
        for mark in (mark for mark in gaps if isinstance(mark, float)):
            start, stop = (max(start, math.nextafter(mark, 1)), stop) if mark <= 0 else (start, min(stop, mark))
        return dimension, {}, float if reader.kind is Kind.NUMBER else None, max(start, -_EXACT), min(stop, _EXACT)
    labels = reader.axis.places if reader.kind is Kind.LABELS else {}
    return (
        dimension,
        {label: at for label, at in labels.items() if label not in gaps} if gaps else labels,
        None,
        0.0,
        0.0,
    )
