"""How points are coloured and units are shaded, as plain descriptions for `assets/map/layers.js`.

A layer's `source` names an array of the frame on show, or is `rows` or `units` for one that
brings its own `values`. With `groups` the values are codes; without, they are amounts.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from sta_core.arrays import Floats, Ints
from sta_core.model.target import CLASSES
from sta_core.surfaces import u_star_matrix
from sta_explorer.components.shared.context import remembered
from sta_explorer.components.shared.palette import (
    CLASS_COLOURS,
    DIVERGING_COLOURS,
    LEVELS,
    NEUTRAL,
    RIGHT,
    WRONG,
    class_colour,
    ordered_colours,
)
from sta_explorer.components.shared.pictures import ink_address, mosaic_address
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.training.training_data import drawn_rows
from sta_explorer.tables.cells import readable
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Kind

Layer = dict[str, Any]

COLOURS = {
    "class": "Class",
    "prediction": "Prediction",
    "correct": "Right or wrong",
    "confidence": "Confidence",
    "residual": "Residual",
    "cluster": "k-means cluster",
}
BACKGROUNDS = {
    "islands": "Islands",
    "u-matrix": "U-matrix",
    "hits": "Hits",
    "clusters": "k-means regions",
    "predicted": "Predicted class",
    "none": "None",
    "p-matrix": "P-matrix",
    "u-star": "U*-matrix",
}
MORE = {"p-matrix", "u-star"}
RELIEF = {"shade": "relief", "isRelief": True}
NEED_A_LABEL = {"class", "prediction", "correct", "confidence", "predicted"}
COLUMN, FEATURE, GENE = "column:", "feature:", "gene:"
OF_PINNED_ROW = "activation"
MOST_GROUPS = 200
PULLS = [{"name": "attracted", "colour": RIGHT}, {"name": "repelled", "colour": WRONG}]
FAINTEST_PULL = 0.01


@dataclass(frozen=True)
class Subject:
    """What layers are made from. `view` gives `None` until the run has weights."""

    dataset: Dataset
    label: str | None
    k: int | None
    view: Callable[[], RunView | None]
    is_shuffled: bool = False
    quotes_texts: bool = True
    """Whether clusters may be named by the words of a text feature."""

    @classmethod
    def of(cls, view: RunView, k: int | None) -> Self:
        return cls(view.dataset, view.settings.label, k, lambda: view, view.settings.shuffled)


def class_layer(dataset: Dataset, label: str | None) -> Layer:
    """The bands of a number get ordered colours, unless they are only two."""
    edges = () if label is None else dataset.label(label).edges
    ordered = dataset.target(label).is_number or len(edges) > 1
    return _coded("labels", label or "", groups(dataset.classes(label).names, ordered=ordered))


def choices(dataset: Dataset | None, label: str | None) -> tuple[dict[str, str], dict[str, str]]:
    target = dataset.target(label) if dataset else CLASSES
    unfit = {*target.unfit_colours, *(() if label else NEED_A_LABEL)}

    def offered(options: dict[str, str]) -> dict[str, str]:
        return {name: title for name, title in options.items() if name not in unfit}

    columns = list(dataset.table.columns) if dataset else []
    genes = dataset.genes.names if dataset and dataset.genes else []
    features = dataset.features(label) if dataset else []
    return (
        offered(COLOURS | {"class": target.title})
        | {COLUMN + name: name for name in columns}
        | {GENE + name: name for name in genes},
        offered(BACKGROUNDS) | {FEATURE + name: name for name in features},
    )


def shows(dataset: Dataset | None) -> dict[str, str]:
    has_pictures = dataset is not None and bool(dataset.image_shape or dataset.thumbnails)
    return {"rows": "Rows"} | ({"pictures": "Pictures"} if has_pictures else {})


def kept_or_first(value: str | None, options: dict[str, str]) -> str:
    return value if value in options else next(iter(options))


def groups(names: Sequence[str], *, ordered: bool = False) -> list[dict[str, str]]:
    colours = ordered_colours(len(names)) if ordered else map(class_colour, range(len(names)))
    return [{"name": name, "colour": colour} for name, colour in zip(names, colours, strict=True)]


def colour_layer(choice: str, subject: Subject) -> Layer:
    """Where the colours are no groups to name, the classes are written on the map."""
    dataset, label = subject.dataset, subject.label
    classes = class_layer(dataset, label)
    if choice.startswith(COLUMN):
        layer = _column_layer(dataset.table[choice.removeprefix(COLUMN)])
        return layer | ({"named": classes} if "ends" in layer else {})
    if choice.startswith(GENE) and dataset.genes:
        name = choice.removeprefix(GENE)
        return _amounts_layer(pd.Series(dataset.genes.values(name), name=name)) | {"named": classes}
    if choice == "cluster":
        return _from_weights(subject, lambda view: cluster_layer(view, subject))
    if choice == "correct":
        verdicts = [{"name": "right", "colour": RIGHT}, {"name": "wrong", "colour": WRONG}]
        return _coded("correct", "Prediction is", verdicts) | {"named": classes}
    if choice == "confidence":
        return _from_weights(subject, _confidence_layer) | {"named": classes}
    if choice == "residual":
        return _from_weights(subject, _residual_layer)
    if choice == "prediction":
        return classes | {"source": "predicted", "title": "Prediction"}
    if label and dataset.target(label).is_number and not subject.is_shuffled:
        numbers = _column_layer(dataset.table[dataset.label(label).column])
        return numbers | {"missing": classes["missing"], "named": classes}
    return classes


def background_layer(
    choice: str, subject: Subject, pinned: int | None = None, panel: str | None = None
) -> Layer:
    if choice == OF_PINNED_ROW:
        if pinned is None:
            return {
                "source": None,
                "note": "Click a row to pin it, and see how it activates the map.",
            }
        of_row = _pull_layer if panel == "step" else _activation_layer
        return _from_weights(subject, lambda view: of_row(view, pinned))
    if choice.startswith(FEATURE):
        name = choice.removeprefix(FEATURE)
        return _from_weights(subject, lambda view: _feature_layer(view, name))
    if choice == "clusters":
        return _from_weights(subject, lambda view: cluster_layer(view, subject))
    if choice in ("p-matrix", "u-star"):
        return _from_weights(subject, lambda view: _density_layer(view, choice))
    if choice == "predicted":
        classes = class_layer(subject.dataset, subject.label)
        return classes | {"source": "unit_classes", "title": "Predicted class"}
    if choice == "hits":
        return {"source": "hits", "title": "Rows a unit", "shade": "grey"}
    if choice == "u-matrix":
        return {"source": "u_matrix", "title": "U-matrix", **RELIEF}
    return {"source": None, "isIslands": choice == "islands"}


def _activation_layer(view: RunView, row: int) -> Layer:
    values = view.activation(row).round(5).tolist()
    return {"title": f"Activation by row {row + 1}", "values": values, "shade": "accent"}


def pull_codes(pull: Floats) -> Ints:
    """Each unit's place in `PULLS`, or -1 where the pull is faint beside the strongest."""
    return np.where(np.abs(pull) > FAINTEST_PULL * np.abs(pull).max(), pull < 0, -1)


