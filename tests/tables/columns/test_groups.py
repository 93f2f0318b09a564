from itertools import product

import numpy as np
import pandas as pd
import pytest

from sta_explorer.service.state.old_schemas import old_schema
from sta_explorer.tables.columns.split import held_out_rows, split_notes
from sta_explorer.tables.suggest import Choices

ROWS = np.arange(120)
X = np.random.default_rng(0).normal(size=(120, 3)).round(3)
MEASURED = dict(zip("abc", X.T, strict=True))
PURE, MIXED = np.where(ROWS < 60, "ill", "well"), np.where(ROWS % 2, "ill", "well")


def named(prefix, count):
    return [f"{prefix}{row * count // 120}" for row in ROWS]


def words(count):
    return [chr(97 + row * count // 120) * 3 for row in ROWS]


def sides_share_a_group(groups, held_out):
    return bool(set(np.asarray(groups)[held_out]) & set(np.asarray(groups)[~held_out]))


def alike(groups, seed=1):
    """Features that are much the same within each group."""
    groups = pd.factorize(np.asarray(groups))[0]
    centres = np.random.default_rng(seed).normal(size=(120, 3))
    return dict(zip("abc", (centres[groups] + X / 10).round(3).T, strict=True))


def tossed(groups):
    groups = pd.factorize(np.asarray(groups))[0]
    return np.random.default_rng(2).permutation(groups.max() + 1)[groups] % 2


@pytest.mark.parametrize(
    ("values", "labels", "features", "is_group"),
    [
        (words(12), PURE, MEASURED, True),
        (ROWS // 6 * 7, tossed(ROWS // 6), MEASURED, True),
        (ROWS // 6 + 1, PURE, alike(ROWS // 6), True),
        (ROWS // 12, ROWS // 6 % 2, alike(ROWS // 6), True),
        ([None, *named("P", 20)[1:]], tossed(ROWS // 6), alike(ROWS // 6), True),
        (ROWS // 6 * 7, PURE, MEASURED, False),
        (ROWS // 6, PURE, {name: ROWS // 6 + x for name, x in MEASURED.items()}, False),
        (words(12), MIXED, MEASURED, False),
        (words(4), PURE, alike(ROWS // 30), False),
        (named("P", 120), MIXED, MEASURED, False),
        (words(6), named("class ", 6), alike(ROWS // 20), False),
    ],
    ids=[
        "words with one label each",
        "numbers whose order says nothing of the label",
        "numbers in the labels' order, with rows alike",
        "a visit in each class",
        "an empty cell",
        "a dose",
        "a dose that moves the features",
        "a category",
        "too few to hold out",
        "an id of single rows",
        "the label by another name",
    ],
)
def test_groups_are_found_by_their_values(build, values, labels, features, is_group):
    columns = pd.DataFrame({"Tier": values, **features, "class": labels})
    dataset = build(columns.sample(frac=1, random_state=0), labels=["class"])
    assert dataset.group == ("Tier" if is_group else None)
    if is_group:
        assert dataset.features("class") == list(MEASURED)
        assert "'Tier'" in split_notes(dataset)[0]
        held_out, known = held_out_rows(dataset, None, 0), dataset.table["Tier"].notna()
        assert not sides_share_a_group(dataset.table["Tier"][known], held_out[known])


@pytest.mark.parametrize("pattern", ["walk_V{0:02}_{1}", "{1}-{0}.wav", "S{0}T{1}", "é{1} {0} x"])
def test_a_group_inside_an_id(build, pattern):
    ids = [pattern.format(row // 6, row % 6) for row in ROWS]
    dataset = build({"file": ids, **alike(ROWS // 6), "class": tossed(ROWS // 6)})
    assert (dataset.group, dataset.groups.tolist()) == ("file", (ROWS // 6).tolist())
    assert build(dataset.table, group="file").groups.tolist() == dataset.groups.tolist()


@pytest.mark.parametrize("clock", [None, ROWS * 0.25, [f"{r // 6}:{r % 6}0" for r in ROWS]])
def test_stretches_of_time_are_found_in_any_row_order(build, clock):
    walk = dict(zip("abc", X.cumsum(axis=0).round(2).T, strict=True))
    rows = pd.DataFrame({**walk, "class": ROWS // 10 % 2})
    if clock is not None:
        rows = rows.assign(Zeit=clock).sample(frac=1, random_state=0)
    dataset = build(rows, labels=["class"])
    assert dataset.group is None
    assert dataset.groups.tolist() == (rows.index // 10).tolist()
    assert dataset.features("class") == list(walk)
    splits = [held_out_rows(dataset, None, seed) for seed in range(4)]
    assert len({held.tobytes() for held in splits}) > 1
    for held in splits:
        assert not sides_share_a_group(rows.index // 10, held)
        in_time = held[rows.index.argsort()]
        assert (in_time != np.roll(in_time, 1)).sum() == 2  # One block, which may wrap round.


def test_an_outsize_stretch_is_never_the_one_held_out(build):
    stretch = np.maximum(ROWS - len(ROWS) * 2 // 5, 0) // 8
    walk = dict(zip("abc", X.cumsum(axis=0).round(2).T, strict=True))
    dataset = build({**walk, "class": stretch % 3})
    assert dataset.is_in_time
    assert not any(held_out_rows(dataset, None, seed)[0] for seed in range(30))


def test_patients_win_over_their_specimens_and_the_user_has_the_last_word(build):
    patient = ROWS // 8
    columns = {"x": ROWS // 2, "y": patient, **alike(patient), "class": tossed(patient)}
    found = [build(columns, labels=["class"], group=group).group for group in (None, "x", False)]
    assert found == ["y", "x", None]


def test_a_measurement_that_gives_the_groups_stays_a_feature(build):
    plot = ROWS // 6
    features = {name: values / 3 + plot / 2 for name, values in alike(plot).items()}
    dataset = build({"height": 100 + 3 * plot, **features, "class": tossed(plot)})
    assert dataset.group == "height"
    assert "height" in dataset.features("class")


@pytest.mark.parametrize("seed", range(5))
def test_held_out_groups_come_from_each_class(build, seed):
    dataset = build({"patient": ROWS // 12, **MEASURED, "class": PURE}, group="patient")
    assert sorted(PURE[held_out_rows(dataset, None, seed)]) == ["ill"] * 12 + ["well"] * 12


@pytest.mark.parametrize("originals", [ROWS % 117, ROWS % 60, ROWS % 12, np.maximum(ROWS, 70)])
@pytest.mark.parametrize("seed", range(3))
def test_identical_rows_stay_on_one_side(build, originals, seed):
    columns = {name: values[originals] for name, values in MEASURED.items()}
    dataset = build({"id": ROWS, **columns, "class": MIXED[originals]})
    held_out = held_out_rows(dataset, None, seed)
    assert not sides_share_a_group(originals, held_out)
    assert 15 <= held_out.sum() <= 33
    assert "Identical rows stay on one side" in split_notes(dataset)[0]


def test_rows_that_differ_in_one_of_many_columns_are_not_copies(build):
    columns = {f"f{n}": ROWS % 2 for n in range(70)} | {"f1": X[:, 0] + ROWS, "class": MIXED}
    assert build(columns).groups.max() == 119


def test_the_same_few_answers_are_not_copies(build):
    answers = pd.DataFrame(list(product("xyz", (0, 1), (0, 1))) * 10, columns=[*"abc"])
    dataset = build({**answers, "class": PURE})
    assert (dataset.groups.max(), split_notes(dataset)) == (119, [])


def test_copies_join_their_groups_unless_every_group_has_one(build):
    def groups(originals):
        columns = {name: values[originals] for name, values in MEASURED.items()}
        return build({"patient": ROWS // 10, **columns, "class": MIXED}, group="patient").groups

    assert groups(ROWS % 119).tolist() == (ROWS // 10 % 11).tolist()
    assert groups(np.where(ROWS % 10, ROWS, 0)).tolist() == (ROWS // 10).tolist()


@pytest.mark.parametrize(
    ("group", "expected"),
    [(None, [0, 12, 13, 17, 22, 27, 30, 38]), ("patient", [3, 12, 17, 20, 23, 26, 27, 33])],
)
def test_a_table_stored_under_the_first_rules_keeps_its_split(read, group, expected):
    frame = pd.DataFrame({"patient": ROWS // 3, **MEASURED, "class": PURE}).iloc[ROWS % 30 * 4]
    table = read(frame.iloc[:40].to_csv(index=False))
    dataset = table.dataset(old_schema(table, Choices(group=group), version=1), "")
    assert dataset.group == group
    assert np.flatnonzero(held_out_rows(dataset, None, 3)).tolist() == expected
    assert dataset.groups.max() == 29  # The verdict still knows.


def test_a_row_that_names_no_group_stays_with_the_rows_that_it_is_like(build):
    names = pd.Series(named("P", 20)).mask(ROWS % 3 == 0)
    rows = pd.DataFrame({"Tier": names, **alike(ROWS // 6), "class": tossed(ROWS // 6)})
    groups = build(rows := rows.sample(frac=1, random_state=0)).groups
    assert groups.max() == 19
    assert pd.crosstab(groups, rows.index // 6).max(axis=1).sum() >= 114


def test_a_subject_amid_many_measurements_is_found(build):
    many = {f"{name}{n}": cells for n in range(30) for name, cells in alike(ROWS // 6, n).items()}
    columns = pd.DataFrame({**many, "class": tossed(ROWS // 6)})
    columns.insert(45, "Proband", ROWS // 6 * 7)
    assert build(columns).group == "Proband"
