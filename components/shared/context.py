"""What a callback or a route can reach: the service, the person asking, and the cache."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from dash import ctx
from flask import Flask, current_app, g, has_app_context
from flask_caching import Cache

from sta_explorer.service.runs import Runs
from sta_explorer.tables.errors import InputError

Value = TypeVar("Value")

COOKIELESS_PERSON = "anonymous"

# Holds only what can be computed again, and only in memory.
cache = Cache(
    config={"CACHE_TYPE": "SimpleCache", "CACHE_THRESHOLD": 500, "CACHE_DEFAULT_TIMEOUT": 3600}
)


@dataclass(frozen=True)
class Invitation:
    """What another person needs to reach this server."""

    token: str
    public_url: str | None = None
    """As the operator gave it."""
    network_url: str | None = None
    """As the server sees itself, if it answers other machines."""


def attach(server: Flask, runs: Runs) -> None:
    server.extensions["runs"] = runs
    cache.init_app(server)


def remembered(key: str, compute: Callable[[], Value]) -> Value:
    if not has_app_context():  # The command line and notebooks draw too.
        return compute()
    value: Value | None = cache.get(key)
    if value is None:
        cache.set(key, value := compute())
    return value


def pressed() -> Any:
    """The id of the input that a person has used, or None where inputs have only just appeared."""
    return ctx.triggered_id if ctx.triggered_id and ctx.triggered[0]["value"] else None


def current_runs() -> Runs:
    runs: Runs = current_app.extensions["runs"]
    return runs


def current_person() -> str:
    person: str = g.person
    return person


def known_person() -> str:
    """For what must be one person's alone. All clients without a cookie count as one."""
    if current_person() == COOKIELESS_PERSON:
        raise InputError("This needs a cookie. Allow cookies for this site, and reload the page.")
    return current_person()


def is_at_the_machine() -> bool:
    """Whether the request came straight from the server's own machine."""
    return bool(g.is_at_the_machine)


def current_invitation() -> Invitation:
    invitation: Invitation = g.invitation
    return invitation
