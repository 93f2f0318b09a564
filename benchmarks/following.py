"""How long a presenter's change takes to reach a class, on 127.0.0.1. Exits 1 on a missed target.

A follower does what the page does: it waits for the link, asks for its run, and pulls the frames.
"""

import json
import random
import secrets
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlencode, urlsplit

import click
import numpy as np

from benchmarks.clients import EAGER_POLLS, FIRST_POLL_SECONDS, LIVE_POLL_SECONDS, Client
from sta_explorer.service.training.frames import unpack
from tests.support.servers import running_server

MOST_SLOWDOWN = 3
SETTLE_SECONDS = 0.5


def await_map(client, view):
    run = json.loads(client.ask("POST", "/api/watch?tab=only", view))["id"]
    for polls in range(1, 1000):
        if len(unpack(client.ask("GET", f"/api/runs/{run}/frames?start=0"))) > 2:
            break
        time.sleep(FIRST_POLL_SECONDS if polls <= EAGER_POLLS else LIVE_POLL_SECONDS)
    return run


def follow(client, address, seen):
    """When the link arrived, and when its map did."""
    link = json.loads(client.ask("GET", f"{address}?seen={seen}"))["link"]
    heard = time.perf_counter()
    await_map(client, dict(parse_qsl(urlsplit(link).query)))
    return heard, time.perf_counter()


def change(presenter, followers, threads, address, view):
    """Each follower's seconds from the presenter's move to the link, and to the map."""
    seen = json.loads(presenter.ask("GET", address))["version"]
    waiting = [threads.submit(follow, client, address, seen) for client in followers]
    time.sleep(SETTLE_SECONDS)
    began = time.perf_counter()
    run = json.loads(presenter.ask("POST", "/api/watch?tab=only", view))["id"]
    presenter.ask("PUT", address, f"./?{urlencode(view)}")
    waits = [np.subtract(future.result(), began) for future in waiting]
    while json.loads(presenter.ask("GET", f"/api/runs/{run}?wait=5"))["status"] != "done":
        pass
    return waits


@click.command(help=__doc__)
@click.option("--followers", type=click.IntRange(2, 100), default=30, show_default=True)
@click.option("--changes", type=click.IntRange(2, 49), default=12, show_default=True)
def main(followers, changes):
    with (
        tempfile.TemporaryDirectory() as state,
        running_server(state, "--log-level", "warning") as server,
        ThreadPoolExecutor(followers) as threads,
    ):
        presenter, everyone = Client(server.url), [Client(server.url) for _ in range(followers)]
        kappas = iter(random.Random(0).sample(range(101), 101))
        waits = {1: [], followers: []}
        for turn in range(changes + 1):  # In turns, so that both meet the same machine.
            for count, found in waits.items():
                address = f"/api/presentations/{secrets.token_hex(8)}"
                view = {"data": "penguins", "kappa": next(kappas) / 100}
                timed = change(presenter, everyone[:count], threads, address, view)
                found += timed if turn else []  # The first warms the workers.

    lone, many = (
        1000 * np.median(waits[1], axis=0),
        1000 * np.percentile(waits[followers], 95, axis=0),
    )
    for what, alone, together in zip(("link", "map"), lone, many, strict=True):
        click.echo(
            f"The {what} reaches 95% of {followers} in {together:.0f} ms, and one alone in "
            f"{alone:.0f} ms (median): {together / alone:.1f}x"
        )
    sys.exit(0 if many[1] <= MOST_SLOWDOWN * lone[1] else 1)


if __name__ == "__main__":
    main()
