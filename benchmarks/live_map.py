"""The live map's glide, its answer to fingers, and its first drawing beside another release's.

uv run python -m benchmarks.live_map [THE_OTHER_RELEASE/bin/sta]
"""

import sys
import tempfile
from contextlib import ExitStack
from statistics import median

from benchmarks.browsers import DRAWN, chromium, open_explore, wait_for_rest
from tests.support.programs import launch_options
from tests.support.servers import running_server

WARMING, ROUNDS, MOST_FIRST_MAP, MOST_PINCH = 3, 5, 1.5, 2
PHONE = {"has_touch": True, "is_mobile": True}

# Each drawing that follows one key press on the slider: its time, and where the first row is.
GLIDE = """(key) => new Promise((done) => {
  const [map, drawings] = [document.querySelector("map-figure"), []];
  const note = () => drawings.push([performance.now(), map.shown.places.x[0]]);
  map.addEventListener("drawn", note);
  for (const type of ["keydown", "keyup"]) {
    document.querySelector("#kappa [role=slider]")
      .dispatchEvent(new KeyboardEvent(type, { key, code: key, bubbles: true }));
  }
  setTimeout(() => done(drawings, map.removeEventListener("drawn", note)), 2000);
})"""
FIRST_MAP = """async (drawn) => {
  while (!document.querySelector(drawn)) await new Promise(requestAnimationFrame);
  return performance.now() / 1000;
}"""
AT_REST = "map-figure[aria-busy=false]"


def busy_seconds(session):
    """The processor time of the page's own thread so far."""
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def measured(page):
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    return session


def at_rest(browser, url, **options):
    page = open_explore(browser, url, **options)
    wait_for_rest(page)
    page.wait_for_selector("#kappa[data-scrubs=true]")
    return page


def glide(browser, url, data):
    page = at_rest(browser, f"{url}?data={data}&kappa=0")
    moves = [page.evaluate(GLIDE, key) for key in ["End", "Home"] * 3]
    page.close()
    between = median(len({x for _, x in drawings}) - 1 for drawings in moves)
    print(f"Glide, {data}: {between:.0f} drawings between two maps")
    return between >= 2


def pinch(browser, url):
    page = at_rest(browser, f"{url}?data=iris&kappa=0", **PHONE)
    session, box = measured(page), page.locator("map-figure").bounding_box()

    def fingers(kind, apart):
        at = [{"x": box["x"] + 200 + side * apart, "y": box["y"] + 200} for side in (-1, 1)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": at if apart else []})

    def cost(step):
        began = busy_seconds(session)
        for number in range(ROUNDS):
            step(number)
            page.evaluate("new Promise(requestAnimationFrame)")
            page.wait_for_selector(AT_REST)
        return (busy_seconds(session) - began) / ROUNDS

    by_key = cost(lambda _: page.locator("map-figure").press("+"))
    page.locator("#whole-map").tap()
    fingers("touchStart", 20)
    by_pinch = cost(lambda number: fingers("touchMove", 40 + 20 * number))
    fingers("touchEnd", 0)
    has_zoomed = page.locator("map-figure[data-zoomed]").count() == 1
    page.close()
    print(f"A step of a pinch: {1000 * by_pinch:.0f} ms, {by_pinch / by_key:.2f} times a key's")
    return has_zoomed and by_pinch <= MOST_PINCH * by_key


def first_map(browser, urls, data):
    """The two take turns, each with its scripts cached and its run already trained."""
    for url in urls:
        at_rest(browser, f"{url}?data={data}").close()
    times, launch = [[], []], browser.browser_type.launch_persistent_context
    # Only a profile on disk keeps compiled scripts, and only from the third load on.
    with tempfile.TemporaryDirectory() as folder, launch(folder, **launch_options()) as profile:
        for _ in range(WARMING + ROUNDS):
            for url, own in zip(urls, times, strict=True):
                with profile.new_page() as page:
                    page.goto(f"{url}?data={data}", wait_until="commit")
                    own.append(page.evaluate(FIRST_MAP, DRAWN))
    ours, theirs = (median(own[WARMING:]) for own in times)
    print(f"First map, {data}: {ours:.2f} s beside {theirs:.2f} s, {ours / theirs:.2f} times")
    return ours <= MOST_FIRST_MAP * theirs


def main(other_program=None):
    with ExitStack() as stack:

        def serve(**how):
            state = stack.enter_context(tempfile.TemporaryDirectory())
            return stack.enter_context(running_server(state, "--log-level", "warning", **how)).url

        url, browser = serve(), stack.enter_context(chromium())
        met = [glide(browser, url, "iris"), glide(browser, url, "digits"), pinch(browser, url)]
        if other_program:
            other = serve(command=(other_program,))
            met += [first_map(browser, [url, other], data) for data in ("iris", "digits")]
    sys.exit(not all(met))


if __name__ == "__main__":
    main(*sys.argv[1:])
