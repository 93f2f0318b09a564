"""`sta serve`."""

import os
import re
from typing import Any

import click

from sta_explorer.cli.common import data_dir_option, json_option, state_dir_option

DEFAULT_WORKERS = min(os.cpu_count() or 1, 4)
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
    if not re.fullmatch(r"[\w~/-]*", text, re.ASCII):
        raise ValueError(f"{text} is not a path such as /sta.")
    return f"/{text.strip('/')}".rstrip("/")


@click.command(context_settings={"auto_envvar_prefix": "STA", "show_default": True})
@click.option("--host", default="127.0.0.1", help="Any address but this machine's needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8050, help="0 takes a free one.")
@click.option("--url-prefix", type=path, default="", help="Where a proxy serves it, such as /sta.")
@click.option("--require-token", is_flag=True, help="Even on 127.0.0.1, as behind a proxy.")
@state_dir_option
@data_dir_option
@click.option("--quota", type=size, default="20GB", help="The most that runs and uploads take.")
@click.option("--memory", type=size, help="The most that one run may need. Default: half of all.")
@click.option("--workers", type=click.IntRange(1, 256), default=DEFAULT_WORKERS)
@click.option("--scheduler", metavar="ADDRESS", help="Train on this Dask cluster instead.")
@click.option("--prepare-lessons", is_flag=True, help="Train the lessons' runs ahead of time.")
@click.option("--log-level", type=LOG_LEVELS, default="info")
@click.option("--open", "open_browser", is_flag=True, help="Open the dashboard in a browser.")
@json_option
def serve(**options: Any) -> None:
    """Start the dashboard."""
    from sta_explorer.web.server import ServerOptions, run_server

    run_server(ServerOptions(**options))
