"""Lessons, one step explained, and presenter mode."""

import re
from urllib.parse import parse_qsl, urlsplit

import segno
from playwright.sync_api import expect

from explore_page import ExplorePage
from servers import running_server

FOLD = "document.querySelector('#fold canvas').toDataURL()"


def test_the_first_lesson_folds_the_grid_and_explains_a_step(person, server):
    page = person.new_page()
    page.goto(f"{server.url}learn")
    page.get_by_role("link", name="How a map forms").click()
    tab = ExplorePage(page).wait_for_map()
    tab.wait_for(frame=0, playing="false")
    expect(page.locator("#data")).to_be_hidden()
    flat = page.evaluate(FOLD)
    page.get_by_text("Show the answer").click()
    page.get_by_role("button", name="Next").press("Enter")
    tab.wait_for(frame=60)
    expect(page.get_by_text("Inside the blobs")).to_be_hidden()
    folded = page.evaluate(FOLD)
    page.locator("#fold canvas").press("ArrowLeft")
    assert len({flat, folded, page.evaluate(FOLD)}) == 3

    page.get_by_role("button", name="Next").click()
    expect(page.locator("#legend")).to_contain_text("By row 1")
    page.get_by_label("Row to explain").fill("250")
    expect(page.locator("#legend")).to_contain_text("By row 250")
    expect(page.locator("#one-step")).to_contain_text("row 250")
    attracted, repelled = re.search(
        r"attracts? (\d+) .* repels? (\d+)", page.locator("#one-step").inner_text()
    ).groups()
    cells = [cell for row in ExplorePage(page).shading() for cell in row]
    assert (cells.count(0), cells.count(1)) == (int(attracted), int(repelled))
    expect(page.get_by_role("link", name="Next lesson")).to_be_visible()


def test_a_lesson_sets_the_real_controls(person, server):
    tab = ExplorePage(person.new_page(), f"{server.url}learn?lesson=fooled&step=2").wait_for_rest()
    before = tab.run
    tab.page.get_by_role("button", name="Next").click()
    expect(tab.page.get_by_role("switch")).to_be_checked()
    expect(tab.playback).not_to_have_attribute("data-run", before)
    settings = server.report(tab.run)["settings"]
    assert (settings["data"], settings["kappa"], settings["shuffled"]) == ("bupa", 1, True)
    expect(tab.page.locator("#verdict")).to_contain_text("only memorised")


def test_a_lecturer_presents_by_keys_and_invites_the_class(person, tmp_path):
    with running_server(tmp_path, "--require-token", "--workers", "1") as server:
        tab = ExplorePage(person.new_page(), f"{server.url}&data=wine&epochs=20").wait_for_map()
        page = tab.page
        page.get_by_role("button", name="Present").click()
        page.get_by_role("checkbox", name="Grid").check()
        page.get_by_role("checkbox", name="Measures").uncheck()
        page.get_by_role("button", name="Start presenting").click()
        page.wait_for_selector(".presenting")
        tab.wait_for_rest()
        expect(page.get_by_label("Grid rows")).to_be_visible()
        for hidden in ("#data", "#colour", "#measures"):
            expect(page.locator(hidden)).to_be_hidden()
        assert ExplorePage(page).box()["height"] > 550

        for key, frame in (("r", 0), ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)):
            page.keyboard.press(key)
            assert tab.frame == frame
        page.keyboard.press("Space")
        tab.wait_for(playing="true")
        page.keyboard.press("ArrowUp")
        page.wait_for_url("**kappa=0.6*")

        page.keyboard.press("q")
        expect(page.locator("#qr-code")).to_contain_text("cannot open this address")
        link = page.locator("#class-link").input_value().replace("127.0.0.1", "lab.example")
        page.locator("#class-link").fill(link)
        code = page.get_by_alt_text("QR code").get_attribute("src")
        assert code == segno.make_qr(link).svg_data_uri(light="#fff", omitsize=True)
        token = (tmp_path / "token").read_text()
        view = {"data": "wine", "kappa": "0.6", "grid": "10x10", "epochs": "20", "token": token}
        assert dict(parse_qsl(urlsplit(link).query)) == view
        page.close()
