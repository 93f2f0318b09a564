"""What a lab asks of a server, each beside its yardstick. Exits 1 on a missed target."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from json import loads
from pathlib import Path
from statistics import median

import click
import numpy as np
import pyarrow as pa
import pyarrow.csv
import requests

from benchmarks.browsers import chromium, open_explore, wait_for_rest
from benchmarks.clients import Client
from tests.support.explore_page import pick
from tests.support.servers import running_server

ROOT = Path(__file__).parent.parent
QUIET = "--log-level", "warning"
SCRIPTS = 30
# `sta train` itself, stopped as training would begin.
UNTIL_TRAINING = """
import os, sys
from sta_explorer.cli import main
from sta_explorer.service.training import foreground
foreground.train_whole = lambda *_: os._exit(0)
main(["train", sys.argv[1]])
"""


def write_table(path, rows):
    random = np.random.default_rng(0)
    classes = random.integers(5, size=rows)
    columns = {f"x{j}": (random.normal(size=rows) + classes * (j % 3)).round(3) for j in range(19)}
    table = pa.table(columns | {"class": pa.array(list("abcde")).take(classes)})
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def polling(folder):
    def finish(client, run, query, pause):
        while loads(client.ask("GET", f"/api/runs/{run}{query}"))["status"] != "done":
            time.sleep(pause)

    def start(seed):
        client = Client(server.url)
        return client, loads(client.ask("POST", "/api/runs", {"data": "iris", "seed": seed}))["id"]

    def unwatched(seeds):
        for started in list(map(start, seeds)):
            finish(*started, "?wait=50", 0)

    def polled(seeds):
        with ThreadPoolExecutor(SCRIPTS) as scripts:
            list(scripts.map(lambda seed: finish(*start(seed), "", 0.05), seeds))

    with running_server(folder / "state", *QUIET) as server:
        unwatched(range(100, 104))
        ours, usual = timed(polled, range(SCRIPTS)), timed(unwatched, range(SCRIPTS, 2 * SCRIPTS))
    yield f"{SCRIPTS} Iris runs, polled 20 times a second", ours, "not polled", usual, 2.5


def upload(folder):
    def first_frame(number):
        return Client(server.url).watch({"data": "iris", "kappa": number / 1000})[0]

    table = write_table(folder / "upload.csv", 1_700_000)
    with running_server(folder / "state", *QUIET) as server, table.open("rb") as file:
        usual = [first_frame(number) for number in range(10)][2:]
        data = server.upload(table.name, file)
        began = time.perf_counter()
        run = server.start(data=data)
        answered, meanwhile, reports = time.perf_counter() - began, [], set()
        while not (report := server.report(run))["progress"]:
            assert report["status"] != "failed", report
            reports.add(report.get("reading"))
            meanwhile.append(first_frame(10 + len(meanwhile)))
        waited = time.perf_counter() - began
        requests.post(f"{server.url}api/runs/{run}/cancel")
        usual += [first_frame(900 + number) for number in range(8)][2:]
    assert len(reports - {None}) > 1, "Reading showed no progress."
    size = f"{table.stat().st_size / 1e6:.0f} MB"
    yield f"`POST api/runs` on {size}", answered, "until it trains", waited, 0.02
    yield "Others' first frames meanwhile, median", median(meanwhile), "usually", median(usual), 3
    yield "The same, the slowest", max(meanwhile), "the usual slowest", max(usual), None


def reading(folder):
    def processor_seconds(script):
        before = os.times()
        subprocess.run([sys.executable, "-c", script, table], check=True)
        return sum(os.times()[2:4]) - sum(before[2:4])

    table = write_table(folder / "long.csv", 2_000_000)
    scripts = UNTIL_TRAINING, "import pandas, sys; pandas.read_csv(sys.argv[1])"
    ours, peer = np.min([[processor_seconds(s) for s in scripts] for _ in range(2)], axis=0)
    yield "`sta train` on 2,000,000 × 20, until training (CPU)", ours, "`pandas.read_csv`", peer, 4


def clone(folder):
    def to_the_first_map(name, **variables):
        subprocess.run(["git", "clone", "--quiet", ROOT, folder / name], check=True)
        usual = {
            k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "UV_COMPILE_BYTECODE")
        }
        how = {"cwd": folder / name, "env": usual | variables}
        command = "uv", "run", "--quiet", "sta"
        began = time.perf_counter()
        with running_server(folder / f"{name}-state", *QUIET, command=command, **how) as server:
            open_explore(browser, server.url).close()
            return time.perf_counter() - began

    with chromium() as browser:
        ours, eager = to_the_first_map("a"), to_the_first_map("b", UV_COMPILE_BYTECODE="1")
    yield "A fresh clone's `uv run sta serve`, to the map", ours, "compiling it all", eager, 0.5


def overlay(folder):
    def clusters_of(seed):
        page = open_explore(browser, f"{server.url}?data=iris&seed={seed}", reduced_motion="reduce")
        wait_for_rest(page)
        began = time.perf_counter()
        pick(page, "#background", "k-means regions")
        page.locator("#map .legend", has_text="cluster 2").wait_for()
        seconds = time.perf_counter() - began
        page.close()
        return seconds

    with running_server(folder / "state", *QUIET) as server:
        for seed in range(4):
            server.finish(server.start(data="iris", seed=seed))
    with chromium() as browser, running_server(folder / "state", *QUIET) as server:
        first, *later = map(clusters_of, range(4))
    yield "The first overlay after a restart", first, "later ones", median(later), 1.5


CASES = {case.__name__: case for case in (polling, upload, reading, clone, overlay)}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
def main(names):
    missed = False
    click.echo("| Work | Ours | Beside | Ratio | Target |\n|---|---|---|---|---|")
    for name in names or CASES:
        with tempfile.TemporaryDirectory() as folder:
            for work, ours, yardstick, other, most in CASES[name](Path(folder)):
                missed |= (is_missed := most is not None and ours / other > most)
                target = f"≤ {most}{', **missed**' * bool(is_missed)}" if most else "none"
                figures = f"{ours:.3g} s | {yardstick}: {other:.3g} s | {ours / other:.2g}"
                click.echo(f"| {work} | {figures} | {target} |")
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
