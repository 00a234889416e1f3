"""Pages in a real browser.

    def test_something(server, new_page, accessible):
        page = new_page(server.url)       # a person with cookies of their own; `page.goto("/")` works
        accessible(page)                  # fails on a serious or critical finding of axe

A test fails on any error in a page's console. The browser logs one for each 4xx answer, so a test that
provokes one says so: `page.allowed_errors.append("status of 429")`.
"""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.programs import find_program

# The headless shell is Chromium without its window and toolbars, and does the same in a third of the time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
_PATIENCE_MS = 60_000
# classroom.test is this machine under a name that, like a LAN address, is not a secure context.
_HOSTS = "MAP classroom.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
# A new frame for each page of the same site costs a fifth of the browser's time.
_FEWER_FRAMES = "--disable-features=RenderDocument,ProactivelySwapBrowsingInstance,PaintHolding,HttpsUpgrades"
# Each kind of element on a page: its place, its attributes, and whether it has text and is visible.
_STRUCTURE = """() => {
    const styling = ["class", "style", "role", "type", "tabindex", "aria-hidden", "aria-current"];
    const attribute = ({name, value}) => `${name}=${styling.includes(name) ? value : Boolean(value)}`;
    const own = (node) => [node.tagName, ...[...node.attributes].map(attribute), Boolean(node.textContent.trim())];
    const kind = (node) => node ? `${kind(node.parentElement)}>${own(node)},${node.checkVisibility()}` : "";
    const kinds = [...new Set([...document.querySelectorAll("*")].map(kind))].sort();
    return [innerWidth, matchMedia("(prefers-color-scheme: dark)").matches, ...kinds].join(" ");
}"""
_SERIOUS_FINDINGS = """async () => {
    const serious = axe._audit.rules.filter(({impact}) => ["serious", "critical"].includes(impact));
    const others = axe._audit.rules.filter((rule) => !serious.includes(rule));
    const rules = Object.fromEntries(others.map(({id}) => [id, {enabled: false}]));
    const {violations} = await axe.run({rules, resultTypes: ["violations"]});
    return violations.map(({id, help, nodes}) => `${id}: ${help}: ${nodes.slice(0, 3).map(({html}) => html)}`);
}"""


def _find_chromium():
    if named := os.environ.get("HOLDOUT_CHROMIUM"):
        return shutil.which(named) or pytest.fail(f"HOLDOUT_CHROMIUM is {named}, which is not a program")
    return find_program(*_NAMES)


# Not for the session: while Playwright's event loop runs, Django refuses to query the database.
@pytest.fixture(scope="module")
def browser():
    path = _find_chromium()
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        arguments = [f"--host-resolver-rules={_HOSTS}", "--no-proxy-server", _FEWER_FRAMES]
        running = playwright.chromium.launch(executable_path=path, args=arguments)
        yield running
        running.close()


@pytest.fixture
def new_page(browser):
    """`new_page(base_url, **options)`; the options are those of Playwright's `new_context`."""
    opened = []

    def open_page(base_url=None, **options):
        page = browser.new_context(base_url=base_url, **options).new_page()
        page.set_default_timeout(_PATIENCE_MS)
        page.errors, page.allowed_errors = [], []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on(
            "console",
            lambda line: line.type == "error" and page.errors.append(f"{line.text} {line.location}"),
        )
        opened.append(page)
        return page

    yield open_page
    errors = [
        error
        for page in opened
        for error in page.errors
        if not any(allowed in error for allowed in page.allowed_errors)
    ]
    for page in opened:
        page.context.close()
    assert errors == []


@pytest.fixture(scope="session")
def accessible():
    """Return a check that runs axe, unless the page is built exactly like one that has passed."""
    passed = set()

    def check(page):
        page.wait_for_load_state()
        if (structure := page.evaluate(_STRUCTURE)) in passed:
            return
        page.evaluate(Axe().axe_script)
        assert page.evaluate(_SERIOUS_FINDINGS) == [], page.url
        passed.add(structure)

    return check
