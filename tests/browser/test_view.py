"""The view: the link holds it whole, every page reads it, and the shell stays between pages."""

from urllib.parse import parse_qsl, urlsplit

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from explore_page import WINE, ExplorePage

ROUND_TRIP = """async ([view, rows]) => {
  const { changed, linkOf, packRows, unpackRows, viewOf } = await import("./assets/state/link.js");
  const link = linkOf(changed(view, { selection: packRows(rows) }));
  const { selection = "", ...back } = viewOf(new URL(`./${link}`, location.href));
  return [link, back, unpackRows(selection)];
}"""


def go_to(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def test_any_view_survives_its_link(person, server):
    page = person.new_page()
    page.goto(f"{server.url}healthz")
    names = st.sampled_from(["data", "label", "kappa", "colour", "frame", "k", "seeds", "present"])
    stretches = st.lists(st.tuples(st.integers(0, 2_000_000), st.integers(1, 40)), max_size=8)

    @settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=HealthCheck)
    @given(st.dictionaries(names, st.text(min_size=1)), stretches)
    def check(view, stretches):
        rows = [row for first, length in stretches for row in range(first, first + length)]
        link, back, selected = page.evaluate(ROUND_TRIP, [view, rows])
        assert (back, selected) == (view, sorted(set(rows)))
        assert dict(parse_qsl(urlsplit(link).query)) == view

    check()


def test_the_view_follows_to_other_pages_and_people_and_back(explore, new_person):
    tab = explore(f"{WINE}&seeds=2&background=clusters").wait_for_rest()
    page = tab.page
    page.evaluate("window.isSameDocument = true")
    page.locator("#k").fill("5")
    expect(page.locator("#map .legend")).to_contain_text("cluster 5")
    page.get_by_role("slider", name="Frame").fill("3")
    page.locator("#map .legend [role=button]").nth(1).click()
    expect(page.locator("#selected")).to_contain_text("71 rows of 178")
    page.wait_for_url("**panel=selection*")
    points, address = tab.wait_for_rest(frame=3).points(), page.url

    copy = ExplorePage(new_person().new_page(), address).wait_for_rest()
    expect(copy.page.locator("#selected")).to_contain_text("71 rows of 178")
    assert (copy.frame, copy.points(), copy.page.url) == (3, points, address)
    copy.page.close()

    # What a new tab would open.
    href = page.get_by_role("link", name="Compare").evaluate("(link) => link.href")
    assert href == address.replace("/?", "/compare?")
    go_to(page, "Compare")
    expect(page.locator("input[id*='seeds']")).to_have_value("2")
    go_to(page, "Clusters")
    expect(page.locator("#gallery figure").first).to_contain_text("5 clusters")
    expect(page.locator("#selected")).to_contain_text("71 rows of 178")
    page.go_back()
    expect(page.get_by_role("link", name="Compare")).to_have_attribute("aria-current", "page")
    page.go_back()
    tab.wait_for_rest()
    assert (tab.frame, tab.points(), page.url) == (3, points, address)
    assert page.evaluate("window.isSameDocument")

    tab.pick("data", "Iris")
    page.wait_for_url("**data=iris*grid=*")
    assert not {"frame", "epochs", "k"} & tab.link.keys()
    assert "#" not in page.url


def test_shuffled_labels_are_named_on_every_page_with_a_way_back(explore):
    tab = explore(f"{WINE}&shuffled=true").wait_for_map()
    page, notice = tab.page, tab.page.get_by_text("The labels are shuffled", exact=True)
    expect(notice).to_be_visible()
    assert page.evaluate("document.documentElement.scrollHeight") == 768
    for name in ("Clusters", "Compare"):
        go_to(page, name)
        page.wait_for_url(f"**/{name.lower()}?*shuffled=*")
        expect(notice).to_be_visible()
    page.get_by_role("button", name="Use the real labels").click()
    expect(notice).to_be_hidden()
    go_to(page, "Explore")
    assert "shuffled" not in tab.wait_for_map().link
    expect(page.locator("#shuffled")).not_to_be_checked()


def test_the_next_lesson_is_still_presented(person, server):
    page = person.new_page()
    held = []
    page.route("**/assets/explore/page.js", lambda route: held.append(route))
    with page.expect_request("**/assets/explore/page.js"):
        page.goto(f"{server.url}learn?lesson=forming&step=3&present=kappa")
    page.get_by_role("link", name="Next lesson").click()
    expect(page.locator(".presenting .guide")).to_contain_text("1 of")
    held[0].continue_()  # Only now does the first page's own start run.
    page.wait_for_url("**lesson=kappa*data=*")
    page.get_by_role("button", name="Leave").click()
    expect(page.locator(".explore:not(.presenting) .guide")).to_contain_text("1 of")
