"""Lessons, one step explained, and presenter mode."""

import re
from urllib.parse import parse_qsl, urlsplit

import requests
import segno
from playwright.sync_api import expect

from explore_page import WINE, ExplorePage
from servers import running_server, wait_until
from slow_server import SlowServer

FOLD = "document.querySelector('#fold canvas').toDataURL()"
NOTE_FADING = """() => {
  const dialog = document.querySelector("[role=dialog]");
  const note = () => (window.hasFaded ||= dialog.isConnected && dialog.style.opacity === "0");
  new MutationObserver(note).observe(dialog, { attributeFilter: ["style"] });
}"""


def test_the_first_lesson_folds_the_grid_and_explains_a_step(person, server):
    page = person.new_page()
    page.goto(f"{server.url}learn")
    page.get_by_role("link", name="How a map forms").click()
    tab = ExplorePage(page).wait_for_rest(frame=0)
    expect(page.locator("#data")).to_be_hidden()
    flat = page.evaluate(FOLD)
    page.get_by_role("button", name="A tube").click()
    expect(page.locator(".solution")).to_contain_text("Not quite. It starts flat")
    page.reload()
    expect(page.get_by_role("button", name="A tube")).to_have_attribute("aria-pressed", "true")
    tab.wait_for(frame=0, playing="false")
    page.get_by_role("button", name="Next").press("Enter")
    tab.wait_for_rest(frame=60)
    expect(page.locator(".solution")).to_be_hidden()
    folded = page.evaluate(FOLD)
    page.locator("#fold canvas").press("ArrowLeft")
    assert len({flat, folded, page.evaluate(FOLD)}) == 3

    page.get_by_role("button", name="Next").click()
    expect(page.locator("#map .legend")).to_contain_text("By row 7")
    page.get_by_label("Row to explain").fill("250")
    expect(page.locator("#map .legend")).to_contain_text("By row 250")
    expect(page.locator("#one-step")).to_contain_text("row 250")
    attracted, repelled = re.search(
        r"attracts? (\d+) .* repels? (\d+)", page.locator("#one-step").inner_text()
    ).groups()
    cells = [cell for row in tab.wait_for_rest().shading() for cell in row]
    assert (cells.count(0), cells.count(1)) == (int(attracted), int(repelled))
    for typed, words in (("0", "400"), ("", "Click a row"), ("401", "400")):
        page.get_by_label("Row to explain").fill(typed)
        expect(page.locator("#one-step")).to_contain_text(words)
        expect(page.locator(".step-words")).to_be_hidden()


def test_a_lesson_sets_the_real_controls(person, server):
    tab = ExplorePage(person.new_page(), f"{server.url}learn?lesson=fooled&step=2").wait_for_rest()
    with tab.changing_run():
        tab.page.get_by_role("button", name="Next").click()
    expect(tab.page.get_by_role("switch")).to_be_checked()
    settings = server.report(tab.run)["settings"]
    assert (settings["data"], settings["kappa"], settings["shuffled"]) == ("bupa", 1, True)
    tab.page.get_by_role("slider", name="κ").press("Home")
    tab.page.wait_for_url("**kappa=0&*")
    tab.page.reload()
    expect(tab.page.locator("#kappa-value")).to_have_text("0.00")


def test_on_a_phone_a_step_shows_its_subject(new_person, server):
    page = new_person(viewport={"width": 390, "height": 844}, has_touch=True).new_page()
    page.goto(f"{server.url}learn?lesson=forming&step=2")
    for subject in (page.locator("#fold canvas"), page.locator("#question")):
        expect(subject).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Next").tap()
    expect(page.locator(".around-winner")).to_be_in_viewport(ratio=1)


def add_step(page, **fields):
    page.get_by_role("button", name="Add this view as a step").click()
    for name, text in fields.items():
        page.locator(f"#step-{name}").fill(text)
    page.get_by_role("button", name="Add the step").click()
    expect(page.locator(".guide h2")).to_have_text(fields["title"])


def present(page):
    page.get_by_role("button", name="Present").click()
    page.get_by_role("button", name="Start presenting").click()
    page.wait_for_selector(".presenting")


