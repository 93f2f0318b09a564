"""axe on every page, light and dark, and a phone's width."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from explore_page import WINE

AT_REST = '.explore:has([data-playing="false"]) [data-is-behind="false"]'
AT_FULL_STRENGTH = "document.getAnimations().every((a) => a.playState != 'running')"
# A link, and what shows that its page has filled in.
PAGES = {
    f"?{WINE}&row=3": f"body:has(#kappa[data-scrubs=true]) {AT_REST} #row table",
    "compare?data=bupa&grid=6x6&epochs=20&study=suspects": "#listed-rows .ag-row",
    f"clusters?{WINE}#selection=gy": "body:has(.descriptions) #differences .ag-row",
    "data?data=GARDEN": "#columns .ag-row",
    "learn": ".cards",
    "learn?lesson=forming&step=3": f"{AT_REST} .point",
}


def serious_violations(page):
    # Text that is fading has too little contrast.
    page.wait_for_function(AT_FULL_STRENGTH)
    found = Axe().run(page).response["violations"]
    return [
        (violation["id"], node["html"])
        for violation in found
        for node in violation["nodes"]
        if violation["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("link", PAGES)
def test_a_page_has_no_serious_violation_and_fits_a_phone(person, server, garden, link):
    page = person.new_page()
    page.goto(server.url + link.replace("GARDEN", garden))
    page.wait_for_selector(PAGES[link])
    # Readings are dimmed on purpose until the map stands still and has its weights.
    still = "#playback[data-status=done][data-playing=false]"
    expect(page.locator(still)).to_have_count(page.locator("#playback").count())
    expect(page.locator("[data-is-behind=true]")).to_have_count(0)
    assert serious_violations(page) == []
    page.get_by_role("button", name="Switch between light and dark").click()
    page.wait_for_selector("html[data-mantine-color-scheme=dark]")
    assert serious_violations(page) == []
    page.set_viewport_size({"width": 390, "height": 844})
    page.wait_for_function("document.documentElement.scrollWidth == 390")
    for wanted in page.locator("#pages a, .kappa [role=slider]").all():
        expect(wanted).to_be_in_viewport(ratio=1)
    for drawn in page.locator("#map map-figure").all():
        page.wait_for_function("(map) => map.viewport.width > 300", arg=drawn.element_handle())
