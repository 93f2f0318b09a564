"""Starts the workers, the service and the listener, and stops them in order."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from sta_core.imports import one_at_a_time
from sta_explorer.service.machine import usual_workers
from sta_explorer.service.scheduling.workers import LocalWorkers, Workers
from sta_explorer.service.state.folders import is_loopback
from sta_explorer.service.state.sizes import as_size
from sta_explorer.tables.errors import InputError
from sta_explorer.web.addresses import local_url, network_url
from sta_explorer.web.listener import answering, listen
from sta_explorer.web.peers import can_tell_users_apart

if TYPE_CHECKING:
    from sta_explorer.service.runs import Runs
    from sta_explorer.web.watch_route import Shown

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ServerOptions:
    """Those of `sta serve`."""

    state_dir: Path
    host: str = "127.0.0.1"
    port: int = 0
    url_prefix: str = ""
    public_url: str | None = None
    require_token: bool = False
    data_dir: Path | None = None
    quota: float = float("inf")
    memory: int | None = None
    workers: int | None = None
    scheduler: str | None = None
    prepare_lessons: bool = False
    label_dir: Path | None = None
    notebook_views: dict[str, "Shown"] | None = None
    """Makes it a kernel's server, whose pages note here what they show."""

    @property
    def prefix(self) -> str:
        return self.url_prefix or urlsplit(self.public_url or "").path.rstrip("/")

    @property
    def always_needs_token(self) -> bool:
        is_shared = self.url_prefix or self.public_url or self.data_dir
        is_private = is_loopback(self.host) and can_tell_users_apart()
        return self.require_token or bool(is_shared) or not is_private


@dataclass(frozen=True)
class Server:
    url: str
    """For the user's own scripts: with the token only if they need it."""
    link: str
    """For a browser: always with the token."""
    port: int
    token: str
    runs: "Runs"
    thread: threading.Thread


@contextmanager
def serving(options: ServerOptions) -> Iterator[Server]:
    """A server that answers from background threads until the block ends."""
    with ExitStack() as stack:
        listener = stack.enter_context(listen(options.host, options.port))
        workers = stack.enter_context(closing(_start_workers(options)))
        # Imported once the workers are starting, so that they and the server load side by side.
        from sta_explorer.components.learn.page import prepare_lessons
        from sta_explorer.components.shared.context import Invitation
        from sta_explorer.service.runs import Runs
        from sta_explorer.web.access import Access, NotebookAccess, stored_token
        from sta_explorer.web.factory import create_app

        runs = Runs(
            options.state_dir,
            data_dir=options.data_dir,
            workers=workers,
            quota=options.quota,
            memory=options.memory,
            label_dir=options.label_dir,
        )
        stack.callback(runs.close)
        token, port = stored_token(options.state_dir), listener.getsockname()[1]
        place = options.host, port, options.prefix
        invitation = Invitation(token, options.public_url, network_url(*place))
        private = None if options.always_needs_token else listener.getsockname()[:2]
        access = Access(invitation, private)
        prefix = options.prefix
        if options.notebook_views is not None:
            access, prefix = NotebookAccess(invitation), f"/{token}"
        app = create_app(runs, access, options.notebook_views)
        thread = stack.enter_context(answering(app, listener, prefix, access.check))
        stack.callback(runs.changes.announce_all)
        if options.prepare_lessons:
            prepare_lessons(runs)
        used = as_size(runs.disk_usage.used()), workers.count()
        logger.info("State in %s: %s used. Workers: %d", options.state_dir, *used)
        threading.Thread(target=_import_the_rest, daemon=True).start()
        root = options.public_url or local_url(*place)
        link = f"{root}?token={token}"
        yield Server(root if private else link, link, port, token, runs, thread)


def _start_workers(options: ServerOptions) -> Workers:
    if options.scheduler is None:
        return LocalWorkers(options.workers or usual_workers())
    if find_spec("distributed") is None:
        raise InputError('--scheduler needs the dask extra: pip install ".[dask]".')
    from sta_explorer.service.scheduling.dask_workers import DaskWorkers

    return DaskWorkers(options.scheduler)


def _import_the_rest() -> None:
    """While the first page loads its scripts, so that its overlays need not wait for this."""
    with one_at_a_time:
        import sklearn.cluster
        import sklearn.datasets  # noqa: F401
