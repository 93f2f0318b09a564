from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.suggest import build_dataset

ROWS = 60
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=ROWS).round(4)
PPM = RANDOM.integers(5, 40, ROWS)
EVERY_ROW = np.ones(ROWS, bool)


def cycle(*values):
    return [values[i % len(values)] for i in range(ROWS)]


def table_of(read, columns, **facts):
    return replace(read(pd.DataFrame(columns).to_csv(index=False)), **facts)


def encoded(table):
    dataset = build_dataset(table)
    fitted = Preprocessor.fit(dataset, dataset.features(dataset.default_label), EVERY_ROW)
    return fitted, fitted.transform(dataset.table)


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"rock": cycle("basalt", "shale"), "Rb": X, "Y": X**2, "Zr": -X}, "rock"),
        ({"Rb": X, "Zr": -X, "Y": PPM}, None),
        ({"species": cycle(*"ab"), "width": X, "y": X**2}, "species"),
        ({"width": X, "y": X**2}, "y"),
        ({"X1": X, "X2": -X, "Y": X**2}, "Y"),
        ({"width": X, "Y": cycle(-1, 1)}, "Y"),
        ({"width": X, "Y": cycle(*range(26))}, "Y"),
    ],
)
def test_a_measured_y_is_a_feature(build, columns, label):
    dataset = build(columns)
    assert dataset.default_label == label
    assert dataset.features(label) == [name for name in columns if name != label]


@pytest.mark.parametrize(
    ("values", "counts", "note"),
    [
        (("Oak", "oak", "oak", "elm", "ELM", "elm"), {"elm": 30, "oak": 30}, "as one value"),
        (("Yes", "Yes", "yes", "No", "No", "no"), {"No": 30, "Yes": 30}, "as one value"),
        (("M", "M", "m", "F", "F", "f"), {"F": 30, "M": 30}, "as one value"),
        (("hid", "hId"), {"hId": 30, "hid": 30}, "kept apart"),
        (("AA", "Aa", "aa"), {"AA": 20, "Aa": 20, "aa": 20}, "kept apart"),
        (("AaBb", "aabb"), {"AaBb": 30, "aabb": 30}, "kept apart"),
        (("Cy/cy", "cy/cy"), {"Cy/cy": 30, "cy/cy": 30}, "kept apart"),
        (("a", "A"), {"A": 30, "a": 30}, "kept apart"),
    ],
)
def test_classes_that_differ_in_case(build, values, counts, note):
    columns = {"x": X, "class": cycle(*values)}
    dataset = build(columns)
    assert dataset.classes("class").counts() == counts
    assert note in dataset.notes[0]
    as_written = build(columns, kinds={"class": "category"})
    assert set(as_written.classes("class").names) == set(values)


def test_long_form_is_named_as_such(build):
    long = {
        "sample": [f"s{row // 4}" for row in range(ROWS)],
        "species": np.repeat(["oak", "elm", "ash"], 20),
        "variable": cycle("length", "width", "depth", "mass"),
        "value": X,
    }
    (note,) = build(long).notes
    assert all(word in note for word in ("long form", "'sample'", "'variable'", "'value'"))
    assert not build(long | {"second": -X}).notes
    assert not build({name: long[name] for name in ("species", "variable", "value")}).notes


@pytest.mark.parametrize("stem", ["emb_", "PC", "declared "])
@pytest.mark.parametrize("others", [1, 30])
def test_a_vector_keeps_its_shape_and_its_weight_beside_other_columns(read, stem, others):
    vectors = (RANDOM.normal(size=(ROWS, 12)) / np.arange(1, 13) ** 2 / 10).round(7)
    columns = {f"{stem}{n}": values for n, values in enumerate(vectors.T)}
    blocks = {"v": tuple(columns)} if stem == "declared " else {}
    columns |= {f"count {n}": RANDOM.integers(0, 5000, ROWS) for n in range(others)}
    _, matrix = encoded(table_of(read, columns, blocks=blocks, shared_scale=bool(blocks)))
    scales = matrix[:, :12].std(axis=0) / vectors.std(axis=0)
    assert scales == pytest.approx(scales[0], rel=0.1)
    beside = matrix[:, 12:].var(axis=0).sum() / matrix[:, :12].var(axis=0).sum()
    assert beside == pytest.approx(min(others / 10, 1), rel=0.01)
