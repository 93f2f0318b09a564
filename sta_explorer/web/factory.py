"""Puts the dashboard and the routes on one Flask server."""

import mimetypes
from functools import cache
from typing import Any

from dash import Dash, _callback
from flask import Flask
from flask_compress import Compress

from sta_explorer.components.shared.context import attach
from sta_explorer.components.shell import layout as shell
from sta_explorer.folders import ASSETS
from sta_explorer.service.runs import Runs
from sta_explorer.web.access import Access, guard
from sta_explorer.web.class_routes import class_routes
from sta_explorer.web.file_routes import file_routes
from sta_explorer.web.label_routes import label_routes
from sta_explorer.web.person_routes import person_routes
from sta_explorer.web.progress import progress_routes
from sta_explorer.web.routes import routes
from sta_explorer.web.watch_route import Shown, watch_route

LONGEST_MESSAGE = 32 * 2**20  # Uploads have a limit of their own.
# The Windows registry may name other types, and browsers refuse a module or a sheet that has one.
MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".csv": "text/csv",
    ".yaml": "application/yaml",
    ".html": "text/html",
}


def create_app(runs: Runs, access: Access, notebook_views: dict[str, Shown] | None = None) -> Flask:
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    server = Flask(__name__)
    guard(server, access)
    attach(server, runs)
    server.extensions["notebook_views"] = {} if notebook_views is None else notebook_views
    for blueprint in (
        routes,
        class_routes,
        file_routes,
        label_routes,
        person_routes(access),
        progress_routes,
        watch_route,
    ):
        server.register_blueprint(blueprint)
    server.config.update(
        COMPRESS_ALGORITHM=["zstd", "gzip"], COMPRESS_LEVEL=3, MAX_CONTENT_LENGTH=LONGEST_MESSAGE
    )
    Compress(server)
    dashboard = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="STA Explorer",
        update_title="",
        assets_folder=str(ASSETS),
        assets_ignore=r"(?<!grid_cells)\.js$",  # Pages import these modules as they need them.
        index_string=shell.INDEX,
        suppress_callback_exceptions=True,  # Each page brings its own components.
        on_error=shell.explain_error,
        use_async=False,  # Async callbacks cost over twice as much under waitress.
    )
    # Relative addresses work under whatever path a proxy puts the page. Dash's argument refuses.
    dashboard.config.unset_read_only(["requests_pathname_prefix"])  # type: ignore[no-untyped-call]
    dashboard.config.requests_pathname_prefix = "./"
    dashboard.layout = shell.layout()
    by_output, specifications, scripts = _callbacks()
    dashboard.callback_map.update(by_output)
    dashboard._callback_list.extend(specifications)
    dashboard._inline_scripts.extend(scripts)
    return server


@cache
def _callbacks() -> list[Any]:
    """Dash would hand them to the process's first app alone, and a notebook starts several."""
    registers: list[Any] = [
        _callback.GLOBAL_CALLBACK_MAP,
        _callback.GLOBAL_CALLBACK_LIST,
        _callback.GLOBAL_INLINE_SCRIPTS,
    ]
    taken = [register.copy() for register in registers]
    for register in registers:
        register.clear()
    return taken
