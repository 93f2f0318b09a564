"""Follow the Dockerfile without Docker: its copies, its installs, its start and its health check.

The base image's Python is this one, and `useradd` is left out. While only the requirements are
installed, it also runs `python app.py`, as the README has it.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

ROOT = Path(__file__).parent.parent


def steps(root: Path) -> list[list[str]]:
    text = re.sub(r"/(opt/sta|state)\b", rf"{root}/\1", (ROOT / "Dockerfile").read_text())
    return [line.split(" ", 1) for line in text.splitlines() if line]


def install(root: Path) -> None:
    (source := root / "source").mkdir()
    brief = os.environ | {
        "PIP_QUIET": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_COMPILE": "0",
    }
    for word, rest in steps(root):
        if word == "COPY" and "--from" not in rest:
            for name in rest.split()[:-1]:
                copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
                copy(ROOT / name, source / name)
        elif word == "RUN" and not rest.startswith("useradd"):
            command = re.sub("^python", sys.executable, rest)
            subprocess.run(command, shell=True, check=True, cwd=source, env=brief)
            if "requirements.txt" in rest:
                start_from_clone(root, ROOT)
                start_from_clone(root, without_links(root / "clone"))
    shutil.rmtree(source)  # The final stage keeps only the installed environment.


def without_links(clone: Path) -> Path:
    """A clone as Git makes it where there are no symbolic links: each is a file of its target."""
    for name in ("assets", "components", "data", "sta_core", "sta_explorer"):
        shutil.copytree(ROOT / name, clone / name, symlinks=True)
    shutil.copy(ROOT / "app.py", clone)
    for link in filter(Path.is_symlink, list((clone / "sta_explorer").iterdir())):
        target = link.readlink()
        link.unlink()
        link.write_text(str(target))
    return clone


def start_from_clone(root: Path, clone: Path) -> None:
    options = (
        "--port=0",
        "--workers=1",
        "--require-token",
        f"--state-dir={tempfile.mkdtemp(dir=root)}",
    )
    with serving([str(root / "opt/sta/bin/python"), "app.py", *options], cwd=clone) as address:
        train(*address)


@contextmanager
def serving(command: list[str], **how: object) -> Iterator[tuple[str, str]]:
    """The server's address and token."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **how) as server:
        try:
            yield re.search(r"(http\S+)\?token=(\S+)", server.stdout.readline()).groups()
        finally:
            server.terminate()


def start(root: Path) -> None:
    last = dict(steps(root))
    variables = dict(os.path.expandvars(pair).split("=", 1) for pair in last["ENV"].split())
    with socket.create_server(("127.0.0.1", 0)) as free:
        variables["STA_PORT"] = str(free.getsockname()[1])
    how = {"cwd": root, "env": variables}
    with serving(json.loads(last["CMD"]), **how) as address:
        health = json.loads(last["HEALTHCHECK"].removeprefix("CMD"))
        subprocess.run(health, check=True, env=variables | {"http_proxy": "unusable:/"})
        subprocess.run(["dask", "worker", "--version"], check=True, **how)
        train(*address)


def train(site: str, token: str) -> None:
    def ask(path: str, body: bytes | None = None) -> bytes:
        with urlopen(Request(site + path, body, {"Authorization": f"Bearer {token}"})) as reply:
            return reply.read()

    ask("assets/css/base.css")
    run = json.loads(ask("api/runs", b'{"data": "penguins"}'))["id"]
    for _ in range(600):
        if (report := json.loads(ask(f"api/runs/{run}")))["status"] == "done":
            return
        time.sleep(0.1)
    sys.exit(f"The run did not finish: {report}")


with tempfile.TemporaryDirectory() as folder:
    install(Path(folder))
    start(Path(folder))
print("app.py and the image's steps install, start and train.")