def test_a_class_follows_and_answers_a_lecturer_s_own_lesson(person, new_person, server, garden):
    wall = ExplorePage(person.new_page(), f"{server.url}learn?data={garden}&epochs=20&kappa=0")
    page = wall.page
    page.get_by_label("Title").fill("Plants")
    page.get_by_role("button", name="New lesson").click()
    wall.wait_for_rest()
    add_step(page, title="<b>One</b>", question="Which?", choices="<i>a</i>\n*b", answer="Since.")
    add_step(page, title="Two", question="Where?")
    page.get_by_role("button", name="Edit").click()
    expect(page.locator("#lesson-text")).to_have_value(re.compile("Plants"))
    text = page.locator("#lesson-text").input_value()
    page.locator("#lesson-text").fill(text.replace("title: Plants", "titel: Plants"))
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#text-problem")).to_contain_text("Line 2: There is no key called titel")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == text
    page.get_by_role("link", name="Learn").click()
    page.locator("#lesson-file input").set_input_files(download.value.path())
    expect(page.locator(".guide h2")).to_have_text("<b>One</b>")
    present(page)
    page.keyboard.press("q")
    expect(page.locator("#class-link")).to_have_value(re.compile("follow="))
    phone = new_person(viewport={"width": 390, "height": 844}, has_touch=True).new_page()
    student = ExplorePage(phone, page.locator("#class-link").input_value()).wait_for_rest()
    page.keyboard.press("Escape")

    phone.get_by_role("button", name="<i>a</i>").tap()
    expect(phone.locator(".solution")).to_have_text("Not quite. Since.")
    expect(page.locator(".choice")).to_have_text(["<i>a</i>1", "b0"])
    page.get_by_role("button", name="Close and show").click()
    expect(phone.locator("#answering")).to_contain_text("closed, with 1 answer")

    page.get_by_role("button", name="Next").click()
    expect(phone.locator("#answering")).to_contain_text("Tap or click the map")
    point = next(p for p in student.wait_for_rest().points() if p["name"] == "<i>fern</i>")
    phone.touchscreen.tap(point["left"], point["top"])
    phone.get_by_role("button", name="Answer with this point").tap()
    expect(page.locator(".choice")).to_have_text(["<i>fern</i>1"])

    with wall.changing_run():
        page.keyboard.press("ArrowUp")
    expect(phone.locator("#kappa-value")).to_have_text("0.10")
    expect(student.playback).to_have_attribute("data-run", wall.wait_for_rest().run)
    page.keyboard.press("r")
    student.wait_for(frame=0, playing="false")
    phone.get_by_role("slider", name="κ").press("End")
    expect(phone.locator("#following")).to_contain_text("On your own")
    with page.expect_response("**/api/presentations/*"):
        page.keyboard.press("ArrowUp")
    phone.reload()
    expect(phone.locator("#following")).to_contain_text("On your own")
    expect(phone.locator("#kappa-value")).to_have_text("1.00")
    phone.mouse.wheel(0, 2000)
    phone.wait_for_function("scrollY > 100")
    expect(phone.get_by_role("button", name="Follow again")).to_be_in_viewport(ratio=1)
    phone.get_by_role("button", name="Follow again").tap()
    expect(phone.locator("#kappa-value")).to_have_text("0.20")

    page.get_by_role("button", name="Leave").click()
    expect(phone.locator("#following")).to_be_hidden()
    page.get_by_role("button", name="Edit").click()
    expect(page.locator("#lesson-text")).to_have_value(text)
    page.locator("#lesson-text").fill(text.replace("Where?", "Whither?") + "#\n" * 40)
    page.wait_for_function("document.querySelector('.numbered pre').offsetHeight > 1000")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#question")).to_have_text("Whither?")
    present(page)
    expect(phone.locator("#question")).to_have_text("Whither?")
    page.get_by_role("link", name="Finish").click()
    expect(phone.locator("#following")).to_be_hidden()
    expect(page.locator("#leading")).to_be_hidden()


