"""A rule file ready to use: its text, its meaning and its engine."""

# Some annotations name what is imported only for the type checker, on which `inspect.signature` would fail.
from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from dss.collector import without_collections
from dss.data.options import ReadOptions
from dss.engine.decision import Decision, FullDecision
from dss.engine.engine import Engine
from dss.engine.testing import failed_tests
from dss.files import StrPath, write_text
from dss.provenance import as_learned, protect_edits
from dss.rules.model import RuleSet
from dss.rules.source import read_source, version_of

if TYPE_CHECKING:
    import pyarrow as pa

    from dss.analysis.check.findings import Report
    from dss.analysis.diff import Difference
    from dss.analysis.recount.report import Recount
    from dss.analysis.what_if import Adviser
    from dss.drawing.outline import Outline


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

    @cached_property
    def _adviser(self) -> Adviser:
        from dss.analysis.what_if import Adviser

        return Adviser(self.engine)

    @overload
    def decide(self, case: Mapping[str, Any], *, full: Literal[True], ignore_extra: bool = False) -> FullDecision: ...

    @overload
    def decide(self, case: Mapping[str, Any], *, full: bool = False, ignore_extra: bool = False) -> Decision: ...

    def decide(self, case: Mapping[str, Any], *, full: bool = False, ignore_extra: bool = False) -> Decision:
        """The explained decision for one case. An input that is absent, None or blank is unknown.

        `full` adds the rules that the case `passed`, and a `what_if` for each other outcome.
        """
        if full:
            return self._adviser.explain(case, ignore_extra=ignore_extra)
        return self.engine.decide(case, ignore_extra=ignore_extra)

    def score(self, table: Any, *, probability: str | None = None, **read_options: Any) -> pa.Table:
        """Every row of a table or file, followed by its decision, status, rule, confidence and warnings.

        `probability` names a class, whose chance is then a last column. A Spark DataFrame gives another.
        """
        from dss.data.memory import is_spark_frame
        from dss.scoring import score_table

        if is_spark_frame(table):
            from dss.spark import score

            return score(self, table, probability=probability, **read_options)
        return score_table(self.engine, table, probability=probability, **read_options)

    def check(self, data: Any = None, **read_options: Any) -> Report:
        """Faults, gaps and failing tests. With a table, gaps are ranked by its rows."""
        from dss.analysis.check import check

        return check(self.engine, data, ReadOptions(**read_options))

    def diff(self, new: Rules | StrPath, data: Any = None, **read_options: Any) -> Difference:
        """The cases whose outcome `new` changes and, with a table, its rows that flip."""
        from dss.analysis.diff import diff

        return diff(self.engine, as_rules(new).engine, data, ReadOptions(**read_options))

    def recount(self, data: Any, adopt: Iterable[str] = (), **read_options: Any) -> tuple[Rules, Recount]:
        """These rules with evidence from `data`, and a report. A policy gets evidence only if `adopt` names it."""
        from dss.analysis.recount import recount

        names = [adopt] if isinstance(adopt, str) else adopt
        # Rules straight from the learner were never parsed, and so do not know their places in the text.
        placed = self if self.ruleset.target.span else parse(self.text, source=self.ruleset.source)
        text, report = recount(placed.engine, self.text, data, names, ReadOptions(**read_options))
        if text == self.text:
            return self, report
        counted = parse(text, name=self.name, source=self.ruleset.source)
        report.notices.extend(problem.message for problem in failed_tests(counted.engine))
        return counted, report

    def tree(self) -> Outline:
        """A decision tree that gives every complete case the same outcome."""
        from dss.analysis.as_tree import as_tree

        return as_tree(self.engine)

    def export(self, format: str, **options: Any) -> str | bytes:
        """The rules as `sql`, `python`, `pmml`, `html`, `svg` or `dot`, which are text, or as the bytes of `xlsx`."""
        from dss.exporting import export_rules
        from dss.plugin.registry import installed

        return export_rules(self, installed().exporter(format), options)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes the text. Rules straight from the learner replace a file that a person edited only with `force`."""
        if not force and as_learned(self.text):
            protect_edits(path)
        write_text(path, self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        # As text, a pickle opens in any later release.
        return partial(parse, name=self.name, source=self.ruleset.source), (self.text,)

    def _repr_html_(self) -> str:
        from dss.notebook import rules_html

        return rules_html(self.ruleset, self.name, self.version)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Rules {self.name!r}: {len(self.ruleset.rules)} rules, version {self.version}>"


@without_collections()
def parse(text: str, *, name: str = "rules", source: str | None = None) -> Rules:
    """Rules from text. `source` is what error messages call it."""
    from dss.rules.parser import parse_ruleset

    rules = Rules(text, parse_ruleset(text, source), name)
    # A rule with too many alternatives is an error now, and not at the first decision.
    _ = rules.engine
    return rules


def load(path: StrPath) -> Rules:
    """Rules from a file, named after its stem."""
    return parse(read_source(path), name=Path(path).stem, source=str(path))


def as_rules(given: Rules | StrPath) -> Rules:
    return given if isinstance(given, Rules) else load(given)
