"""The questions beside a verdict."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from explore_page import ExplorePage, drop


def test_one_question_shows_at_a_time_and_its_answer_lasts(person, server, tmp_path):
    random, site = np.random.default_rng(0), np.arange(240) % 2
    score = random.normal(2 * site - 1).round(2)
    table = pd.DataFrame(random.normal(site[:, None], size=(240, 6)).round(2)).add_prefix("m")
    table = table.assign(site=np.where(site, "<b>north", "south"), score=score)
    table.assign(label=np.where(score > 0, "ill", "well")).to_csv(tmp_path / "t.csv", index=False)
    page = person.new_page()
    page.goto(f"{server.url}data")
    drop(page, "dropped-table", tmp_path / "t.csv")
    page.wait_for_url(re.compile("data=upload"))
    tab = ExplorePage(page)
    page.goto(f"{server.url}?data={tab.link['data']}&epochs=20&grid=4x4")
    question = page.locator(".verdict-question")

    expect(question).to_contain_text("'score' alone gives the label")
    question.get_by_role("button", name="Remove it").dblclick()
    expect(page.locator(".verdict-card.confounded")).to_contain_text("only follow 'site'")
    expect(question.get_by_role("row", name="<b>north")).to_be_visible()
    answered = tab.link["data"]
    question.get_by_role("button", name="Take it out").click()
    expect(page.locator("#leftovers")).to_contain_text("where chance is 50")
    expect(page.locator(".verdict-card.confounded")).to_be_visible()
    expect(question).to_have_count(0)

    page.goto(f"{server.url}?data=iris&epochs=10")
    tab.pick("data", "t.csv")
    page.wait_for_url(re.compile(answered))


def test_an_answer_that_turns_the_table_leaves_its_old_columns_behind(person, server):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 12))).add_prefix("s")
    rows = table.assign(type=[*"ab"] * 15).rename(index="g{}".format).to_csv(index_label="gene")
    data = person.request.put(f"{server.url}api/uploads?name=g.csv", data=rows).json()["data"]
    tab = ExplorePage(page := person.new_page())
    page.goto(f"{server.url}?data={data}&label=type&regress_out=s1&kappa=0.3&epochs=5&grid=3x3")
    page.get_by_role("button", name="Each column is a sample").click()
    page.wait_for_url(re.compile(f"{data}-"))
    expect(page.get_by_role("button", name="Each column is a sample")).to_have_count(0)
    assert (tab.link["kappa"], {"label", "regress_out"} & set(tab.link)) == ("0.3", set())
