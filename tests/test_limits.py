"""Input past a limit, through the real command or server, under caps that only a runaway would reach."""

import gzip
import io
import shutil
import subprocess
import sys
import zipfile
from unittest.mock import Mock

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.service.support import ADMIN, Server, edit

pytestmark = pytest.mark.skipif(not shutil.which("prlimit"), reason="capping memory needs Linux's prlimit")

MIB = 2**20
RULE = "IF a > 1 THEN y = b\n"
ARFF = "@relation r\n@attribute a string\n@attribute y {a}\n@data\n"
MARKS = "e" + "\u0301\u0316" * 200_000
TABLE = "a,y\n1,b\n2,c\n"


def capped(mebibytes=1024):
    # Each of these libraries reserves memory for a thread on every core.
    threads = ["env", "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=2"]
    return [*threads, "prlimit", f"--data={mebibytes * MIB}", "--cpu=120", "--core=0"]


def refusal(folder, command, content, mebibytes=1024):
    """The error and its next step."""
    (folder / command.split()[1]).write_bytes(content.encode() if isinstance(content, str) else content)
    arguments = [*capped(mebibytes), sys.executable, "-m", "dss", *command.split()]
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode in (1, 2), done.stderr
    assert "Traceback" not in done.stderr
    assert done.stderr.endswith(".\n")
    return done.stderr


def workbook(far_cell, stated):
    book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active["A1"] = book.active[far_cell] = "x"
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(f"A1:{far_cell}".encode(), f"A1:{stated}".encode()))
    return changed.getvalue()


def parquet(rows, text):
    cells, saved = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [text]), io.BytesIO()
    pyarrow.parquet.write_table(pa.table({"name": cells, "band": cells}), saved, store_schema=False)
    return saved.getvalue()


COMMANDS = {
    "tests": ("decide t.rules", lambda: RULE + 'TEST "t": EXPECT no_rule\n' * 100_001, "more than 100,000 tests"),
    "an open string of escapes": ("decide t.rules", lambda: 'IF a = "' + "\\n" * 10 * MIB, "quote"),
    "classes": ("learn t.csv", lambda: "a,y\n" + "".join(f"1,c{n}\n" for n in range(1001)), "the most is 1,000"),
    "a cell": ("learn t.csv", lambda: TABLE + "x" * 131_073 + ",b\n", "If a cell is that long, shorten it"),
    "an open ARFF quote": ("learn t.arff", lambda: ARFF + "'" + "x" * 20 * MIB, "a quote is not closed"),
    "an open ARFF list": ("learn t.arff", lambda: "@attribute a {\n" + "label,\n" * 100_000, "ends before its @data"),
    "a sheet with a stale size": ("learn t.xlsx", lambda: workbook("XFD1048576", "B2"), "more than 100,000,000 cells"),
    "marks in a label": ("learn t.arff", lambda: ARFF.replace("{a}", f"{{{MARKS}}}") + "x,?\n", "combining marks"),
    "bins": ("learn t.csv --bins 1001", lambda: TABLE, "1000"),
}


@pytest.mark.parametrize(("command", "content", "expected"), COMMANDS.values(), ids=COMMANDS)
def test_the_command_refuses(tmp_path, command, content, expected):
    assert expected in refusal(tmp_path, command, content())


def test_running_out_of_memory_while_reading_is_a_message(tmp_path):
    assert "not enough memory" in refusal(tmp_path, "learn t.parquet", parquet(60_000, "x" * MIB))


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_running_out_of_memory_while_learning_is_a_message(run_dss, examples, monkeypatch, error):
    monkeypatch.setattr("dss.learner.Learner.fit", Mock(side_effect=error))
    result = run_dss("learn", examples / "play-tennis.txt", "--json")
    assert (result.exit_code, '"out-of-memory"' in result.stdout) == (1, True)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    (folder / "bands.rules").write_text(edit(0))
    server = Server(folder, "--workers", 1, environment={"XDG_STATE_HOME": str(folder)}, prefix=capped(4096))
    try:
        yield server.wait_until_ready()
    finally:
        server.stop()


REQUESTS = {
    "a batch": ("POST bands/score", 32 * MIB + 1, 413, "33,554,432 bytes"),
    "an upload": ("POST bands/learn", 128 * MIB + 1, 413, "134,217,728 bytes"),
    "a rule file": ("PUT new/source", 128 * MIB + 1, 413, "134,217,728 bytes"),
    "marks in a case": ("POST bands/decide", lambda: f'{{"input": {{"age": "{MARKS}"}}}}', 422, "a whole number"),
    "empty lists": ("POST bands/score", lambda: '{"inputs": [' + "[]," * 10 * MIB + "[]]}", 413, "lists and objects"),
    "a message": (f"PUT new/source?message={'m' * 1001}", lambda: edit(1), 422, "1000"),
    "logged decisions": ("POST bands/diff?logged=100001", lambda: edit(1), 422, "100000"),
    "a gzip": ("POST bands/learn", lambda: gzip.compress(b"1,a\n" * MIB) * 1000, 422, "more than 256 MB"),
    "repeated text in Parquet": ("POST bands/learn", lambda: parquet(60_000, "x" * MIB), 422, "more than 256 MB"),
}


@pytest.mark.parametrize(("request_line", "body", "status", "expected"), REQUESTS.values(), ids=REQUESTS)
def test_the_service_refuses_and_carries_on(server, request_line, body, status, expected):
    """A body that is a number is only announced."""
    method, route = request_line.split()
    content, length = (body(), {}) if callable(body) else (None, {"Content-Length": str(body)})
    answer = server.request(method, f"/v1/rulesets/{route}", content, ADMIN | length)
    assert (answer.status, expected in answer.json["detail"]) == (status, True), answer.text
    assert answer.json["hint"] or answer.json["errors"]
    assert server.decide().status == 200
