"""How long a presenter's change takes to reach a class, on 127.0.0.1. Exits 1 on a missed target.

The presenter moves κ to a map that has yet to be trained. Lean clients do what a following page
does: wait for the link, ask for its run and pull its first frame. Then a real page follows, alone
and among them.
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

from benchmarks.browsers import chromium, open_explore
from benchmarks.clients import EAGER_POLLS, FIRST_POLL_SECONDS, LIVE_POLL_SECONDS, Client
from sta_explorer.service.training.frames import unpack
from tests.support.servers import running_server

MOST_SLOWDOWN = 3
SETTLE_SECONDS = 0.5
VIEW = {"data": "penguins", "grid": "11x11"}
NEXT_DRAWN = """() => void (window.drawn = new Promise((done) => {
  const bar = playback.dataset, before = bar.run;
  new MutationObserver(() => {
    if (bar.run !== before && bar.frame !== "") setTimeout(() => done(Date.now() / 1000));
  }).observe(playback, { attributes: true });
}))"""


def ask_for_run(client, view):
    return json.loads(client.ask("POST", "/api/watch?tab=only", view))["id"]


def follow(client, address, seen):
    """When the link arrived, and when its first frame did."""
    link = json.loads(client.ask("GET", f"{address}?seen={seen}"))["link"]
    heard, polls = time.time(), 0
    run = ask_for_run(client, dict(parse_qsl(urlsplit(link).query)))
    while len(unpack(client.ask("GET", f"/api/runs/{run}/frames?start=0"))) < 3:
        polls += 1
        time.sleep(FIRST_POLL_SECONDS if polls <= EAGER_POLLS else LIVE_POLL_SECONDS)
    return heard, time.time()


class Presenter(Client):
    def __init__(self, url):
        super().__init__(url)
        self.name = secrets.token_hex(8)
        self.kappas = iter(random.Random(0).sample(range(1, 100), 99))

    def change(self, followers, page=None):
        """The seconds until 95% of the clients have the link and the frame, or the page draws."""
        address = f"/api/presentations/{self.name}"
        seen = json.loads(self.ask("GET", address))["version"]
        view = VIEW | {"kappa": next(self.kappas) / 100}
        with ThreadPoolExecutor(len(followers) or 1) as threads:
            waiting = [threads.submit(follow, client, address, seen) for client in followers]
            if page:
                page.evaluate(NEXT_DRAWN)
            time.sleep(SETTLE_SECONDS)
            began = time.time()
            self.ask("PUT", address, f"./?{urlencode(view)}")
            run = ask_for_run(self, view)
            times = [future.result() for future in waiting]
        found = [page.evaluate("window.drawn")] if page else np.percentile(times, 95, axis=0)
        while json.loads(self.ask("GET", f"/api/runs/{run}?wait=5"))["status"] != "done":
            pass
        return np.subtract(found, began)

    def compare(self, few, many, changes, page=None):
        """Medians in ms. In turns, so that both meet the same machine; the first only warms it."""
        turns = [[self.change(some, page) for some in (few, many)] for _ in range(changes + 1)]
        return 1000 * np.median(turns[1:], axis=0).T


@click.command(help=__doc__)
@click.option("--followers", type=click.IntRange(2, 100), default=30, show_default=True)
@click.option("--changes", type=click.IntRange(1, 23), default=9, show_default=True)
def main(followers, changes):
    with (
        tempfile.TemporaryDirectory() as state,
        running_server(state, "--log-level", "warning") as server,
    ):
        presenter, clients = Presenter(server.url), [Client(server.url) for _ in range(followers)]
        link, frame = presenter.compare(clients[:1], clients, changes)
        with chromium() as browser:
            page = open_explore(browser, f"{server.url}?data=penguins&follow={presenter.name}")
            (drawn,) = presenter.compare([], clients[1:], changes, page)

    figures = {"Link, 95% of clients": link, "Frame, 95% of clients": frame, "Drawn, page": drawn}
    for what, (alone, together) in figures.items():
        click.echo(f"{what}: {together:.0f} ms, against {alone:.0f} alone: {together / alone:.1f}x")
    sys.exit(0 if all(many <= MOST_SLOWDOWN * alone for alone, many in (frame, drawn)) else 1)


if __name__ == "__main__":
    main()
