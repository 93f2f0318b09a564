"""The wheel holds the whole product, and runs with no checkout in reach."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
import requests

from servers import running_server, wait_until

ROOT = Path(__file__).parent.parent
INSTALLED_AS = {
    "sta_core": "sta_core",
    "src/sta_explorer": "sta_explorer",
    **{name: f"sta_explorer/{name}" for name in ("assets", "components", "data", "service")},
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
                copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
                copy(ROOT / name, source / name)
    run(uv, "build", "--wheel", "--quiet", cwd=source)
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


def test_the_installed_wheel_trains_and_serves(wheel, tmp_path):
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    python = environment / "bin" / "python"
    run(os.environ.get("UV", "uv"), "pip", "install", "-q", "--no-deps", "-p", python, wheel)
    # Borrows the dependencies. A folder added this way does not bring its own editable install.
    site = next(environment.glob("lib/*/site-packages"))
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = run(python, "-c", "import sta_explorer.data as d; print(d.__file__)", cwd=tmp_path)
    assert where.startswith(str(site))

    sta = environment / "bin" / "sta"
    assert json.loads(run(sta, "train", "bupa", "--json", cwd=tmp_path))["train"]["csi"] > 0.6
    with running_server(tmp_path / "state", "--workers", "1", command=sta, cwd=tmp_path) as server:
        assert requests.get(f"{server.url}assets/explore.js").text.startswith("// The Explore")
        run_id = requests.post(f"{server.url}api/runs", json={"data": "penguins"}).json()["id"]
        wait_until(lambda: requests.get(f"{server.url}api/runs/{run_id}").json()["progress"] == 1)
