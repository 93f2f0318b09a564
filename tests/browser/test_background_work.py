"""Compare and Clusters: what runs, what goes first, and what each tab shows."""

from playwright.sync_api import expect

from explore_page import pick

PICTURE = "document.querySelector('#gallery canvas')?.toDataURL()"


def test_a_sweep_follows_its_fields_and_gives_way_to_the_page_on_show(person, server):
    page = person.new_page()
    page.goto(f"{server.url}compare?data=wine&epochs=9000&grid=30x30")
    progress = page.locator("#batch-progress")
    page.get_by_role("button", name="Sweep").dblclick(delay=150)
    expect(page.get_by_role("button", name="Running…")).to_be_visible()
    pick(page, 'input[id*="seeds"]', "1")
    expect(progress).to_contain_text("of 13 runs")

    page.goto(f"{server.url}clusters?data=iris&epochs=7&seeds=1")
    expect(page.locator("#gallery canvas")).to_have_count(1)
    expect(progress).to_contain_text("background work (Sweep: Wine, by cultivar)")
    pick(page, "input[id*='\"k\"']", "5")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator('input[id*="seeds"]')).to_have_value("1")
    page.get_by_role("link", name="Clusters").click()
    expect(page.locator("#gallery figure").first).to_contain_text("5 clusters")
    expect(page.locator("#gallery canvas")).to_have_count(1)

    page.goto(f"{server.url}compare?data=wine&epochs=9000&grid=30x30&seeds=1")
    page.get_by_role("button", name="Cancel").dblclick(delay=150)
    expect(page.get_by_role("button", name="Sweep")).to_be_enabled()
    expect(progress).not_to_contain_text("background")


def test_marks_stay_on_their_tab(person, server):
    page = person.new_page()
    page.goto(f"{server.url}compare?data=penguins&label=sex&epochs=25&study=concepts")
    expect(page.locator("#batch-button")).to_have_text("Done")
    expect(page.locator("#gallery canvas")).to_have_count(6)
    page.wait_for_function("document.querySelector('#gallery canvas').width != 300")
    plain = page.evaluate(PICTURE)
    page.get_by_role("tab", name="Suspect labels").click()
    page.locator("#listed-rows .ag-row").first.click()
    page.locator("#gallery").get_by_role("button", name="female").click()
    expect(page.get_by_role("button", name="selected")).to_be_visible()
    page.locator("#listed-rows .ag-row").last.click()
    page.get_by_role("tab", name="Another concept").click()
    page.wait_for_function(f"(plain) => {PICTURE} == plain", arg=plain)


def test_only_what_suits_the_data_is_offered(person, server, tmp_path):
    page = person.new_page()
    page.goto(f"{server.url}compare?data=iris&study=multinet")
    expect(page.get_by_role("button", name="Sweep")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)

    rows = "a,b\n" + "".join(f"{n % 7}.5,{n % 11}.25\n" for n in range(40))
    data = person.request.put(f"{server.url}api/uploads?name=plain.csv", data=rows).json()["data"]
    page.goto(f"{server.url}clusters?data={data}&epochs=5")
    expect(page.locator("#gallery canvas")).to_have_count(1)
    expect(page.locator('input[id*="kappa"]')).to_have_count(0)
