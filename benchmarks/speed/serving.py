"""What the service and the page add to training."""

import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.browsers import chromium, move_kappa, open_explore, wait_for_rest
from benchmarks.clients import Client
from benchmarks.speed.bare_dash import REDRAW
from benchmarks.speed.results import Result, timed
from sta_core import STA
from sta_explorer.service.settings import RunSettings
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.columns.split import held_out_rows
from tests.support.servers import free_port, is_listening, running, running_server, wait_until

REPEATS = 11
# The rows on show, as a plain Plotly figure.
FIGURE = """() => {
  const { x, y } = document.querySelector("#map map-figure").picture.places;
  return JSON.stringify({ data: [{ type: "scatter", mode: "markers", x: [...x], y: [...y] }] });
}"""
# A sweep's scrubbed picture comes sooner still, but is not the new run's.
WITHOUT_SWEEP = 'async () => (await import("./assets/explore/page.js")).setSweep(null)'
FOLLOW = """async ([name, selector]) => {
  const [began, before] = [name ? performance.now() : 0, document.querySelector("[data-visit]")];
  if (name) [...document.querySelectorAll("nav a")].find((link) => link.text === name).click();
  while ((name && before.isConnected) || !document.querySelector(selector)) {
    await new Promise(requestAnimationFrame);
  }
  return (performance.now() - began) / 1000;
}"""
DOWNLOADS = """() => performance.getEntries().filter((entry) => entry.transferSize)
  .map((entry) => [entry.transferSize, entry.decodedBodySize])"""


@contextmanager
def fresh_server():
    with (
        tempfile.TemporaryDirectory() as state,
        running_server(state, "--log-level", "warning") as server,
    ):
        yield server


def bare_fit(name, seed):
    """On the rows that the service trains on."""
    dataset = load_dataset(name)
    settings = RunSettings(data=name).resolve(dataset)
    train = ~held_out_rows(dataset, None, seed)
    rows = dataset.table.loc[train, dataset.features(settings.label)].to_numpy()
    labels = dataset.classes(settings.label).codes[train]
    model = STA(grid=settings.grid, n0=settings.n0, n_inf=settings.n_inf, random_state=seed)
    return timed(lambda: model.fit(rows, labels))[0]


def service():
    """Every repeat has a new seed, so the service splits and prepares the rows each time."""
    with fresh_server() as server:
        client = Client(server.url)
        for name, repeats in (("iris", REPEATS), ("digits", REPEATS), ("mnist", 3)):
            client.watch({"data": name, "seed": 99, "epochs": 0.05})  # Loads the table.
            pairs = [
                (client.watch({"data": name, "seed": seed})[1], bare_fit(name, seed))
                for seed in range(repeats)
            ]
            ours, bare = map(median, zip(*pairs, strict=True))
            work = f"A run through the service, with frames: {name}"
            figures = f"{ours:.2f} s", f"bare `fit`, {bare:.2f} s"
            yield Result(work, *figures, ours / bare, "≤ 1.25x + 0.3 s", ours <= 1.25 * bare + 0.3)


def slider():
    """The two pages take turns, so that both meet the same machine."""
    for name in ("iris", "digits"):
        with chromium() as browser, fresh_server() as server:
            page = open_explore(browser, f"{server.url}?data={name}&kappa=0.51")
            page.wait_for_selector("#kappa[data-scrubs=true]")  # The machine is idle again.
            wait_for_rest(page)
            with bare_page(browser, page.evaluate(FIGURE)) as plain:
                pairs = [move_and_redraw(page, plain) for _ in range(REPEATS)]
        ours, bare = map(median, zip(*pairs, strict=True))
        figures = f"{1000 * ours:.0f} ms", f"a bare Dash callback, {1000 * bare:.0f} ms"
        work = f"Slider release to first new frame: {name}"
        yield Result(work, *figures, ours / bare, "≤ 2x", ours <= 2 * bare)


def move_and_redraw(page, plain):
    page.evaluate(WITHOUT_SWEEP)
    time.sleep(0.5)
    ours = move_kappa(page)
    wait_for_rest(page)
    time.sleep(1)
    return ours, plain.evaluate(REDRAW)


@contextmanager
def bare_page(browser, figure):
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "figure.json")).write_text(figure)
        with running(sys.executable, "-m", "benchmarks.speed.bare_dash", port, path):
            wait_until(lambda: is_listening(port))
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"http://127.0.0.1:{port}/")
            page.wait_for_selector(".js-plotly-plot .point")
            yield page


def page_change():
    """From a click in the header, or a new browser's first request, until that page is drawn."""
    drawn = {
        "Compare": "#gallery canvas",
        "Clusters": "#gallery canvas",
        "Data": "#preparing[data-ready]",
        "Learn": ".cards",
        "Explore": "#map .legend",
    }
    with chromium() as browser, fresh_server() as server:
        page = open_explore(browser, server.url)
        page.wait_for_selector("#kappa[data-scrubs=true]")  # The machine is idle again.
        changes = {name: [] for name in drawn}
        loads = {name: [] for name in drawn}
        for _ in range(3):
            for name, selector in drawn.items():
                changes[name].append(page.evaluate(FOLLOW, [name, selector]))
                time.sleep(1)
                with browser.new_context(viewport=page.viewport_size) as context:
                    first = context.new_page()
                    first.goto(page.url, wait_until="commit")
                    loads[name].append(first.evaluate(FOLLOW, [None, selector]))
    for name in drawn:
        ours, first = median(changes[name]), median(loads[name])
        figures = f"{ours:.2f} s", f"its first load, {first:.2f} s"
        yield Result(f"Going to {name}", *figures, ours / first, "≤ 0.3x", ours <= 0.3 * first)


def first_visit():
    """These two have no target. They are set beside what cannot be avoided."""
    imports = [sys.executable, "-c", "import dash, pandas, sklearn.cluster"]

    def import_the_stack():
        with running(*imports) as process:
            process.wait()

    with chromium() as browser:
        began = time.perf_counter()
        with fresh_server() as server:
            listening = time.perf_counter() - began
            page = open_explore(browser, server.url)
            ours = time.perf_counter() - began
            sent, unpacked = (
                sum(part) / 1e6 for part in zip(*page.evaluate(DOWNLOADS), strict=True)
            )
    stack, _ = timed(import_the_stack, 3)
    figures = f"{ours:.1f} s, listening at {listening:.1f} s", f"importing the stack, {stack:.1f} s"
    yield Result(
        "`sta serve` to the first map in a new browser", *figures, ours / stack, "none", True
    )
    figures = f"{sent:.1f} MB", f"uncompressed, {unpacked:.1f} MB"
    yield Result("The page's first download", *figures, sent / unpacked, "none", True)
