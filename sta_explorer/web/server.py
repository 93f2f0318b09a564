"""Runs the app under waitress until it is told to stop."""

import json
import logging
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from waitress.server import create_server

from sta_core.imports import one_at_a_time
from sta_explorer.data.errors import InputError
from sta_explorer.data.limits import MAX_FILE_BYTES
from sta_explorer.service.scheduling.workers import LocalWorkers, Workers
from sta_explorer.service.state.folders import is_loopback
from sta_explorer.service.state.sizes import as_size
from sta_explorer.web.access import stored_token

WARM_UP_SECONDS = 4  # By then the first map is on its way.
THREADS = 16
CONNECTIONS = 500  # A browser holds six; the default of 100 would stall a class.

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ServerOptions:
    """Those of `sta serve`."""

    host: str
    port: int
    url_prefix: str
    require_token: bool
    state_dir: Path
    data_dir: Path | None
    quota: int
    memory: int | None
    workers: int
    scheduler: str | None
    prepare_lessons: bool
    log_level: str
    open_browser: bool
    as_json: bool

    @property
    def needs_token(self) -> bool:
        # A prefix means a proxy, which brings other machines' requests in from this one.
        return self.require_token or bool(self.url_prefix) or not is_loopback(self.host)


def run_server(options: ServerOptions) -> None:
    logging.basicConfig(
        level=options.log_level.upper(), format="%(asctime)s %(levelname)s %(message)s"
    )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # waitress leaves its loop on SystemExit, as it does on Ctrl-C.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with (
        _listen(options.host, options.port) as listener,
        closing(_start_workers(options)) as workers,
    ):
        _serve(options, listener, workers)
    logger.info("Stopped")


def _start_workers(options: ServerOptions) -> Workers:
    if options.scheduler is None:
        return LocalWorkers(options.workers)
    if find_spec("distributed") is None:
        raise InputError('--scheduler needs the dask extra: pip install ".[dask]".')
    from sta_explorer.service.scheduling.dask_workers import DaskWorkers

    return DaskWorkers(options.scheduler)


def _serve(options: ServerOptions, listener: socket.socket, workers: Workers) -> None:
    # Imported once the workers are starting, so that they and the server load side by side.
    from sta_explorer.components.learn.page import prepare_lessons
    from sta_explorer.service.runs import Runs
    from sta_explorer.web.factory import create_app

    runs = Runs(
        options.state_dir,
        data_dir=options.data_dir,
        workers=workers,
        quota=options.quota,
        memory=options.memory,
    )
    with closing(runs):
        token = stored_token(options.state_dir) if options.needs_token else None
        server = create_server(
            create_app(runs, token=token, url_prefix=options.url_prefix),
            sockets=[listener],
            url_prefix=options.url_prefix,
            threads=THREADS,
            connection_limit=CONNECTIONS,
            max_request_body_size=MAX_FILE_BYTES + 1,
            asyncore_use_poll=True,
        )
        if options.prepare_lessons:
            prepare_lessons(runs)
        used = as_size(runs.disk_usage.used()), as_size(options.quota), workers.count()
        logger.info("State in %s: %s of %s used. Workers: %d", options.state_dir, *used)
        link = _link(options.host, listener.getsockname()[1], options.url_prefix, token)
        greeting = f"STA Explorer is at {link}  (Ctrl-C stops it)"
        print(json.dumps({"url": link}) if options.as_json else greeting, flush=True)
        if options.open_browser:
            webbrowser.open(link)
        warm_up = threading.Timer(WARM_UP_SECONDS, _import_the_rest)
        warm_up.daemon = True
        warm_up.start()
        server.run()


def _import_the_rest() -> None:
    """So that the first person to ask for clusters, or for Digits, need not wait for this."""
    with one_at_a_time:
        import sklearn.cluster
        import sklearn.datasets  # noqa: F401


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None


def _link(host: str, port: int, prefix: str, token: str | None) -> str:
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://{f'[{name}]' if ':' in name else name}:{port}{prefix}/"
    return f"{address}?token={token}" if token else address
