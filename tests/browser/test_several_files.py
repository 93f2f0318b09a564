"""Several files, dropped together."""

from playwright.sync_api import expect

from explore_page import drop


def test_files_dropped_together_are_one_table_that_a_sheet_describes(person, server, tmp_path):
    for name in ("control.csv", "sample_b.csv"):
        (tmp_path / name).write_text("x,z\n" + "".join(f"{i % 7}.5,{i % 5}.5\n" for i in range(20)))
    (tmp_path / "metadata.csv").write_text("tube,arm\ncontrol,old\nsample_b,new\n")
    page = person.new_page()
    page.goto(f"{server.url}data")
    drop(page, "dropped-table", tmp_path / "control.csv", tmp_path / "sample_b.csv")
    expect(page.locator("#table-summary")).to_contain_text("control.csv and 1 more 40 rows · 2 ")
    drop(page, "dropped-table", *tmp_path.glob("*.csv"))
    expect(page.locator('#columns [row-id="arm"]').first).to_be_visible()
