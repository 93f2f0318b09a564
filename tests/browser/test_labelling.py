import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from explore_page import PENGUINS


def names(tab):
    return pd.Series([point["name"] for point in tab.points()]).value_counts().to_dict()


def test_a_table_without_labels_is_labelled_in_two_tabs(explore, new_person, server):
    values = np.random.default_rng(0).normal(size=(60, 2)) + 9 * (np.arange(60) % 2)[:, None]
    table = pd.DataFrame(values.round(3), columns=["a", "b"]).to_csv(index=False)
    tab = explore(f"data={server.upload('bare.csv', table.encode())}&epochs=20").wait_for_rest()
    page, bar = tab.page, tab.page.locator("#labelling")
    page.locator("#search").fill("a > 4.5")
    page.get_by_text("Label rows", exact=True).click()
    expect(bar).to_contain_text("these 30 rows")
    page.get_by_label("New class").fill("<b>high")
    page.keyboard.press("Enter")
    expect(page.locator("#label")).to_have_value("my labels")
    expect(page.locator("#map .legend")).to_contain_text("<b>high")
    other = explore(page.url.partition("?")[2]).wait_for_rest()

    bar.get_by_role("button", name="Next to label").click()
    expect(bar).to_contain_text("What is row")
    page.get_by_label("New class").fill("low")
    page.keyboard.press("Enter")
    expect(bar).to_contain_text("You have labelled 31")
    page.keyboard.type("lll")  # Faster than the replies.
    expect(other.page.locator("#labelling")).to_contain_text("You have labelled 34")
    other.page.close()
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    expect(bar).to_contain_text("You have labelled 32")
    page.keyboard.press("Control+Shift+z")
    expect(bar).to_contain_text("You have labelled 33")
    page.reload()
    assert names(tab.wait_for_rest()) == {"<b>high": 30, "no label": 27, "low": 3}
    expect(page.locator("#verdict")).to_contain_text("No verdict")
    tab.pick("colour", "Confidence")
    expect(page.locator("#legend")).to_contain_text("Confidence")

    stranger = explore(page.url.partition("?")[2], new_person()).wait_for_rest()
    expect(stranger.page.locator("body")).not_to_contain_text("high")


def test_a_row_with_no_values_is_no_suspect(person, server):
    page = person.new_page()
    page.goto(f"{server.url}compare?{PENGUINS}&label=island&study=suspects")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    rows = set(pd.read_csv(download.value.path())["row"])
    assert rows
    assert not rows & {4, 272}


def test_a_suspect_label_is_settled_and_leaves_the_list(person, server):
    page = person.new_page()
    page.goto(f"{server.url}compare?data=iris&epochs=20&study=suspects")
    heading = page.locator("#findings h2")
    expect(heading).to_contain_text("Another class is likelier")
    count = int(re.search(r"\d+", heading.inner_text())[0])
    first = page.locator("#listed-rows [row-index='0'] [col-id=row]")
    expect(first).to_have_text(re.compile(r"\d"))
    for settled, action in enumerate(["Accept “looks like”", "Keep label"], start=1):
        before = first.inner_text()
        first.click()
        page.get_by_role("button", name=action).click()
        expect(heading).to_contain_text(f"for {count - settled} row")
        expect(first).not_to_have_text(before)  # The table fetches its rows after the heading.
    page.get_by_role("button", name="Undo").click()
    expect(heading).to_contain_text(f"for {count - 1} row")
