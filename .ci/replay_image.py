"""Follow the Dockerfile without Docker: its copies, its installs, its start and its health check.

The base image's Python is this one, and `useradd` is left out.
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
    shutil.rmtree(source)  # The final stage keeps only the installed environment.


def start(root: Path) -> None:
    last = dict(steps(root))
    variables = dict(os.path.expandvars(pair).split("=", 1) for pair in last["ENV"].split())
    with socket.create_server(("127.0.0.1", 0)) as free:
        variables["STA_PORT"] = str(free.getsockname()[1])
    how = {"cwd": root, "env": variables, "text": True}
    with subprocess.Popen(json.loads(last["CMD"]), stdout=subprocess.PIPE, **how) as server:
        try:
            site, token = re.search(r"(http\S+)\?token=(\S+)", server.stdout.readline()).groups()
            subprocess.run(json.loads(last["HEALTHCHECK"].removeprefix("CMD")), check=True, **how)
            subprocess.run(["dask", "worker", "--version"], check=True, **how)
            train(site, token)
        finally:
            server.terminate()


def train(site: str, token: str) -> None:
    def ask(path: str, body: bytes | None = None) -> bytes:
        with urlopen(Request(site + path, body, {"Authorization": f"Bearer {token}"})) as reply:
            return reply.read()

    ask("assets/explore/page.js")
    run = json.loads(ask("api/runs", b'{"data": "penguins"}'))["id"]
    for _ in range(600):
        if (report := json.loads(ask(f"api/runs/{run}")))["status"] == "done":
            return
        time.sleep(0.1)
    sys.exit(f"The run did not finish: {report}")


with tempfile.TemporaryDirectory() as folder:
    install(Path(folder))
    start(Path(folder))
print("The image's steps install, start, pass the health check and train.")
