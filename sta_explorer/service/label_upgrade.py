"""Version 2 kept labels by row number, under a digest of their table. This gives them row keys."""

import logging
from collections.abc import Iterator
from contextlib import suppress

from sta_explorer.service.errors import unless_disk_full
from sta_explorer.service.inputs.datasets import Datasets
from sta_explorer.service.settings import digest
from sta_explorer.service.state.database import Database
from sta_explorer.service.state.label_store import Subject
from sta_explorer.tables.bundled.catalog import CATALOG
from sta_explorer.tables.dataset import OWN_LABEL
from sta_explorer.tables.errors import InputError

logger = logging.getLogger(__name__)


def attach_stored_labels(database: Database, datasets: Datasets) -> None:
    """For a server that is starting. Labels whose table cannot be read wait for the next start."""
    matching, waiting = datasets.labels, datasets.labels.store.unattached()
    for upload in {row["former_upload"] for row in waiting}:
        sets = [row for row in waiting if row["former_upload"] == upload]
        for data in _data_names(database, upload):
            with suppress(InputError), unless_disk_full():
                for former, subject in _former_subjects(datasets, data, upload):
                    for row in [row for row in sets if row["former_subject"] == former]:
                        table, keys = matching.keyed(datasets.cells(data))
                        matching.store.attach(row["id"], subject, table, keys)
                        sets.remove(row)
            if not sets:
                break
        else:
            logger.warning("Some labels are kept aside, as their table cannot be read.")


def _data_names(database: Database, upload: str | None) -> list[str]:
    """The layouts come first: the file may never have been read without one."""
    if upload is None:
        return list(CATALOG)
    layouts = database.execute("SELECT id FROM layouts WHERE upload = ?", upload)
    return [*(f"{upload}-{row['id']}" for row in layouts), upload]


def _former_subjects(
    datasets: Datasets, data: str, upload: str | None
) -> Iterator[tuple[str, Subject]]:
    dataset, source, reading = datasets.dataset(data), datasets.cells(data).source, ""
    if upload:
        reading = datasets.uploads.find(data)[1].reading.model_dump_json(exclude_defaults=True)
    for label in dataset.offering(OWN_LABEL).labels:
        facts = reading, len(dataset.table), label.column, label.edges, label.is_number
        yield digest(upload or data, *facts), Subject(label, dataset.title, source)
