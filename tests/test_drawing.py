import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest

from dss.drawing.folding import MOST_LEAVES, folded
from dss.drawing.formats import DRAWINGS
from dss.drawing.outline import Outline
from dss.trees.formats import tree_outline
from tests.trees.tables import fit, random_dataset

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = ["<script>alert(1)</script>", 'the "grade" & more', "c:\\new\\N", "thời tiết", "天気", "طقس", "a]]>b"]


def awkward():
    return Outline(AWKWARD[0], children=[Outline(text, text, text, text, {text: 1.0}) for text in AWKWARD])


def texts(svg):
    return {element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")}


def test_any_label_stays_text_in_svg():
    assert texts(DRAWINGS[".svg"](awkward())) == set(AWKWARD)
    assert "\\u0000" in "".join(texts(DRAWINGS[".svg"](Outline("a\0b\uffff\ud800"))))


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_the_dot_file_with_every_label_intact():
    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=DRAWINGS[".dot"](awkward()), capture_output=True, text=True, check=True
    )
    assert texts(drawn.stdout) >= set(AWKWARD)


def test_boxes_never_meet_and_each_leaf_has_a_full_bar():
    for seed in range(10):
        svg = ElementTree.fromstring(DRAWINGS[".svg"](tree_outline(fit(random_dataset(seed), "sliq", prune="none")[1])))
        boxes = []
        for group in svg.iter(f"{SVG}g"):
            box, *bars = (
                [float(r.get(key)) for key in ("x", "y", "width", "height")] for r in group.iter(f"{SVG}rect")
            )
            assert sum(bar[2] for bar in bars) == pytest.approx(box[2] - 20, abs=1)
            assert box[0] + box[2] < float(svg.get("width"))
            boxes.append(box)
        for a, b in combinations(boxes, 2):
            assert any(a[i] + a[i + 2] <= b[i] or b[i] + b[i + 2] <= a[i] for i in (0, 1))


def test_folding_accounts_for_every_leaf_and_case():
    wide = Outline("code", children=[Outline("x", weights={"x": 1.0 + n}) for n in range(5000)])
    for whole in (wide, tree_outline(fit(random_dataset(0, rows=600, missing=0), "sliq", prune="none")[1])):
        before, after = ([n for n in tree.by_level() if not n.children] for tree in (whole, folded(whole)))
        assert len(after) <= MOST_LEAVES < len(before)
        assert sum(int(n.remark.split()[0].replace(",", "")) if "folded" in n.remark else 1 for n in after) == len(
            before
        )
        assert sum(sum(n.weights.values()) for n in after) == pytest.approx(
            sum(sum(n.weights.values()) for n in before)
        )
