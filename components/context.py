"""What a callback or a route can reach: the service, the person asking, and the cache."""

from flask import Flask, current_app, g
from flask_caching import Cache

from sta_explorer.service.runs import Runs

# Holds only what can be computed again, and only in memory.
cache = Cache(
    config={"CACHE_TYPE": "SimpleCache", "CACHE_THRESHOLD": 500, "CACHE_DEFAULT_TIMEOUT": 3600}
)


def attach(server: Flask, runs: Runs) -> None:
    server.extensions["runs"] = runs
    cache.init_app(server)


def current_runs() -> Runs:
    runs: Runs = current_app.extensions["runs"]
    return runs


def current_person() -> str:
    person: str = g.person
    return person
