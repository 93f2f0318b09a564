"""Runs the app under waitress until it is told to stop."""

import json
import logging
import signal
import socket
import sys
import webbrowser
from contextlib import closing
from pathlib import Path

from waitress.server import create_server

from sta_explorer.data.errors import InputError
from sta_explorer.data.limits import MAX_FILE_BYTES
from sta_explorer.service.runs import Runs
from sta_explorer.web.access import is_loopback, stored_token
from sta_explorer.web.factory import create_app

THREADS = 16
CONNECTIONS = 500  # A browser holds six; the default of 100 would stall a class.


def run_server(
    *,
    host: str,
    port: int,
    state_dir: Path,
    data_dir: Path | None,
    workers: int,
    open_browser: bool,
    as_json: bool,
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # waitress leaves its loop on SystemExit, as it does on Ctrl-C.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with (
        _listen(host, port) as listener,
        closing(Runs(state_dir, data_dir=data_dir, workers=workers)) as runs,
    ):
        token = None if is_loopback(host) else stored_token(state_dir)
        server = create_server(
            create_app(runs, token=token),
            sockets=[listener],
            threads=THREADS,
            connection_limit=CONNECTIONS,
            max_request_body_size=MAX_FILE_BYTES + 1,
            asyncore_use_poll=True,
        )
        link = _link(host, listener.getsockname()[1], token)
        greeting = f"STA Explorer is at {link}  (Ctrl-C stops it)"
        print(json.dumps({"url": link}) if as_json else greeting, flush=True)
        if open_browser:
            webbrowser.open(link)
        server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None


def _link(host: str, port: int, token: str | None) -> str:
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"
    return f"{address}?token={token}" if token else address