def _pull_layer(view: RunView, row: int) -> Layer:
    codes = pull_codes(view.one_step(row).pull).tolist()
    return {"title": f"By row {row + 1}", "values": codes, "groups": PULLS}


def prototypes_layer(subject: Subject) -> Layer:
    """One picture with a tile for each unit: its prototype or, of photos, its most typical one."""

    def sheet(view: RunView) -> str:
        if thumbnails := view.dataset.thumbnails:
            typical = view.typical_rows().items()
            return mosaic_address(view.map.grid, {unit: thumbnails[row] for unit, row in typical})
        scaled = view.pipeline.projection.restore(view.map.prototypes)
        tiles = scaled.reshape(*view.map.grid.shape, *(view.dataset.image_shape or ()))
        return ink_address(np.concatenate(np.concatenate(tiles, axis=1), axis=1))

    def layer(view: RunView) -> Layer:
        address = remembered(f"sheet/{view.version}", lambda: sheet(view))
        return {"sheet": address, "isInk": view.dataset.thumbnails is None}

    return _from_weights(subject, layer)


def point_codes(layer: Layer, view: RunView) -> Ints:
    """Each row's group in a colour layer, in the order of `drawn_rows`."""
    if layer["source"] == "rows":
        return np.array(layer["values"])
    rows = drawn_rows(len(view.labels))
    labels, placement = view.shown_labels[rows], view.placed()
    if layer["source"] == "units":
        return np.array(layer["values"]).take(placement.unit[rows])
    predicted = placement.predicted[rows]
    correct = np.where(labels < 0, -1, labels != predicted)
    codes: dict[str, Ints] = {"labels": labels, "predicted": predicted, "correct": correct}
    return codes[layer["source"]]


def unit_values(layer: Layer, view: RunView) -> Any:
    """Each unit's value in a background layer."""
    match layer["source"]:
        case "u_matrix":
            return view.map.u_matrix()
        case "hits":
            return np.bincount(view.placed().unit, minlength=view.map.grid.n_units)
        case "unit_classes":
            return view.map.unit_classes()
    return np.array(layer["values"])


def renamed(layer: Layer, view: RunView, names: Mapping[int, str]) -> Layer:
    """With the names that a person gave to clusters, each by a row that it holds."""
    if not layer.get("isClusters"):
        return layer
    units = view.placed().unit
    given = {layer["values"][units[r]]: name for r, name in names.items() if 0 <= r < len(units)}
    named = [g | {"name": given.get(code, g["name"])} for code, g in enumerate(layer["groups"])]
    return layer | {"groups": named}


def unit_clusters(view: RunView, k: int | None, method: str = "kmeans") -> Ints:
    return remembered(f"clusters/{view.version}/{method}/{k}", lambda: view.clusters(k, method))


