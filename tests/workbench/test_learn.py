import pytest

import dss
from tests.service.learning import ENDLESS, install
from tests.workbench.views import (
    button,
    column,
    create,
    expect,
    fits,
    gains,
    learn,
    link,
    node,
    save_as,
    source,
    upload,
)

CONSTANT = """
import dss
from marshmallow import Schema, fields, validate
from dss.plugin.algorithms import ALWAYS, Algorithm, Rule, option, rule_set

class Options(Schema):
    pick = option(fields.String, "first", "which class <b>wins</b>", validate.OneOf(["first", "last"]))
    steps = option(fields.Integer, 0, "how far to move on", validate.Range(0, 5))
    loud = option(fields.Boolean, False, "does nothing")

def learn(data, options):
    labels = data.target.labels[:: 1 if options["pick"] == "first" else -1]
    return rule_set(data, [Rule(ALWAYS, labels[options["steps"] % len(labels)], otherwise=True)])

@dss.hookimpl
def register_algorithms():
    return [Algorithm("constant", "Always one class.", learn, Options, trees=False)]
"""


@pytest.fixture(scope="module")
def server(browser, launch, tmp_path_factory):
    site = install(tmp_path_factory.mktemp("site"), endless=ENDLESS, constant=CONSTANT)
    with launch(tmp_path_factory.mktemp("rules"), PYTHONPATH=site) as server:
        yield server


def test_a_plugins_form_is_made_from_its_options(page):
    page.goto("/learn/penguins")
    page.get_by_label("Algorithm").select_option("constant")
    expect(page.get_by_label("Pruning")).to_be_hidden()
    page.get_by_text("More options").click()
    expect(page.get_by_label("Pick")).to_have_accessible_description("which class <b>wins</b>")
    expect(page.get_by_label("Steps")).to_have_attribute("max", "5")
    page.get_by_label("Pick").select_option("last")
    page.get_by_label("Steps").fill("1")
    page.get_by_label("Loud").check()
    report = learn(page)
    expect(report).to_contain_text('constant (loud=true, pick="last")')
    report.get_by_text("The rule file").click()
    expect(report.locator("pre")).to_contain_text('ELSE species = "Gentoo"')
    expect(link(page, "See the tree")).to_be_hidden()
    page.reload()
    expect(page.get_by_label("Pick")).to_have_value("last")
    link(page, "Tree").click()
    expect(page.get_by_role("heading", name="constant makes a list, not a tree")).to_be_visible()
    page.goto("/learn/penguins?target=body_mass_g")
    expect(page.locator("#runs")).to_contain_text("for species")
    expect(page.get_by_label("Algorithm")).to_have_value("cart")


def test_a_run_shows_its_progress_and_is_cancelled(page):
    upload(page, "endless.csv", "x,y\na,p\nb,q\n")
    link(page, "Continue to Learn").click()
    page.get_by_label("Algorithm").select_option("endless")
    button(page, "Learn").click()
    expect(page.locator("#runs")).to_contain_text("waiting in process")
    page.reload()
    expect(page.locator("#runs")).to_contain_text("waiting in process")
    page.refusals.add("ERR_FAILED")
    page.route("**/v1/runs?*", lambda route: route.abort(), times=1)
    expect(page.locator("#unreachable")).to_contain_text("does not answer")
    expect(page.locator("#unreachable")).to_be_empty()
    button(page, "Cancel run 1").click()
    expect(page.locator("#report")).to_contain_text("It was cancelled")
    button(page, "Delete run 1").click()
    expect(page.get_by_role("heading", name="No runs yet")).to_be_visible()


def test_runs_are_compared_and_saving_overwrites_nothing_unasked(page, server, examples):
    table = examples / "play-tennis.txt"
    policy = 'RULE storm: IF Wind = "Strong" AND Temp = "Hot" THEN {} = "No"\n'
    old = dss.learn(table, max_depth=1)
    edited = old.text.replace("RULE r", policy.format(old.ruleset.target.name) + "RULE r", 1)
    create(server, "expert", edited)
    page.goto("/learn/play-tennis")
    matrix = learn(page).get_by_role("region", name="Confusion matrix").get_by_role("cell")
    confusion = dss.evaluate(table).to_dict()["confusion"]
    expect(matrix).to_have_text([str(count) for row in confusion.values() for count in row.values()])
    page.get_by_label("Pruning").select_option("none")
    page.get_by_text("Costs", exact=True).click()
    page.get_by_label("Cost of missing No").fill("2")
    learn(page, 2)
    for number in (1, 2):
        page.get_by_label(f"Compare run {number}").check()
    expect(page.locator("#comparison")).to_be_visible()
    page.reload()
    expect(page.locator("#comparison").get_by_role("row", name="Settings").get_by_role("cell")).to_have_text(
        ["c45 (default options)", 'c45 (prune="none"), costs No=2']
    )
    page.set_viewport_size({"width": 375, "height": 700})
    assert fits(page)

    dialog = save_as(page, "expert")
    expect(dialog).to_contain_text("expert already exists")
    newer = edited.replace("storm", "gale")
    assert server.put(newer, dss.parse(edited).version, name="expert").status == 200
    page.refusals.add(412)
    button(page, "Replace all of it").click()
    expect(dialog).to_contain_text("Someone has just changed it")
    assert source(server, "expert") == newer
    button(page, "Keep its policies and tests").click()
    expect(dialog).to_contain_text("expert is live")
    kept = dss.learn(table, keep=dss.parse(newer), algorithm="c45", prune="none", cost={"No": 2})
    assert (source(server, "expert"), kept.ruleset.rules[0].name) == (kept.text, "gale")


def test_a_vietnamese_file_keeps_its_words(page, server, examples):
    table = examples / "choi-tennis.csv"
    expected = dss.learn(table)
    first = expected.ruleset.rules[0].condition
    upload(page, "chơi bóng.csv", table.read_text(encoding="utf-8-sig").encode("utf-16"))
    expect(page.locator("#notices")).to_contain_text("looks like")
    link(page, "Continue to Learn").click()
    learn(page)
    link(page, "See the tree").click()
    expect(gains(page).first).to_contain_text(getattr(first, "operands", [first])[0].input)
    expect(save_as(page, "chơi bóng")).to_contain_text("chơi bóng is live")
    assert source(server, "chơi bóng").split("INPUT", 1)[1] == expected.text.split("INPUT", 1)[1]


def test_markup_in_names_and_labels_stays_text(page):
    evil = "<script>alert(1)</script><img src=x>"
    upload(page, "<img src=x>.csv", f"x {evil},y {evil},n\n" + f"{evil},{evil},1\nplain,no,1\n" * 5)

    def is_text(locator):
        expect(locator).to_contain_text(evil)
        assert page.locator("main script, main img").count() == 0

    page.get_by_label("Target").select_option(f"y {evil}")
    is_text(page.locator("#balance"))
    is_text(column(page, f"x {evil}"))
    link(page, "Continue to Learn").click()
    is_text(learn(page).get_by_role("region", name="Confusion matrix"))
    link(page, "See the tree").click()
    is_text(gains(page).first)
    is_text(node(page, "All cases"))
    with page.expect_download() as download:
        button(page, "Download SVG").click()
    drawing = download.value.path().read_text()
    assert ("&lt;script&gt;" in drawing, "<script" in drawing) == (True, False)
