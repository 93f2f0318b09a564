"""The Data page in impatient hands: the map trains on what is on the screen."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from sta_explorer import api

from explore_page import ExplorePage, drop, pick
from slow_server import SlowServer


@pytest.fixture
def marks():
    random = np.random.default_rng(0)
    names = ["age", "height", "term1", "term2", "term3"]
    return pd.DataFrame(random.uniform(0, 20, (60, 5)).round(1), columns=names)


@pytest.fixture
def open_table(person, server, marks, tmp_path):
    def opened(path=None):
        if path is None:
            marks.to_csv(path := tmp_path / "marks.csv", index=False)
        page = person.new_page()
        page.goto(f"{server.url}data")
        drop(page, "dropped-table", path)
        expect(page.locator("#table-summary")).to_contain_text("60 rows")
        return page

    return opened


def role(page, column):
    return page.get_by_label(f"role of {column}")


def test_quick_edits_and_map_it_wait_for_no_reply(open_table):
    page = open_table()
    role(page, "term3").select_option("label")
    expect(page.locator("#classes")).to_contain_text("term3")
    expect(page.locator("#bands")).to_be_visible()
    slow = SlowServer(page, "intended")
    role(page, "term1").select_option("shown")
    slow.wait_for(1)
    role(page, "term2").select_option("shown")
    slow.wait_for(2)
    page.locator("#bands").fill("pass at 10")
    page.get_by_role("link", name="Map it").click()
    slow.answer()
    ExplorePage(page).wait_for_rest()
    page.get_by_role("link", name="Data", exact=True).click()
    expect(page.locator("#table-summary")).to_contain_text("2 features")
    expect(page.locator("#bands")).to_have_value("at 10")
    expect(page.locator("#classes i")).to_have_count(2)


def test_a_transform_for_all_numbers_and_another_for_one(open_table):
    page = open_table()
    page.locator("#ticked-transform").click()
    page.get_by_role("listbox").get_by_role("option", name="arcsinh").click()
    expect(page.get_by_label("transform of term3")).to_have_value("arcsinh")
    page.get_by_label("transform of age").select_option("log")
    page.get_by_role("link", name="Map it").click()
    about = page.locator("#about-label")
    expect(about).to_contain_text("Skew in 'age' is evened out by a logarithm")
    expect(about).to_contain_text("Skew in 4 columns is evened out by an arcsinh")


def test_a_late_reply_leaves_typing_alone_and_a_refused_choice_loses_no_other(open_table):
    page = open_table()
    role(page, "term3").select_option("label")
    expect(page.locator("#classes")).to_contain_text("term3")
    expect(page.locator("#bands")).to_be_visible()
    slow = SlowServer(page, "intended")
    role(page, "term1").select_option("ignored")
    slow.wait_for(1)
    page.locator("#bands").fill("many")
    slow.answer()
    page.get_by_role("link", name="Map it").click()
    expect(page.get_by_role("alert")).to_contain_text("as a count, such as 3")
    expect(page.locator("#bands")).to_have_value("many")
    expect(role(page, "term1")).to_have_value("ignored")
    page.locator("#bands").fill("3")
    expect(page.locator("#classes i")).to_have_count(3)
    expect(page.locator("#table-summary")).to_contain_text("3 features")
    page.locator("#bands").fill("")
    expect(page.locator("#classes i")).not_to_have_count(3)
    expect(page.get_by_role("alert")).to_have_count(0)

    slow.waiting = []
    role(page, "term1").select_option("label")
    slow.wait_for(1)
    page.get_by_role("link", name="Compare").click()
    slow.answer()
    page.locator("#workbench").get_by_role("textbox", name="Label").click()
    offered = page.get_by_role("listbox").get_by_role("option")
    expect(offered).to_have_text(["term3", "term1", "my labels"])


def test_many_roles_at_once_outlast_reading_options_and_sheets(open_table, marks, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "years.xlsx") as book:
        marks.to_excel(book, sheet_name="2023", index=False)
        marks.head(40).drop(columns="term1").to_excel(book, sheet_name="2024", index=False)
        pd.DataFrame().to_excel(book, sheet_name="blank")
    page = open_table(path)
    summary = page.locator("#table-summary")
    page.get_by_placeholder("Find columns").fill("term")
    expect(role(page, "age")).to_have_count(0)
    page.locator("#columns .ag-header-select-all input:visible").check()
    page.locator("#ticked-role").click()
    page.get_by_role("listbox").get_by_role("option", name="shown").click()
    expect(summary).to_contain_text("2 features")
    role(page, "term3").select_option("label")
    page.locator("#bands").fill("3")
    pick(page, "#sheet", "blank")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    pick(page, "#sheet", "2024")
    expect(summary).to_contain_text("40 rows · 2 features")
    expect(page.locator("#classes i")).to_have_count(3)
    pick(page, "#sheet", "2023")
    page.get_by_text("Reading options").first.click()
    pick(page, "#header", "yes")
    expect(summary).to_contain_text("60 rows · 2 features")
    expect(role(page, "term1")).to_have_value("shown")


def test_applying_names_the_sheet_and_has_the_reading_options(person, server, marks, tmp_path):
    page = person.new_page()
    page.goto(f"{server.url}data")
    sent = person.request.put(f"{server.url}api/uploads?name=a.csv", data=marks.to_csv(index=False))
    data, runs = sent.json()["data"], f"{server.url}api/runs"
    for label in ("term1", "term2"):
        started = person.request.post(runs, data={"data": data, "label": label, "epochs": 5})
        server.finish(started.json()["id"])
    with pd.ExcelWriter(path := tmp_path / "seasons.xlsx") as book:
        marks.head(7).to_excel(book, sheet_name="new", index=False)
        marks.head(30).to_excel(book, sheet_name="old", index=False)
    page.reload()
    page.get_by_role("tab", name="Apply a saved map").click()
    page.locator("#apply-map").click()
    page.get_by_role("option", name=re.compile(r"a\.csv.*term2.*\d\d:\d\d")).click()
    applied = page.locator("#applied")
    drop(page, "dropped-rows", path)
    expect(applied).to_contain_text("Read the sheet 'old'")
    pick(page, "#apply-sheet", "new")
    expect(applied).to_contain_text("7 rows placed")
    page.locator("#applying").get_by_text("Reading options").click()
    pick(page, "#apply-header", "no")
    expect(page.get_by_role("alert")).to_contain_text("lacks")


def test_new_rows_are_read_the_way_round_that_the_map_s_own_were(person, server, tmp_path):
    levels = np.random.default_rng(0).normal(size=(6, 39)).round(2)
    genes = pd.DataFrame(levels, pd.Index([*"uvwxyz"], name="marker")).add_prefix("S")
    genes.iloc[:, :30].to_csv(old := tmp_path / "old.csv")
    genes.iloc[:, 30:].to_csv(new := tmp_path / "new.csv")
    api.train(old, reading={"samples_in": "columns"}, epochs=5).save(saved := tmp_path / "m.sta")
    page = person.new_page()
    page.goto(f"{server.url}data")
    page.get_by_role("tab", name="Apply a saved map").click()
    drop(page, "dropped-map", saved)
    drop(page, "dropped-rows", new)
    expect(page.locator("#applied")).to_contain_text("9 rows placed")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert pd.read_csv(download.value.path()).iloc[:, 0].tolist() == list(genes.columns[30:])


def test_guessed_groups_and_codes_are_named_and_can_be_refused(open_table, marks, tmp_path):
    marks["patient"] = [f"P{row // 4}" for row in range(60)]
    marks["label"] = [("ill", "well")[row // 4 % 2] for row in range(60)]
    marks.loc[::9, "age"] = -9999
    marks.to_csv(path := tmp_path / "visits.csv", index=False)
    page = open_table(path)
    summary = page.locator("#table-summary")
    expect(summary).to_contain_text("held out by 'patient'")
    expect(summary).to_contain_text("-9999 as missing")
    page.get_by_label("Hold out single rows").click()
    page.get_by_text("Reading options").first.click()
    page.locator("#not_missing").fill("-9999")
    page.keyboard.press("Enter")
    expect(summary).not_to_contain_text("-9999")
    expect(summary).not_to_contain_text("held out by")

    notes = pd.DataFrame({"condition": ["dry", "wet"] * 30})
    notes.to_csv(sheet := tmp_path / "samples.csv", index=False)
    drop(page, "dropped-metadata", sheet)
    expect(role(page, "condition")).to_have_value("shown")
    expect(summary).not_to_contain_text("-9999")
    expect(page.locator("#group")).to_have_value("")


def test_one_click_turns_a_table_of_genes_and_one_turns_it_back(open_table, marks, tmp_path):
    marks.rename(index="g{}".format).to_csv(path := tmp_path / "genes.csv", index_label="gene")
    summary = open_table(path).locator("#table-summary")
    summary.get_by_role("button", name="Each column is a sample").dblclick()
    expect(summary).to_contain_text("5 rows · 60 features")
    summary.get_by_role("button", name="Each row is a sample").click()
    expect(summary).to_contain_text("60 rows · 5 features")
    expect(summary.get_by_role("button")).to_have_count(0)


def test_a_skipped_line_becomes_the_names_by_one_click(open_table, marks, tmp_path):
    (path := tmp_path / "titled.csv").write_text("\nyears,cm,,,\n" + marks.to_csv(index=False))
    page = open_table(path)
    summary = page.locator("#table-summary")
    expect(summary).to_contain_text("Skipped 1 row of titles: line 2 ('years, cm').")
    summary.get_by_role("button", name="The names are on line 2").dblclick()
    expect(role(page, "years")).to_be_visible()
    expect(summary).to_contain_text("Skipped 1 row of units or remarks: line 3")
    page.reload()
    page.get_by_text("Reading options").first.click()
    expect(page.get_by_role("textbox", name="Line of names").first).to_have_value("2")


def test_stretches_are_named_and_can_be_refused(open_table, marks, tmp_path):
    spells = np.arange(60) // 6
    (marks / 20 + marks.loc[spells].to_numpy()).assign(label=spells % 2).to_csv(
        path := tmp_path / "recording.csv", index=False
    )
    page = open_table(path)
    expect(page.locator("#group")).to_have_attribute("placeholder", "Measured groups")
    page.locator("#table-summary").get_by_role("button", name="Hold out single rows").dblclick()
    expect(page.locator("#group")).to_have_attribute("placeholder", "Single rows")
    expect(page.locator("#table-summary")).not_to_contain_text("stretches")


def test_a_control_that_reports_its_old_value_late_undoes_no_edit(open_table):
    page = open_table()
    role(page, "term3").select_option("label")
    expect(page.locator("#bands")).to_be_visible()
    page.evaluate(
        """async () => {
            const { edit } = await import("./assets/data/preparing.js");
            const { opened, form } = dash_component_api.getLayout("intended").props.data;
            const late = { triggered: [{ prop_id: "labels.value" }] };
            await edit([], "", null, "words", null, null, 0, opened, ...form, late);
        }"""
    )
    role(page, "age").select_option("shown")
    expect(page.locator("#table-summary")).to_contain_text("3 features")
    expect(role(page, "term3")).to_have_value("label")
