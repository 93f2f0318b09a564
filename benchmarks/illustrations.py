"""Make the tutorial's pictures, from its own code and from the real dashboard."""

import io
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

from matplotlib import pyplot
from PIL import Image

from benchmarks.browsers import chromium, open_explore
from tests.support.explore_page import ExplorePage
from tests.support.servers import running_server

DOCS = Path(__file__).parent.parent / "docs"


def examples():
    for code in re.findall(r"```python\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.S):
        exec(code, names := {})
        yield SimpleNamespace(**names)


def save(png, name):
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    small = picture.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=200)
    small.save(DOCS / "images" / name, optimize=True)


def side_by_side(*maps):
    """Each map is a result, with the options of its `plot`."""
    figure, row = pyplot.subplots(1, len(maps), figsize=(4.4 * len(maps), 3.9), layout="tight")
    for axes, (result, look) in zip(row, maps, strict=True):
        result.plot(axes, **look)
    figure.savefig(png := io.BytesIO(), dpi=110, bbox_inches="tight")
    return png.getvalue()


def draw_around(tab, rows):
    """With the lasso, in a box that holds most of these rows."""
    points = [point for point in tab.points() if point["row"] in rows]
    (left, right), (top, bottom) = (
        (places[2] - 6, places[-3] + 6)
        for places in (sorted(point[side] for point in points) for side in ("left", "top"))
    )
    tab.page.mouse.move(left, top)
    tab.page.mouse.down()
    for corner in (right, top), (right, bottom), (left, bottom), (left, top):
        tab.page.mouse.move(*corner, steps=5)
    tab.page.mouse.up()


def two_ends(example):
    with (
        tempfile.TemporaryDirectory() as state,
        running_server(state) as server,
        chromium() as browser,
    ):
        link = f"{server.url}?data=penguins&kappa=0&panel=selection"
        page = open_explore(browser, link, reduced_motion="reduce")
        tab = ExplorePage(page).wait_for_rest()
        draw_around(tab, example.one_end.index)
        page.get_by_role("button", name="Compare…").click()
        page.wait_for_selector("#held")
        draw_around(tab, example.other_end.index)
        page.wait_for_selector("#differences [row-index='0']")
        page.wait_for_selector("#kappa[data-scrubs=true]")
        page.mouse.move(0, 0)
        page.wait_for_timeout(2000)
        return page.screenshot()


def main():
    real, batch, rows, labels = examples()
    titled = {"Features alone": real.plain, "With the labels": real.taught}
    maps = [(result, {"title": title}) for title, result in titled.items()]
    save(side_by_side(*maps, (real.noise, {})), "real.png")
    maps = [
        (batch.before, {"title": "By diagnosis"}),
        (batch.before, {"title": "The same map by clinic", "colour": "clinic"}),
        (batch.after, {"title": "With the clinic taken out"}),
    ]
    save(side_by_side(*maps), "batch.png")
    maps = [
        (labels.result, {"title": "The labels given"}),
        (labels.result, {"title": "The classes predicted", "colour": "prediction"}),
    ]
    save(side_by_side(*maps), "labels.png")
    save(two_ends(rows), "rows.png")


if __name__ == "__main__":
    main()
