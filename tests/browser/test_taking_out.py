"""Taking a column out, on Explore."""

from playwright.sync_api import expect


def test_the_map_loses_the_column_and_the_link_holds_that(explore):
    tab = explore("data=penguins&label=sex&kappa=0&epochs=25").wait_for_rest()
    before, left = tab.places(), tab.page.locator("#leftovers")
    with tab.changing_run():
        tab.pick("regress_out", "species")
    expect(tab.page.get_by_role("listbox")).to_have_count(0)
    expect(left).to_contain_text("where chance is 33")
    after = tab.wait_for_rest().places()
    assert after != before
    assert tab.link["regress_out"] == "species"

    tab.page.reload()
    assert tab.wait_for_rest().places() == after
    with tab.changing_run():
        tab.page.locator("#regress_out").press("Backspace")
    expect(left).to_be_empty()
    assert tab.wait_for_rest().places() == before
