"""The workbench in Chromium: the wait until each view is usable, and the delay of a keystroke in the editor.

The views of a table need DSS_CORPUS, for the Adult data. Each figure is of a first visit, to a warm service.
"""

import os
import shutil
import statistics
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

import dss
from benchmarks.harness import WORK, Result, once
from benchmarks.parsing import random_ruleset
from benchmarks.serving import server
from dss.rules.printer import format_ruleset

FOLDER = WORK / "workbench"
TOKEN = "the-admin-token-of-this-benchmark"
KEYS = "# A remark, typed at the pace of a quick typist"
# From the press of a key until the frame that shows it has been drawn.
WATCH_KEYS = """() => {
  window.delays = [];
  addEventListener("keydown", ({ timeStamp }) => requestAnimationFrame(
    () => setTimeout(() => delays.push(performance.now() - timeStamp))), true);
}"""


@contextmanager
def workbench():
    """Yields a page that is signed in to a service on `FOLDER`."""
    command = ["env", f"DSS_ADMIN_TOKEN={TOKEN}", sys.executable, "-m", "dss", "serve", FOLDER, "--log"]
    with server(*command, "--port", "{port}", "--workers", 1, route="") as url, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=url, viewport={"width": 1360, "height": 860})
        page.set_default_timeout(600_000)
        page.goto(f"/#token={TOKEN}")
        page.get_by_role("button", name="Sign out").wait_for()
        yield page


def wait(page, job, action, selector):
    """The seconds from `action` until the page shows `selector`."""

    def act():
        action()
        page.locator(selector).first.wait_for()

    return Result(job, "s", once(act), {})


def click(page, name):
    return page.locator("main, dialog").get_by_text(name, exact=True).and_(page.locator("a, button")).click


def learning(page, subject, files):
    """Saves the rules under the name `subject`."""
    page.goto("/data")
    page.locator("#examples li").first.wait_for()
    yield wait(page, f"{subject}: upload and Data", lambda: page.set_input_files("#file", files), ".column")
    yield wait(page, f"{subject}: Learn", click(page, "Continue to Learn"), "#settings")
    yield wait(page, f"{subject}: a cross-validated run", click(page, "Learn"), "#report .stats")
    yield wait(page, f"{subject}: Tree, with its gain table", click(page, "See the tree"), "#node-detail table")
    yield wait(page, f"{subject}: the unpruned tree", click(page, "Unpruned"), "#unpruned[aria-pressed=true]")
    click(page, "Save as a rule set")()
    page.get_by_label("Name", exact=True).fill(subject)
    yield wait(page, f"{subject}: save", click(page, "Save"), "dialog[open] a")


def deciding(page, subject, name, case):
    def visit(job, view, selector):
        return wait(page, f"{subject}: {job}", lambda: page.goto(f"/rulesets/{name}/{view}"), selector)

    yield visit("Ask, with an answer", f"ask#{case}", "#decision")
    yield visit("Monitor", "monitor", "#rates table")
    yield visit("the rules' tree, or that it is too large", "tree", ".tree-node, #no-tree h2")
    yield visit("the table of rules", "rules/table", "#rule-table table")
    yield visit("History", "rules/history", "#revision h2")
    yield visit("the editor", "rules", ".cm-line")
    yield visit("the editor, with its findings", "rules", "#verdict .badge")
    page.get_by_role("textbox", name="Rule file").press("Control+End")
    page.evaluate(WATCH_KEYS)
    page.keyboard.type(KEYS, delay=100)
    delays = page.evaluate("delays")
    yield Result(f"{subject}: a keystroke, median", "ms", statistics.median(delays), {})
    yield Result(f"{subject}: a keystroke, slowest", "ms", max(delays), {})
    yield wait(page, f"{subject}: Impact", click(page, "Review and save"), "#impact :is(h2, .notice)")


def run(rows):
    count = max(rows // 100, 10)
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    (FOLDER / "large.rules").write_text(format_ruleset(random_ruleset(count)))
    with workbench() as page:
        list(learning(page, "warm", Path(__file__).parents[1] / "examples/penguins.csv"))
        if corpus := os.environ.get("DSS_CORPUS"):
            files = [Path(corpus, f"data/business/adult.{end}") for end in ("names", "data")]
            # So that no kernel is compiled on the clock.
            dss.evaluate(files[1])
            yield from learning(page, "Adult", files)
            yield from deciding(page, "Adult", "Adult", "age=45&education-num=13&capital-gain=0")
        case = "&".join([*(f"number{i}={9000 * i}" for i in range(10)), "kind+of+case=label+1"])
        yield from deciding(page, f"{count:,} rules", "large", case)
