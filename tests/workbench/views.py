"""The steps that a person takes in the Rules and Ask views."""

from urllib.parse import quote

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="install playwright to test the workbench").expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def create(server, name, text):
    """Gives the path of the rule set's pages."""
    answer = server.put(text, name=quote(name, safe=""))
    assert answer.status == 201, answer.text
    return f"/rulesets/{quote(name, safe='')}"


def source(server, name):
    return server.get(f"/v1/rulesets/{quote(name, safe='')}/source").text


def editor(page):
    return page.get_by_role("textbox", name="Rule file")


def write(page, text):
    editor(page).press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def save(page, message=""):
    button(page, "Review and save").click()
    page.get_by_label("What changed, and why").fill(message)
    button(page, "Save and go live").click()


def saved(page):
    expect(editor(page)).to_be_visible()
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()


def ask(page, **values):
    for name, value in values.items():
        page.get_by_label(name, exact=True).fill(value)
    button(page, "Ask").click()
    return page.locator("#decision")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
