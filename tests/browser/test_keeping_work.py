import re

import pandas as pd
from playwright.sync_api import expect

from explore_page import WINE, pick, toasting


def test_next_to_label_returns_to_a_row_that_was_undone_or_not_saved(explore, new_person):
    person = new_person(expected_error="507")
    page = explore(f"{WINE}&label=my+labels&panel=selection", person).wait_for_rest().page
    bar = page.locator("#labelling")
    page.get_by_text("Label rows", exact=True).click()
    bar.get_by_role("button", name="Next to label").click()
    prompt = bar.get_by_text(re.compile(r"What is row \d+\?"))

    def asked():
        return prompt.inner_text().partition("?")[0] + "?"

    for count, name in enumerate(["cultivar 2", "cultivar 1"], start=1):
        row = asked()
        page.get_by_label("New class").fill(name)
        page.keyboard.press("Enter")
        expect(bar).to_contain_text(f"You have labelled {count}")
    third = asked()
    page.keyboard.press("Control+z")
    expect(prompt).to_contain_text(row)
    with page.expect_request("**/labels/assign") as sent:
        page.keyboard.press("2")
    assert sent.value.post_data_json["assign"] == [["cultivar 2", [int(row[12:-1]) - 1]]]
    expect(prompt).to_contain_text(third)

    page.route("**/labels/assign", lambda route: route.fulfill(status=507, json={"error": "Full."}))
    with toasting(page, "Full."):
        page.keyboard.press("2")
    expect(prompt).to_contain_text(third)

    page.get_by_role("button", name="Runs").click()
    page.get_by_text("Use your work in another browser").click()
    code = page.locator("#own-code").inner_text()
    other = new_person().new_page()
    other.goto(page.url.partition("?")[0] + "learn")
    other.get_by_role("button", name="Runs").click()
    other.get_by_text("Use your work in another browser").click()
    other.get_by_label("Another code").fill(code)
    with other.expect_navigation():
        other.get_by_role("button", name="Use this code").click()
    other.get_by_role("button", name="Runs").click()
    expect(other.locator("#history li", has_text="Wine: my labels")).to_contain_text("2 rows")


def test_the_pencil_names_its_own_cluster_and_the_name_is_kept(person, server):
    page, address = person.new_page(), f"{server.url}clusters?data=iris&kappa=0&epochs=100"
    page.goto(address)
    names = page.locator(".descriptions h2")
    expect(names).to_have_count(3)
    pick(page, "input[id*='\"k\"']", "6")
    expect(names).to_have_text([f"cluster {number}" for number in range(1, 7)])
    for number in (1, 2, 3):
        page.get_by_role("button", name=f"Rename cluster {number}").click()
        with page.expect_response("**/cluster-names"):
            page.keyboard.type(f"mine {number}\n")
    expected = ["mine 1", "mine 2", "mine 3", "cluster 4", "cluster 5", "cluster 6"]
    expect(names).to_have_text(expected)

    page.goto(f"{address}&k=6&shuffled=true")
    expect(names).to_have_text(expected)
    expect(page.locator("#labelling")).to_contain_text("none can be assigned")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    table = pd.read_csv(download.value.path())
    assert table["cluster_name"].dropna().tolist() == expected[:3]
    assert "shuffled" in download.value.suggested_filename
    assert table["labels_shuffled"].all()
