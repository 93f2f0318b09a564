"""Times the real page in Chromium."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.programs import launch_chromium

# Presses a key on the slider, and waits until another run has been drawn.
MOVE = """(key) => new Promise((done) => {
  const thumb = document.querySelector("#kappa [role=slider]"), bar = playback.dataset;
  const [before, began] = [bar.run, performance.now()];
  new MutationObserver((_, observer) => {
    if (bar.run === before || bar.frame === "") return;
    observer.disconnect();
    const end = () => setTimeout(() => done((performance.now() - began) / 1000));
    const map = document.querySelector("map-figure");
    if (map.ariaBusy === "true") map.addEventListener("drawn", end, { once: true });
    else end();
  }).observe(playback, { attributes: true });
  for (const type of ["keydown", "keyup"]) {
    thumb.dispatchEvent(new KeyboardEvent(type, { key, code: key, bubbles: true }));
  }
})"""

# The second is that of a release which painted the map.
DRAWN = "#map .legend, #legend .markers"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def open_explore(browser, url, **options):
    page = browser.new_context(viewport={"width": 1366, "height": 768}, **options).new_page()
    page.set_default_timeout(120_000)
    page.goto(url)
    page.wait_for_selector(DRAWN)
    return page


def wait_for_rest(page):
    page.wait_for_selector('#playback[data-status="done"][data-playing="false"]')


def move_kappa(page):
    """The seconds from letting go of the slider to the new run's first frame."""
    return page.evaluate(MOVE, "ArrowRight")
