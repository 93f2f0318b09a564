"""A number as the label, on the pages."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from explore_page import ExplorePage, drop


def test_a_number_is_predicted_in_its_units_and_explained(person, server, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).random((220, 3)), columns=["area", "dust", "age"])
    table.assign(target=(2000 + 900 * table["area"]).round(1)).to_csv(
        tmp_path / "a.csv", index=False
    )
    page = person.new_page()
    page.goto(f"{server.url}data")
    drop(page, "dropped-table", tmp_path / "a.csv")
    expect(page.locator("#classes")).to_contain_text("A number, which the map predicts")
    page.get_by_role("link", name="Map it").click()
    run = ExplorePage(page).wait_for_rest().run
    assert server.report(run)["held_out"]["r2"] > 0.9
    expect(page.locator(".verdict-card")).to_contain_text(re.compile(r"Map R² (0\.[89]|1)"))

    page.locator("#map").hover()
    expect(page.locator("#map .hovertext")).to_contain_text(
        re.compile(r"actual 2,\d.*predicted 2,\d.*residual")
    )

    point = ExplorePage(page).points()[0]
    page.mouse.click(point["left"], point["top"])
    page.get_by_role("tab", name="Step").click()
    field, words = page.get_by_label("Row to explain"), page.locator("#one-step")
    for typed, answer in [("0", "from 1 to 220"), ("221", "not 221"), ("", "Click a row")]:
        field.fill("1")
        expect(words).to_contain_text("predict 2573.3")
        expect(page.locator("#row")).to_contain_text(re.compile(r"Prediction25\d\dResidual"))
        field.fill(typed)
        expect(words).to_contain_text(answer)
    expect(page.locator("#unpin")).to_be_hidden()

    page.locator("#search").fill("residual > 20")
    page.locator("#selected").get_by_text("Rows", exact=True).click()
    expect(page.locator("#selected-rows")).to_contain_text("predicted")
