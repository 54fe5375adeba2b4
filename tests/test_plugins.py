"""The plugin system, from the side of a plugin's author."""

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

import dss
from dss.plugin import algorithms, exporters, hookspecs, loaders
from dss.plugin.checks import checked_model
from dss.plugin.registry import installed
from dss.testing import AlgorithmConformance, LoaderConformance
from tests.trees.tables import fit, random_dataset, with_numeric_target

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
        (STUMP.replace("@dss.hookimpl", ""), "no function marked @dss.hookimpl"),
        (STUMP.replace('"The first input.", learn', "learn, TreeOptions"), "a name and a description"),
    ],
)
def test_a_fault_in_a_plugin_is_an_error_with_its_place(run_dss, caplog, weather, text, message):
    Path("mine.py").write_text(HEAD + text)
    result = run_dss("learn", weather, "--plugin", "mine.py", "--algorithm", "stump")
    assert (result.exit_code > 0, message in result.stderr + caplog.text) == (True, True), result.stderr


def learn_by(run_dss, returned, *options, declared=""):
    """Runs a plugin whose `learn` returns an expression in the label `hue`, the number `size` and the date `day`."""
    rows = (f"{'rgb'[n % 3]},{n % 5}.5,2024-01-0{n % 4 + 1},{'no' if n % 3 else 'yes'}\n" for n in range(30))
    Path("t.csv").write_text("hue,size,day,fits\n" + "".join(rows))
    Path("mine.py").write_text(
        f"""{HEAD}import numpy as np
def tree(root): return Tree(root, data.target)
def two(): return [Node(), Node()]
def rules(*each): return rule_set(data, each)
def learn(given, options):
    global data
    data, (hue, size, day) = given, given.inputs
    return {returned}
@dss.hookimpl
def register_algorithms(): return [Algorithm("mine", "", learn, {declared})]
"""
    )
    return run_dss("learn", "t.csv", "--plugin", "mine.py", "-a", "mine", *options)


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ("Tree(Node(), data)", "target is not the dataset's"),
        ("tree(None)", "NoneType in place of a Node"),
        ("tree(Node(children=two()))", "needs an input and children"),
        ("tree(Node(input=size, cuts=(1,)))", "make_leaf()"),
        ("tree(Node(input='size', cuts=(1,), children=two()))", "tests 'size', which is not a Column"),
        ("tree(Node(input=data.target, groups=((0,), (1,)), children=two()))", "tests 'fits'"),
        ("tree(Node(input=size, cuts=(1,), children=[Node()] * 2))", "one Node in two places"),
        ("tree(Node(input=size, cuts=(1, 2), children=two()))", "one child more than cuts"),
        ("tree(Node(input=size, cuts=(np.nan,), children=two()))", "finite, rising cuts"),
        ("tree(Node(input=day, cuts=(1e9,), children=two()))", "OverflowError"),
        ("tree(Node(input=hue, cuts=(0.5,), children=two()))", "a group of label indices"),
        ("tree(Node(input=hue, groups=(('r',), ('g',)), children=two()))", "a group of label indices"),
        ("tree(Node(input=hue, groups=((0,), (-1,)), children=two()))", "a group of label indices"),
        ("tree(Node(input=hue, groups=((0,), (0, 1)), children=two()))", "none in two groups"),
        ("tree(Node(input=hue, groups=((0,), (1,)), children=two(), others=2))", "`others`"),
        ("tree(Node([30]))", "a weight for each class"),
        ("build_tree(data, Growth(), lambda data, grow: grow(data).root)", "it returned Node"),
        ("build_tree(data, Growth(measure='ginni'))", "measure cannot be 'ginni'"),
        ("build_tree(data, Growth(measure=lambda branches: np.nan))", "its measure gave nan"),
        ("build_tree(data, Growth(measure=lambda branches: None))", "its measure gave None"),
        ("rules(Rule(ALWAYS, 'no'))", "needs trees=False"),
        ("size.values.sort()", "read-only"),
    ],
)
def test_a_malformed_tree_is_blamed_on_its_plugin(run_dss, returned, message):
    result = learn_by(run_dss, returned)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "mine, from the plugin mine.py" in result.stderr
    assert message in result.stderr


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("Rule(Compare('heu', '=', 'r'), 'no')", "'heu', which is not among the inputs"),
        ("Rule(Compare('hue', '=', 'pink'), 'no')", "pink"),
        ("Rule(Compare('hue', '=', 0), 'no')", "hue = 0"),
        ("Rule(Compare('hue', '<', 'r'), 'no')", "hue <"),
        ("Rule(Compare('day', '<', 19724.0), 'no')", "day < 19724"),
        ("Rule(Compare('size', '<', np.nan), 'no')", "size < nan"),
        ("Rule(Member('hue', ()), 'no')", "hue IN ()"),
        ("Rule(ALWAYS, 'maybe')", "maybe"),
        ("Rule(ALWAYS, np.int64(1))", "fits = 1"),
        ("Rule([Missing('hue')], 'no')", "for a condition"),
        ("Rule(ALWAYS, 'no', otherwise=True), Rule(Missing('hue'), 'no')", "ValueError"),
        ("(ALWAYS, 'no')", "its rule 1 is tuple"),
        ("", "no rules"),
    ],
)
def test_a_malformed_rule_list_is_blamed_on_its_plugin(run_dss, rules, message):
    result = learn_by(run_dss, f"rules({rules})", declared="trees=False")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "mine, from the plugin mine.py" in result.stderr
    assert message in result.stderr


