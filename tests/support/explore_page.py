"""The Explore page as a person uses it."""

import re
from urllib.parse import parse_qsl

from playwright.sync_api import expect

POINTS = """() => {
  const map = document.getElementById("map"), { xaxis, yaxis } = map._fullLayout;
  const box = map.getBoundingClientRect(), points = {};
  for (const trace of map.data.filter((trace) => trace.customdata)) {
    trace.customdata.forEach((position, i) => points[position] = {
      x: trace.x[i], y: trace.y[i], name: trace.name, symbol: trace.marker.symbol,
      selected: Boolean(trace.selectedpoints?.includes(i)),
      left: box.x + xaxis._offset + xaxis.l2p(trace.x[i]),
      top: box.y + yaxis._offset + yaxis.l2p(trace.y[i]),
    });
  }
  return Object.values(points);
}"""


def pick(page, select, option):
    page.locator(select).click()
    page.get_by_role("option", name=option, exact=True).click()


def drop(page, store, *files):
    page.wait_for_selector(f"#{store}-zone input", state="attached").set_input_files(files)


class ExplorePage:
    def __init__(self, page, url=None):
        self.page = page
        self.playback = page.locator("#playback")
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
        marks = "".join(f'[data-{name}="{value}"]' for name, value in state.items())
        self.page.wait_for_selector(f"#playback{marks}")

    def wait_for_map(self):
        self.page.wait_for_selector("#legend .markers")
        return self

    def wait_for_rest(self):
        self.wait_for(status="done", playing="false")
        return self.wait_for_map()

    def move_kappa(self, key):
        before = self.run
        self.page.get_by_role("slider", name="κ").press(key)
        expect(self.playback).not_to_have_attribute("data-run", before)

    def pick(self, select, option):
        pick(self.page, f"#{select}", option)

    def points(self):
        return self.page.evaluate(POINTS)

    def places(self):
        return [(point["x"], point["y"]) for point in self.points()]

    def drag(self, *corners):
        """Drag through points given as shares of the map's width and height."""
        box = self.page.locator("#map .nsewdrag").bounding_box()
        path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
        self.page.mouse.move(*path[0])
        self.page.mouse.down()
        for corner in path[1:]:
            self.page.mouse.move(*corner, steps=5)
        self.page.mouse.up()
