"""All that Explore shows at one time belongs to one run and one frame."""

import numpy as np
from playwright.sync_api import expect

from explore_page import IRIS, ExplorePage

CURVE_END = """() => {
  const curve = document.getElementById("curve-reconstruction_error");
  const figure = document.querySelector("[data-measure=reconstruction_error][data-part=train]");
  const isShown = curve.checkVisibility({ visibilityProperty: true });
  const end = curve.firstChild.data?.find(({ name }) => name === "training").y.at(-1);
  return isShown && end?.toFixed(4) === figure.textContent;
}"""


def test_curves_and_map_are_of_one_run_while_kappa_is_dragged(explore):
    tab = explore(f"{IRIS}&kappa=0").wait_for_rest()
    page, thumb = tab.page, tab.page.get_by_role("slider", name="κ")
    figure = page.locator("[data-measure=reconstruction_error][data-part=train]")
    page.wait_for_selector("#kappa[data-scrubs=true]")

    def drag_to(share):
        track = page.locator("#kappa").bounding_box()
        thumb.hover()
        page.mouse.down()
        page.mouse.move(track["x"] + share * track["width"], track["y"] + 5, steps=3)

    before = figure.inner_text()
    drag_to(0.8)
    expect(figure).not_to_have_text(before)
    page.wait_for_function(CURVE_END)
    page.mouse.move(1000, 0)
    expect(page.locator("#curve-reconstruction_error")).to_have_attribute(
        "data-remark", "By the prototypes: no decoder at κ = 1"
    )
    page.wait_for_function(CURVE_END)
    at_one = figure.inner_text()
    with tab.changing_run():
        page.mouse.up()

    page.get_by_label("Grid rows").fill("1")
    expect(page.get_by_role("alert")).to_contain_text("the last settings that worked")
    places = tab.wait_for_rest().places()
    drag_to(0)
    expect(page.locator("#kappa-value")).to_have_text("0.00")
    with page.expect_response("**/api/watch*"):
        page.mouse.up()
    assert tab.wait_for_rest().places() == places
    expect(figure).to_have_text(at_one)


def test_the_map_outlasts_a_k_too_large_and_a_late_answer_for_another_run(explore):
    tab = explore(f"{IRIS}&background=clusters&k=9&grid=2x2").wait_for_rest()
    expect(tab.page.get_by_role("alert")).to_contain_text("from 2 to 4, not 9")
    assert len(tab.points()) == 150
    tab.page.locator("#k").fill("4")
    expect(tab.key("cluster 4")).to_be_visible()
    expect(tab.page.get_by_role("alert")).to_have_count(0)

    tab.page.evaluate("""async () => {
      const { data } = dash_component_api.getLayout("layers").props;
      const late = { ...data, shown: { ...data.shown, run: "other" }, points: { source: null } };
      (await import("./assets/explore/page.js")).setLayers(late);
    }""")
    assert {point["name"] for point in tab.points()} == {"setosa", "versicolor", "virginica"}


def test_the_verdict_says_testing_only_while_the_run_goes_on(explore, server):
    tab = explore("data=iris&epochs=10000&grid=41x41").wait_for_map()
    verdict = tab.page.locator("#verdict")
    with server.frozen():
        for stop in ("Pause", "Cancel"):
            expect(verdict).to_contain_text("Testing")
            tab.page.get_by_role("button", name=stop).click()
            expect(verdict).to_contain_text("Not tested yet")
            tab.page.get_by_role("button", name="Play").click()
        expect(verdict).to_contain_text("Testing")
        server.execute("UPDATE runs SET status = 'failed', error = 'Oops.' WHERE id = ?", tab.run)
        expect(tab.page.locator("#curtain")).to_contain_text("This run failed. Oops.")
        expect(verdict).to_contain_text("Not tested yet")


def test_a_pinned_row_is_of_the_frame_on_show_and_yields_to_background(explore):
    tab = explore("data=wine&epochs=30&grid=9x7&row=60").wait_for_rest()
    page, legend = tab.page, tab.page.locator("#legend")

    def winners():
        activation = np.array(tab.wait_for_rest().shading())
        ring = tab.points()[tab.map.evaluate("(view) => view.picture.ringed[0]")]
        row, column = np.unravel_index(activation.argmax(), activation.shape)
        assert abs(ring["x"] - column) < 2.3
        assert abs(ring["y"] - row) < 2.3
        return activation.tolist()

    finished = winners()
    page.get_by_role("button", name="Rewind").click()
    assert winners() != finished

    tab.pick("background", "Hits")
    expect(legend).to_contain_text("Rows a unit")
    page.locator("#colour").click()
    expect(page.get_by_role("listbox")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert tab.link["row"] == "60"
    page.keyboard.press("Escape")
    assert "row" not in tab.link
    assert tab.link["background"] == "hits"


def test_a_tap_pins_a_row_and_does_nothing_else(new_person, server):
    phone = new_person(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    tab = ExplorePage(phone.new_page(), f"{server.url}?{IRIS}").wait_for_rest()
    page, point = tab.page, tab.points()[0]
    for _ in range(2):
        page.touchscreen.tap(point["left"], point["top"])
        expect(page.locator("#legend")).to_contain_text("Activation by row")
        expect(page.locator("#row")).to_contain_text(f"Row {tab.link['row']} ")
    expect(page.get_by_role("tab", name="Measures")).to_have_attribute("aria-selected", "true")
    assert "#" not in page.url
    expect(page.locator("#tip")).to_contain_text(point["name"])

    fingers = phone.new_cdp_session(page)
    for kind, apart in [("Start", 20), ("Move", 40), ("Move", 60), ("Move", 80), ("End", 0)]:
        touches = [{"x": 195 + side * apart, "y": 260} for side in (-1, 1) if apart]
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    page.wait_for_url("**zoom=*")
    assert page.evaluate("visualViewport.scale") == 1
    expect(page.locator("#tip")).to_be_empty()
