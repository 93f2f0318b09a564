"""The Export dialog's figure, and the page that works offline."""

from xml.etree import ElementTree

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from explore_page import PENGUINS, ExplorePage, pick


def test_a_named_cluster_reaches_the_figure_and_the_offline_page(explore, person, tmp_path):
    tab = explore(f"{PENGUINS}&colour=cluster").wait_for_rest()
    page = tab.page

    def download(offer, kind):
        with page.expect_download() as coming:
            page.locator(".offer", has_text=offer).get_by_role("button", name=kind).click()
        coming.value.save_as(path := tmp_path / coming.value.suggested_filename)
        return path

    page.get_by_text("Name the clusters").click()
    page.get_by_label("Name of cluster 1").fill("<b>大型</b>")
    page.keyboard.press("Enter")
    expect(page.locator("#map .legend")).to_contain_text("<b>大型</b>")
    page.reload()
    expect(page.locator("#map .legend")).to_contain_text("<b>大型</b>")
    assert "<b>大型</b>" in tab.wait_for_rest().names()

    page.get_by_role("button", name="Export").click()
    page.get_by_label("Title").fill("Figure 2")
    figure = ElementTree.parse(download("view on show", "SVG"))
    assert {"Figure 2", "<b>大型</b>"} <= {text.text for text in figure.findall(".//{*}text")}
    page.locator("#export-holds").click()
    page.locator(".mantine-Pill-root", has_text="island").locator("button").click()
    expect(page.locator("#export-holds")).not_to_contain_text("island")
    file = download("offline", "HTML")
    assert "Biscoe" not in file.read_text("utf-8")

    page.close()
    person.set_offline(True)
    tab = ExplorePage(person.new_page(), file.as_uri())
    page, tab.map = tab.page, tab.page.locator("map-view")  # It has the painter, and no Plotly.
    page.wait_for_function("document.querySelector('map-view')?.written.length")
    before = tab.points()
    assert "<b>大型</b>" in tab.names()
    expect(page.locator("#verdict")).to_contain_text("carry over")
    page.mouse.move(before[0]["left"], before[0]["top"])
    expect(page.locator("#row")).to_contain_text("body_mass_g")
    for query, rows in {
        "male": "168 of",
        "mass > 4,000": "172 of",
        "island = x": "no column",
    }.items():
        page.get_by_label("Search").fill(query)
        expect(page.locator("#found")).to_contain_text(rows)
    page.get_by_role("slider").press("End")
    assert tab.places() != [(point["x"], point["y"]) for point in before]
    tab.map.press("+")
    assert tab.points()[0]["left"] != before[0]["left"]
    assert Axe().run(page).response["violations"] == []


def test_a_shown_column_is_in_the_offline_page_only_when_it_is_added(explore, server):
    rows = "".join(f"pupil{n}@school.example,{n % 7}.5,{n % 11}.25\n" for n in range(40))
    data = server.upload("pupils.csv", f"email,a,b\n{rows}")
    page = explore(f"data={data}&epochs=5").wait_for_rest().page
    page.get_by_role("button", name="Export").click()

    def offline_page():
        with page.expect_download() as coming:
            page.get_by_role("button", name="HTML").click()
        return coming.value.path().read_text("utf-8")

    assert "school.example" not in offline_page()
    page.locator("#export-holds").click()
    pick(page, "#export-columns", "email")
    expect(page.locator("#export-holds")).to_contain_text("3 columns")
    page.get_by_label("Title").click()
    assert "pupil39@school.example" in offline_page()
