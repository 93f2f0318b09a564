"""Each subject's rows joined in order, as a layer for the live map and for figures."""

import numpy as np

from sta_core.arrays import Ints
from sta_explorer.components.shared.context import remembered
from sta_explorer.components.shared.layers import Layer
from sta_explorer.service.results.paths import paths_of, repeated_subjects
from sta_explorer.tables.cells import counted, readable
from sta_explorer.tables.dataset import Dataset

MOST_ROWS = 3000  # More would hide the map.


def subjects(dataset: Dataset | None) -> dict[str, str | None]:
    """The columns that paths can follow, each with its usual order."""
    if dataset is None or dataset.image_shape:
        return {}
    return remembered(f"subjects/{dataset.fingerprint}", lambda: repeated_subjects(dataset))


def path_layer(dataset: Dataset, subject: str | None, order: str | None) -> Layer | None:
    """`Paths` of `assets/types.d.ts`. Any column will do as the subject or the order."""
    if subject is None:
        return None
    order = order or subjects(dataset).get(subject)
    for name in filter(None, (subject, order)):
        dataset.column(name)
    paths = paths_of(dataset.table, subject, order)
    # Subjects are left out at random, and whole. One alone that is too long is thinned.
    shuffled = [paths[i] for i in np.random.default_rng(0).permutation(len(paths))]
    ends = np.cumsum([len(path.rows) for path in shuffled])
    drawn = shuffled[: max(1, int(np.searchsorted(ends, MOST_ROWS, side="right")))]
    rows = [path.rows[:: 1 + len(path.rows) // (MOST_ROWS + 1)] for path in drawn]
    captions = [
        [f"{subject} {path.subject}, {step}" for step in _steps(dataset, order, own)]
        for path, own in zip(drawn, rows, strict=True)
    ]
    title = f"{subject}, by {order}" if order else f"{subject}, in the table's order"
    layer = {"title": title, "order": order, "captions": captions}
    if not paths:
        layer["note"] = f"No {subject} has two rows to join."
    elif len(drawn) < len(paths):
        layer["note"] = f"Showing {len(drawn):,} of {counted(len(paths), 'path')}."
    return layer | {"rows": [own.tolist() for own in rows]}


def _steps(dataset: Dataset, order: str | None, rows: Ints) -> list[str]:
    if order is None:
        return [f"step {number + 1}" for number in range(len(rows))]
    return [f"{order} {readable(value)}" for value in dataset.table[order].iloc[rows]]
