"""The Explore page as a person uses it."""

import re
from contextlib import contextmanager
from urllib.parse import parse_qsl

from playwright.sync_api import expect

# Tests that ask for the same map share the dozen that Explore trains behind it.
IRIS, WINE, PENGUINS = "data=iris&epochs=10", "data=wine&epochs=20", "data=penguins&epochs=25"

VIEW = "document.querySelector('#map map-figure')"
POINTS = """(view) => {
  const { scene, places: { x, y }, codes, layer, selection } = view.picture;
  const box = view.getBoundingClientRect(), { toPixel } = view.currentViewport();
  return [...x.keys()].map((i) => ({
    row: scene.rows[i], x: x[i], y: y[i], name: (layer.groups?.[codes[i]] ?? layer.missing)?.name,
    held_out: Boolean(scene.is_held_out[i]), selected: Boolean(selection?.[i]),
    left: box.x + toPixel(x[i], y[i])[0], top: box.y + toPixel(x[i], y[i])[1],
  }));
}"""
SHADING = """({ picture: { shading, scene: { grid: [rows, columns] } } }) =>
  [...Array(rows).keys()].map((r) => [...shading.values].slice(r * columns, (r + 1) * columns))"""
BOX = """(view) => {
  const { x, y } = view.getBoundingClientRect(), { toPixel, ranges } = view.currentViewport();
  const [left, top] = toPixel(ranges.x[0], ranges.y[1]);
  const [right, bottom] = toPixel(ranges.x[1], ranges.y[0]);
  return { x: x + left, y: y + top, width: right - left, height: bottom - top };
}"""

# Each record holds the value before its change, so none is lost when several come at once.
RECORD_FRAMES = """(bar) => {
  const frames = [];
  new MutationObserver((records) => {
    for (const frame of [...records.map(({ oldValue }) => oldValue), bar.dataset.frame]) {
      if (frame && Number(frame) !== frames.at(-1)) frames.push(Number(frame));
    }
  }).observe(bar, { attributeFilter: ["data-frame"], attributeOldValue: true });
  return frames;
}"""
RECORD_TEXT = """(node) => {
  const texts = [];
  const note = (records) => records.forEach(({ addedNodes }) => texts.push(addedNodes[0]?.data));
  new MutationObserver(note).observe(node, { childList: true });
  return texts;
}"""


@contextmanager
def toasting(page, words):
    """Waits for a toast. The page notes it, since it may have gone before a slow test looks."""
    texts = page.locator("#toast").evaluate_handle(RECORD_TEXT)
    yield
    page.wait_for_function("([texts, words]) => texts.join().includes(words)", arg=[texts, words])


def pick(page, select, option):
    page.locator(select).click()
    page.get_by_role("option", name=option, exact=True).click()


def drop(page, store, *files):
    page.wait_for_selector(f"#{store}-zone input", state="attached").set_input_files(files)


def playback_with(state):
    return "#playback" + "".join(f'[data-{name}="{value}"]' for name, value in state.items())


class ExplorePage:
    def __init__(self, page, url=None):
        self.page = page
        self.playback = page.locator("#playback")
        self.map = page.locator("#map map-figure")
        self.legend = page.locator(".map-and-legend")
        if url:
            page.goto(url)

    @property
    def link(self):
        return dict(parse_qsl(self.page.evaluate("location.search.slice(1)")))

    @property
    def run(self):
        expect(self.playback).to_have_attribute("data-run", re.compile("."))
        return self.playback.get_attribute("data-run")

    @property
    def frame(self):
        return int(self.playback.get_attribute("data-frame"))

    def wait_for(self, **state):
        self.page.wait_for_selector(playback_with(state))

    @contextmanager
    def playing(self):
        """Waits for a playback to end. The page notes its frames, which a test could miss."""
        frames, recording = [], self.playback.evaluate_handle(RECORD_FRAMES)
        yield frames
        self.page.wait_for_function("(frames) => frames.length > 1", arg=recording)
        self.wait_for_rest()
        frames += recording.json_value()

    def wait_for_map(self):
        self.page.wait_for_selector("#map .legend")
        return self

    def wait_for_rest(self, **state):
        """Until the map stands still with the layers of its frame, which the link then names."""
        playback = playback_with({"status": "done", "playing": "false"} | state)
        settled = f"body:has({playback}):has(#readings[data-is-behind=false])"
        self.page.wait_for_selector(f"{settled} map-figure[aria-busy=false]")
        return self

    @contextmanager
    def changing_run(self):
        before = self.run
        yield
        self.page.wait_for_selector(f'#playback[data-run]:not([data-run="{before}"])')

    def move_kappa(self, key):
        with self.changing_run():
            self.page.get_by_role("slider", name="κ").press(key)

    def pick(self, select, option):
        pick(self.page, f"#{select}", option)

    def key(self, name):
        """An entry of the legend."""
        return self.map.get_by_role("button", name=name, exact=True)

    def points(self):
        return self.map.evaluate(POINTS)

    def shading(self):
        return self.map.evaluate(SHADING)

    def box(self):
        return self.map.evaluate(BOX)

    def names(self):
        return self.map.evaluate("(view) => view.written.map((name) => name.text)")

    def places(self):
        return [(point["x"], point["y"]) for point in self.points()]

    def drag(self, *corners):
        """Drag through points given as shares of the map's width and height."""
        expect(self.map).to_have_attribute("aria-busy", "false")
        box = self.box()
        path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
        self.page.mouse.move(*path[0])
        self.page.mouse.down()
        for corner in path[1:]:
            self.page.mouse.move(*corner, steps=5)
        self.page.mouse.up()
