"""What sprint does, or says, before any Spark is started."""

import sys

import pyarrow.parquet as pq
import pytest

import dss
from benchmarks import agrawal
from dss.errors import MissingExtraError
from dss.plugin.algorithms import Algorithm, Growth, SparkOptions, TreeOptions
from tests.spark.support import body

SPRINT = ("--algorithm", "sprint", "--set", "master=local[2]")


@pytest.mark.parametrize(
    "asked",
    [
        "--steps",
        "--keep old.rules",
        "--drop-duplicates",
        "--fill commonest",
        "--bins 5",
        "--prune reduced-error",
        "--prune cost-complexity",
        "--prune pessimistic",
    ],
)
def test_what_needs_all_the_rows_is_refused(run_dss, asked):
    dss.learn([{"x": 1, "y": "a"}]).save("old.rules")
    result = run_dss("learn", "table.parquet", *SPRINT, *asked.split())
    assert result.exit_code == 2
    assert "needs all the rows on one machine" in result.stderr


def test_a_table_in_memory_is_learned_from_as_sliq_does(run_dss, examples):
    ours = run_dss("learn", examples / "penguins.csv", "--target", "species", *SPRINT)
    assert body(ours.stdout) == body(dss.learn(examples / "penguins.csv", target="species", algorithm="sliq"))
    assert ours.stdout.startswith("# Learned by sprint (default options)")
    assert "learned from in memory" in ours.stderr
    pq.write_table(table := agrawal.table(200), "table.parquet")
    ours = run_dss("learn", "table.parquet", "--algorithm", "sprint")
    assert body(ours.stdout) == body(dss.learn(table, algorithm="sliq"))
    assert "with no master" in ours.stderr
    assert run_dss("evaluate", "table.parquet", *SPRINT).exit_code == 0


def test_a_folder_needs_a_master(run_dss):
    assert "--set master=URL" in run_dss("learn", ".", "--algorithm", "sprint").stderr


def test_without_java(run_dss, monkeypatch, tmp_path):
    monkeypatch.setattr("pyspark.sql.SparkSession.getActiveSession", lambda: None)
    monkeypatch.setattr("pyspark.SparkContext._gateway", None)
    pq.write_table(agrawal.table(1), "table.parquet")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert "error: Spark needs Java" in run_dss("learn", "table.parquet", *SPRINT).stderr


def test_without_pyspark(monkeypatch):
    for name in list(sys.modules):
        if name.startswith("dss.spark"):
            monkeypatch.delitem(sys.modules, name)
        elif name.startswith("pyspark"):
            monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(MissingExtraError, match=r"dss-rules\[spark\]"):
        dss.learn("table.parquet", algorithm="sprint", master="local")


@pytest.mark.parametrize(("options", "labels"), [(TreeOptions, "two groups"), (SparkOptions, "each")])
def test_a_plugin_may_ask_spark_only_for_what_it_can_grow(options, labels):
    with pytest.raises(TypeError, match="on Spark"):
        Algorithm("mine", "", print, options, on_spark=Growth(labels=labels))
