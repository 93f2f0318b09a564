"""Reading the map: layers, rows, zoom, selection and the link."""

import math
from urllib.parse import urlencode

from playwright.sync_api import expect

from explore_page import IRIS


def loneliest(points):
    def room(point):
        return sorted(math.dist((point["x"], point["y"]), (p["x"], p["y"])) for p in points)[1]

    return max(points[:60], key=room)


def test_every_colour_and_background(explore):
    tab = explore("data=penguins&label=sex&grid=7x11&epochs=20").wait_for_rest()
    legend = tab.legend
    colours = {
        "Right or wrong": {"right", "wrong", "no label"},
        "Prediction": {"female", "male"},
        "k-means cluster": {f"cluster {number}" for number in (1, 2)},
        "island": {"Biscoe", "Dream", "Torgersen"},
        "body_mass_g": {"", "missing"},
        "Class": {"female", "male", "no label"},
    }
    for option, names in colours.items():
        before = legend.text_content()
        tab.pick("colour", option)
        expect(legend).not_to_have_text(before)
        assert {point["name"] for point in tab.points()} == names

    def shading(option, title):
        tab.pick("background", option)
        expect(legend).to_contain_text(title)
        rows = tab.shading()
        assert (len(rows), len(rows[0])) == (7, 11)
        return [value for row in rows for value in row]

    assert sum(shading("Hits", "Rows a unit")) == 344
    assert set(shading("Predicted class", "Predicted class")) == {0, 1}
    assert all(2000 < grams < 7000 for grams in shading("body_mass_g", "body_mass_g"))
    shading("k-means regions", "cluster 2")
    tab.page.locator("#k").fill("6")
    expect(legend).to_contain_text("cluster 6")
    tab.pick("background", "None")
    expect(legend).not_to_contain_text("cluster")


def test_hover_reads_a_row_and_a_click_pins_it(explore):
    tab = explore(IRIS).wait_for_rest()
    point, panel = loneliest(tab.points()), tab.page.locator("#row")
    tab.page.mouse.move(point["left"], point["top"])
    expect(panel).to_contain_text(f"Class{point['name']}Prediction")
    expect(panel.locator("tbody tr").first).to_contain_text("sepal length (cm)")
    tab.page.mouse.click(point["left"], point["top"])
    expect(tab.page.locator("#legend")).to_contain_text(f"Activation by row {tab.link['row']}")
    activation = tab.shading()
    assert activation[round(point["y"])][round(point["x"])] == max(map(max, activation))
    tab.page.get_by_role("button", name="Unpin the row").click()
    expect(tab.page.locator("#legend")).not_to_contain_text("Activation")


def test_a_digit_is_shown_beside_its_reconstruction(explore):
    panel = explore("data=digits&row=4&epochs=2").wait_for_map().page.locator("#row")
    expect(panel).to_contain_text("Class3")
    sources = [panel.get_by_alt_text(n).get_attribute("src") for n in ("Picture", "Reconstruction")]
    assert sources[0] != sources[1]


def test_zoom_and_selection_survive_frames_and_the_link_holds_the_view(explore, new_person):
    def selected():
        return [i for i, point in enumerate(tab.points()) if point["selected"]]

    def x_range(of):
        return of.map.evaluate("(view) => view.zoom.x")

    tab = explore("data=digits&epochs=2&colour=correct&background=hits").wait_for_rest()
    tab.drag((0.1, 0.1), (0.6, 0.1), (0.6, 0.6), (0.1, 0.6))
    expect(tab.page.locator("#legend")).to_contain_text("selected")
    chosen = selected()
    assert 100 < len(chosen) < 900
    tab.page.get_by_role("button", name="Drag to zoom in").click()
    tab.drag((0.2, 0.2), (0.7, 0.7))
    tab.page.wait_for_url("**zoom=*")
    zoomed = x_range(tab)
    assert zoomed[1] - zoomed[0] < 10
    tab.page.get_by_role("button", name="Rewind").click()
    assert (tab.frame, selected(), x_range(tab)) == (0, chosen, zoomed)
    with tab.playing():
        tab.page.get_by_role("button", name="Play").click()
    assert (selected(), x_range(tab)) == (chosen, zoomed)

    tab.page.get_by_role("button", name="Switch between light and dark").click()
    tab.page.wait_for_url("**theme=dark*")
    copy = explore(urlencode(tab.link), new_person()).wait_for_rest()
    assert (copy.run, copy.link, copy.places()) == (tab.run, tab.link, tab.places())
    assert math.isclose(x_range(copy)[0], zoomed[0], abs_tol=0.02)
    expect(copy.page.locator("#legend")).to_contain_text("Rows a unit")
    expect(copy.page.locator("html")).to_have_attribute("data-mantine-color-scheme", "dark")