def test_numpy_numbers_and_a_plugins_own_rule_names_give_a_file_that_parses(run_dss):
    by_size = "Node(input=size, cuts=np.array([2]), children=two())"
    grown = f"tree(Node(input=hue, groups=np.array([[0], [1]]), children=[{by_size}, Node()]))"
    assert len(dss.parse(learn_by(run_dss, grown, "--tree", "t.json").stdout).ruleset.rules) == 2
    listed = "rules(Rule(Compare('size', '<', np.float32(1)), 'no'), Rule(Compare('hue', '=', 'r'), 'yes', 'r1'))"
    assert dss.parse(learn_by(run_dss, listed, declared="trees=False").stdout).ruleset.rule_names() == ["r2", "r1"]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "c50", "cart"])
def test_the_checks_pass_whatever_the_grower_makes(algorithm):
    for seed in range(12):
        data = random_dataset(seed, rows=60)
        data = with_numeric_target(data) if algorithm == "cart" else data
        tree = fit(data, algorithm, prune="reduced-error" if seed % 2 else "none")[1]
        assert checked_model(tree, data, True) is tree


@pytest.mark.parametrize(("declared", "status"), [("", 2), ("TreeOptions", 0)])
def test_an_algorithm_without_steps_says_so(run_dss, declared, status):
    result = learn_by(run_dss, "tree(Node())", "--steps", declared=declared)
    assert (result.exit_code, "mine has no steps to show" in result.stderr) == (status, True)


@pytest.mark.parametrize(
    ("member", "message"),
    [
        ("k = fields.Integer(required=True)", "the option k is needed"),
        ("check = validates_schema(lambda _, given, **__: given['k'])", "mine.py:6: stump, from the plugin"),
        ("check = validates_schema(lambda *_, **__: validate.Equal(1)(2))", "the options do not fit together"),
    ],
)
def test_a_plugins_schema_refuses_or_fails_in_words(run_dss, weather, member, message):
    schema = f"from marshmallow import Schema, fields, validate, validates_schema\nclass Mine(Schema):\n    {member}\n"
    Path("mine.py").write_text(HEAD + schema + STUMP.replace("learn)]", "learn, Mine)]"))
    assert message in run_dss("learn", weather, "--plugin", "mine.py", "-a", "stump").stderr


def test_help_lists_the_options_of_the_algorithms_that_are_named(run_dss):
    assert "Options of mine" in learn_by(run_dss, "None", "--help").stdout
    assert "textbook=false" in run_dss("learn", "-h", "--algorithm=c45").stdout
    assert run_dss("evaluate", "-a", "cls", "-a", "c50", "-h").stdout.count("Options of") == 2
    assert "Options of" not in run_dss("learn", "--help").stdout
    assert "Did you mean cart?" in run_dss("learn", "-a", "carts", "--help").stderr


@pytest.mark.parametrize(
    ("extensions", "table", "message"),
    [
        ("'.x'", "None", "must be a tuple such as"),
        ("('.x',)", "Table(['a', 'b'], None)", "each a Field"),
        ("('.x',)", "Table(FIELDS, lambda: [Batch([['1'], ['2']])])", "a Batch of Arrow arrays"),
        ("('.x',)", "Table(FIELDS, lambda: [Batch.of_rows([['1']])])", "an array for each field"),
    ],
)
def test_a_malformed_table_is_blamed_on_its_plugin(run_dss, extensions, table, message):
    Path("t.x").write_text("1 2")
    Path("mine.py").write_text(
        f"{HEAD}from dss.plugin.loaders import *\nFIELDS = [Field('a'), Field('b')]\n@dss.hookimpl\n"
        f"def register_loaders(): return [Loader('x', '', {extensions}, lambda *_: {table})]"
    )
    result = run_dss("learn", "t.x", "--plugin", "mine.py")
    assert (result.exit_code, "plugin mine.py" in result.stderr, message in result.stderr) == (1, True, True)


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


def test_every_hook_and_public_name_is_documented():
    page = (ROOT / "docs" / "plugins.md").read_text()
    names = [*algorithms.__all__, *loaders.__all__, *exporters.__all__]
    names += [name for name in vars(hookspecs) if name.startswith("register_")]
    assert [name for name in names if f"`{name}" not in page] == []
