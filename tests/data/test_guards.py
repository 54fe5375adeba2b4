import random

import pytest

from dss.data.reading import ReadOptions, read_dataset
from dss.errors import OptionError
from dss.rules.values import Kind
from tests.data.helpers import read, refusal


def table(name, cell, rows=40):
    return f"{name},plan,y\n" + "".join(f"{cell(i)},{'pq'[i % 2]},{'abc'[i % 3]}\n" for i in range(rows))


def inputs(reading):
    return [column.name for column in reading.dataset.inputs]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("ref", lambda i: f"T{i}"),
        ("PassengerId", lambda i: i * 7919),
        ("RowNumber", lambda i: i + 1),
        ("Unnamed: 0", lambda i: i),
        ("remark", lambda i: f"the customer called about order {i // 3 * 2 + i % 3 // 2}"),
        ("notes", lambda i: ""),
    ],
)
def test_a_useless_column_is_left_out_until_asked_for(name, cell):
    reading = read(table(name, cell))
    assert (inputs(reading), reading.dataset.names) == (["plan"], (name, "plan"))
    assert "--use" in reading.notices[0]
    assert inputs(read(table(name, cell), use=name)) == [name, "plan"]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("age", lambda i: i),
        ("paid", lambda i: i * 13),
        ("shop_id", lambda i: i % 4),
        ("day", lambda i: f"{2000 + i}-01-01"),
    ],
)
def test_a_useful_column_stays(name, cell):
    assert inputs(read(table(name, cell))) == [name, "plan"]


def test_the_textbook_day_is_an_id(examples):
    assert read(examples / "choi-tennis.csv").left_out == {"Ngày": "it looks like an ID"}


def test_a_declared_column_is_never_left_out():
    labels = ",".join(f"n{i}" for i in range(20))
    header = f"@relation r\n@attribute name {{{labels}}}\n@attribute id numeric\n@attribute y {{a}}\n@data\n"
    reading = read(header + "".join(f"n{i},{i},a\n" for i in range(20)), "r.arff")
    assert inputs(reading) == ["name", "id"]
    assert len(reading.notices) == 2


@pytest.mark.parametrize("leak", [lambda y: "ab"[y], lambda y: y * 10 + random.random()])
def test_a_leak_brings_a_warning(leak):
    random.seed(1)
    text = "noise,refund,y\n" + "".join(f"{random.random()},{leak(i % 2)},{'pq'[i % 2]}\n" for i in range(1000))
    (warning,) = read(text).notices
    assert warning.startswith('"refund" alone predicts')


def test_a_target_of_a_few_whole_numbers_is_classes():
    assert read("x,y\na,1.0\nb,0\na,\nb,1\n").dataset.target.labels == ("1", "0")
    assert read("x,y\na,36 months\nb,60 months\n").dataset.target.labels == ("36 months", "60 months")
    assert read("x,y\na,1\nb,0\n", types={"y": "number"}).dataset.target.kind is Kind.NUMBER
    assert read("x,y\na,1.5\nb,0\n").dataset.target.kind is Kind.NUMBER
    assert read(table("price", lambda i: i * 100), target="price").dataset.target.kind is Kind.NUMBER


@pytest.mark.parametrize("cell", [lambda i: "", lambda i: f"T{i}", lambda i: "2024-01-01"])
def test_a_target_that_cannot_be_learned_is_refused(cell):
    content = table("t", cell, 1500).encode()
    assert refusal(read_dataset, content, ReadOptions(target="t")).code == "bad-target"


def test_an_unknown_column_gets_the_nearest_name():
    assert refusal(read, table("age", str), target="plam").hint == 'Did you mean "plan"?'
    assert read(table("age", str), target=" PLAN").dataset.target.name == "plan"


def test_an_ignored_column_is_not_read_and_not_the_target():
    reading = read("when,x,y,note\n03/04/2024,1,a,hm\n", ignore=["when", "note"])
    assert (inputs(reading), reading.dataset.target.name) == (["x"], "y")


def test_duplicates_are_dropped_on_request():
    text = "x,y\n1,a\n1.0,a\n,b\n,b\n1,b\n"
    assert (len(read(text).dataset), len(read(text, drop_duplicates=True).dataset)) == (5, 3)


@pytest.mark.parametrize(
    "options",
    [
        {"delimiter": "ab"},
        {"decimal": ";"},
        {"encoding": "rot13"},
        {"types": {"x": "int"}},
        {"format": "doc"},
        {"date_format": "dd/MM"},
        {"target": "y", "ignore": "y"},
    ],
)
def test_a_wrong_option_is_refused(options):
    with pytest.raises(OptionError):
        read("x,y\n1,a\n", **options)
