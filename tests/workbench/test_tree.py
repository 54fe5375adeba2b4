import re

import pytest

from tests.service.learning import learned
from tests.service.support import ADMIN
from tests.workbench.views import button, column, create, elements, expect, fits, gains, hold, learn, link, node

SUNNY = 'Outlook = "Sunny"'


@pytest.fixture(scope="module")
def tennis(server):
    return f"/runs/{learned(server, 'play-tennis', 'folds=2')['id']}/tree"


def moved(page, act):
    """The root's box before and after."""
    world, root = page.locator(".tree-world"), node(page, "All cases")
    before, style = root.bounding_box(), world.get_attribute("style")
    act()
    expect(world).not_to_have_attribute("style", style)
    return before, root.bounding_box()


def test_a_node_shows_its_gains_and_cases_and_the_keyboard_walks_the_tree(page, tennis):
    page.goto(tennis)
    expect(gains(page).first.locator("td")).to_have_text(["0.247", "1.577", "0.156", ""])
    node(page, SUNNY).click()
    expect(gains(page).first).to_contain_text("Humidity0.971")
    button(page, "Cases (5)").click()
    page.reload()
    expect(page.get_by_role("region", name="Cases").get_by_role("cell", name="Sunny")).to_have_count(5)

    tree = page.get_by_role("tree")
    tree.press("ArrowLeft")
    expect(node(page, SUNNY)).to_have_attribute("aria-expanded", "false")
    expect(page.get_by_role("treeitem")).to_have_count(6)
    for key in ("ArrowRight", "ArrowRight"):
        tree.press(key)
    expect(page.locator("#node h2")).to_have_text("Decides No")
    expect(page.get_by_role("treeitem", selected=True)).to_have_accessible_name(re.compile('^Humidity = "High"'))
    node(page, "All cases").get_by_title("Fold").click()
    expect(page.get_by_role("treeitem")).to_have_count(1)


def test_the_growth_is_stepped_through(page, tennis):
    page.goto(tennis)
    button(page, "Step through the growth").click()
    expect(page.get_by_text("not grown yet")).to_have_count(3)
    button(page, "Next").click()
    expect(page.get_by_text("not grown yet")).to_have_count(4)
    page.reload()
    expect(page.get_by_text("Step 2 of 8")).to_be_visible()
    expect(gains(page).first).to_contain_text("Humidity")
    page.get_by_role("slider").press("End")
    expect(page.get_by_text("not grown yet")).to_have_count(0)
    expect(page.get_by_role("treeitem")).to_have_count(8)


def test_a_slow_tree_does_not_replace_the_one_chosen_after_it(page, tennis):
    page.goto(tennis)
    hold(page, "**/tree?pruned=false", button(page, "Unpruned").click)
    with page.expect_event("requestfailed"):
        button(page, "Pruned").click()
    expect(button(page, "Pruned")).to_have_attribute("aria-pressed", "true")


def test_mouse_keys_and_fingers_move_and_zoom(visit, server, tennis):
    page = visit(server, viewport={"width": 375, "height": 900}, has_touch=True)
    page.goto(tennis)
    expect(gains(page).first).to_be_visible()
    assert fits(page)
    box = node(page, "All cases").bounding_box()
    x, y = box["x"] + 20, box["y"] + 10

    def drag():
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 30, y + 40)
        page.mouse.up()

    before, after = moved(page, drag)
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((30, 40), abs=1)
    before, after = moved(page, lambda: page.get_by_role("tree").press("-"))
    assert after["width"] < before["width"]

    def pinch():
        touch = page.context.new_cdp_session(page)
        for kind, apart in (("touchStart", 40), ("touchMove", 70), ("touchMove", 90), ("touchEnd", 0)):
            points = [{"x": x + 30, "y": y + 40}, {"x": x + 30 + apart, "y": y + 40}] if apart else []
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    before, after = moved(page, pinch)
    assert after["width"] > before["width"]


def test_ten_thousand_rules_are_a_tree_of_few_elements(page, server):
    rules = "".join(
        f"RULE r{a}_{b}: IF a = {a} AND b = {b} THEN y = {a * b % 7}\n" for a in range(100) for b in range(100)
    )
    text = f'RULESET "Grid"\nINPUT a: INTEGER 0..99\nINPUT b: INTEGER 0..99\nDECIDE y: NUMBER\n{rules}END\n'
    page.goto(f"{create(server, 'grid', text)}/tree")
    expect(page.locator("#node")).to_contain_text("worked out from the rules")
    button(page, "Unfold all").click()
    page.get_by_role("tree").press("End")
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("r99_99")
    assert elements(page) < 1000
    server.delete("grid")
    expect(page.locator("#alerts")).to_contain_text("no longer the live ones")


def test_adult_is_learned_and_drawn_in_few_elements(page, server, corpus):
    page.goto("/data")
    expect(link(page, "penguins.csv")).to_be_visible()
    page.get_by_label("Drop a file").set_input_files(
        [corpus / f"data/business/adult.{end}" for end in ("names", "data")]
    )
    expect(column(page, "workclass")).to_contain_text("1,836 gaps")
    link(page, "Continue to Learn").click()
    page.get_by_text("More options").click()
    page.get_by_label("Folds of the cross-validation").fill("2")
    expect(learn(page).locator(".stats")).to_contain_text(re.compile(r"Accuracy8[56]\.\d%"))
    link(page, "See the tree").click()
    expect(page.locator("#about")).to_contain_text("564 leaves, pruned from 6,812")
    button(page, "Unpruned").click()
    expect(page.locator("#about")).to_contain_text("6,812 leaves before pruning")
    button(page, "Unfold all").click()
    button(page, "Fit").click()
    page.get_by_role("tree").press("End")
    expect(button(page, "Cases (925)")).to_be_visible()
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("925 cases")
    assert elements(page) < 3000
    run = server.get("/v1/runs", ADMIN).json["runs"][0]
    server.request("DELETE", f"/v1/tables/{run['table']}", None, ADMIN)
