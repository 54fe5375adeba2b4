"""A real `dss serve`, and Chromium. A test fails on a console error, a page error or a request to another host."""

import shutil
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from tests.service.support import ADMIN_TOKEN, PATIENCE, Server

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="install playwright to test the workbench")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the workbench's tests need chromium on the PATH")
    playwright.expect.set_options(timeout=PATIENCE * 1000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def launch(tmp_path_factory):
    """`with launch(path, *options) as server` runs `dss serve` with one worker."""
    scratch = tmp_path_factory.getbasetemp()
    environment = {"XDG_STATE_HOME": str(scratch / "state")}
    if sys.dont_write_bytecode:
        environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}

    @contextmanager
    def launch(path, *options, **variables):
        server = Server(path, "--workers", "1", *options, environment=environment | variables)
        try:
            yield server.wait_until_ready()
        finally:
            server.stop()

    return launch


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rules")


@pytest.fixture(scope="package")
def server(browser, launch, folder):
    """Shared by all tests, with the log on, so each test names its own rule sets."""
    with launch(folder, "--log") as server:
        yield server


@pytest.fixture
def visit(browser):
    """`visit(server, **context_options)` gives a page, on which `goto` takes a path.

    Chromium reports every refused request on the console. A test that provokes one adds its status, or the name of
    the network error, to `page.refusals`.
    """
    contexts, faults = [], []

    def visit(server, signed_in=True, **options):
        context = browser.new_context(
            **{"base_url": server.url, "viewport": {"width": 1360, "height": 860}, "locale": "en-GB"} | options
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        page.refusals = refusals = set()

        def on_console(message):
            expected = message.text.startswith("Failed to load") and any(str(each) in message.text for each in refusals)
            if message.type == "error" and not expected:
                faults.append(f"{message.text} ({message.location['url']})")

        def on_request(request):
            if urlsplit(request.url.removeprefix("blob:")).netloc not in ("", urlsplit(server.url).netloc):
                faults.append(f"a request to {request.url}")

        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda error: faults.append(f"{error.error}\n{error.error.stack}"))
        if signed_in:
            page.goto(f"/#token={ADMIN_TOKEN}")
            page.get_by_role("button", name="Sign out").wait_for()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit, server):
    """Signed in to the shared server."""
    return visit(server)


@pytest.fixture
def loans(examples):
    return (examples / "loans.rules").read_text()
