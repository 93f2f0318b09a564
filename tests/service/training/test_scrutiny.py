"""What the searches find in relatives of the tables that fool a split of single rows."""

import numpy as np
import pandas as pd
import pytest

from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.scrutiny import scrutinise
from sta_explorer.tables.suggest import Choices, build_dataset
from sta_explorer.tables.table import Table

ROWS = np.arange(360)
RANDOM = np.random.default_rng(0)
NOISE, CENTRES = RANDOM.normal(size=(2, 360, 8))
LUCK = RANDOM.random(360)
AGE = RANDOM.integers(20, 80, 360)
BY_AGE = NOISE + (AGE[:, None] - 50) / 15 * CENTRES[0]
WALK = NOISE.cumsum(axis=0) / 5 + CENTRES / 10
SITE, KIT = ROWS % 2, ROWS // 2 % 2
DAYS = pd.date_range("2031-01-01", periods=360).astype("str")


def alike(groups):
    return CENTRES[groups] + NOISE / 3


def words(codes):
    return np.array(["north", "south", "east", "west"])[codes]


# The label, the features, the other columns, and what is to be found.
RELATIVES = {
    "four animals in each class, numbered afresh": (
        ROWS // 180, alike(ROWS // 45), {"x": ROWS // 45 % 4 + 1}, ["values x"]
    ),
    "four subjects inside an id": (
        ROWS % 2, alike(ROWS % 4), {"x": [f"rec_S{n % 4}_{n}" for n in ROWS]}, ["stem x"]
    ),
    "patients known only by their weight": (
        LUCK[ROWS // 12] > 0.5, alike(ROWS // 12), {"x": 70 + NOISE[ROWS // 12, 0]}, ["values x"]
    ),
    "a clock that ticks unevenly": (ROWS // 20 % 2, WALK, {"x": LUCK.cumsum()}, ["stretches x"]),
    "subjects who each recorded several spells": (
        ROWS // 10 % 2, alike(ROWS // 10), {"x": ROWS // 30 + 1}, ["values x"]
    ),
    "a site, and a reading that repeats it": (
        LUCK < 0.2 + 0.6 * SITE, NOISE + CENTRES[SITE], {"w": 2.5 * SITE, "x": words(SITE)},
        ["confounded x"],
    ),
    "days written day first": (
        LUCK[ROWS // 12] > 0.5, WALK, {"x": pd.to_datetime(DAYS).strftime("%d.%m.%Y")},
        ["stretches x"],
    ),
    "a date in three columns": (
        LUCK[ROWS // 9] > 0.5, alike(ROWS // 9),
        {"day": ROWS % 45 + 1, "half": ROWS // 45 % 2, "year": ROWS // 90},
        ["stretches year half day"],
    ),
    "two stations that record at once": (
        LUCK[ROWS // 20] > 0.5, WALK, {"w": words(ROWS // 180), "x": DAYS[ROWS % 180]},
        ["stretches w x"],
    ),
    "wells, by their plate, row and column": (
        LUCK[ROWS // 6] > 0.5, alike(ROWS // 6),
        {"v": ROWS // 120, "w": ROWS // 30 % 4, "x": ROWS // 6 % 5}, ["values v w x"],
    ),
    "a visit and a subject in one run of digits": (
        LUCK[ROWS // 9] > 0.5, alike(ROWS // 9), {"x": [f"V{n % 9}{n // 9:02}" for n in ROWS]},
        ["letters x"],
    ),
    "two stations, and a row that names neither": (
        LUCK[ROWS // 20] > 0.5, WALK,
        {"w": [None, *words(ROWS // 180)[1:]], "x": DAYS[ROWS % 180]}, ["stretches w x"],
    ),
    "a score of each subject, from which its label was cut": (
        LUCK[ROWS // 18] > 0.5, alike(ROWS // 18), {"w": ROWS // 18, "x": LUCK[ROWS // 18]},
        ["values w", "leak x"],
    ),
    "rest, task and rest": (ROWS // 120 % 2, WALK, {"x": DAYS}, ["inseparable x"]),
    "a trait of each subject, whose label is luck": (
        LUCK[ROWS // 12] > 0.5, alike(ROWS // 12), {"w": ROWS // 12, "x": CENTRES[ROWS // 12, 0]},
        ["values w"],
    ),
    "before and after a day": (ROWS // 180, WALK, {"x": DAYS}, ["inseparable x"]),
    "classes from two periods, with no drift": (
        ROWS // 180, NOISE + ROWS[:, None] // 180, {"x": DAYS}, []
    ),
    "numbered batches of one class each": (
        ROWS % 2, alike(ROWS % 4), {"x": ROWS % 4 + 1}, ["leak x", "inseparable x"]
    ),
    "an age": (AGE + 40 * LUCK > 70, BY_AGE, {"x": AGE}, ["confounded x"]),
    "an age, and a true effect": (
        (ill := AGE + 40 * LUCK > 70), BY_AGE + ill[:, None] * CENTRES[1], {"x": AGE}, []
    ),
    "measures of one thing": (SITE, NOISE / 6 + (CENTRES[:, 0] + 2 * SITE)[:, None], {}, []),
    "a site and a kit together": (
        LUCK < 0.05 + 0.45 * (SITE + KIT),
        NOISE + CENTRES[SITE] + CENTRES[KIT + 2],
        {"x": words(SITE), "y": words(KIT + 2)},
        ["confounded x", "confounded y"],
    ),
}  # fmt: skip


def scrutinised(labels, features, columns):
    frame = pd.DataFrame(features).add_prefix("m").assign(**columns, label=words(1 * labels))
    table = Table(frame=frame.sample(frac=1, random_state=0, ignore_index=True))
    dataset = build_dataset(table, Choices(labels=["label"]))
    return dataset, scrutinise(dataset, RunSettings().resolve(dataset)).facts


@pytest.mark.parametrize("name", RELATIVES)
def test_what_is_found(name):
    *table, expected = RELATIVES[name]
    dataset, facts = scrutinised(*table)
    assert expected == [
        *([" ".join([grouping.by, *grouping.columns])] if (grouping := dataset.grouping) else []),
        *(f"leak {column}" for column in facts["leaks"]),
        *sorted(f"{each['outcome']} {each['column']}" for each in facts["confounders"]),
    ]


@pytest.mark.parametrize("keys", [["x"], ["x", "label"], ["label", "x"], ["x", "label", "m0"]])
def test_sorting_independent_rows_makes_no_stretches(keys):
    frame = pd.DataFrame(NOISE + CENTRES[ROWS % 4]).add_prefix("m").assign(x=ROWS % 4)
    frame["label"] = words(1 * (LUCK < 0.1 + 0.8 * SITE))
    table = Table(frame=frame.sort_values(keys, ignore_index=True))
    dataset = build_dataset(table, Choices(labels=["label"]))
    found = scrutinise(dataset, RunSettings().resolve(dataset)).facts["confounders"]
    assert (dataset.grouping, [each["outcome"] for each in found]) == (None, ["confounded"])


SIZES = np.sort(LUCK.reshape(2, -1)).reshape(-1, 1)
CLASS_BY_CLASS = {
    "one recording of each class": (WALK, True),
    "replicates that nothing names": (CENTRES[ROWS // 4] + NOISE / 20, False),
    "independent rows": (NOISE + ROWS[:, None] // 180, False),
    "rows in order of size": (SIZES * [1, 2, 3], False),
    "rows in order of size, but for a few": (
        np.where(ROWS[:, None] % 40, SIZES, 0.5) * [1, 2, 3],
        False,
    ),
}


@pytest.mark.parametrize("name", CLASS_BY_CLASS)
def test_a_file_that_has_one_class_after_another(name):
    features, drifts = CLASS_BY_CLASS[name]
    frame = pd.DataFrame(features).add_prefix("m").assign(label=words(ROWS // 180))
    dataset = build_dataset(Table(frame=frame), Choices(labels=["label"]))
    assert scrutinise(dataset, RunSettings().resolve(dataset)).facts["drifts"] == drifts
    if not drifts:
        assert dataset.is_in_time == name.startswith("replicates")


def test_the_cross_table_of_a_number_has_its_ranges():
    ill, *rest, _ = RELATIVES["an age"]
    table = scrutinised(ill, *rest)[1]["confounders"][0]["cross_table"]
    ranges = [tuple(map(int, level.split(" to "))) for level in table["levels"]]
    counts = [np.bincount(ill[(low <= AGE) & (high >= AGE)], minlength=2) for low, high in ranges]
    assert np.array_equal(table["counts"], counts)
    assert (len(ranges), np.sum(counts)) == (5, 360)


def test_an_effect_in_one_of_many_columns_holds_within_a_site():
    random, ill = np.random.default_rng(1), (LUCK[:120] < 0.2 + 0.6 * SITE[:120])
    genes = random.normal(size=(120, 800)) + np.outer(SITE[:120], random.normal(size=800))
    outcomes = []
    for effect in (0, 2):
        genes[:, 1] += effect * ill
        found = scrutinised(ill, genes, {"x": words(SITE[:120])})[1]["confounders"]
        outcomes += [each["outcome"] for each in found]
    assert outcomes == ["confounded", "holds"]
