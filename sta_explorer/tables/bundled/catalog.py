"""The data sets that come with the product. data/catalog.toml describes them."""

import hashlib
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from sta_core.imports import one_at_a_time
from sta_explorer.folders import BUNDLED_DATA
from sta_explorer.tables.bundled.activity import has_activity, read_activity
from sta_explorer.tables.cells import listing
from sta_explorer.tables.dataset import Dataset, PaperSettings
from sta_explorer.tables.drafts import drafting
from sta_explorer.tables.encoders.pictures import FEATURES_VERSION
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import read_table
from sta_explorer.tables.schema import Column, Kind, Label, Role
from sta_explorer.tables.suggest import Choices, build_dataset
from sta_explorer.tables.suggest.label_values import make_label
from sta_explorer.tables.table import Table, load_table, save_table

# More measurements, such as pixels, are too many to choose a label among.
MOST_NUMBER_LABELS = 30


class Entry(BaseModel, extra="forbid"):
    title: str
    description: str
    credit: str
    labels: list[str | Label]
    shown: list[str] = []
    paper: PaperSettings | None = None
    stratify_by: str | None = None
    image_shape: tuple[int, int] | None = None


_DESCRIBED = tomllib.loads((BUNDLED_DATA / "catalog.toml").read_text(encoding="utf-8"))
CATALOG = {name: Entry(**about) for name, about in _DESCRIBED.items()}


def load_dataset(name: str, data_dir: Path | None = None, cache_dir: Path | None = None) -> Dataset:
    """The activity data is looked for in `data_dir`. Pictures' features are kept in `cache_dir`."""
    if name not in CATALOG:
        raise InputError(f"There is no data set {name!r}. Choose from {listing(list(CATALOG))}.")
    traits: dict[str, Any] = dict(CATALOG[name])
    labels = [Label(n, n) if isinstance(n, str) else n for n in traits.pop("labels")]
    roles = {label.column: (Role.label, "A label") for label in labels if not label.edges}
    shown = traits.pop("shown")
    if name == "pictures":
        return replace(build_dataset(_pictures(cache_dir), Choices(labels=list(roles))), **traits)
    if name == "activity":
        table, traits["own_test_rows"] = read_activity(data_dir)
        traits["group"] = "subject" if "subject" in table else None
    elif name == "mnist":
        table, traits["own_test_rows"] = _mnist()
    elif name in _MADE:
        table = _MADE[name]()
    else:  # Iris is a copy of scikit-learn's, so that a first map need not wait for that import.
        table = pd.read_csv(BUNDLED_DATA / f"{name}.csv", dtype=dict.fromkeys(roles, "category"))
    roles |= dict.fromkeys(shown, (Role.shown, "Describes the row, and is not a measurement"))
    kinds = [Kind.category if dtype == "category" else Kind.number for dtype in table.dtypes]
    columns = tuple(
        Column(n, kind, *roles.get(n, (Role.feature, "A measurement")), missing)
        for n, kind, missing in zip(table.columns, kinds, table.isna().sum(), strict=True)
    )
    numbers = table.columns.difference([*roles, *(label.column for label in labels)], sort=False)
    traits["number_labels"] = tuple(
        make_label(name, table[name], Kind.number, None, is_said_to_be_number=True)
        for name in (numbers if len(numbers) <= MOST_NUMBER_LABELS else ())
    )
    return Dataset(table=table, columns=columns, labels=tuple(labels), **traits)


def needs_download(name: str, data_dir: Path | None) -> bool:
    return name == "activity" and not has_activity(data_dir)


def _category(codes: np.ndarray, names: Sequence[object]) -> Any:
    return pd.Categorical.from_codes(codes, pd.Index([str(name) for name in names]))


def _clusters() -> pd.DataFrame:
    centres = np.array([(0, 0, 0), (1.5, 1, 0), (6, 0, 4), (0, 7, 5)])
    cluster = np.repeat(np.arange(4), 100)
    # RandomState's stream is frozen, so every NumPy version gives these same rows.
    points = centres[cluster] + np.random.RandomState(0).normal(scale=0.7, size=(400, 3))
    table = pd.DataFrame(points.round(4), columns=["x", "y", "z"])
    table["three classes"] = _category(np.minimum(cluster, 2), "ABC")
    table["four classes"] = _category(cluster, "ABCD")
    return table


def _clinics() -> pd.DataFrame:
    """Each clinic's instrument shifts every test, and the diagnosis follows the clinic alone."""
    random, clinic = np.random.RandomState(0), np.arange(600) % 3
    tests = random.normal(scale=1.5, size=(3, 8))[clinic] + random.normal(10, size=(600, 8))
    is_ill = random.random_sample(600) < np.array([0.9, 0.1, 0.15])[clinic]
    return pd.DataFrame(tests.round(2), columns=[f"test {n}" for n in range(1, 9)]).assign(
        diagnosis=_category(is_ill.astype(int), ("well", "ill")),
        clinic=_category(clinic, ("north", "south", "west")),
    )


def _from_scikit_learn(name: str, label: str, class_names: Sequence[object]) -> pd.DataFrame:
    with one_at_a_time:
        from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    table = pd.DataFrame(bunch.data, columns=bunch.feature_names)
    return table.assign(**{label: _category(bunch.target, class_names)})


def _digits() -> pd.DataFrame:
    table = _from_scikit_learn("digits", "digit", range(10))
    table["even or odd"] = _category(table["digit"].cat.codes.to_numpy() % 2, ("even", "odd"))
    return table


def _mnist() -> tuple[pd.DataFrame, np.ndarray]:
    names = [f"pixel_{row}_{column}" for row in range(28) for column in range(28)]
    with np.load(BUNDLED_DATA / "mnist.npz") as arrays:
        table = pd.DataFrame(np.concatenate([arrays["X_train"], arrays["X_test"]]), columns=names)
        table["digit"] = _category(np.concatenate([arrays["y_train"], arrays["y_test"]]), range(10))
        return table, np.arange(len(table)) >= len(arrays["y_train"])


def _pictures(cache_dir: Path | None) -> Table:
    """Measuring them is slow, so the table is kept if it can be."""
    source, table = BUNDLED_DATA / "pictures.zip", None
    checksum = hashlib.sha256(source.read_bytes()).hexdigest()[:12]
    if kept := cache_dir and cache_dir / f"pictures-{FEATURES_VERSION}-{checksum}":
        with suppress(InputError):
            table = load_table(kept)
    if table is None:
        table = read_table(source)
        if kept:
            with suppress(OSError), drafting(kept) as draft:
                save_table(table, draft)
    # The name leads, since it is what people call a row by.
    others = table.frame.columns.drop(["name", "codepoints"])
    return replace(table, frame=table.frame[["name", *others]])


_MADE: dict[str, Callable[[], pd.DataFrame]] = {
    "three-clusters": _clusters,
    "four-clusters": _clusters,
    "clinics": _clinics,
    "digits": _digits,
    "wine": lambda: _from_scikit_learn("wine", "cultivar", [f"cultivar {n}" for n in (1, 2, 3)]),
}
