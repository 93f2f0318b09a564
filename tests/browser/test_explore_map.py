"""Reading the map: layers, rows, zoom, selection and the link."""

import math
from urllib.parse import urlencode

from playwright.sync_api import expect

from explore_page import IRIS
from servers import wait_until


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
    step = tab.page.get_by_role("tab", name="Step")
    expect(step).to_be_hidden()
    expect(tab.page.locator("#paths")).to_be_hidden()
    tab.page.mouse.click(point["left"], point["top"])
    expect(step).to_be_visible()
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


def test_shift_adds_to_a_selection_and_a_double_click_keeps_it(explore):
    def expect_rows(count):
        expect(tab.page.locator("#legend")).to_contain_text(f"Clear {count} selected")

    tab = explore(IRIS).wait_for_rest()
    tab.key("setosa").press("Enter")
    expect_rows(50)
    tab.key("virginica").click(modifiers=["Shift"])
    expect_rows(100)
    tab.page.keyboard.down("Shift")
    tab.drag((0.01, 0.01), (0.99, 0.01), (0.99, 0.5), (0.01, 0.5))
    tab.page.keyboard.up("Shift")
    box = tab.box()
    upper = [p["name"] for p in tab.points() if p["top"] < box["y"] + box["height"] / 2]
    assert 0 < upper.count("versicolor") < 50
    expect_rows(100 + upper.count("versicolor"))
    tab.key("held-out").click()
    expect_rows(30)

    # Leaving a zoom by a double click keeps the selection, though each click takes a unit.
    tab.page.get_by_role("button", name="Click to select a unit").click()
    tab.map.press("+")
    tab.page.wait_for_url("**zoom=*")
    tab.map.dblclick(position={"x": 200, "y": 200})
    wait_until(lambda: "zoom" not in tab.link)
    expect_rows(30)


def test_a_path_is_lit_by_pointing_and_held_in_the_link(explore, server):
    visits = [(mouse, day) for day in (7, 0, 14, 21) for mouse in range(12)]
    lines = [f"<b>m{m},{day},{'ab'[day > 7]},{day + m % 3}.5,{m * day % 7}.25" for m, day in visits]
    data = server.upload("mice.csv", "\n".join(["mouse,day,diet,x,y", *lines]))
    tab = explore(f"data={data}&label=diet&epochs=10").wait_for_rest()
    paths = "(view) => view.plot.data.filter(({ name }) => name === 'paths').map(({ x }) => x)"
    tab.pick("paths", "mouse")
    expect(tab.page.locator("#order")).to_have_attribute("placeholder", "day")
    tab.page.wait_for_url("**paths=mouse*")

    tab.page.reload()
    points = tab.wait_for_rest().points()
    rows = tab.map.evaluate("(view) => [...view.picture.scene.rows]")
    point = loneliest(points)
    mouse, day = visits[rows[points.index(point)]]
    tab.page.mouse.move(point["left"], point["top"])
    expect(tab.map.locator(".hovertext")).to_contain_text(f"mouse <b>m{mouse}, day {day}")
    wait_until(lambda: len(tab.map.evaluate(paths)) == 2)
    in_order = [rows.index(visits.index((mouse, day))) for day in (0, 7, 14, 21)]
    assert tab.map.evaluate(paths)[1] == [*(points[i]["x"] for i in in_order), None]
