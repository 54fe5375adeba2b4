"""The tables that come with dss."""

from importlib import resources
from importlib.resources.abc import Traversable
from typing import NamedTuple


class Example(NamedTuple):
    target: str | None
    about: str


TABLES = {
    "play-tennis.txt": Example(None, "Quinlan's 14 days of weather: the textbook tree."),
    "choi-tennis.csv": Example(None, "The same days in Vietnamese, with an ID column."),
    "penguins.csv": Example("species", "344 Palmer penguins, with numbers, labels and gaps."),
}


def example_file(name: str) -> Traversable:
    return resources.files("dss_examples") / name
