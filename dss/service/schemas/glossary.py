"""The API's own terms in plain words, for whoever shows them to people."""

from typing import NamedTuple

from dss.service.live.reconcile import State


class Term(NamedTuple):
    label: str
    tone: str
    meaning: str


STATUSES = {
    "decided": Term("Decided", "good", "The rules settle this case."),
    "estimated": Term("Best estimate", "info", "Something that matters is not known, so this goes by past cases."),
    "undetermined": Term("Needs more information", "warn", "The answer depends on something that is not known."),
    "no_rule": Term("No rule applies", "warn", "The rules leave a gap here. A new rule or an ELSE would close it."),
    "invalid": Term("Invalid", "bad", "A value does not fit its input, so nothing was decided."),
}

STATES = {
    State.CURRENT: Term("Live", "good", "The file holds the live version."),
    State.REJECTED: Term("File rejected", "bad", "The file has errors, so it has not gone live."),
    State.WAITING: Term("Waiting", "warn", "The file is good, and goes live once the history can be written."),
    State.BEHIND: Term("File behind", "warn", "The live version is newer than the file, which cannot be written."),
    State.MISSING: Term("File missing", "warn", "The file is gone. If it stays away, the rule set is deleted."),
}

SOURCES = {
    "file": "Read from the file",
    "put": "Saved through the service",
    "rollback": "Rolled back",
    "delete": "Deleted",
    "recovery": "Recovered after the database was emptied",
}
