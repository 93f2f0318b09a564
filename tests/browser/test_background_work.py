"""Compare and Clusters: what runs, what goes first, and what is offered."""

from playwright.sync_api import expect

from explore_page import pick


def test_a_sweep_follows_its_fields_and_gives_way_to_the_page_on_show(person, server):
    page = person.new_page()
    progress, endless = page.locator("#batch-progress"), "compare?data=wine&epochs=9000&grid=30x30"
    with server.frozen():
        page.goto(server.url + endless)
        page.get_by_role("button", name="Sweep").dblclick(delay=150)
        expect(page.get_by_role("button", name="Running…")).to_be_visible()
        pick(page, 'input[id*="seeds"]', "1")
        expect(progress).to_contain_text("of 13 runs")
        expect(page.get_by_role("button", name="Running…")).to_be_visible()

    page.goto(f"{server.url}clusters?data=iris&epochs=7&seeds=1")
    expect(page.locator("#gallery canvas")).to_have_count(1)
    expect(progress).to_contain_text("background work (Sweep: Wine, by cultivar)")
    pick(page, "input[id*='\"k\"']", "5")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator('input[id*="seeds"]')).to_have_value("1")
    page.get_by_role("link", name="Clusters").click()
    expect(page.locator("#gallery figure").first).to_contain_text("5 clusters")
    expect(page.locator("#gallery canvas")).to_have_count(1)

    with server.frozen():
        page.goto(f"{server.url}{endless}&seeds=1")
        page.get_by_role("button", name="Cancel").dblclick(delay=150)
        expect(page.get_by_role("button", name="Sweep")).to_be_enabled()
        expect(progress).not_to_contain_text("background")
        page.get_by_role("button", name="Runs").click()
        expect(page.get_by_role("dialog")).to_contain_text("Add one on the Data page")
        expect(page.locator("#background-work")).to_be_empty()


def test_clusters_offers_no_kappa_without_a_label(person, server):
    page = person.new_page()
    rows = "a,b\n" + "".join(f"{n % 7}.5,{n % 11}.25\n" for n in range(40))
    data = person.request.put(f"{server.url}api/uploads?name=plain.csv", data=rows).json()["data"]
    page.goto(f"{server.url}clusters?data={data}&epochs=5")
    expect(page.locator("#gallery canvas")).to_have_count(1)
    expect(page.locator('input[id*="kappa"]')).to_have_count(0)
