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

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_PATIENCE_MS = 60_000
# classroom.test is this machine under a name that, like a LAN address, is not a secure context.
_HOSTS = "MAP classroom.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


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
        arguments = [f"--host-resolver-rules={_HOSTS}", "--no-proxy-server"]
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


@pytest.fixture
def accessible():
    def check(page):
        page.wait_for_load_state()
        findings = [
            f"{finding['id']}: {finding['help']}: {[node['html'] for node in finding['nodes'][:3]]}"
            for finding in Axe().run(page).response["violations"]
            if finding["impact"] in ("serious", "critical")
        ]
        assert findings == [], page.url

    return check
