"""A rule file ready to use: its text, its meaning and its engine."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dss.engine.decision import Decision
from dss.engine.engine import Engine
from dss.files import StrPath, write_text
from dss.provenance import as_learned, protect_edits
from dss.rules.model import RuleSet
from dss.rules.source import read_source, version_of

if TYPE_CHECKING:
    import pyarrow as pa


class Rules:
    """Get one from `dss.learn`, `dss.load` or `dss.parse`. It never changes, so threads may share it."""

    def __init__(self, text: str, ruleset: RuleSet, name: str) -> None:
        self.text = text
        self.ruleset = ruleset
        self.name = name
        self.version = version_of(text)

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.ruleset, name=self.name, version=self.version)

    def decide(self, case: Mapping[str, Any], *, ignore_extra: bool = False) -> Decision:
        """The explained decision for one case. An input that is absent, None or blank is unknown."""
        return self.engine.decide(case, ignore_extra=ignore_extra)

    def score(self, table: Any, **options: Any) -> "pa.Table":
        """Every row of a table or file, followed by its decision, status, rule, confidence and warnings."""
        from dss.scoring import score_table

        return score_table(self.engine, table, **options)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes the text. Rules straight from the learner replace a file that a person edited only with `force`."""
        if not force and as_learned(self.text):
            protect_edits(path)
        write_text(path, self.text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Rules {self.name!r}: {len(self.ruleset.rules)} rules, version {self.version}>"


def parse(text: str, *, name: str = "rules", source: str | None = None) -> Rules:
    """Rules from text. `source` is what error messages call it."""
    from dss.rules.parser import parse_ruleset

    return Rules(text, parse_ruleset(text, source), name)


def load(path: StrPath) -> Rules:
    """Rules from a file, named after its stem."""
    return parse(read_source(path), name=Path(path).stem, source=str(path))
