import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image


def reproduce(out, *jobs):
    options = ["--out", out, "--seeds", "1", *(f"--only={job}" for job in jobs)]
    return subprocess.run(
        [sys.executable, "-m", "benchmarks.reproduce", *options],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_command_draws_a_figure_and_names_what_it_must_skip(tmp_path):
    done = reproduce(tmp_path, "fig-2", "fig-9")
    assert "Skipped fig-9: pass --data-dir" in done.stderr
    assert done.returncode == 1
    assert [path.name for path in tmp_path.iterdir()] == ["fig-2.png"]
    with Image.open(tmp_path / "fig-2.png") as image:
        assert len(image.getcolors()) > 20


def test_the_command_makes_the_second_papers_tables(tmp_path):
    done = reproduce(tmp_path, "table-6")
    assert done.returncode == 0, done.stderr
    lines = (tmp_path / "table-6.md").read_text("utf-8").splitlines()[2:]
    f1 = {cells[1].strip(): float(cells[2]) for cells in (line.split("|") for line in lines)}
    assert len(f1) == 7
    assert f1["Random"] == pytest.approx(0.1, abs=0.02)
    assert f1["SOM + k-means"] > 2 * f1["Random"]
