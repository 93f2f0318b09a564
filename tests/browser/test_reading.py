"""Selections, per-unit views and the Clusters page."""

import re

from playwright.sync_api import expect

from explore_page import VIEW, pick
from servers import wait_until


def test_selecting_by_search_unit_and_table(explore):
    tab = explore("data=penguins&hexagonal=true&grid=7x9&epochs=40").wait_for_rest()
    page, panel = tab.page, tab.page.locator("#selected")
    page.get_by_label("Search").fill("gentoo")
    expect(panel).to_contain_text("124 rows of 344")
    expect(panel.get_by_role("row").filter(has_text="flipper")).to_contain_text("217192")
    panel.get_by_text("Rows", exact=True).click()
    wait_until(lambda: {p["name"] for p in tab.points() if p["selected"]} == {"Gentoo"})

    for _ in range(2):  # The second click sorts downwards, past the first block of rows.
        panel.get_by_role("columnheader", name="row").click()
    last = panel.locator('[row-index="0"] [col-id="row"]')
    expect(last).to_have_text("276")
    last.click()
    page.wait_for_function(f"{VIEW}.picture.ringed.length == 1")

    units = tab.map.evaluate("(view) => [...view.picture.frame.units]")
    centre = tab.map.evaluate(
        """({ picture: { scene: { centres } }, viewport }, unit) =>
          viewport.toPixel(centres[2 * unit], centres[2 * unit + 1])""",
        units[0],
    )
    page.get_by_role("button", name="Click to select a unit").click()
    tab.map.click(position=dict(zip("xy", centre, strict=True)))
    expect(panel).not_to_contain_text("124 rows")
    wait_until(lambda: [p["selected"] for p in tab.points()] == [u == units[0] for u in units])

    page.get_by_role("tab", name="Features").click()
    page.locator("#planes").get_by_role("button", name="body_mass_g").click()
    expect(page.locator("#legend")).to_contain_text("body_mass_g")


def test_many_rows_are_a_density_and_a_lasso_on_a_rewound_sample_takes_those_drawn(explore):
    tab = explore("data=mnist&epochs=0.2&grid=12x16&n0=20&row=2")
    page = tab.page
    expect(page.locator("#legend")).to_contain_text("Density of 70,000 rows", timeout=120_000)
    expect(page.locator(".nearest .tag")).to_have_text([re.compile(r" 0$")] * 5)
    tab.map.hover()
    page.wait_for_function("document.querySelector('#tip img')?.naturalWidth == 28")
    page.get_by_role("button", name="Drag to zoom in").click()
    tab.drag((0.3, 0.3), (0.45, 0.45))
    expect(tab.key("held-out")).to_be_visible()

    final_x = tab.map.evaluate("(view) => [...view.picture.places.x.slice(0, 3000)]")
    page.get_by_role("button", name="Rewind").click()
    expect(page.locator("#legend")).to_contain_text("Showing 3,000 of 70,000")
    page.get_by_role("button", name="Show the whole map").click()
    page.get_by_role("button", name="Drag to select rows").click()
    page.wait_for_function(f"{VIEW}.zoom == null")
    tab.drag((0.02, 0.02), (0.5, 0.02), (0.5, 0.98), (0.02, 0.98))
    expect(page.locator("#legend")).to_contain_text("selected")
    points = tab.points()
    assert all(p["selected"] for p in points if 1 < p["x"] < 7 and 1 < p["y"] < 10)
    assert not any(p["selected"] for p in points if p["x"] > 8)
    # The final weights would have given other rows.
    assert sum(p["selected"] and x > 8 for p, x in zip(points, final_x, strict=True)) > 30
    expect(page.locator("#selected")).to_contain_text(
        f"{sum(p['selected'] for p in points):,} rows of"
    )
    tab.key("7").click()
    expect(page.locator("#selected")).to_contain_text("7,293 rows of 70,000")
    expect(page.get_by_alt_text("Mean of these")).to_be_visible()


def test_the_clusters_page(person, server):
    page = person.new_page()
    page.goto(f"{server.url}clusters?data=iris&kappa=0&epochs=100")
    expect(page.locator("#batch-button")).to_have_text("Done")
    setosa = page.locator(".descriptions").first.get_by_role("button", name="50 rows: petal")
    setosa.click()
    expect(page.locator("#selected .class-mix")).to_have_text("setosa50")
    expect(page.locator("#study-aside")).to_contain_text("k = 2 separates")
    page.get_by_role("button", name="Rename cluster 1").click()
    page.keyboard.type("Mine\n")
    expect(page.locator(".descriptions h2").first).to_have_text("Mine")
    page.wait_for_function("document.querySelector('map-view').written.some(n => n.text == 'Mine')")

    pick(page, 'input[id*="table"]', "Class by cluster")
    cell = (
        page.locator(".cluster-table .heatmap-label text")
        .filter(has_not_text="50")
        .filter(has_text=re.compile(r"\d"))
        .first
    )
    count, box = cell.text_content(), cell.bounding_box()
    page.mouse.move(box["x"] + 3, box["y"] + 3)
    page.wait_for_selector(".cluster-table .hovertext")
    page.mouse.click(box["x"] + 3, box["y"] + 3)
    expect(page.locator("#selected .class-mix")).to_have_text(f"versicolor{count}")
    pick(page, "input[id*='\"k\"']", "5")
    expect(page.locator("#gallery figure").first).to_contain_text("5 clusters")
    pick(page, 'input[id*="cut"]', "U-matrix watershed")
    expect(page.locator("#gallery h2")).to_have_text("U-matrix watershed")
    page.wait_for_url(lambda url: {"k=5", "cut=watershed"} <= set(re.split("[?&#]", url)))
