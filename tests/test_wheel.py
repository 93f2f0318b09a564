"""The wheel holds the whole product. `.ci/replay_image.py` installs and runs it."""

import os
import shutil
import subprocess
import zipfile
from functools import partial
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
INSTALLED_AS = {
    "sta_core": "sta_core",
    "sta_explorer": "sta_explorer",
    **{name: f"sta_explorer/{name}" for name in ("assets", "components", "data")},
}


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from only the files that the Dockerfile copies, so that a missing COPY shows."""
    uv = os.environ.get("UV") or shutil.which("uv") or pytest.skip("Building the wheel needs uv.")
    source = tmp_path_factory.mktemp("source")
    for line in (ROOT / "Dockerfile").read_text().splitlines():
        if line.startswith("COPY ") and "--from" not in line:
            for name in line.split()[1:-1]:
                copy = (
                    partial(shutil.copytree, symlinks=True)
                    if (ROOT / name).is_dir()
                    else shutil.copy
                )
                copy(ROOT / name, source / name)
    run(uv, "build", "--quiet", cwd=source)  # An sdist, and the wheel from that.
    return next((source / "dist").glob("*.whl"))


def test_the_wheel_holds_every_source_file(wheel):
    expected = {
        f"{package}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, package in INSTALLED_AS.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
