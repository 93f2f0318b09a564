"""Whose the selection is, and a point that is given by keyboard."""

import io
import re
from operator import itemgetter

import pandas as pd
from playwright.sync_api import expect

from explore_page import PENGUINS, ExplorePage
from servers import wait_until


def test_a_search_follows_the_map_and_clears_only_its_own_selection(explore, server):
    def confidences():
        return pd.read_csv(io.BytesIO(server.get(tab.run, "/files/rows.csv").content))["confidence"]

    def selected():
        return [point["selected"] for point in sorted(tab.points(), key=itemgetter("row"))]

    tab = explore(PENGUINS).wait_for_rest()
    box, limit = tab.page.get_by_label("Search"), round(confidences().mean(), 7)
    box.fill(f"confidence < {limit}")
    before = list(confidences() < limit)
    wait_until(lambda: selected() == before)
    tab.move_kappa("End")
    tab.wait_for_rest()
    after = list(confidences() < limit)
    assert after != before
    wait_until(lambda: selected() == after)

    tab.key("Gentoo").click()
    expect(tab.page.locator("#selected")).to_contain_text("124 rows")
    box.fill("nothing like it")
    expect(tab.page.get_by_text("No row matches")).to_be_visible()
    box.fill("")
    expect(tab.page.get_by_text("No row matches")).to_be_hidden()
    assert sum(selected()) == 124
    box.fill("Dream or Torgersen")
    expect(tab.page.locator("#selected")).to_contain_text("176 rows")
    box.fill("")
    wait_until(lambda: not any(selected()))


def test_a_pointing_question_is_answered_by_keyboard(person, server):
    view = "{data: penguins, epochs: 25}"
    text = f"format: 1\ntitle: A\nsteps: [{{title: B, view: {view}, question: Where}}]"
    server.execute("INSERT INTO lessons VALUES ('pointing', 'the lecturer', ?, 0)", text)
    tab = ExplorePage(person.new_page(), f"{server.url}learn?lesson=pointing").wait_for_rest()
    tab.page.get_by_role("button", name="arrow keys").focus()
    for key in ["ArrowRight"] * 30 + ["Enter"]:
        tab.page.keyboard.press(key)
    row = re.search(r"\d+", tab.page.get_by_text("You pointed at row").inner_text())[0]
    across = pd.Series({point["row"]: point["left"] for point in tab.points()})
    assert across[int(row) - 1] >= across.quantile(0.9)
