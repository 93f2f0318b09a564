"""Record the README's animation from the real dashboard."""

import io
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.browsers import chromium, open_explore, wait_for_rest
from tests.support.servers import running_server

OUT = Path(__file__).parent.parent / "docs" / "images" / "explore.gif"
WIDTH, STEPS, STEP_MS, HOLD_MS = 1024, 20, 160, 1200
NO_FOCUS_RING = "* { outline: none !important; }"


def record(page):
    """The map forms at κ = 0, and then the slider is dragged to 1."""

    def shot(milliseconds):
        page.wait_for_timeout(500)
        picture = Image.open(io.BytesIO(page.screenshot(style=NO_FOCUS_RING))).convert("RGB")
        picture.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
        return picture, milliseconds

    timeline = page.locator("#timeline input")
    last = int(timeline.get_attribute("max"))
    for step in range(STEPS // 2 + 1):
        timeline.fill(str(last * step // (STEPS // 2)))
        yield shot(HOLD_MS if step == STEPS // 2 else STEP_MS)
    page.get_by_role("slider", name="κ").hover()
    page.mouse.down()
    track = page.locator("#kappa").bounding_box()
    for step in range(1, STEPS + 1):
        page.mouse.move(track["x"] + track["width"] * step / STEPS, track["y"])
        yield shot(STEP_MS)
    page.mouse.up()
    page.wait_for_url("**kappa=1*")
    wait_for_rest(page)
    page.wait_for_selector("#gain")
    yield shot(2 * HOLD_MS)


def main():
    with (
        tempfile.TemporaryDirectory() as state,
        running_server(state) as server,
        chromium() as browser,
    ):
        page = open_explore(browser, server.url, reduced_motion="reduce")
        page.wait_for_selector("#kappa[data-scrubs=true]")
        pictures, durations = zip(*record(page), strict=True)
    palette = pictures[-1].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=200)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(OUT, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
