"""The dashboard in a notebook, and what the person has done in it."""

import os
import secrets
import sys
import time
import weakref
from collections.abc import Mapping
from html import escape
from importlib import import_module
from importlib.util import find_spec
from threading import Thread
from typing import Any, NamedTuple, NoReturn

import pandas as pd

from sta_explorer.api.given import Given
from sta_explorer.api.kernel import kernel_server
from sta_explorer.api.placed_rows import PlacedRows
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.tables.errors import InputError

HEIGHT = 720
POLL_SECONDS = 0.1
NEEDS_PROXY = "If no map appears, the hub needs the package jupyter-server-proxy."

_on_screen: dict[object, list["View"]] = {}
"""By cell. A view stays open while a cell's output or a variable holds it."""


class View:
    """It follows its page: `selection` and `rows()` give what is on the screen now."""

    def __init__(self, given: Given, layout: Layout, settings: Mapping[str, Any]) -> None:
        self._given, self._key, self._server = given, secrets.token_hex(4), kernel_server()
        self._shown_by: _Execution | None = None
        self._path = self._server.open(self._key, given, layout, settings)
        self.url = f"http://127.0.0.1:{self._server.port}{self._path}"
        """Whoever has it, and can reach this machine, can read the data."""
        if _running_cell() is not None:
            # The collector may run on a thread that closing has to wait for.
            closing = Thread(target=self._server.close, args=(self._key,), daemon=True)
            weakref.finalize(self, closing.start).atexit = False

    @property
    def selection(self) -> pd.DataFrame:
        """The rows that are selected on the page: of the DataFrame, or of an AnnData's `obs`."""
        if self._given.frame is None:
            found: pd.DataFrame = self._server.ask("selected_rows", self._key)
            return found
        positions: list[int] = self._server.ask("selection", self._key)
        return self._given.frame.iloc[positions]

    def rows(self) -> pd.DataFrame:
        """Every row as the page would export it. This waits for the page's map to finish."""
        return self._placed().rows

    def write_to(self, adata: Any, key: str = "sta") -> None:
        """Positions go to `obsm["X_sta"]`, and the rest to `obs["sta_cluster"]` and so on."""
        self._placed().write_to(adata, key)

    def show(self) -> None:
        """In the cell that is running, if there is one."""
        if (running := _running_cell()) is not None:
            if "google.colab" in sys.modules:  # There, only Colab's own frame reaches a port.
                frame = import_module("google.colab.output").serve_kernel_port_as_iframe
                frame(self._server.port, path=self._path, height=HEIGHT)
            else:
                sys.modules["IPython.display"].display({"text/html": self._frame()}, raw=True)
            self._shown_by, cell = running, running.cell
            beside = [view for view in _on_screen.get(cell, []) if view._shown_by == running]
            _on_screen[cell] = [*beside, self]

    def close(self) -> None:
        """Have the server forget the data and its maps."""
        self._server.close(self._key)
        self._given = Given(self._given.title, _closed, None)

    def __repr__(self) -> str:
        return f"<View of {self._given.title} at {self.url}>"

    def _ipython_display_(self) -> None:
        # A cell that ends with explore(...) has shown it already.
        if _running_cell() is None:
            print(self)
        elif _running_cell() != self._shown_by:
            self.show()

    def _frame(self) -> str:
        address, advice = self.url, ""
        if (hub := os.environ.get("JUPYTERHUB_SERVICE_PREFIX")) is not None:
            address = f"{hub.rstrip('/')}/proxy/{self._server.port}{self._path}"
            advice = "" if find_spec("jupyter_server_proxy") else NEEDS_PROXY
        return (
            f'<iframe src="{escape(address)}" title="STA Explorer" allow="clipboard-write" '
            f'style="width: 100%; height: {HEIGHT}px; border: 0"></iframe>'
            f'<a href="{escape(address)}" target="_blank">Open in a tab</a> {advice}'
        )

    def _placed(self) -> PlacedRows:
        while (answer := self._server.ask("rows", self._key)) is None:
            time.sleep(POLL_SECONDS)
        placed: PlacedRows = answer[0]
        return placed.under(None if self._given.index is None else self._given.index[answer[1]])


def _closed(_reading: object) -> NoReturn:
    raise InputError("This view is closed. Call explore again.")


class _Execution(NamedTuple):
    cell: object
    number: int


def _running_cell() -> _Execution | None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None or not hasattr(shell, "kernel"):
        return None
    number, request = shell.execution_count, getattr(shell, "parent_header", {})
    return _Execution(request.get("metadata", {}).get("cellId", number), number)
