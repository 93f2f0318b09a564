"""The data sets that come with the product."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sta_core.imports import one_at_a_time
from sta_explorer.folders import BUNDLED_DATA
from sta_explorer.tables.bundled.activity import has_activity, read_activity
from sta_explorer.tables.bundled.activity_subjects import uci_subjects
from sta_explorer.tables.cells import listing
from sta_explorer.tables.dataset import Column, Dataset, Kind, Label, PaperSettings, Role
from sta_explorer.tables.drafts import drafting
from sta_explorer.tables.encoders.pictures import FEATURES_VERSION
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import read_table
from sta_explorer.tables.suggest import Choices, build_dataset
from sta_explorer.tables.suggest.label_values import make_label
from sta_explorer.tables.table import Table, load_table, save_table

MOST_NUMBER_LABELS = 30


@dataclass(frozen=True)
class Entry:
    title: str
    description: str
    credit: str
    paper: PaperSettings | None
    # Is given the data folder or, if it `caches`, the cache folder.
    build: Callable[[Path | None], Dataset]
    caches: bool = False


def load_dataset(name: str, data_dir: Path | None = None, cache_dir: Path | None = None) -> Dataset:
    """Load a set of the catalog.

    The activity data is looked for in `data_dir`. The pictures' features are kept in `cache_dir`.
    """
    if name not in CATALOG:
        raise InputError(f"There is no data set {name!r}. Choose from {listing(list(CATALOG))}.")
    entry = CATALOG[name]
    return replace(
        entry.build(cache_dir if entry.caches else data_dir),
        title=entry.title,
        description=entry.description,
        credit=entry.credit,
        paper=entry.paper,
    )


def needs_download(name: str, data_dir: Path | None) -> bool:
    return name == "activity" and not has_activity(data_dir)


def _dataset(
    table: pd.DataFrame, labels: Sequence[Label], shown: Sequence[str] = (), **traits: Any
) -> Dataset:
    """Every column is a feature, but for the `shown` ones and those that hold classes."""
    roles = {label.column: (Role.label, "A label") for label in labels if not label.edges}
    roles |= dict.fromkeys(shown, (Role.shown, "Describes the row, and is not a measurement"))
    columns = tuple(
        Column(
            name,
            Kind.category if isinstance(dtype, pd.CategoricalDtype) else Kind.number,
            *roles.get(name, (Role.feature, "A measurement")),
            missing=missing,
        )
        for name, dtype, missing in zip(
            table.columns, table.dtypes, table.isna().sum(), strict=True
        )
    )
    dataset = Dataset(title="", table=table, columns=columns, labels=tuple(labels), **traits)
    return replace(dataset, number_labels=_number_labels(dataset))


def _number_labels(dataset: Dataset) -> tuple[Label, ...]:
    """One for each measurement, unless they are too many to choose among, as pixels are."""
    taken = {label.column for label in dataset.labels}
    names = [name for name in dataset.features(None) if name not in taken]
    if len(names) > MOST_NUMBER_LABELS:
        return ()
    return tuple(
        make_label(name, dataset.table[name], Kind.number, None, is_said_to_be_number=True)
        for name in names
    )


def _category(codes: NDArray[np.integer], names: Sequence[object]) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index([str(name) for name in names])))


def _clusters(_: Path | None, *, order: tuple[str, str]) -> Dataset:
    centres = np.array([(0, 0, 0), (1.5, 1, 0), (6, 0, 4), (0, 7, 5)])
    cluster = np.repeat(np.arange(4), 100)
    # RandomState's stream is frozen, so every NumPy version gives these same rows.
    points = centres[cluster] + np.random.RandomState(0).normal(scale=0.7, size=(400, 3))
    table = pd.DataFrame(points.round(4), columns=["x", "y", "z"])
    table["three classes"] = _category(np.minimum(cluster, 2), "ABC")
    table["four classes"] = _category(cluster, "ABCD")
    return _dataset(table, [Label(name, name) for name in order], stratify_by="four classes")


def _clinics(_: Path | None) -> Dataset:
    """Each clinic's instrument shifts every test, and the diagnosis follows the clinic alone."""
    random, clinic = np.random.RandomState(0), np.arange(600) % 3
    tests = random.normal(scale=1.5, size=(3, 8))[clinic] + random.normal(10, size=(600, 8))
    table = pd.DataFrame(tests.round(2), columns=[f"test {number}" for number in range(1, 9)])
    is_ill = random.random_sample(600) < np.array([0.9, 0.1, 0.15])[clinic]
    table["diagnosis"] = _category(is_ill.astype(int), ("well", "ill"))
    table["clinic"] = _category(clinic, ("north", "south", "west"))
    return _dataset(table, [Label(name, name) for name in ("diagnosis", "clinic")])


