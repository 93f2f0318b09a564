"""From a file to a map, and away again with the results."""

import html

import pandas as pd
from playwright.sync_api import expect

from explore_page import ExplorePage, drop, pick


def cell(page, column, field):
    return page.locator(f'#columns [row-id="{html.escape(column)}"] [col-id="{field}"]')


def saved(page, button, folder):
    with page.expect_download() as download:
        button.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_an_analyst_maps_a_table_exports_it_and_applies_the_map(person, server, plants, tmp_path):
    page = person.new_page()
    page.goto(f"{server.url}data")
    drop(page, "dropped-table", plants)
    expect(page.locator("#table-summary")).to_contain_text("120 rows · 4 features")
    expect(cell(page, "<b>x</b>", "reason")).to_contain_text("filled with the median")
    expect(page.locator("#classes")).to_contain_text("<i>fern</i>60")
    page.get_by_label("role of yield").select_option("ignored")
    expect(page.locator("#table-summary")).to_contain_text("3 features")
    pick(page, "#group", "batch")
    expect(cell(page, "batch", "reason")).to_contain_text("held out by")

    page.wait_for_function("location.search == document.getElementById('map-it').search")
    page.reload()
    expect(page.locator("#classes")).to_contain_text("<i>fern</i>60")
    page.get_by_role("link", name="Map it").click()
    tab = ExplorePage(page).wait_for_rest()
    page.get_by_role("button", name="=SUM(A1)").click()
    expect(page.locator("#selected")).to_contain_text("40 rows")
    page.get_by_role("tab", name="Measures").click()
    page.get_by_text("More measures").click()
    expect(page.locator("#reliability .point").first).to_be_attached()
    expect(page.locator("#reliability")).to_contain_text("On 30 held-out rows")
    page.get_by_role("button", name="by class").click()
    expect(page.locator(".matrix .ytick").filter(has_text="<i>fern</i>")).to_be_visible()
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Export").click()
    selected = page.locator(".offer", has_text="40 selected").get_by_role("button", name="CSV")
    assert set(pd.read_csv(saved(page, selected, tmp_path))["class"]) == {"'=SUM(A1)"}
    expect(page.locator("#reproduce-command")).to_contain_text("--role=yield=ignored --group=batch")
    map_file = saved(page, page.get_by_role("button", name=".sta"), tmp_path)
    assert sum(point["held_out"] for point in tab.points()) == 30

    new = pd.read_csv(plants).head(5).assign(soil=["clay"] * 4 + ["peat"])
    new.drop(columns="soil").to_csv(tmp_path / "lacking.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    page.get_by_role("link", name="Apply this map").click()
    drop(page, "dropped-map", map_file)
    expect(page.locator("#apply-map")).to_have_value(map_file.name)
    drop(page, "dropped-rows", tmp_path / "lacking.csv")
    expect(page.get_by_role("alert")).to_contain_text("lacks the column 'soil'")
    drop(page, "dropped-rows", tmp_path / "new.csv")
    expect(page.locator("#applied")).to_contain_text("1 row unlike anything in training")
    expect(page.locator("#applied-map")).to_have_attribute("data-rows", "5")
    expect(page.locator("#applied-map canvas")).to_be_in_viewport()
    placed = pd.read_csv(saved(page, page.get_by_role("button", name="CSV"), tmp_path))
    assert placed["unfamiliar"].tolist() == [False] * 4 + [True]


def test_an_ambiguous_file_asks_and_a_bad_one_is_explained(person, server, tmp_path):
    (tmp_path / "binary.csv").write_bytes(bytes(range(256)) * 20)
    (tmp_path / "unsure.csv").write_text(
        "a;b\n" + "".join(f"{n},{n}5{n};{n % 4}\n" for n in range(1, 10))
    )
    page = person.new_page()
    page.goto(f"{server.url}data")
    drop(page, "dropped-table", tmp_path / "binary.csv")
    expect(page.get_by_role("alert")).to_contain_text("binary data")
    drop(page, "dropped-table", tmp_path / "unsure.csv")
    expect(page.get_by_role("alert")).to_contain_text("decimal mark")
    page.get_by_text("Reading options", exact=True).first.click()
    pick(page, "#decimal", "comma: 1,5")
    expect(cell(page, "a", "examples")).to_contain_text("1.151, 2.252")
    page.get_by_role("link", name="Map it").click()
    ExplorePage(page).wait_for_rest()
    expect(page.locator("#about-label")).to_contain_text("κ is fixed at 0")


def test_the_drawer_names_reopens_and_deletes(explore, garden):
    tab = explore(f"data={garden}&label=soil&kappa=0.7&epochs=10").wait_for_rest()
    page, run = tab.page, tab.run
    tab.pick("data", "Wine")
    expect(page.locator("#map .legend")).to_contain_text("cultivar")
    tab.wait_for_rest()  # A run that is left unfinished leaves the list.
    page.get_by_role("button", name="Runs").click()
    with page.expect_response(lambda reply: "Keeper" in (reply.request.post_data or "")):
        page.get_by_label("Name for garden.csv, κ = 0.7").fill("<b>Keeper</b>")
    page.locator(".history li", has_text="soil").get_by_role("link", name="Open").click()
    tab.wait_for(run=run)
    page.get_by_role("button", name="Runs").click()
    expect(page.locator(".history input").first).to_have_value("<b>Keeper</b>")
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Delete Wine").click()
    expect(page.get_by_role("button", name="Delete Wine")).to_have_count(0)
    expect(page.locator(".history input").first).to_have_value("<b>Keeper</b>")


def test_a_link_lets_another_person_apply_a_map(person, server, plants, garden):
    run = server.start(data=garden, epochs=5)
    server.finish(run)
    page = person.new_page()
    page.goto(f"{server.url}data?map={run}")
    expect(page.locator("#apply-map")).to_have_value("From the link")
    drop(page, "dropped-rows", plants)
    expect(page.locator("#applied-map")).to_have_attribute("data-rows", "120")
