"""The steps that a person takes in the workbench."""

import re
from urllib.parse import quote

import pytest

from tests.service.support import eventually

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


def upload(page, name, content):
    page.goto("/data")
    expect(link(page, "penguins.csv")).to_be_visible()
    file = {"name": name, "mimeType": "text/plain", "buffer": content.encode() if isinstance(content, str) else content}
    page.get_by_label("Drop a file here").set_input_files(file)
    expect(page.get_by_role("heading", name=name, level=1)).to_be_visible()


def column(page, name):
    return page.locator(".column").filter(has=page.get_by_role("heading", name=name, exact=True))


def learn(page, number=1):
    """Gives the run's report."""
    button(page, "Learn").click()
    # A first run may have to compile the learner.
    expect(page.locator("#report h2")).to_contain_text(f"Run {number}:", timeout=600_000)
    return page.locator("#report")


def node(page, start):
    return page.get_by_role("treeitem", name=re.compile(f"^{re.escape(start)}"))


def gains(page):
    return page.get_by_role("region", name="Gain table").locator("tbody tr")


def save_as(page, name):
    button(page, "Save as a rule set").click()
    page.get_by_label("Name", exact=True).fill(name)
    button(page, "Save").click()
    return page.get_by_role("dialog")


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


def elements(page):
    return page.evaluate("document.querySelectorAll('*').length")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def hold(page, pattern, action):
    """Does `action`, and gives the route of the request that it causes, which waits until it is continued."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)
    action()
    # Playwright calls handlers only while it is itself being called.
    eventually(lambda: page.evaluate("0") or held)
    return held[0]
