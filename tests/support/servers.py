"""Real servers for tests, on 127.0.0.1 and a free port."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

STA = str(Path(sys.executable).with_name("sta"))

# A run that no test waits for the end of.
ENDLESS = {"data": "digits", "epochs": 10_000}


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    state_dir: Path


@contextmanager
def running_server(state_dir, *options, command=STA, cwd=None):
    arguments = [command, "serve", "--port", "0", "--json", "--state-dir", state_dir, *options]
    process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, cwd=cwd)
    try:
        yield Server(json.loads(process.stdout.readline())["url"], process, state_dir)
    finally:
        process.terminate()
        process.wait(30)
        process.stdout.close()


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.03)
    return result