def _from_scikit_learn(name: str, label: str, class_names: Sequence[object] = ()) -> pd.DataFrame:
    with one_at_a_time:
        from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    table = pd.DataFrame(bunch.data, columns=bunch.feature_names)
    table[label] = _category(bunch.target, class_names or bunch.target_names)
    return table


def _iris(_: Path | None) -> Dataset:
    # A copy of scikit-learn's, so that a server's first map need not wait for that import.
    table = pd.read_csv(BUNDLED_DATA / "iris.csv", dtype={"species": "category"})
    return _dataset(table, [Label("species", "species")])


def _wine(_: Path | None) -> Dataset:
    table = _from_scikit_learn("wine", "cultivar", [f"cultivar {number}" for number in (1, 2, 3)])
    return _dataset(table, [Label("cultivar", "cultivar")])


def _digits(_: Path | None) -> Dataset:
    table = _from_scikit_learn("digits", "digit")
    table["even or odd"] = _category(table["digit"].cat.codes.to_numpy() % 2, ("even", "odd"))
    labels = [Label(name, name) for name in ("digit", "even or odd")]
    return _dataset(table, labels, image_shape=(8, 8))


def _bupa(_: Path | None) -> Dataset:
    table = pd.read_csv(BUNDLED_DATA / "bupa.csv", dtype={"selector": "category"})
    selector = Label(
        "selector",
        "selector",
        note="The paper uses selector as the class, but UCI says that it is a train/test flag, "
        "not a diagnosis.",
    )
    drinks = Label(
        "drinks >= 3",
        "drinks",
        note="Three or more half-pints a day. With this label, drinks is not a feature.",
        edges=(3.0,),
    )
    return _dataset(table, [selector, drinks])


def _penguins(_: Path | None) -> Dataset:
    names = ["species", "island", "sex"]
    table = pd.read_csv(BUNDLED_DATA / "penguins.csv", dtype=dict.fromkeys(names, "category"))
    return _dataset(table, [Label(name, name) for name in names], shown=["year"])


def _vehicle(_: Path | None) -> Dataset:
    table = pd.read_csv(BUNDLED_DATA / "vehicle.csv", dtype={"type": "category"})
    return _dataset(table, [Label("type", "type")])


def _mnist(_: Path | None) -> Dataset:
    with np.load(BUNDLED_DATA / "mnist.npz") as arrays:
        pixels = np.concatenate([arrays["X_train"], arrays["X_test"]])
        train_digits, test_digits = arrays["y_train"], arrays["y_test"]
    names = [f"pixel_{row}_{column}" for row in range(28) for column in range(28)]
    table = pd.DataFrame(pixels, columns=names)
    table["digit"] = _category(np.concatenate([train_digits, test_digits]), range(10))
    return _dataset(
        table,
        [Label("digit", "digit")],
        image_shape=(28, 28),
        own_test_rows=np.arange(len(table)) >= len(train_digits),
    )


def _activity(data_dir: Path | None) -> Dataset:
    table, test_rows = read_activity(data_dir)
    if "subject" not in table and (known := uci_subjects(table["activity"].cat.codes.to_numpy())):
        table["subject"] = known[0]
        test_rows = known[1] if test_rows is None else test_rows
    return _dataset(
        table,
        [Label("activity", "activity")],
        shown=["subject"],
        own_test_rows=test_rows,
        group="subject" if "subject" in table else None,
    )


