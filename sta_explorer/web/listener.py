"""waitress, with threads that waiting cannot use up, and uploads refused before they arrive."""

import json
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Thread
from typing import Any
from urllib.parse import unquote

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import ErrorTask, ThreadedTaskDispatcher
from waitress.utilities import Error, RequestEntityTooLarge
from waitress.wasyncore import close_all
from werkzeug.exceptions import HTTPException
from werkzeug.http import HTTP_STATUS_CODES
from werkzeug.wrappers import Request

from sta_explorer.service.machine import allow_open_files
from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError

# A browser holds six, and a class has thirty. On Windows, select() takes at most 512.
CONNECTIONS = 500
# Its socket, and a spooled body each way.
FILES_PER_CONNECTION = 3
LINGER_SECONDS = 0.3


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None


@contextmanager
def answering(
    app: Flask, listener: socket.socket, prefix: str, check: Callable[[Request], None]
) -> Iterator[Thread]:
    """Serve from a thread, which this gives. `check` raises for a request that it refuses."""
    files = allow_open_files(CONNECTIONS * FILES_PER_CONNECTION)
    sockets: dict[int, Any] = {}
    server: Any = create_server(
        app,
        sockets,
        sockets=[listener],
        # A path without it passes too, as from a proxy that has taken it off.
        url_prefix=unquote(prefix, "latin-1"),
        threads=0,
        connection_limit=min(CONNECTIONS, files // FILES_PER_CONNECTION),
        max_request_body_size=limits.MAX_FILE_BYTES + 1,
        recv_bytes=2**18,
        clear_untrusted_proxy_headers=False,  # They only ever make access stricter.
        asyncore_use_poll=True,
    )
    server.task_dispatcher, server.channel_class = _ThreadsOnDemand(), _channel_class(check)
    loop = Thread(target=server.run, name="listener", daemon=True)
    loop.start()
    try:
        yield loop
    finally:
        # Replies that are under way still need the loop.
        server.task_dispatcher.shutdown(timeout=2)
        # Or a reply's own pull could have the loop close the trigger before this one is written.
        with server.trigger.lock:
            server.trigger.thunks.append(lambda: close_all(sockets))
            server.trigger.pull_trigger()
        loop.join()


class _ThreadsOnDemand(ThreadedTaskDispatcher):
    """A request never queues behind others that wait. A connection has one at a time."""

    _is_open = True

    def shutdown(self, cancel_pending: bool = True, timeout: int = 5) -> bool:
        self._is_open = False
        return super().shutdown(cancel_pending, timeout)

    def add_task(self, task: Any) -> None:
        if not self._is_open:
            return
        if len(self.queue) + self.active_count >= len(self.threads):
            self.set_thread_count(len(self.threads) + 1)
        super().add_task(task)


class _Refusal(Error):
    def __init__(self, code: int, message: str) -> None:
        self.code, self.body = code, message

    def to_response(self, ident: str | None = None) -> Any:
        status = f"{self.code} {HTTP_STATUS_CODES[self.code]}"
        body = json.dumps({"error": self.body}).encode()
        return status, [("Content-Type", "application/json")], body


class _Lingering(ErrorTask):
    """Closing on an unread body resets the connection, and a proxy would lose the reply."""

    def execute(self) -> None:
        super().execute()
        time.sleep(LINGER_SECONDS)


def _channel_class(check: Callable[[Request], None]) -> type[HTTPChannel]:
    class Parser(HTTPRequestParser):
        """waitress spools a whole body to disk before the app sees its headers."""

        query: str
        request_uri: str
        client: tuple[str, int]

        def received(self, data: bytes) -> int:
            had_headers = self.headers_finished
            consumed = super().received(data)
            if isinstance(self.error, RequestEntityTooLarge):
                self.error = _Refusal(413, limits.too_large_a_file())
            is_spooled = self.chunked or self.content_length > self.adj.inbuf_overflow
            if is_spooled and not had_headers:
                try:
                    check(self._without_body())
                except HTTPException as refusal:
                    self.error = _Refusal(refusal.code or 400, refusal.description or "")
            if self.error is None:
                return consumed
            self.completed, self.expect_continue = True, False
            return len(data)

        def _without_body(self) -> Request:
            line = {
                "REQUEST_METHOD": self.command,
                "REMOTE_ADDR": self.client[0],
                "REMOTE_PORT": self.client[1],
                "REQUEST_URI": self.request_uri,
                "QUERY_STRING": self.query,
                "SERVER_PROTOCOL": f"HTTP/{self.version}",
            }
            return Request(line | {f"HTTP_{name}": text for name, text in self.headers.items()})

    class Channel(HTTPChannel):
        error_task_class = _Lingering
        _is_sending = False

        def parser_class(self, adjustments: Any) -> Parser:  # type: ignore[override]
            parser = Parser(adjustments)
            parser.client = self.addr
            return parser

        def send(self, data: bytes, do_close: bool = True) -> int:
            self._is_sending = True
            try:
                return super().send(data, do_close)
            finally:
                self._is_sending = False

        def writable(self) -> bool:
            """The loop would spin while a reply's thread sends, and keep that thread waiting."""
            return not self._is_sending and super().writable()

    return Channel
