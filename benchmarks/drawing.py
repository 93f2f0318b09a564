"""A pan or a zoom of the map, at a million rows beside 10,000. It may cost twice as much.

uv run python -m benchmarks.drawing
"""

import sys
import tempfile
from statistics import median

from benchmarks.browsers import chromium, open_explore, wait_for_rest
from tests.support.servers import running_server

FEW, MANY, MOST_RATIO, ROUNDS = 10_000, 1_000_000, 2, 5

# The rows of a real map, each many times over with a little noise. A step is timed from its
# event until Plotly has drawn it. A drag is Plotly's alone, and ends in one such step.
STEPS = """async (count) => {
  const { pictureOf } = await import("./assets/map/picture.js");
  const view = document.querySelector("#map map-figure");
  const real = (window.real ??= view.picture);
  const like = (values, Kind, noise = 0) => new Kind(count).map(
    (_, i) => values[i % values.length] + noise * (Math.random() - Math.random()));
  const rows = new Uint32Array(count).map((_, i) => i);
  const labels = like(real.scene.labels, Int16Array);
  const is_held_out = like(real.scene.is_held_out, Uint8Array);
  const [x, y] = [real.places.x, real.places.y].map((axis) => like(axis, Float32Array, 0.5));
  const scene = { ...real.scene, rows, labels, is_held_out };
  view.zoom = null;
  view.draw(pictureOf({ scene, frame: real.frame, places: { x, y } },
    { points: real.layer, units: real.unitLayer }));
  view.redraw();
  const timed = (key) => {
    const began = performance.now();
    view.dispatchEvent(new KeyboardEvent("keydown", { key }));
    view.redraw();
    return performance.now() - began;
  };
  const found = { zoom: [], pan: [] };
  for (let step = 0; step < 8; step += 1) {
    found.zoom.push(timed("+"));
    found.pan.push(timed("ArrowLeft"), timed("ArrowRight"));
    await new Promise(requestAnimationFrame);
  }
  return found;
}"""


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as state,
        running_server(state) as server,
        chromium() as browser,
    ):
        page = open_explore(browser, f"{server.url}?data=digits", reduced_motion="reduce")
        wait_for_rest(page)
        page.wait_for_selector("#kappa[data-scrubs=true]")
        rounds = [{n: page.evaluate(STEPS, n) for n in (FEW, MANY)} for _ in range(ROUNDS)]
    print(f"ms, from the whole map to 25 times  {FEW:>9,} {MANY:>9,}  ratio")
    ratios = []
    for gesture in ("pan", "zoom"):
        steps = [
            [median(times) for times in zip(*(each[n][gesture] for each in rounds), strict=True)]
            for n in (FEW, MANY)
        ]
        for name, summary in (("mean", lambda times: sum(times) / len(times)), ("slowest", max)):
            few, many = map(summary, steps)
            ratios.append(many / few)
            print(f"{f'{gesture}, {name} step':35} {few:9.1f} {many:9.1f} {many / few:6.2f}")
    sys.exit(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    main()