def _pictures_table(cache_dir: Path | None) -> Table:
    """Measuring them is slow, so the table is kept if it can be."""
    source = BUNDLED_DATA / "pictures.zip"
    if cache_dir is None:
        return read_table(source)
    checksum = hashlib.sha256(source.read_bytes()).hexdigest()[:12]
    kept = cache_dir / f"pictures-{FEATURES_VERSION}-{checksum}"
    with suppress(InputError):
        return load_table(kept)
    table = read_table(source)
    with suppress(OSError), drafting(kept) as draft:
        save_table(table, draft)
    return table


def _pictures(cache_dir: Path | None) -> Dataset:
    table = _pictures_table(cache_dir)
    # The name leads, since it is what people call a row by.
    frame = table.frame.drop(columns="codepoints")
    frame.insert(0, "name", frame.pop("name"))
    return build_dataset(replace(table, frame=frame), Choices(labels=["category", "subcategory"]))


_GENERATED = "Generated from the description in Hartono (2020)"

CATALOG: dict[str, Entry] = {
    "vehicle": Entry(
        "Vehicles",
        "846 silhouettes of a bus, a van and two cars, each with 18 measures of its shape.",
        "The Turing Institute, Glasgow; UCI data set 149; CC BY 4.0",
        None,
        _vehicle,
    ),
    "three-clusters": Entry(
        "Three clusters",
        "400 points in four blobs. Two blobs overlap, and two distant ones share a label.",
        _GENERATED,
        PaperSettings((10, 10), 20, 2),
        partial(_clusters, order=("three classes", "four classes")),
    ),
    "four-clusters": Entry(
        "Four clusters",
        "The same 400 points, with a label for each of the four blobs.",
        _GENERATED,
        PaperSettings((10, 10), 20, 2),
        partial(_clusters, order=("four classes", "three classes")),
    ),
    "iris": Entry(
        "Iris",
        "150 flowers of three species, with four measurements each.",
        "Anderson and Fisher, through scikit-learn",
        PaperSettings((12, 12), 20, 2),
        _iris,
    ),
    "bupa": Entry(
        "Bupa liver",
        "Five blood tests and the daily drinks of 345 men. The classes overlap heavily.",
        "BUPA Medical Research, donated by R. S. Forsyth; UCI data set 60",
        PaperSettings((20, 20), 20, 1),
        _bupa,
    ),
    "activity": Entry(
        "Human activity",
        "10,299 smartphone recordings of six activities, with 561 motion features.",
        "Anguita et al.; UCI data set 240; not for commercial use",
        PaperSettings((10, 10), 20, 4),
        _activity,
    ),
    "mnist": Entry(
        "MNIST",
        "70,000 handwritten digits of 28 × 28 pixels.",
        "LeCun, Cortes and Burges; CC BY-SA 3.0",
        PaperSettings((30, 30), 100, 2),
        _mnist,
    ),
    "digits": Entry(
        "Digits",
        "1,797 handwritten digits of 8 × 8 pixels.",
        "Alpaydin and Kaynak, through scikit-learn",
        PaperSettings((15, 15), 20, 2),
        _digits,
    ),
    "wine": Entry(
        "Wine",
        "178 wines from three cultivars, with 13 chemical measurements.",
        "Forina et al., through scikit-learn",
        PaperSettings((10, 10), 20, 2),
        _wine,
    ),
    "penguins": Entry(
        "Penguins",
        "344 penguins with four measurements, labelled by species, island and sex.",
        "Gorman, Williams and Fraser; Horst, Hill and Gorman; CC0",
        None,
        _penguins,
    ),
    "clinics": Entry(
        "Three clinics",
        "600 made-up patients with eight tests each, a diagnosis, and the clinic that saw them.",
        "Generated",
        None,
        _clinics,
    ),
    "pictures": Entry(
        "Pictures",
        "953 small pictures in ten categories, each with its keywords.",
        "Microsoft's Fluent Emoji Flat, MIT; keywords from Unicode CLDR, through emojibase",
        PaperSettings((15, 15), 20, 2),
        _pictures,
        caches=True,
    ),
}
