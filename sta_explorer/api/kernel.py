"""A kernel's side of its server: it starts the process, and lends it tables and genes.

The server is a process of its own, so that it changes nothing in the kernel, such as BLAS's
threads, goes on while a cell runs, and outlives a killed kernel for long enough to clean up.
"""

import atexit
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from loky.backend.process import LokyProcess

from sta_explorer.api.calls import Caller, answer_call
from sta_explorer.api.given import Given
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.scheduling.workers import ONE_THREAD
from sta_explorer.tables.encoders.meaning.models import chosen_model
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, Table
from sta_explorer.tables.genes import Genes

_started: dict[str, "KernelServer"] = {}
_starting = threading.Lock()


def kernel_server() -> "KernelServer":
    """One for each text model, since a process has one and its open views need theirs."""
    with _starting:
        if (model := chosen_model()) not in _started or not _started[model].process.is_alive():
            _started[model] = KernelServer()
        return _started[model]


class KernelServer:
    def __init__(self) -> None:
        (asking, asked), (lending, borrowing) = Pipe(), Pipe()
        self.process = LokyProcess(
            target=_run, args=(os.getpid(), asked, borrowing), env=ONE_THREAD
        )
        self.process.start()
        atexit.register(self.stop)
        asked.close()
        borrowing.close()
        self.ask, self._lender = Caller(asking), _Lender()
        threading.Thread(target=self._lender.serve, args=(lending,), daemon=True).start()
        self.port: int = self.ask("port")

    def open(self, key: str, given: Given, layout: Layout, settings: Mapping[str, Any]) -> str:
        """The path of the view's page."""
        self._lender.given[key], self._lender.genes[key] = given, {}
        try:
            source = given.title, given.is_bundled
            path: str = self.ask("open", key, *source, layout, {**settings, "label": given.label})
        except BaseException:
            self.close(key)
            raise
        return path

    def close(self, key: str) -> None:
        with suppress(InputError):
            self.ask("close", key)
        self._lender.given.pop(key, None)
        self._lender.genes.pop(key, None)

    def stop(self) -> None:
        self.process.terminate()
        self.process.join()


class _Lender:
    """A table is sent whole. Its genes stay here, and only what is asked of them is sent."""

    def __init__(self) -> None:
        self.given: dict[str, Given] = {}
        self.genes: dict[str, dict[Reading, Genes]] = {}

    def serve(self, connection: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                answer_call(connection, self)

    def table(self, key: str, reading: Reading) -> tuple[Table, list[str] | None]:
        table = self.given[key].read(reading)
        if table.genes is None:
            return table, None
        self.genes[key][reading] = table.genes
        return replace(table, genes=None), list(table.genes.names)

    def of_genes(self, key: str, reading: Reading, method: str, argument: Any) -> Any:
        return getattr(self.genes[key][reading], method)(argument)


def _run(kernel: int, asked: Connection, borrowing: Connection) -> None:
    if hasattr(os, "setsid"):
        os.setsid()  # Jupyter interrupts and kills the kernel's whole process group.
    from sta_explorer.api.server_process import serve_kernel

    serve_kernel(kernel, asked, Caller(borrowing))
