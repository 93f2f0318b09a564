"""The Runs drawer: telling runs apart, background work, and what an earlier release stored."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings

from explore_page import ExplorePage
from servers import running_server, wait_until

PERSON = "0" * 32
DATE = r"\d\d \w+ \d\d:\d\d"


def open_drawer(page):
    page.get_by_role("button", name="Runs").click()
    return page.get_by_role("dialog")


@pytest.fixture(scope="module")
def history(tmp_path_factory, plants):
    """A server with version 1's runs, none named, and three that differ in roles or σ alone."""
    state = tmp_path_factory.mktemp("state")
    shutil.copytree(Path(__file__).parents[1] / "stored/v1/state", state, dirs_exist_ok=True)
    with closing(sqlite3.connect(state / "state.sqlite")) as database, database:
        database.execute("UPDATE claims SET name = NULL")
    with closing(Runs(state)) as runs, plants.open("rb") as file:
        data = runs.datasets.uploads.receive(PERSON, "plants.csv", file).id
        for role, sigma in (("ignored", 1), ("feature", 1), ("feature", 2)):
            named = runs.datasets.relayout(data, Layout.parse({}, {"roles": {"soil": role}}))
            run = runs.join(PERSON, RunSettings(data=named, epochs=1, sigma=sigma)).id
            wait_until(lambda run=run: runs.report(PERSON, run)["status"] == "done")
    with running_server(state, "--workers", "1") as server:
        yield server


@pytest.fixture
def page(person, history):
    person.add_cookies([{"name": "sta_person", "value": PERSON, "url": history.url}])
    return person.new_page()


def test_runs_that_differ_only_in_roles_are_told_apart(page, history):
    differences = "σ 2 · soil: feature", "soil: feature", "soil: ignored"
    expected = [re.compile(f"class · {text} · {DATE}$") for text in differences]
    page.goto(f"{history.url}data?map=1b2490b6cb60b05ace9a424a")
    page.locator("#apply-map").click()
    expect(page.get_by_role("option", name="plants.csv, κ = 0.5")).to_have_text(expected)
    page.keyboard.press("Escape")
    expect(open_drawer(page).locator(".history .hint", has_text="soil")).to_have_text(expected)


def test_background_work_is_listed_and_can_be_cancelled(page, history):
    with history.frozen():
        page.goto(f"{history.url}compare?data=iris")
        page.get_by_role("button", name="Sweep").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        page.get_by_role("link", name="Learn").click()
        work = open_drawer(page).locator("#background-work")
        expect(work).to_contain_text(re.compile(r"sweep.*\d+ runs left", re.I))
        work.get_by_role("button", name="Cancel sweep").click()
        expect(work).to_be_empty()


def test_runs_of_version_1_reopen_from_the_drawer(page, history):
    tab = ExplorePage(page, f"{history.url}learn")
    stored = [("76fb98a172c6f1e25a12f3aa", 1, "paused"), ("1b2490b6cb60b05ace9a424a", 0.5, "done")]
    for run, kappa, status in stored:
        name = page.get_by_label(f"Name for notes.csv, κ = {kappa}")
        open_drawer(page).get_by_role("listitem").filter(has=name).get_by_role("link").click()
        tab.wait_for(run=run, status=status)
        tab.wait_for_map()
