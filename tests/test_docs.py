"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from PIL import Image

from sta_explorer.cli import main
from sta_explorer.service.state.database import Database

from commands import sta

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
PYTHON = r"```python\n(.*?)```"
TUTORIAL = "docs/tutorial.md"


def found(pattern, but=None):
    matches = {page: re.findall(pattern, text, re.S | re.M) for page, text in PAGES.items()}
    return [pytest.param(some, id=page) for page, some in matches.items() if some and page != but]


@pytest.fixture
def worked():
    """Runs the tutorial's example under a heading, and gives its variables."""

    def run(heading):
        section = PAGES[TUTORIAL].split(f"\n## {heading}\n")[1]
        exec(re.search(PYTHON, section, re.S)[1], names := {})
        return SimpleNamespace(**names)

    yield run
    pyplot.close("all")


@pytest.fixture
def a_readers_folder(tmp_path, monkeypatch):
    """With the files that the examples speak of."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STA_STATE_DIR", "state")
    random, kind = np.random.default_rng(0), np.arange(60) % 2
    marks = pd.DataFrame(random.normal(kind, size=(2, 60)).T, columns=["hours", "absences"])
    marks.assign(school=np.arange(60) // 6, grade=kind).to_csv("students.csv", index=False)
    marks.to_csv("next-year.csv", index=False)
    samples = [f"s{number}" for number in range(60)]
    genes = pd.Index([f"gene{letter}" for letter in "ABCDEFGH"], name="gene")
    pd.DataFrame(random.poisson(9 + 9 * kind, (8, 60)), genes, samples).to_csv("counts.csv")
    pd.DataFrame({"sample": samples, "condition": kind}).to_csv("samples.csv", index=False)
    reviews = [f"{'good fine' if liked else 'poor dull'} film {n}" for n, liked in enumerate(kind)]
    pd.DataFrame({"review": reviews, "class": kind}).to_csv("reviews.csv", index=False)
    with zipfile.ZipFile("photos.zip", "w") as archive:
        for number in range(12):
            with archive.open(f"kind {number % 2}/{number}.png", "w") as file:
                Image.fromarray(random.integers(256, size=(9, 9, 3), dtype="u1")).save(file, "PNG")
    with closing(Database(Path("state"))) as database:
        database.execute(
            "INSERT INTO runs (id, settings, task, method, used, status)"
            " VALUES ('ID', '{}', 'live', 0, 0, 'done')"
        )


def test_the_vehicles_separation_is_real_and_the_shuffled_one_is_not(worked):
    example = worked("Is this separation real?")
    assert example.plain.headline.value == pytest.approx(0.6, abs=0.06)
    assert example.taught.headline.value == pytest.approx(0.8, abs=0.06)
    assert example.noise.headline.value == pytest.approx(0.25, abs=0.1)
    assert (example.taught.verdict.kind, example.noise.verdict.kind) == ("real", "memorised")


def test_the_diagnosis_is_only_the_clinic(worked):
    example = worked("Is it the batch?")
    verdict, rows = example.before.verdict, example.before.rows()
    assert verdict.sentence.startswith("The labels only follow 'clinic'")
    assert (rows["clinic"][rows["diagnosis"] == "ill"] == "north").mean() > 0.5
    assert example.before.headline.value == pytest.approx(0.8, abs=0.07)
    assert example.after.headline.value == pytest.approx(0.5, abs=0.1)


def test_the_ends_of_the_gentoo_island_are_the_sexes(worked):
    example = worked("Who are these rows?")
    assert example.rule.fits
    assert {"sex", "body_mass_g"} <= set(example.differences.query("abs(effect) > 1")["column"])
    assert "sex" not in example.result.importance()
    assert (example.one_end["sex"] == "male").mean() > 0.85
    assert (example.other_end["sex"] == "female").mean() > 0.85


def test_fifty_digits_label_the_rest(worked):
    example = worked("Label a table from a few examples")
    assert (example.few.count(), len(example.guessed)) == (50, 1747)
    assert example.right.mean() > 0.85


@pytest.mark.parametrize("examples", found(PYTHON, but=TUTORIAL))
def test_python_examples_run(examples, a_readers_folder):
    for code in examples:
        exec(code, {})


@pytest.mark.parametrize("commands", found(r"^    (?:uv run )?sta ([^\n]*)"))
def test_commands_run(commands, a_readers_folder):
    for name, *arguments in (shlex.split(command, comments=True) for command in commands):
        if name == "serve":  # It would never end, so only its options are checked.
            main.commands[name].make_context(name, arguments)
        else:
            result = sta(name, *arguments)
            assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_picture_is_shown():
    shown = set(re.findall(r"images/([^)]+)\)", "".join(PAGES.values())))
    assert shown == {path.name for path in (ROOT / "docs" / "images").iterdir()}
