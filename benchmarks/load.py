"""A class of thirty on one server on 127.0.0.1, while MNIST trains. Exits 1 on a missed target."""

import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import click
import numpy as np
import psutil

from benchmarks.browsers import chromium, move_kappa, open_explore
from benchmarks.clients import Client
from tests.support.servers import running_server

DATA_SETS = ("iris", "bupa", "digits")
PAUSE_SECONDS = 2, 5
MNIST = {"data": "mnist", "kappa": 1, "epochs": 1000}
MOST_SLOWDOWN, MOST_GROWTH = 10, 1.1


def student(url, number, is_over):
    """Moves κ every few seconds. Gives the waits for first frames, the requests and the faults."""
    client, dice, waits, faults = Client(url), random.Random(number), [], []
    is_over.wait(dice.uniform(0, PAUSE_SECONDS[1]))
    for kappa in dice.sample(range(101), 101):
        if is_over.is_set():
            break
        settings = {"data": DATA_SETS[number % 3], "seed": number, "kappa": kappa / 100}
        pause, began = dice.uniform(*PAUSE_SECONDS), time.monotonic()
        try:
            waits.append(client.watch(settings, pause)[0])
        except OSError as error:
            faults.append(str(error))
        is_over.wait(began + pause - time.monotonic())
    return waits, client.requests, faults


def alone(url):
    client = Client(url)
    settings = ({"data": DATA_SETS[n % 3], "seed": 100 + n % 3, "kappa": n / 50} for n in range(36))
    return [client.watch(each)[0] for each in settings][6:]  # The first ones warm the workers.


def megabytes(server):
    family = [root := psutil.Process(server.process.pid), *root.children(recursive=True)]
    return sum(process.memory_info().rss for process in family) / 1e6


def p95(waits):
    return 1000 * np.percentile(waits, 95)


@click.command(help=__doc__)
@click.option("--clients", type=click.IntRange(1, 100), default=30, show_default=True)
@click.option("--browsers", type=click.IntRange(0, 5), default=3, show_default=True)
@click.option("--seconds", type=click.IntRange(20, 300), default=90, show_default=True)
def main(clients, browsers, seconds):
    quiet = "--log-level", "warning"
    with (
        tempfile.TemporaryDirectory() as state,
        running_server(state, *quiet) as server,
        chromium() as browser,
        ThreadPoolExecutor(clients) as threads,
    ):
        lone = alone(server.url)
        links = (f"{server.url}?data={DATA_SETS[n % 3]}&seed={200 + n}" for n in range(browsers))
        pages = [open_explore(browser, link, reduced_motion="reduce") for link in links]
        faults = []
        for page in pages:
            page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        mnist = server.start(**MNIST)
        is_over, memory, drawn = threading.Event(), [], []
        students = [threads.submit(student, server.url, n, is_over) for n in range(clients)]
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            if pages:
                drawn.append(move_kappa(pages[len(drawn) % browsers]))
            memory.append(megabytes(server))
            time.sleep(2)
        is_over.set()
        results = [future.result() for future in students]
        progress = server.report(mnist)["progress"]

    waits = [wait for found, _, _ in results for wait in found]
    faults += [fault for _, _, found in results for fault in found]
    _, middle, last = (part.max() for part in np.array_split(np.array(memory), 3))
    slowdown = p95(waits) / p95(lone)
    requests = sum(count for _, count, _ in results)
    click.echo(f"{len(waits)} moves, {requests:,} requests, {len(faults)} failed {faults[:3]}")
    click.echo(f"First frame, 95th percentile: {p95(waits):.0f} ms, against {p95(lone):.0f} ms")
    click.echo(f"alone: {slowdown:.1f}x. The median is {1000 * np.median(waits):.0f} ms.")
    if drawn:
        click.echo(f"In {browsers} browsers, the median to a drawn frame: {np.median(drawn):.2f} s")
    click.echo(f"Peak memory: {middle:.0f} MB in the middle third, {last:.0f} MB in the last")
    click.echo(f"MNIST did {progress * MNIST['epochs']:.1f} epochs meanwhile")
    is_met = not faults and slowdown <= MOST_SLOWDOWN and last <= MOST_GROWTH * middle
    sys.exit(0 if is_met and progress else 1)


if __name__ == "__main__":
    main()
