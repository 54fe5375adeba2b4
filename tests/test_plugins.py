"""The plugin system, from the side of a plugin's author."""

import ast
import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest

from dss.plugin import algorithms, hookspecs, loaders
from dss.plugin.registry import installed
from dss.testing import AlgorithmConformance, LoaderConformance

ROOT = Path(__file__).parent.parent
HEAD = "import dss\nfrom dss.plugin.algorithms import *\nfrom dss.plugin.loaders import Loader\n"
STUMP = """
def learn(data, options):
    column = data.inputs[0]
    groups = tuple((label,) for label in range(len(column.labels)))
    return Tree(Node(input=column, groups=groups, children=[Node() for _ in groups]), data.target)

@dss.hookimpl
def register_algorithms():
    return [Algorithm("stump", "The first input.", learn)]
"""


class TestBuiltInAlgorithms(AlgorithmConformance):
    @pytest.fixture(autouse=True, params=list(installed().algorithms))
    def _each(self, request):
        self.algorithm = installed().algorithm(request.param)


class TestBuiltInLoaders(LoaderConformance):
    @pytest.fixture(autouse=True, params=["csv", "jsonl", "parquet"])
    def _each(self, request):
        self.loader = installed().loaders[request.param].item

    def encode(self, rows):
        if self.loader.name == "parquet":
            pyarrow.parquet.write_table(pa.Table.from_pylist(rows), out := io.BytesIO())
            return out.getvalue()
        if self.loader.name == "jsonl":
            return "\n".join(map(json.dumps, rows)).encode()
        csv.writer(out := io.StringIO()).writerows([rows[0], *(row.values() for row in rows)])
        return out.getvalue().encode()


def test_the_suite_fails_an_algorithm_that_ignores_its_data():
    class Suite(AlgorithmConformance):
        algorithm = algorithms.Algorithm("leaf", "", lambda data, _: algorithms.Tree(algorithms.Node(), data.target))

    with pytest.raises(AssertionError):
        Suite().test_learns_a_plain_signal_under_awkward_names()


@pytest.fixture
def weather(examples):
    return examples / "play-tennis.txt"


def test_dss_counts_and_prunes_a_tree_from_a_plugin_file(run_dss, weather):
    Path("mine.py").write_text(HEAD + STUMP)
    learn = ("learn", weather, "--plugin", "mine.py", "--algorithm", "stump")
    assert 'EVIDENCE {"No": 2, "Yes": 7}' in run_dss(*learn).stdout
    assert "IF TRUE" in run_dss(*learn, "--prune", "mdl").stdout
    assert "stump (from mine.py)" in run_dss("plugins", "--plugin", "mine.py").stdout
    assert "stump" not in run_dss("plugins").stdout
    assert run_dss("serve", ".", "--plugin", "mine.py").exit_code == 2


def test_a_pruner_in_plain_python(run_dss, weather):
    Path("mine.py").write_text(
        HEAD
        + """
def toll(data, grow):
    return prune_upward(grow(data), "toll", lambda node: node.error, lambda node, costs: 2.5 + sum(costs))

@dss.hookimpl
def register_algorithms():
    yield Algorithm("toll", "", lambda data, options: learn_tree(data, options, Growth(), toll), TreeOptions)
"""
    )
    shown = run_dss("learn", weather, "--plugin", "mine.py", "-a", "toll", "--steps").output
    assert "Toll pruning: as a leaf 2.000, as a subtree 2.500; made a leaf." in shown
    assert "IF TRUE" in shown


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STUMP.replace("inputs[0]", "inputs[9]"), "mine.py:6: stump, from the plugin mine.py, failed: IndexError"),
        (STUMP.replace("return Tree", "Tree"), "it returned NoneType"),
        ("def (", "the plugin mine.py failed to load: SyntaxError"),
        (STUMP.replace("register_algorithms", "register_algorithm"), "unknown hook"),
    ],
)
def test_a_fault_in_a_plugin_is_an_error_with_its_place(run_dss, weather, text, message):
    Path("mine.py").write_text(HEAD + text)
    result = run_dss("learn", weather, "--plugin", "mine.py", "--algorithm", "stump")
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr


