import re
from importlib import resources

from dss.drawing.style import _PALETTE
from tests.service.support import ADMIN_TOKEN, DECIDE_TOKEN, broken, edit
from tests.workbench.views import ask, button, create, editor, expect, fits, link, save, saved, source, write


def test_the_printed_link_signs_in_to_an_empty_folder_and_a_first_rule_set_is_written(launch, visit, tmp_path):
    with launch(tmp_path, DSS_ADMIN_TOKEN="") as server:
        page, token, requested = visit(server, signed_in=False), server.banner["admin_token"], []
        page.on("request", lambda request: requested.append(request.url + request.headers.get("referer", "")))
        page.goto(server.banner["workbench"])
        expect(page.get_by_text("No rule set yet")).to_be_visible()
        assert page.url == f"{server.url}/"
        button(page, "Write rules by hand").click()
        page.get_by_label("Name").fill("first")
        page.keyboard.press("Enter")
        save(page)
        expect(page.locator("#facts")).to_contain_text("Live")
        assert "RULE minors" in (tmp_path / "first.rules").read_text()

        link(page, "Monitor").click()
        expect(page.get_by_text("dss serve PATH --log")).to_be_visible()
        (tmp_path / "first.rules").write_text(broken(0))
        expect(page.locator("#troubles")).to_contain_text("The last good version still decides")
        expect(page.locator("#troubles")).to_contain_text("Line 5")
        assert token not in server.log + "".join(url.partition("#")[0] for url in requested)
        page.close()


def test_one_file_behind_a_token_shows_each_visitor_what_they_may_see(launch, visit, tmp_path):
    (tmp_path / "bands.rules").write_text(edit(0))
    with launch(tmp_path / "bands.rules", "--require-token") as server:
        assert ADMIN_TOKEN not in server.banner["workbench"]
        page = visit(server, signed_in=False)
        page.goto("/rulesets/bands/ask#age=5")
        page.locator("#locked").get_by_role("button", name="Sign in").click()
        page.get_by_label("Token").fill(DECIDE_TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("#decision")).to_have_text("young 0")
        expect(page.locator(".path .lit")).to_contain_text("age < 30")
        link(page, "Monitor").click()
        expect(page.get_by_text("Decisions are for the admin")).to_be_visible()
        link(page, "Rules").click()
        expect(page.get_by_text("Sign in to continue")).to_be_visible()
        page.goto(f"/rulesets/bands/rules#token={ADMIN_TOKEN}")
        write(page, edit(1))
        # As after a restart that made a new token.
        page.refusals.add(401)
        page.evaluate("localStorage.setItem('dss::token', 'expired')")
        button(page, "Review and save").click()
        page.get_by_label("Token").fill(ADMIN_TOKEN)
        page.keyboard.press("Enter")
        expect(page.get_by_role("table", name="Regions that change")).to_contain_text("young 1")
        button(page, "Save and go live").click()
        saved(page)
        assert (tmp_path / "bands.rules").read_text() == edit(1)
        link(page, "dss home").click()
        expect(page.locator("#rulesets")).to_contain_text("Edit 1")
        expect(button(page, "Write rules by hand")).to_be_hidden()
        button(page, "Sign out").click()
        expect(page.get_by_text("Sign in to continue")).to_be_visible()
        page.close()


def test_a_change_that_cannot_reach_its_file_is_live_and_says_so(page, server, folder):
    # Unlike a read-only folder, this stops root too.
    (folder / "unwritable.rules").mkdir()
    page.goto("/rulesets/unwritable/rules")
    write(page, edit(0))
    save(page)
    expect(page.locator("#standing")).to_contain_text("The change is live, but not in its file")
    expect(page.locator("#facts")).to_contain_text("File behind")


def test_a_visitor_on_loopback_may_ask_and_read(visit, server):
    page = visit(server, signed_in=False)
    page.goto(f"{create(server, 'open', edit(0))}/ask")
    expect(ask(page, age="50")).to_have_text("old 0")
    link(page, "Rules").click()
    write(page, edit(1))
    link(page, "Impact").click()
    expect(page.locator("#log-impact")).to_contain_text("Sign in to see")


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError(f"Tab never reaches {target}")


def test_the_keyboard_alone_asks_edits_and_saves(page, server):
    page.goto(f"{create(server, 'keys', edit(0))}/ask")
    tab_to(page, page.get_by_label("age"))
    page.keyboard.type("32\n")
    expect(page.locator("#spoken")).to_contain_text("Decided: old 0")
    tab_to(page, link(page, "Rules"))
    page.keyboard.press("Enter")
    tab_to(page, editor(page))
    page.keyboard.insert_text("# By keyboard\n")
    page.keyboard.press("Tab")
    expect(editor(page)).not_to_be_focused()
    page.keyboard.press("ControlOrMeta+s")
    page.keyboard.type("Typed\n")
    saved(page)
    assert source(server, "keys") == f"# By keyboard\n{edit(0)}"


def test_every_view_fits_a_phone_in_the_dark(visit, server, examples):
    text = (examples / "loans.rules").read_text().replace("steady", "steady" * 12)
    pages = create(server, "a_rather_long_name_" * 3, text)
    page = visit(server, viewport={"width": 375, "height": 700}, color_scheme="dark")
    page.goto(f"{pages}/rules")
    write(page, text.replace("> 2500", "> 2600"))
    views = {
        "ask#age=40&monthly+income=2550&housing=own": ".path a",
        "ask/file": "#score-choice select",
        "rules": "#findings p",
        "rules/table": "#rule-table table",
        "rules/impact": ".lines",
        "rules/history": "#revision h2",
        "monitor": "#rates table",
        "../..": ".ruleset",
    }
    for view, part in views.items():
        page.goto(f"{pages}/{view}")
        expect(page.locator(part).first).to_be_visible()
        assert fits(page), view
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 19, 24)"


def test_pages_have_a_strict_policy(server):
    policy = server.get("/rulesets/any/rules").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_classes_have_the_colours_of_the_drawings():
    styles = (resources.files("dss.service.workbench") / "static/css/base.css").read_text()
    assert tuple(re.findall(r"--class-\d: (#\w+)", styles)) == _PALETTE
