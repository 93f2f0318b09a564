from contextlib import ExitStack, closing, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from explore_page import ExplorePage
from programs import launch_chromium, launch_options

# On a busy machine, the analyses in low-priority workers get little time.
PATIENCE_MS = 90_000
# A test's page is closed before optimising can pay, except in the loops that paint.
THRIFTY = (
    "--js-flags=--no-turbofan --invocation-count-for-maglev=5000 --min-semi-space-size=64",
    "--disable-gpu",
)
# With reduced motion the page skips the playback, which most tests need not sit through.
USUAL = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"}


@pytest.fixture(scope="session")
def playwright():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    with closing(launch_chromium(playwright, *THRIFTY)) as chromium:
        yield chromium


@pytest.fixture(scope="session")
def cached_profile(playwright, tmp_path_factory):
    """Only a profile on disk keeps compiled scripts, which are a third of a page's cost."""
    folder, options = tmp_path_factory.mktemp("profile"), launch_options(*THRIFTY) | USUAL
    with closing(playwright.chromium.launch_persistent_context(folder, **options)) as context:
        yield context


@contextmanager
def watched(context, expected_error=None):
    """A console error or a request to elsewhere fails the test."""
    faults = []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:", "file:")):
            faults.append(request.url)

    def note_line(line):
        if line.type == "error" and not (expected_error and expected_error in line.text):
            faults.append(line.text)

    def note_error(error):
        faults.append(error.error.stack)

    listeners = {"console": note_line, "weberror": note_error, "request": note_request}
    context.set_default_timeout(PATIENCE_MS)
    for event, listener in listeners.items():
        context.on(event, listener)
    yield context
    for page in context.pages:
        page.close()
    for event, listener in listeners.items():
        context.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def new_person(browser):
    """Opens a browser profile that has never been anywhere."""

    def open_context(*, expected_error=None, **options):
        context = stack.enter_context(closing(browser.new_context(**USUAL | options)))
        return stack.enter_context(watched(context, expected_error))

    with ExitStack() as stack:
        yield open_context


@pytest.fixture
def person(cached_profile):
    """Someone new to the server, though their browser may have its scripts."""
    cached_profile.set_offline(False)
    cached_profile.set_storage_state({"cookies": [], "origins": []})
    with watched(cached_profile) as context:
        yield context


@pytest.fixture
def explore(person, server):
    """Opens Explore in a new tab."""
    return lambda query="", who=person: ExplorePage(who.new_page(), f"{server.url}?{query}")