def test_another_upload_reaches_the_class_only_when_the_lecturer_agrees(explore, server, garden):
    def heard():
        return requests.get(f"{server.url}api/presentations/{'a1' * 8}").json()["link"] or ""

    room = f"present=kappa&lead={'a1' * 8}"
    page = explore(f"{WINE}&{room}").wait_for_map().page
    wait_until(lambda: "wine" in heard())
    page.goto(f"{server.url}?data={garden}&epochs=20&{room}")
    ExplorePage(page).wait_for_rest()
    page.keyboard.press("q")
    expect(page.locator("#class-link")).to_have_value(re.compile("follow="))
    assert garden not in heard() + page.locator("#class-link").input_value()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Show it to the class").click()
    wait_until(lambda: garden in heard())
    page.goto(f"{server.url}data?{room}")
    expect(page.locator("#leading")).to_contain_text("Leading")
    page.get_by_role("button", name="Leave").click()
    wait_until(lambda: not heard())


def test_presenter_keys_work_wherever_the_focus_is(person, server):
    link = f"{server.url}learn?lesson=forming&step=2&present=kappa,readings,view"
    tab = ExplorePage(person.new_page(), link).wait_for_map()
    page = tab.page
    tab.wait_for(status="done")
    slider = page.get_by_role("slider", name="κ")
    for focused in (
        page.locator("#lesson-next"),
        slider,
        page.get_by_role("tab").last,
        page.locator("#fold canvas"),
    ):
        focused.press("r")
        tab.wait_for(frame=0, playing="false")
        focused.press("Space")
        page.wait_for_selector('#playback:not([data-frame="0"])')
    assert tab.link["step"] == "2"
    slider.press("ArrowUp")
    expect(page.locator("#kappa-value")).to_have_text("0.10")
    tab.pick("background", "None")
    page.keyboard.press("ArrowUp")
    expect(page.locator("#kappa-value")).to_have_text("0.20")
    for key in ("PageUp", "PageDown", "PageDown"):
        page.keyboard.press(key)
    expect(page.locator(".guide h2")).to_have_text("One row's turn")
    slow = SlowServer(page, "address")
    for key in ("PageUp", "ArrowUp"):  # The second comes before the step's page.
        page.keyboard.press(key)
    slow.answer()
    expect(page.locator("#kappa-value")).to_have_text("0.10")


def test_a_lecturer_presents_by_keys_and_invites_the_class(person, tmp_path):
    with running_server(tmp_path, "--require-token", "--workers", "1") as server:
        tab = ExplorePage(person.new_page(), f"{server.url}&{WINE}").wait_for_map()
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
        page.wait_for_function("playback.dataset.frame > 2")
        with tab.changing_run():
            page.keyboard.press("ArrowUp")
        assert tab.wait_for_rest().link["kappa"] == "0.6"

        page.keyboard.press("q")
        expect(page.locator("#qr-code")).to_contain_text("cannot open this address")
        link = page.locator("#class-link").input_value().replace("127.0.0.1", "lab.example")
        page.locator("#class-link").fill(link)
        code = segno.make_qr(link).svg_data_uri(light="#fff", omitsize=True)
        expect(page.get_by_alt_text("QR code")).to_have_attribute("src", code)
        token = (tmp_path / "token").read_text()
        view = {"data": "wine", "kappa": "0.6", "grid": "10x10", "epochs": "20", "token": token}
        assert dict(parse_qsl(urlsplit(link).query)) == view | {"follow": tab.link["lead"]}
        page.close()


def test_no_key_is_lost_as_presenting_starts_or_a_dialog_closes(explore):
    page = explore(WINE).wait_for_rest().page
    page.get_by_role("button", name="Present").click()
    slow = SlowServer(page, "address")
    page.get_by_role("button", name="Start presenting").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("q")  # Before the presented page has come.
    slow.answer()
    expect(page.locator("#class-link")).to_have_value(re.compile("follow="))

    # A dialog that faded out could hold the focus, and so the keys, for as long as it took.
    expect(page.get_by_role("dialog")).to_have_css("opacity", "1")
    page.evaluate(NOTE_FADING)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert not page.evaluate("window.hasFaded")
