"""Thumbnails, the mosaic, the multi-net and text by meaning."""

import re

from playwright.sync_api import expect

from sta_explorer.tables.bundled.catalog import load_dataset

from explore_page import VIEW, ExplorePage, drop, pick
from servers import wait_until

PICTURES = "[...document.querySelectorAll('#gallery canvas')].map((canvas) => canvas.toDataURL())"

OPAQUE_PIXELS = """async (view) => {
  const image = new Image(), context = new OffscreenCanvas(1366, 768).getContext("2d");
  image.src = [...view.querySelectorAll(".imagelayer image")].at(-1).href.baseVal;
  await image.decode();
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, 1366, 768).data.filter((a, i) => i % 4 == 3 && a == 255).length;
}"""


def test_pictures_show_on_the_map_and_words_recall_them(explore, server, tmp_path):
    server.finish(server.start(data="pictures", epochs=10))  # Their features are slow to compute.
    tab = explore("data=pictures&epochs=10").wait_for_rest()
    page, point = tab.page, tab.points()[0]
    page.mouse.move(point["left"], point["top"])
    page.wait_for_function("document.querySelector('#tip img')?.naturalWidth == 64")
    page.locator("#map").get_by_role("button", name="animals").click()
    expect(page.locator("#selected .cell-picture").first).to_be_visible()
    tab.pick("show", "Pictures")
    page.wait_for_function(f"{VIEW}.showing == 'pictures'")
    only_animals = tab.wait_for_rest().map.evaluate(OPAQUE_PIXELS)
    page.locator("#legend").get_by_role("button", name="Clear").click()
    wait_until(lambda: tab.map.evaluate(OPAQUE_PIXELS) > 1.5 * only_animals > 0)
    tab.pick("features", "keywords")
    expect(page.locator("#about-label")).to_contain_text("rows with none of them")

    page.goto(f"{server.url}compare?data=pictures&epochs=10&study=multinet")
    expect(page.locator(".multinet tbody th")).to_have_text(
        ["multi-net", "commonest", "nearest neighbours"]
    )
    expect(page.locator("#gallery canvas")).to_have_count(2)
    unlit = page.evaluate(PICTURES)
    page.get_by_label("Type words").fill("qqq face")
    expect(page.locator("#recalled")).to_contain_text("Pictures for 'face'Left out 'qqq'")
    expect(page.locator("#recalled img")).to_have_count(12)
    page.wait_for_function(f"(unlit) => {PICTURES}.every((now, i) => now != unlit[i])", arg=unlit)

    row = int(page.locator("#recalled img").first.get_attribute("alt").removeprefix("Row ")) - 1
    (path := tmp_path / "mine.png").write_bytes(load_dataset("pictures").thumbnails[row])
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Use a picture of yours").click()
    chooser.value.set_files(path)
    expect(page.locator("#recalled")).to_contain_text("Your picture")
    expect(page.locator(".keywords")).to_contain_text("face")

    page.get_by_label("Type words").press("Enter")
    expect(page.locator("#recalled img")).to_have_count(12)
    page.locator(".choose-file input").set_input_files(path)
    expect(page.locator("#recalled")).to_contain_text("Your picture")
    page.get_by_label("Type words").fill("qqq")
    expect(page.locator("#recalled")).to_contain_text("knows none")
    page.wait_for_function(f"(unlit) => {PICTURES}.every((now, i) => now == unlit[i])", arg=unlit)

    pick(page, "#workbench input[id*='\"data\"']", "Iris")  # It has no multi-net.
    expect(page.get_by_role("button", name="Sweep")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_text_is_mapped_and_searched_by_meaning(person, server, text_model, remarks):
    page = person.new_page()
    page.goto(f"{server.url}data")
    drop(page, "dropped-table", remarks)
    pick(page, "#text-by", "by its meaning")
    page.locator("#map-it").click()
    ExplorePage(page).wait_for_rest()
    expect(page.locator("#about-label")).to_contain_text("by meaning")
    page.locator("#search").fill("someone took my wallet")
    expect(page.locator("#selected .class-mix")).to_have_text(re.compile(r"^theft\d+$"))
    text = page.locator("#selected [row-index='0'] [aria-colindex='2']")
    expect(text).not_to_be_empty()  # The table fetches its rows after it appears.
    text.hover()
    expect(page.locator(".ag-tooltip").last).to_have_text(text.inner_text())
