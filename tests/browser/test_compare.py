"""The Compare page, and scrubbing through a sweep on Explore."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from explore_page import PENGUINS, ExplorePage, pick
from servers import wait_until

PICTURES = "[...document.querySelectorAll('#gallery canvas')].map((canvas) => canvas.toDataURL())"


def downloaded(page, kind):
    with page.expect_download() as download:
        page.get_by_role("button", name=kind).click()
    return download.value.path()


def test_a_sweep_fills_in_and_then_the_slider_scrubs(person, server):
    page = person.new_page()
    page.goto(f"{server.url}compare?{PENGUINS}&seeds=2")
    page.get_by_role("button", name="Sweep").click()
    expect(page.locator("#batch-button")).to_have_text("Done", timeout=120_000)
    expect(page.locator("#gallery canvas")).to_have_count(12)
    expect(page.locator("#study-aside")).to_contain_text("carry over to unseen rows")
    expect(page.locator("#study-aside")).to_contain_text("Logistic regression: ")
    expect(page.locator("#advice")).to_contain_text("No κ is reliably better than 0")
    expect(page.locator(".sweep-curves .scatterlayer .trace")).to_have_count(3 * 8 + 2)
    curves = pd.read_csv(downloaded(page, "CSV")).set_index(["measure", "rows", "kappa"])["value"]
    assert curves["CSI", "held-out", 1] > 0.9 > curves["CSI", "held-out, shuffled labels", 1]
    assert downloaded(page, "PDF").read_bytes().startswith(b"%PDF")

    plain = page.evaluate(PICTURES)
    box = page.locator("#gallery canvas").first.bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    for x, y in ((0.5, 0), (0.5, 1), (0, 1)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
    page.mouse.up()
    expect(page.get_by_role("button", name="selected")).to_be_visible()
    assert all(
        before != after for before, after in zip(plain, page.evaluate(PICTURES), strict=True)
    )

    page.get_by_role("link", name="κ = 0", exact=True).click()
    tab = ExplorePage(page).wait_for_rest()
    expect(page.locator("#verdict")).to_contain_text("carry over to unseen rows")
    page.wait_for_selector("#kappa[data-scrubs=true]")
    run, at_rest = tab.run, tab.places()
    page.get_by_role("slider", name="κ").hover()
    page.mouse.down()
    track = page.locator("#kappa").bounding_box()
    page.mouse.move(track["x"] + 0.65 * track["width"], track["y"])
    wait_until(lambda: tab.places() != at_rest)
    assert (tab.run, tab.link["kappa"]) == (run, "0")
    with tab.changing_run():
        page.mouse.up()
    landed = tab.wait_for_rest().places()
    page.reload()
    np.testing.assert_array_equal(tab.wait_for_rest().places(), landed)


def test_the_suggested_kappa_and_an_important_column_are_one_click_each(explore, server):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 12))).add_prefix("=x.")
    table["class"] = np.where(table["=x.7"] > 0, "ill", "well")
    data = server.upload("doses.csv", table.to_csv(index=False).encode())
    tab = explore(f"data={data}&kappa=0&epochs=30&grid=6x8").wait_for_rest()
    panel = tab.page.locator("#changes")
    expect(panel.locator(".better")).to_contain_text("points")
    offer, score = panel.get_by_role("button", name="Use κ"), tab.page.locator(".headline b")
    expect(offer).to_be_visible()
    before, after = panel.locator("#gain b").inner_text().split(" → ")
    expect(score).to_have_text(f"Map accuracy {before}")
    offer.click()
    expect(panel).to_contain_text("is suggested")
    expect(score).to_have_text(f"Map accuracy {after}")
    assert float(tab.link["kappa"]) > 0
    panel.locator(".importances button").first.click()
    expect(tab.page.locator("#background")).to_have_value("=x.7")


def wait_for_marks(page, maps, *, ringed, faded):
    page.wait_for_function(
        """([maps, ringed, faded]) => {
          const views = [...document.querySelectorAll("#gallery map-view")];
          const fits = ({ picture: p }) => p.ringed.length == ringed && !p.selection != faded;
          return views.length == maps && views.every(fits);
        }""",
        arg=[maps, ringed, faded],
    )


def test_the_other_studies_each_keep_their_marks(person, server):
    page = person.new_page()
    page.goto(f"{server.url}compare?{PENGUINS}&label=sex&study=suspects")  # The sexes overlap.
    expect(page.locator("#findings")).to_contain_text("Another class is likelier")
    expect(page.locator("#batch-button")).to_have_text("Done")
    wait_for_marks(page, 2, ringed=0, faded=True)
    page.locator("#gallery").get_by_role("button", name="female").click()
    expect(page.get_by_role("button", name="selected")).to_be_visible()
    unringed = page.evaluate(PICTURES)
    page.locator("#listed-rows .ag-row").last.click()
    wait_for_marks(page, 2, ringed=1, faded=True)
    assert all(map(str.__ne__, unringed, page.evaluate(PICTURES)))
    page.get_by_role("tab", name="Another concept").click()
    for title in ("species, κ = 1", "island, κ = 1", "sex, κ = 1"):
        expect(page.get_by_role("img", name=title)).to_be_visible()
    wait_for_marks(page, 6, ringed=0, faded=False)
    page.get_by_role("tab", name="Other methods").click()
    expect(page.locator("#gallery figure")).to_have_count(3)
    pick(page, 'input[id*="methods"]', "All")
    expect(page.locator("#findings")).to_contain_text("t-SNE cannot place new rows")
    expect(page.locator("#findings tr", has_text="Kohonen SOM")).to_contain_text("%")
    page.wait_for_url("**study=methods*")
