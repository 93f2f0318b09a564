import re

import pandas as pd
from playwright.sync_api import expect

from explore_page import PENGUINS


def test_from_a_class_to_its_rule_a_comparison_and_a_map_of_its_own(explore):
    tab = explore(f"{PENGUINS}&panel=selection").wait_for_rest()
    page, panel = tab.page, tab.page.locator("#selected")
    page.locator("#class-offers").get_by_role("button", name="Chinstrap").click()
    expect(panel).to_contain_text("68 rows of 344")
    query = page.locator("#rule").text_content()
    page.locator("#rule").click()
    expect(panel).to_contain_text("precision 100%, coverage 100%")
    expect(page.locator("#search")).to_have_value(query)

    page.get_by_role("button", name="Compare…").click()
    expect(page.locator("#held")).to_contain_text("Now select B")
    tab.key("Gentoo").click()
    expect(panel).to_contain_text("B: 124 rows")
    page.reload()
    expect(page.locator("#differences [row-index='0']")).to_contain_text(re.compile(r"\d"))
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    table = pd.read_csv(download.value.path()).set_index("column")
    assert round(table.loc["body_mass_g", "b"]) == 5076

    held_out = sum(p["held_out"] for p in tab.wait_for_rest().points() if p["selected"])
    page.get_by_role("button", name="Map only these").click()
    expect(page.locator("#part-notice")).to_contain_text("124 of 344")
    page.reload()
    points = tab.wait_for_rest().points()
    assert [point["name"] for point in points] == ["Gentoo"] * 124
    assert sum(point["held_out"] for point in points) == held_out
    page.get_by_role("button", name="Map all").click()
    page.wait_for_function("document.querySelector('map-figure')?.picture?.codes.length == 344")


def test_rows_like_this_one(explore):
    page = explore(f"{PENGUINS}&row=12").wait_for_rest().page
    page.get_by_role("button", name="Rows like this one").click()
    page.locator("#alike-count").fill("7")
    page.keyboard.press("Enter")
    expect(page.locator("#legend")).to_contain_text("8 ")
    expect(page.locator("#selected-rows [col-id='c0']")).to_have_text(
        ["distance", "0", *[re.compile(r"0\.\d+")] * 7]
    )
