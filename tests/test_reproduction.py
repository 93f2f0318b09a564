import subprocess
import sys
from pathlib import Path

from PIL import Image


def test_the_command_draws_a_figure_and_names_what_it_must_skip(tmp_path):
    jobs = ["--only", "fig-2", "--only", "fig-9", "--seeds", "1"]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.reproduce", "--out", tmp_path, *jobs],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        check=False,
    )
    assert "Skipped fig-9: pass --data-dir" in done.stderr
    assert done.returncode == 1
    assert [path.name for path in tmp_path.iterdir()] == ["fig-2.png"]
    with Image.open(tmp_path / "fig-2.png") as image:
        assert len(image.getcolors()) > 20
