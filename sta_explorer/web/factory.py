"""Puts the dashboard and the routes on one Flask server."""

import mimetypes
from importlib.resources import files

import plotly
from dash import Dash
from flask import Flask
from flask_compress import Compress

from sta_explorer.components.shared.context import attach
from sta_explorer.components.shell import layout as shell
from sta_explorer.service.runs import Runs
from sta_explorer.web.access import guard
from sta_explorer.web.file_routes import file_routes
from sta_explorer.web.progress import progress_routes
from sta_explorer.web.routes import routes
from sta_explorer.web.watch_route import watch_route

LONGEST_MESSAGE = 32 * 2**20  # Uploads have a limit of their own.


def create_app(runs: Runs, *, token: str | None = None, url_prefix: str = "") -> Flask:
    """Build the server. Dash hands its callbacks to one app, so a process has one dashboard."""
    # Windows may register another type, and browsers refuse a module that has it.
    mimetypes.add_type("text/javascript", ".js")
    server = Flask(__name__)
    guard(server, token)
    attach(server, runs)
    for blueprint in (routes, file_routes, progress_routes, watch_route):
        server.register_blueprint(blueprint)
    server.config.update(
        COMPRESS_ALGORITHM=["zstd", "gzip"], COMPRESS_LEVEL=3, MAX_CONTENT_LENGTH=LONGEST_MESSAGE
    )
    Compress(server)
    dashboard = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="STA Explorer",
        # waitress takes the prefix off again before Flask sees a path.
        requests_pathname_prefix=f"{url_prefix}/",
        routes_pathname_prefix="/",
        update_title="",
        assets_folder=str(files("sta_explorer.assets")),
        assets_ignore=r"(?<!grid_cells)\.js$",  # Pages import these modules as they need them.
        external_scripts=[f"{url_prefix}/vendor/plotly.min.js?v={plotly.__version__}"],
        index_string=shell.INDEX,
        suppress_callback_exceptions=True,  # Each page brings its own components.
        on_error=shell.explain_error,
        use_async=False,  # Async callbacks cost over twice as much under waitress.
    )
    dashboard.layout = shell.layout()
    return server