def dss_with(folder, *arguments):
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, check=True)


def test_broken_packages_are_named_and_stop_nothing_else(tmp_path, weather):
    hook = "@dss.hookimpl\ndef register_{}(): return [{}]"
    packages = {
        "cannot_import": "import no_such_module",
        "exits": "raise SystemExit(3)",
        "aaa_clashes": hook.format("algorithms", "Algorithm('c45', '', None)"),
        "wrong_type": hook.format("algorithms", "'c46'"),
        "wrong_options": hook.format("algorithms", "Algorithm('x', '', None, {})"),
        "bad_sniffer": hook.format("loaders", "Loader('x', '', ('.x',), None, lambda head: 1 / 0)"),
        "fine": STUMP,
    }
    for name, text in packages.items():
        (tmp_path / f"{name}.py").write_text(HEAD + text)
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[dss]\n{name} = {name}\n")
    learned = dss_with(tmp_path, "dss", "learn", weather, "--json")
    assert json.loads(learned.stdout)["rules"] == 5
    assert [name for name in packages if f"plugin {name} " not in learned.stderr] == ["bad_sniffer", "fine"]
    listed = json.loads(dss_with(tmp_path, "dss", "plugins", "--json").stdout)
    origins = {algorithm["name"]: algorithm["package"] for algorithm in listed["algorithms"]}
    assert (origins["c45"], origins["stump"], len(listed["problems"])) == ("dss-rules", "fine", 5)


@pytest.mark.parametrize(("name", "status"), [("c45", 2), ("../up", 2), ("9lives", 2), ("twice", 1)])
def test_a_new_plugin_needs_a_free_and_plain_name(run_dss, name, status):
    run_dss("plugins", "new", "twice")
    assert run_dss("plugins", "new", name).exit_code == status
    assert [path.name for path in Path().iterdir()] == ["dss-twice"]


@pytest.mark.skipif(
    not os.environ.get("DSS_TEST_INSTALL"), reason="set DSS_TEST_INSTALL=1 to build and install plugins"
)
def test_the_examples_and_a_new_plugin_install_pass_their_tests_and_learn(run_dss, examples, weather, tmp_path):
    assert run_dss("plugins", "new", "my-tree").exit_code == 0
    sources, site = [tmp_path / "dss-my-tree", *(examples / "plugins").iterdir()], tmp_path / "site"
    site.mkdir()
    dss_with(site, "uv", "pip", "install", "--python", sys.executable, "--target", site, *sources)
    for source in sources:
        assert " passed" in dss_with(site, "pytest", "-p", "no:cacheprovider", source).stdout
    for name, rules in {"my-tree": 7, "hellinger": 5, "oner": 4}.items():
        assert json.loads(dss_with(site, "dss", "learn", weather, "-a", name, "--json").stdout)["rules"] == rules
    assert "branch_cost=0.001" in dss_with(site, "dss", "plugins").stdout
    assert len((examples / "plugins" / "dss-hellinger" / "dss_hellinger.py").read_text().splitlines()) < 30


def test_the_built_in_plugins_import_only_the_public_api():
    public = {"dss", "dss.plugin.algorithms", "dss.plugin.kernels", "dss.plugin.loaders"}
    for path in (ROOT / "plugins").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        assert {module for module in modules if module.split(".")[0] == "dss"} <= public, path


def test_every_hook_and_public_name_is_documented():
    page = (ROOT / "docs" / "plugins.md").read_text()
    names = [*algorithms.__all__, *loaders.__all__, *(name for name in vars(hookspecs) if name.startswith("register_"))]
    assert [name for name in names if f"`{name}" not in page] == []
