"""The process that serves a kernel's views, and leaves nothing behind."""

import logging
import shutil
import signal
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
import psutil
from filelock import FileLock

from sta_core.arrays import Ints
from sta_explorer.api.calls import Caller, answer_call
from sta_explorer.api.placed_rows import PlacedRows
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.uploads import upload_of
from sta_explorer.service.results.run_view import CLUSTER_COUNT
from sta_explorer.service.settings import SETTINGS, RunSettings
from sta_explorer.service.state.database import DATABASE_FILE, shared_database
from sta_explorer.service.state.folders import notebook_labels_in, usual_state_dir
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, Table
from sta_explorer.tables.parts import own_index, whole_rows
from sta_explorer.web.access import NOTEBOOK_PERSON
from sta_explorer.web.server import Server, ServerOptions, serving
from sta_explorer.web.watch_route import Shown

FOLDER_PREFIX = "sta-notebook-"
CHECK_SECONDS = 0.5


def serve_kernel(kernel_id: int, asked: Connection, borrow: Caller) -> None:
    logging.disable(logging.WARNING)  # What it prints lands in whichever cell ran last.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    with tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX, ignore_cleanup_errors=True) as folder:
        _remove_abandoned(Path(folder))
        shown: dict[str, Shown] = {}
        options = ServerOptions(
            state_dir=Path(folder), label_dir=_label_dir(), notebook_views=shown
        )
        with serving(options) as server, suppress(EOFError, OSError, psutil.NoSuchProcess):
            kernel, views = psutil.Process(kernel_id), _Views(server, shown, borrow)
            # The kernel's forks can hold the pipe open after it has gone.
            while kernel.status() != psutil.STATUS_ZOMBIE:
                if asked.poll(CHECK_SECONDS):
                    answer_call(asked, views)


def _label_dir() -> Path | None:
    """Labels outlast the kernel, in a folder that all of the user's notebooks share."""
    folder = notebook_labels_in(usual_state_dir())
    try:
        shared_database(folder).close()
    except InputError as error:
        print(f"{error} Labels that you assign will end with this kernel.", file=sys.stderr)
        return None
    return folder


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def _remove_abandoned(own: Path) -> None:
    """Those of servers that were killed too. A live one is locked before it has a database."""
    for folder in own.parent.glob(f"{FOLDER_PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == own.stat().st_uid and (folder / DATABASE_FILE).exists():
                with FileLock(folder / "lock", blocking=False):
                    pass
                shutil.rmtree(folder)


class _Views:
    """What the kernel can ask. A view goes by its key, which its page sends with what it shows."""

    def __init__(self, server: Server, shown: dict[str, Shown], borrow: Caller) -> None:
        self._server, self._runs, self._shown, self._borrow = server, server.runs, shown, borrow
        self._sources: dict[str, str] = {}

    def port(self) -> int:
        return self._server.port

    def open(
        self, key: str, title: str, is_bundled: bool, layout: Layout, values: Mapping[str, Any]
    ) -> str:
        settings = RunSettings.parse({**values, "data": title})
        uploads = self._runs.datasets.uploads
        if is_bundled and layout != Layout():
            raise InputError(f"Options for reading a file do not apply to the data set {title}.")
        self._sources[key] = title
        if not is_bundled:
            upload = uploads.lend(NOTEBOOK_PERSON, title, partial(self._borrowed_table, key))
            self._sources[key] = upload.id
            settings = settings.model_copy(update={"data": uploads.name(upload, layout)})
        dataset, settings = self._runs.resolve(settings)
        if not is_bundled:
            uploads.add_to_list(NOTEBOOK_PERSON, settings.data)
        view = settings.differences(dataset) | {"notebook": key}
        self._shown[key] = Shown(view=view)
        return f"/{self._server.token}/?{urlencode(view)}"

    def close(self, key: str) -> None:
        self._shown.pop(key, None)
        if upload := upload_of(self._sources.pop(key, "")):
            self._runs.datasets.uploads.lent.pop(upload)
            self._runs.history.delete_upload(NOTEBOOK_PERSON, upload)

    def selection(self, key: str) -> list[int]:
        """Places in the whole table, of which the page may show a part."""
        page = self._page(key)
        dataset, only = self._runs.datasets.dataset(page.view["data"]), page.view.get("only")
        places = whole_rows(dataset.part(only) if only else dataset)
        return [int(places[row]) for row in sorted(set(page.selection)) if row < len(places)]

    def selected_rows(self, key: str) -> pd.DataFrame:
        dataset = self._runs.datasets.dataset(self._page(key).view["data"])
        return PlacedRows.of(dataset.table.iloc[self.selection(key)], dataset).rows

    def rows(self, key: str) -> tuple[PlacedRows, Ints] | None:
        """With their places in the whole table. None while the map trains."""
        view = self._page(key).view
        settings = RunSettings.parse({name: view[name] for name in SETTINGS if name in view})
        run = self._runs.join(NOTEBOOK_PERSON, settings, tab=key).id
        report = self._runs.report(NOTEBOOK_PERSON, run)
        if report["status"] == "failed":
            raise InputError(report["error"])
        if report["status"] in ("paused", "cancelled"):
            self._runs.resume(NOTEBOOK_PERSON, run, tab=key)
        if report["status"] != "done":
            return None
        names = self._runs.labelling.cluster_names(NOTEBOOK_PERSON, settings.data, settings.only)
        result = replace(self._runs.result(run), cluster_names=names)
        k = CLUSTER_COUNT.whole_number(view["k"]) if view.get("k", "auto") != "auto" else None
        placed = PlacedRows.of(result.rows(k), result.dataset)
        return placed.under(own_index(None, result.dataset)), whole_rows(result.dataset)

    def _page(self, key: str) -> Shown:
        if key not in self._shown:
            raise InputError("This view is closed. Call explore again.")
        data = (shown := self._shown[key]).view.get("data", "")
        if (upload_of(data) or data) != self._sources[key]:
            raise InputError("The page now shows other data. Choose this view's data there again.")
        return shown

    def _borrowed_table(self, key: str, reading: Reading) -> Table:
        lent: tuple[Table, list[str] | None] = self._borrow("table", key, reading)
        table, names = lent
        ask = partial(self._borrow, "of_genes", key, reading)
        return table if names is None else replace(table, genes=_KernelGenes(names, ask))


@dataclass(frozen=True)
class _KernelGenes:
    names: Sequence[str]
    ask: partial[Any]

    def values(self, name: str) -> Any:
        return self.ask("values", name)

    def contrast(self, chosen: Any) -> Any:
        return self.ask("contrast", chosen)
