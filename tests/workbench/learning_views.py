"""The steps that a person takes in the Data, Learn and Tree views."""

import re

from tests.workbench.views import button, expect, link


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
    expect(page.locator("#report h2")).to_contain_text(f"Run {number}:")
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


def elements(page):
    return page.evaluate("document.querySelectorAll('*').length")