def _density_layer(view: RunView, choice: str) -> Layer:
    values = remembered(f"density/{view.version}", view.density)
    if choice == "u-star":
        values = u_star_matrix(view.map.u_matrix(), values)
    look = RELIEF if choice == "u-star" else {"shade": "accent"}
    return {"title": BACKGROUNDS[choice], "values": values.tolist(), **look}


def _coded(source: str, title: Any, entries: list[dict[str, str]], none: str = "no label") -> Layer:
    missing = {"name": none, "colour": NEUTRAL}
    return {"source": source, "title": title, "groups": entries, "missing": missing}


def _from_weights(subject: Subject, make: Callable[[RunView], Layer]) -> Layer:
    view = subject.view()
    content = {"source": "units", **make(view)} if view else {"source": None}
    return {**content, "usesWeights": True}


def cluster_layer(view: RunView, subject: Subject, method: str = "kmeans") -> Layer:
    """Their colours follow the classes', so that no colour means two things."""
    clusters = unit_clusters(view, subject.k, method).tolist()
    names = [f"cluster {number + 1}" for number in range(max(clusters) + 1)]
    if subject.quotes_texts and view.dataset.text_features(view.settings.label):
        of_rows, name = np.take(clusters, view.placed().unit), view.describer.telling_words
        words = remembered(
            f"cluster words/{view.version}/{method}/{subject.k}",
            lambda: [name(of_rows == number) for number in range(len(names))],
        )
        names = [f"{n + 1}: {own}" if own else names[n] for n, own in enumerate(words)]
    classes = view.pipeline.class_names
    entries = groups([*classes, *names])[len(classes) :]
    return _coded("units", "k-means", entries) | {"values": clusters, "isClusters": True}


def _feature_layer(view: RunView, name: str) -> Layer:
    if view.dataset.column(name).kind is Kind.text:
        return _terms_layer(view.prototypes[name])
    values = view.prototypes[name]
    if pd.api.types.is_numeric_dtype(values):
        return {"title": name, "values": values.astype(float).tolist(), "shade": "accent"}
    # The table's own categories, so that a category has one colour on points and units.
    categories = view.dataset.table[name].astype("category").cat.categories.astype(str)
    codes = categories.get_indexer(pd.Index(values.astype(str)))
    return {"title": name, "values": codes.tolist(), "groups": groups(list(categories))}


def _terms_layer(terms: "pd.Series[Any]") -> Layer:
    """Each unit's strongest term, for the terms that lead most often."""
    leading = terms.fillna("").str.partition(",")[0]
    names = leading[leading != ""].value_counts().index[: len(CLASS_COLOURS)]
    codes = names.get_indexer(pd.Index(leading))
    return {"title": terms.name, "values": codes.tolist(), "groups": groups(list(names))}


def _column_layer(column: "pd.Series[Any]") -> Layer:
    if column.dtype.kind in "iufM" and column.nunique() > LEVELS // 2:
        return _amounts_layer(column)
    counts = column.value_counts()
    kept = counts[counts > 0].head(MOST_GROUPS).sort_index().index
    rest = "other or missing" if len(kept) < column.nunique() else "missing"
    drawn = column.iloc[drawn_rows(len(column))]
    codes = pd.Index(kept.tolist()).get_indexer(pd.Index(drawn.tolist()))
    entries = groups([readable(value) for value in kept])
    return _coded("rows", column.name, entries, rest) | {"values": codes.tolist()}


def _amounts_layer(column: "pd.Series[Any]") -> Layer:
    """Between two percentiles, so that one outlier takes no colours."""
    low, high = column.quantile([0.01, 0.99], interpolation="nearest")
    if low == high:
        low, high = column.min(), column.max()
    levels = _levels(column, low, high + 1 if low == high else high, ordered_colours(LEVELS))
    return _coded("rows", column.name, [], "missing") | levels


def _confidence_layer(view: RunView) -> Layer:
    levels = _levels(view.predictions()["confidence"], 0, 1, ordered_colours(LEVELS))
    return _coded("rows", "Confidence", []) | levels


def _residual_layer(view: RunView) -> Layer:
    residuals = view.predictions()["residual"]
    reach = float(np.nan_to_num(residuals.abs().quantile(0.98))) or 1.0
    layer = _coded("rows", "Actual − predicted", [])
    return layer | _levels(residuals, -reach, reach, DIVERGING_COLOURS)


def _levels(column: "pd.Series[Any]", low: Any, high: Any, colours: Sequence[str]) -> Layer:
    """Amounts in equal steps."""
    drawn = column.iloc[drawn_rows(len(column))]
    drawn = drawn if column.dtype.kind == "M" else drawn.astype(float)
    share = ((drawn - low) / (high - low)).to_numpy(dtype=float, na_value=np.nan)
    codes = np.clip(np.floor(share * len(colours)), 0, len(colours) - 1)
    return {
        "values": np.nan_to_num(codes, nan=-1).astype(int).tolist(),
        "groups": [{"name": "", "colour": colour} for colour in colours],
        "ends": [readable(low, 3), readable(high, 3)],
    }
