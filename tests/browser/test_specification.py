"""The product's specification, line by line, so that no part of it can go missing."""

import re
from pathlib import Path

from playwright.sync_api import expect

from explore_page import IRIS
from servers import wait_until

TOP_LEVEL = "app.py sta_core components assets data tests requirements.txt Dockerfile"
# What Plotly itself holds, whatever the page believes.
ROWS = """(plot) => plot.data.filter(({ hoverinfo }) => hoverinfo === "text")
  .flatMap(({ x }) => x.filter((place) => place !== null))"""
RECORD_DRAWINGS = f"""(plot) => {{
  const drawings = new Set();
  plot.on("plotly_react", () => drawings.add(String(({ROWS})(plot))));
  return drawings;
}}"""
IMAGE = "(plot) => plot.querySelector('image').href.baseVal"
CURVE = "(plot, name) => plot.data.find((trace) => trace.name === name).y"


def test_the_specification(explore, server):
    assert all((Path(__file__).parents[2] / name).exists() for name in TOP_LEVEL.split())

    # A Dash front end with a data set picker,
    tab = explore(IRIS).wait_for_rest()
    page, plot = tab.page, tab.page.locator("#map .js-plotly-plot")
    expect(page.locator("#_dash-config")).to_be_attached()
    page.get_by_role("textbox", name="Data set").click()
    page.get_by_role("option", name=re.compile("^Wine")).click()
    expect(tab.key("cultivar 1")).to_be_visible()
    tab.wait_for_rest()
    assert len(plot.evaluate(ROWS)) == 178

    # grid controls,
    with tab.changing_run():
        page.get_by_label("Grid rows").fill("5")
    assert tab.wait_for_rest().map.evaluate("(view) => view.picture.scene.grid[0]") == 5

    # and a κ slider. Training runs in a background service,
    before = plot.evaluate(ROWS)
    tab.move_kappa("End")
    tab.wait_for_rest()
    assert server.report(tab.run)["settings"]["kappa"] == 1
    assert server.workers()
    assert plot.evaluate(ROWS) != before

    # whose epoch snapshots stream into a live Plotly map,
    drawings = plot.evaluate_handle(RECORD_DRAWINGS)
    with tab.playing():
        page.get_by_role("button", name="Play").click()
    assert drawings.evaluate("(drawings) => drawings.size") > 2

    # with curves of CSI, reconstruction error and classification error,
    for measure in ("csi", "reconstruction_error", "classification_error"):
        curve = page.locator(f"#curve-{measure} .js-plotly-plot")
        wait_until(lambda curve=curve: len(curve.evaluate(CURVE, "held-out")) == tab.frame + 1)
        assert len(set(curve.evaluate(CURVE, "training")) - {None}) > 2
        curve.hover()
        expect(curve.locator(".hoverlayer")).to_contain_text(re.compile(r"held-out \d"))

    # hover-to-inspect,
    point = tab.points()[0]
    page.mouse.move(point["left"], point["top"])
    expect(plot.locator(".hovertext")).to_contain_text(point["name"])
    expect(page.locator("#row")).to_contain_text("alcohol")

    # U-matrix overlays,
    islands = plot.evaluate(IMAGE)
    tab.pick("background", "U-matrix")
    expect(tab.legend).to_contain_text("a gap")
    assert plot.evaluate(IMAGE) != islands

    # and k-means colouring.
    tab.pick("colour", "k-means cluster")
    expect(plot.locator(".legendtext")).to_contain_text(["cluster 1", "cluster 2", "cluster 3"])
