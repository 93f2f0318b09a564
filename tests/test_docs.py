"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from sta_explorer.cli import main
from sta_explorer.service.state.database import Database

from commands import sta

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}


def found(pattern):
    matches = {page: re.findall(pattern, text, re.S | re.M) for page, text in PAGES.items()}
    return [pytest.param(some, id=page) for page, some in matches.items() if some]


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


@pytest.mark.parametrize("examples", found(r"```python\n(.*?)```"))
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
