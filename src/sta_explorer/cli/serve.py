"""`sta serve`."""

import os
from typing import Any

import click

from sta_explorer.cli.common import FOLDER, data_dir_option, json_option
from sta_explorer.service.places import DEFAULT_STATE_DIR

DEFAULT_WORKERS = min(os.cpu_count() or 1, 4)


@click.command(context_settings={"auto_envvar_prefix": "STA", "show_default": True})
@click.option("--host", default="127.0.0.1", help="Any address but this machine's needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8050, help="0 takes a free one.")
@click.option("--state-dir", type=FOLDER, default=DEFAULT_STATE_DIR, help="Where runs are kept.")
@click.option("--workers", type=click.IntRange(1, 256), default=DEFAULT_WORKERS)
@click.option("--open", "open_browser", is_flag=True, help="Open the dashboard in a browser.")
@data_dir_option
@json_option
def serve(**options: Any) -> None:
    """Start the dashboard."""
    from sta_explorer.web.server import run_server

    run_server(**options)
