"""`sta serve`."""

import json
import logging
import re
import signal
import time
import webbrowser
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import click

from sta_explorer.cli.common import (
    data_dir_option,
    json_option,
    state_dir_option,
    text_model_option,
)

LOG_LEVELS = click.Choice(["debug", "info", "warning", "error"], case_sensitive=False)


def size(text: str) -> int:
    from sta_explorer.service.state.sizes import read_size

    try:
        # A bare number would be bytes, which nobody means.
        if not str(text).strip().isdigit() and (found := read_size(text)):
            return found
    except ValueError:
        pass
    raise ValueError(f"{text} is not a size such as 500MB or 20GB.")


def path(text: str) -> str:
    if not re.fullmatch(r"[^\s?#:\\]*", text) or {".", ".."} & set(text.split("/")):
        raise ValueError(f"{text} is not a path such as /sta.")
    return quote(f"/{text.strip('/')}".rstrip("/"), safe="/@%+")


def url(text: str) -> str:
    if not (parts := re.fullmatch(r"(https?://[\w.:\[\]-]+)(/.*)?", text)):
        raise ValueError(f"{text} is not an address such as https://lab.example/sta.")
    return f"{parts[1].lower()}{path(parts[2] or '')}/"


@click.command(context_settings={"auto_envvar_prefix": "STA", "show_default": True})
@click.option("--host", default="127.0.0.1", help="Any address but this machine's needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8050, help="0 takes a free one.")
@click.option("--public-url", type=url, help="Where others reach it, as through a proxy or Docker.")
@click.option("--url-prefix", type=path, default="", help="A path that a proxy passes on.")
@click.option("--require-token", is_flag=True, help="Even from your own account.")
@state_dir_option
@data_dir_option
@click.option("--quota", type=size, default="20GB", help="The most that runs and uploads take.")
@click.option("--memory", type=size, help="The most that one run may need. Default: half of all.")
@click.option("--workers", type=click.IntRange(1, 256), help="Default: one a core, up to 4.")
@click.option("--scheduler", metavar="ADDRESS", help="Train on this Dask cluster instead.")
@click.option("--prepare-lessons", is_flag=True, help="Train the lessons' runs ahead of time.")
@text_model_option
@click.option("--download", is_flag=True, help="First fetch the text model, if it is absent.")
@click.option("--log-level", type=LOG_LEVELS, default="info")
@click.option("--open", "open_browser", is_flag=True, help="Open the dashboard in a browser.")
@json_option
def serve(
    log_level: str, open_browser: bool, as_json: bool, download: bool, **options: Any
) -> None:
    """Start the dashboard."""
    from sta_explorer.tables.encoders.meaning.models import download_model
    from sta_explorer.web.server import ServerOptions, serving

    if download:
        download_model()
    logging.basicConfig(level=log_level.upper(), format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(ServerOptions(**options)) as server:
        greeting = f"STA Explorer is at {server.link}  (Ctrl-C stops it)"
        facts = {"url": server.url, "link": server.link, "token": server.token}
        click.echo(json.dumps(facts) if as_json else greeting)
        if open_browser:
            webbrowser.open(server.url)  # Other users can read a browser's command line.
        while server.thread.is_alive():
            time.sleep(0.5)  # On Windows, Ctrl-C does not interrupt a join.
        raise click.ClickException("The server stopped listening.")
    logging.getLogger(__name__).info("Stopped")
