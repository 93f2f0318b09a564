import pytest
from playwright.sync_api import expect, sync_playwright

from explore_page import ExplorePage
from programs import launch_chromium

PATIENCE_MS = 30_000


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        yield chromium
        chromium.close()


@pytest.fixture
def new_person(browser):
    """Opens a browser profile. A console error or a request to elsewhere fails the test."""
    faults, contexts = [], []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:", "file:")):
            faults.append(request.url)

    def open_context(*, expected_error=None, **options):
        def note_line(line):
            if line.type == "error" and not (expected_error and expected_error in line.text):
                faults.append(line.text)

        # With reduced motion the page skips the playback, which most tests need not sit through.
        usual = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"}
        context = browser.new_context(**usual | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note_line)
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
