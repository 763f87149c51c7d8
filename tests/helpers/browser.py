"""Chromium, configured so that it can connect only to this machine."""

import shutil
from contextlib import contextmanager

import pytest

CHROMIUM_PATH = shutil.which("chromium") or shutil.which("chromium-browser")

_CHROMIUM_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--disable-gpu",
]
_LOCAL_URL_PREFIXES = ("http://127.0.0.1:", "file://", "data:")
_TIMEOUT_MS = 90_000


@contextmanager
def launch_chromium():
    """Yield a Playwright browser."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        instance = playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=_CHROMIUM_FLAGS)
        try:
            yield instance
        finally:
            instance.close()


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM_PATH is None:
        pytest.skip("needs Chromium on the PATH (apt-get install chromium)")
    with launch_chromium() as instance:
        yield instance


@contextmanager
def open_browser_context(browser):
    """Yield a function that opens a URL in a new tab.

    A script error, a dialog or a request to another host raises AssertionError on exit.
    """
    context = browser.new_context(viewport={"width": 1000, "height": 640})
    context.set_default_timeout(_TIMEOUT_MS)
    violations = []

    def record_dialog(dialog):
        violations.append(dialog.message)
        dialog.dismiss()

    def record_remote_request(request):
        if not request.url.startswith(_LOCAL_URL_PREFIXES):
            violations.append(request.url)

    def open_url(url):
        page = context.new_page()
        page.goto(url)
        return page

    context.on("weberror", lambda web_error: violations.append(web_error.error))
    context.on("dialog", record_dialog)
    context.on("request", record_remote_request)
    try:
        yield open_url
    finally:
        context.close()
    assert not violations, violations


@pytest.fixture
def open_tab(browser):
    """A function that opens a URL in a new tab of this test's own browser context."""
    with open_browser_context(browser) as open_url:
        yield open_url
