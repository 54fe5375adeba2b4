"""Reads the decision log in the form that `diff` replays."""

import sys
from collections.abc import Iterator

from dss.analysis.diff import Logged
from dss.engine.engine import Engine
from dss.store.decisions import DecisionLog, Selection

_PAGE = 5_000


def past_decisions(log: DecisionLog, name: str, old: Engine, new: Engine, most: int = sys.maxsize) -> Iterator[Logged]:
    """Of the `most` newest entries, newest first. A masked input stands in the way only if the new rules test it."""
    before = None
    while most and (rows := log.read(name, Selection(before=before), min(most, _PAGE))):
        for row in rows:
            # The log leaves out undeclared keys, and a case that was refused for one would pass without it.
            if row["status"] != "invalid" or old.decide(row["input"]).status == "invalid":
                hidden = any(new.match_input(masked) in new.tested for masked in row["masked"])
                yield row["id"], None if hidden else row["input"], row["decision"]
        before, most = rows[-1]["id"], most - len(rows)
