"""Conformance suites for plugins. Subclass one under a name that starts with `Test`, and pytest runs it."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from dss.api import Rules, parse
from dss.data.dataset import Dataset
from dss.data.reading import ReadOptions, read_dataset
from dss.engine.splits import weight_of
from dss.errors import DssError
from dss.exporting import export_rules
from dss.learner import Learner
from dss.plugin import hookimpl
from dss.plugin.algorithms import Algorithm
from dss.plugin.exporters import Exporter
from dss.plugin.loaders import Loader
from dss.plugin.registry import Registry
from dss.rules.printer import format_ruleset

Row = Mapping[str, Any]

_EXPORTED = r"""
RULESET "A <b>title</b>"
INPUT `it's "x"`: NUMBER 0..9 DEFAULT 1  INPUT n: INTEGER  INPUT day: DATE  INPUT at: DATETIME  INPUT town: TEXT
INPUT hue: {"lục", "c:\\new", "=1+1", ...}
DECIDE fate: {"keep", "drop"}
RULE first: IF `it's "x"` > 2.5 OR NOT (hue IN ("lục", "=1+1") AND n IS MISSING) THEN fate = "keep" BECAUSE "a\nb"
IF 2024-01-01 < day <= 2024-03-01 AND at < 2024-01-01T10:00:00Z AND town != "Huế" THEN fate = "drop"
END
"""


def _registry(item: Algorithm | Loader | Exporter) -> Registry:
    hook = f"register_{type(item).__name__.lower()}s"
    registry, plugin = Registry(discover=False), ModuleType("under_test")
    setattr(plugin, hook, hookimpl(lambda: [item]))
    registry.add(plugin, "under test")
    return registry


def _check_described(item: Algorithm | Exporter) -> None:
    assert item.description
    assert [name for name, field in item.options().fields.items() if not field.metadata.get("description")] == []


def _cases(count: int = 90) -> list[dict[str, Any]]:
    """A label that settles the class, beside a number, a date and a label that say nothing."""
    classes = {"red, dark": "keep", 'the "blue"': "drop", "lục": "mend"}
    return [
        {
            "size": n * 37 % 11 + 0.5,
            "if": hue,
            "day": date(2024, 1, 1) + timedelta(n % 7),
            "side": ("left", "right")[n % 2],
            "fate": classes[hue],
        }
        for n, hue in zip(range(count), itertools.cycle(classes))
    ]


class AlgorithmConformance:
    """What dss relies on in an algorithm. Set `algorithm` and, if it needs any, `options`."""

    algorithm: ClassVar[Algorithm]
    options: ClassVar[Mapping[str, Any]] = {}

    def learn(self, data: Dataset, **options: Any) -> Rules:
        """The rules as a user gets them: printed, and read back."""
        ruleset, _ = Learner.named(self.algorithm.name, {**self.options, **options}, _registry(self.algorithm)).fit(
            data
        )
        rules = parse(format_ruleset(ruleset))
        assert rules.ruleset == ruleset, "the rules change when they are printed and read back"
        assert all(rule.learned for rule in ruleset.rules), "a rule has no fresh evidence"
        total = sum(weight_of(rule.evidence or {}) for rule in ruleset.rules)
        assert abs(total - data.weights.sum()) < 0.01, "the rules do not cover every training case exactly once"
        return rules

    def test_learns_a_plain_signal_under_awkward_names(self) -> None:
        rules = self.learn(read_dataset(_cases()).dataset)
        assert [rules.decide(case).decision for case in _cases()] == [case["fate"] for case in _cases()]

    def test_gives_the_same_rules_twice_and_leaves_the_data_alone(self) -> None:
        data = read_dataset(_cases()).dataset
        arrays = [data.weights, *(column.values for column in (data.target, *data.inputs))]
        before = [array.copy() for array in arrays]
        assert self.learn(data).text == self.learn(data).text
        assert all(map(np.array_equal, arrays, before, strict=True)), "learning changed the dataset"

    def test_takes_missing_values(self) -> None:
        cases = [
            {**case, ("size", "if", "day", "side")[n % 4]: None} if n % 5 == 0 else case
            for n, case in enumerate(_cases())
        ]
        rules = self.learn(read_dataset(cases).dataset)
        assert all(rules.decide(case).decision == case["fate"] for case in cases if None not in case.values())

    def test_heeds_weights(self) -> None:
        data = read_dataset([{"side": "left", "fate": fate} for fate in ["keep"] * 20 + ["drop"] * 10]).dataset
        heavy = replace(data, weights=np.where(data.target.values == 1, 5.0, 0.5))
        assert [self.learn(each).decide({"side": "left"}).decision for each in (data, heavy)] == ["keep", "drop"]

    def test_ends_on_degenerate_tables(self) -> None:
        # One class leads clearly, since an algorithm may break a tie as it likes.
        data = read_dataset(_cases() + _cases()[::3]).dataset
        blank = replace(data.inputs[0], values=np.full(len(data), np.nan))
        one_class, one_row = data.take(data.target.values == 0), data.take(np.arange(1))
        for table in (one_class, one_row, replace(data, inputs=()), replace(data, inputs=(blank,))):
            assert self.learn(table).decide(_cases()[0]).decision == "keep"

    def test_predicts_a_number_if_it_says_so_and_is_spared_one_otherwise(self) -> None:
        cases = [{"side": case["side"], "price": 10.5 if case["side"] == "left" else 20.5} for case in _cases()]
        try:
            decision = self.learn(read_dataset(cases).dataset).decide({"side": "right"}).decision
        except DssError:
            decision = None
        assert decision == (20.5 if self.algorithm.regression else None)

    def test_describes_itself_and_its_options(self) -> None:
        _check_described(self.algorithm)


class LoaderConformance:
    """What dss relies on in a loader. Set `loader`, and write `encode`."""

    loader: ClassVar[Loader]

    def encode(self, rows: Sequence[Row]) -> bytes:
        """A file of the loader's format that holds `rows`, whose cells are text, numbers or None."""
        raise AssertionError("override encode(rows) to write a file of your format")

    def rows(self, count: int = 12) -> list[dict[str, Any]]:
        return [
            {"size": None if n == 4 else n % 7 + 0.5, "hue": ("lục", "dark red")[n % 2], "fate": "ab"[n % 3 > 0]}
            for n in range(count)
        ]

    def read(self, content: bytes, folder: Path) -> Dataset:
        path = folder / f"table{self.loader.extensions[0]}"
        path.write_bytes(content)
        return read_dataset(path, ReadOptions(format=self.loader.name), _registry(self.loader)).dataset

    def test_reads_names_types_gaps_and_every_row(self, tmp_path: Path) -> None:
        for rows in (self.rows(), self.rows(20_000)):
            data, expected = self.read(self.encode(rows), tmp_path), read_dataset(rows).dataset
            for ours, theirs in zip((*data.inputs, data.target), (*expected.inputs, expected.target), strict=True):
                assert (ours.name, ours.kind, ours.labels) == (theirs.name, theirs.kind, theirs.labels)
                assert np.array_equal(ours.values, theirs.values, equal_nan=True)

    def test_refuses_bad_files_in_words(self, tmp_path: Path) -> None:
        whole = self.encode(self.rows())
        for content in (b"", bytes(range(256)), *(whole[: len(whole) * tenths // 10] for tenths in range(1, 10))):
            problems = []
            try:
                assert len(self.read(content, tmp_path)) <= len(self.rows()), "a damaged file gave extra rows"
            except DssError as error:
                problems = list(error.problems)
            assert [str(problem) for problem in problems if problem.code == "broken-plugin" or not problem.hint] == []


class ExporterConformance:
    """What dss relies on in an exporter. Set `exporter` and, if it needs any, `options`."""

    exporter: ClassVar[Exporter]
    options: ClassVar[Mapping[str, Any]] = {}

    def export(self, text: str) -> str | bytes:
        return export_rules(parse(text), _registry(self.exporter).exporter(self.exporter.name), self.options)

    def test_gives_the_same_bytes_for_the_same_rules_only(self) -> None:
        text = "IF size > 2.5 THEN fate = keep ELSE fate = drop"
        assert self.export(text) == self.export(text) != self.export(text.replace("2.5", "3.5"))

    def test_writes_any_rules_or_refuses_them_in_words(self) -> None:
        for text in (_EXPORTED, 'RULESET "none" DECIDE y: {"a"} END', "IF x > 1 THEN y = 0.5", "IF TRUE THEN y = a"):
            problems = []
            try:
                assert self.export(text), "the export is empty"
            except DssError as error:
                problems = list(error.problems)
            assert [str(problem) for problem in problems if problem.code == "broken-plugin" or not problem.hint] == []

    def test_describes_itself_and_its_options(self) -> None:
        _check_described(self.exporter)
