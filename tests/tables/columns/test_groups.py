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


@pytest.mark.parametrize(
    ("name", "values", "labels", "is_group"),
    [
        ("patient", named("P", 30), PURE, True),
        ("patient", named("P", 4), PURE, True),
        ("Donor", words(6), MIXED, True),
        ("MouseID", ROWS // 10 + 100, MIXED, True),
        ("subject#", [None, *(ROWS[1:] // 10)], MIXED, True),
        ("USUBJID", named("01-701-", 80), MIXED, True),
        ("lesion_id", ROWS // 2, MIXED, True),
        ("batch", ROWS // 10, MIXED, True),
        ("batch", ROWS // 30, PURE, True),
        ("Tier", named("M", 20), MIXED, True),
        ("lake", words(12), PURE, True),
        ("Tier", named("M", 80), MIXED, True),
        ("Proband", ROWS // 6 + 1, PURE, True),
        ("Proband", ROWS // 6 * 7, np.where(ROWS // 12 % 2, "ill", "well"), True),
        ("dose", ROWS // 6 * 7, PURE, False),
        ("PID", ROWS // 4, MIXED, True),
        ("PID", ROWS % 7, MIXED, False),
        ("month", ROWS // 10 + 1, MIXED, False),
        ("lake", words(12), MIXED, False),
        ("batch", ROWS // 30, MIXED, False),
        ("store_id", ROWS // 40, MIXED, False),
        ("patient", ROWS // 60, MIXED, False),
        ("patient", named("P", 120), MIXED, False),
        ("animal", words(4), named("class ", 4), False),
        ("animal", words(4), MIXED, False),
        ("visits per patient", ROWS // 4, MIXED, False),
        ("mouse", ROWS // 2 / 7, MIXED, False),
        ("patient age", ROWS // 4 * 7 % 30 + 20, PURE, False),
        ("zip code", ROWS // 4 + 9000, MIXED, False),
    ],
)
def test_which_columns_look_like_groups(build, name, values, labels, is_group):
    dataset = build({name: values, **MEASURED, "class": labels})
    assert dataset.group == (name if is_group else None)
    if is_group:
        assert dataset.features("class") == list(MEASURED)
        assert repr(name) in split_notes(dataset)[0]
        assert not sides_share_a_group(dataset.table[name], held_out_rows(dataset, None, 0))


def test_the_coarsest_individual_wins_and_the_user_has_the_last_word(build):
    columns = {"specimen": ROWS // 2, "patient": ROWS // 8, **MEASURED, "class": MIXED}
    found = [build(columns, group=group).group for group in (None, "specimen", False)]
    assert found == ["patient", "specimen", None]
    assert build(columns, labels=["patient"]).group == "specimen"


def test_a_donor_does_not_hide_the_label(build):
    dataset = build({"donor": named("D", 6), "treatment": MIXED, **MEASURED})
    assert (dataset.default_label, dataset.group) == ("treatment", "donor")


@pytest.mark.parametrize("seed", range(5))
def test_held_out_groups_come_from_each_class(build, seed):
    dataset = build({"patient": ROWS // 12, **MEASURED, "class": PURE})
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
        return build({"patient": ROWS // 10, **columns, "class": MIXED}).groups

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
