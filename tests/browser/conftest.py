import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from explore_page import ExplorePage

PATIENCE_MS = 30_000
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("STA_CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        reason = "No Chromium found. Install it, or set STA_CHROMIUM to its path."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=path, args=[*QUIET, "--enable-unsafe-swiftshader"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def new_person(browser, server):
    """Opens a browser profile. A console error or a request to elsewhere fails the test."""
    faults, contexts = [], []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:", "file:")):
            faults.append(request.url)

    def open_context(**options):
        # With reduced motion the page skips the playback, which most tests need not sit through.
        usual = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"}
        context = browser.new_context(**usual | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda line: line.type == "error" and faults.append(line.text))
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("request", note_request)
        contexts.append(context)
        return context

    yield open_context
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def person(new_person):
    return new_person()


@pytest.fixture
def explore(person, server):
    """Opens Explore in a new tab."""
    return lambda query="", who=person: ExplorePage(who.new_page(), f"{server.url}?{query}")
