import pytest
from hypothesis import given
from hypothesis import strategies as st

from dss.data import source
from dss_plugins.loaders.arff import Body
from tests.data.helpers import cells, read, refusal

HEADER = "@relation r\n@attribute n real\n@attribute c {a, A, 'b c', '?', 1}\n@attribute y {yes,no,never}\n@data\n"


def arff(rows, header=HEADER):
    return cells(header + rows, "r.arff")


def test_labels_are_as_declared():
    dataset = read(HEADER + "1,A,no\n2,1,no\n", "r.arff").dataset
    assert (dataset.inputs[1].labels, dataset.target.labels) == (("a", "A", "b c", "?", "1"), ("yes", "no", "never"))


def test_labels_stay_apart_and_are_never_blank():
    assert arff("''\n' a'\na\n", "@relation r\n@attribute c {a,\n' a', ''}\n@data\n") == {"c": ["(blank)", "a_2", "a"]}


def test_an_omitted_sparse_value_is_zero_or_the_first_label():
    assert arff("{}\n{0 ?, 2 no}\n3,A,no\n") == {"n": [0, None, 3], "c": ["a", "a", "A"], "y": ["yes", "no", "no"]}


def test_arff_is_recognised_under_any_name():
    assert cells(f"% remark\n{HEADER}1,a,no\n", "r.txt")["c"] == ["a"]


@pytest.mark.parametrize("block", [20, source.BLOCK_BYTES])
@pytest.mark.parametrize(
    "row",
    ["1,z,no", "x,a,no", "1,'a,no", "1,a,no,no", "{3 a}", "{1 a, 0 1}", "{0}", "1,a,no,{-1}", "inf,a,no", "1,,no"],
)
def test_a_bad_row_is_refused_with_its_line(row, block, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", block)
    assert refusal(arff, "1,a,no\n" * 5 + f"% remark\n\n{row}\n").line == 13


@pytest.mark.parametrize("line", ["@attribute bag relational", "@attribute two words numeric", "1,2", "@attribute x"])
def test_a_bad_declaration_is_refused_with_its_line(line):
    assert refusal(arff, "", f"@relation r\n{line}\n@data\n").line == 2


ROWS = st.tuples(
    st.sampled_from(["1", "-2.5e3", ".5", "?", "'4'"]),
    st.sampled_from([",", ", ", " ,", ",,", "\t"]),
    st.sampled_from(["a", "A", "'b c'", "'?'", "?", "1", '"a"']),
    st.sampled_from([",yes", ",'no'", ", no", ",?", ",no ", ",no,{2}", ",no % remark"]),
    st.sampled_from(["\n", "\r\n", "\n\n", "\n% remark\n"]),
).map("".join)


@given(st.lists(ROWS, min_size=1, max_size=3))
def test_the_quick_path_agrees_with_the_tokeniser(rows):
    quick = arff("".join(rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Body, "quickly", lambda self, block: None)
        assert arff("".join(rows)) == quick


def test_plain_rows_take_the_quick_path(monkeypatch):
    monkeypatch.delattr(Body, "slowly")
    assert arff("1,'b c',no\n% remark\n?,'?',?\n") == {"n": [1, None], "c": ["b c", "?"], "y": ["no", None]}


def test_braces_the_wrong_way_round():
    assert refusal(read, "@attribute }{\n@data\n", "t.arff").line == 1


@pytest.mark.parametrize("cell", ["'b 'c", "b c"])
def test_a_label_of_two_tokens_is_refused_in_a_plain_block_too(cell):
    assert refusal(arff, f"1,a,yes\n2,{cell},no\n").message == "expected 3 values, found 4"


def test_a_label_that_no_rule_file_could_declare():
    label = "e" + "\u0301" * 200
    assert "combining marks" in refusal(arff, f"{label}\n", f"@attribute c {{{label}}}\n@data\n").message
