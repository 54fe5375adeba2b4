"""Learning on a real Spark, in local mode."""

import json
import re
import shlex
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dss
from benchmarks import agrawal
from dss.errors import DataError, DssError, OptionError
from tests.spark.support import body

MANUAL = (Path(__file__).parents[2] / "docs" / "spark.md").read_text()
SPRINT = ("--algorithm", "sprint", "--set", "master=local[2]")


def awkward_table(rows):
    random = np.random.default_rng(3)
    table = agrawal.table(rows, missing=0.05).select(["salary", "car", "loan", "group"])
    salary = [None if cell is None else Decimal(f"{cell // 1000}") for cell in table["salary"].to_pylist()]
    start = datetime(2024, 1, 1, tzinfo=UTC)
    return pa.table(
        {
            "row no": np.arange(rows),
            "key": [f"k{n}" for n in range(rows)],
            "pay.net": pa.array(salary, pa.decimal128(9, 3)),
            "`car`": table["car"],
            "loan": np.array(table["loan"]).round(-4).astype(np.float32),
            "member": random.random(rows) < 0.5,
            "when": [start + timedelta(hours=int(n)) for n in random.integers(0, 50, rows)],
            # Spark's own reader refuses or changes these three.
            "local": pa.array(
                np.array(table["loan"].fill_null(0), int) // 10**5 * 10**15 + 1, pa.timestamp("ns", "+09:00")
            ),
            "wait": pa.array(random.integers(0, 4, rows), pa.duration("ms")),
            "token": pa.array([random.bytes(16) for _ in range(rows)], pa.uuid()),
            "day": [date(2024, 1, int(n)) for n in random.integers(1, 9, rows)],
            "tags": [[n % 3] for n in range(rows)],
            "group": pa.array(table["group"].to_pylist(), mask=random.random(rows) < 0.02),
            "__index_level_0__": np.arange(rows),
        }
    )


def test_a_folder_of_parts_gives_the_rules_and_notices_of_sliq(spark, run_dss, tmp_path):
    table, folder = awkward_table(1_500), tmp_path / "my [parts]"
    folder.mkdir()
    pq.write_table(table, "whole.parquet")
    pq.write_table(table[:300], folder / "part-0.parquet")
    pq.write_table(table[300:], folder / "part-1.parquet", row_group_size=250)
    options = ("--cost", "B=2", "--json")
    ours = run_dss("learn", folder, *SPRINT, "--set", "task_rows=600", "--set", "max_values=200", *options)
    assert ours.exit_code == 0, ours.output
    ours, theirs = json.loads(ours.stdout), json.loads(run_dss("learn", "whole.parquet", "-a", "sliq", *options).stdout)
    assert body(ours["text"]) == body(theirs["text"])
    assert ours["text"].startswith(f"# Learned by sprint (max_values=200) from {theirs['rows_learned']:,} rows, hash ")
    assert [ours[key] for key in ("rows", "notices")] == [theirs[key] for key in ("rows", "notices")]
    assert ours["rules"] > 5


def test_a_path_a_url_and_a_dataframe_give_the_same_quantile_rules(spark, tmp_path):
    table, folder = agrawal.table(2_000), tmp_path / "parts"
    # Spark takes the larger part first.
    for key, part in (("a", table[:300]), ("b", table[300:])):
        (folder / f"batch={key}").mkdir(parents=True)
        pq.write_table(part, folder / f"batch={key}" / "0.parquet")
    table = table.append_column("batch", [["a"] * 300 + ["b"] * 1_700])
    options = {"algorithm": "sprint", "max_values": 100, "quantiles": 50, "target": "group"}
    whole = dss.learn(f"file://{folder}", master="local[2]", **options)
    assert dss.learn(folder, master="local[2]", **options).text == whole.text
    assert dss.learn(spark.createDataFrame(table), task_rows=1_500, **options).text == whole.text
    assert not spark.sparkContext._jsc.getPersistentRDDs()
    for source in (folder, f"file://{folder}"):
        with pytest.raises(DataError, match='no last column to decide, since "batch" is kept in the names of folders'):
            dss.learn(source, algorithm="sprint", master="local[2]")


def test_what_goes_wrong_in_a_job_is_told_in_words(spark, tmp_path, monkeypatch):
    (tmp_path / "bad.parquet").write_text("not Parquet")
    with pytest.raises(DssError, match=r"^Spark cannot read .*bad.parquet.*\n.*$"):
        dss.learn(f"file://{tmp_path}/bad.parquet", algorithm="sprint", master="local[2]")
    with pytest.raises(OptionError, match="running here already"):
        dss.learn(tmp_path / "bad.parquet", algorithm="sprint", master="local[1]")
    frame = spark.range(20, numPartitions=1).selectExpr("id % 5 as x", "id % 2 as y")
    with pytest.raises(DssError, match=r"^a Spark job failed: .*torn page.*\n.*$"):
        dss.learn(frame.selectExpr("if(x > 3, raise_error('torn page'), x) as x", "y"))
    with pytest.raises(DataError, match='no column "z"'):
        dss.learn(frame, target="z")
    with pytest.raises(DataError, match="no rows"):
        dss.learn(frame.limit(0))
    monkeypatch.setattr("dss.spark.growing.MOST_BYTES", 10)
    with pytest.raises(OptionError, match="too large to bring back"):
        dss.learn(frame)


def test_an_error_in_a_task_reaches_the_driver_whole(spark):
    from dss.spark.sources import of_frame

    with pytest.raises(OptionError, match='there is no algorithm "0"'):
        of_frame(spark.range(1, numPartitions=1)).parts([0]).shuffle(lambda _: dss.learn([], algorithm="0"), max, 1)


def test_a_dataframe_is_never_collected_unasked(spark):
    frame, rules = spark.range(3), dss.learn([{"id": 1, "y": "a"}])
    for collects in (
        lambda: dss.learn(frame, algorithm="sliq"),
        lambda: rules.recount(frame),
        lambda: dss.evaluate(frame),
    ):
        with pytest.raises(DataError, match="Spark holds them"):
            collects()


def test_the_manuals_command_starts_a_quiet_spark_of_its_own(spark, tmp_path):
    pq.write_table(table := agrawal.table(300), tmp_path / "loans.parquet")
    command = [sys.executable, "-m", *shlex.split(re.search(r"^dss learn .*", MANUAL, re.MULTILINE)[0])]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert body((tmp_path / "loans.rules").read_text()) == body(dss.learn(table, algorithm="sliq"))
    assert done.stdout.startswith("sprint learned")
    assert "warn" not in done.stderr.lower()
    assert {path.name for path in tmp_path.iterdir()} == {"loans.parquet", "loans.rules"}


def test_the_manuals_python(spark, examples, capsys):
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1].replace("examples/", f"{examples}/"), {"spark": spark})
    assert re.search(r"Gentoo\| *Gentoo\| *1\d\d", capsys.readouterr().out)


def test_a_bad_master_is_told_in_words(spark, tmp_path):
    (tmp_path / "table.parquet").touch()
    command = [sys.executable, "-m", "dss", "learn", "table.parquet", "-a", "sprint", "--set", "master=nonsense"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "error: Spark cannot start with the master nonsense: Master must" in done.stderr
    assert "Traceback" not in done.stderr
