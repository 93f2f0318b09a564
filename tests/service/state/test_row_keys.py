from itertools import product

import numpy as np
import pandas as pd
import pytest

from sta_explorer.service.state.row_keys import RowKeys

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(RANDOM.normal(size=(50, 4)).round(2), columns=list("abcd")).assign(
    number=np.arange(50), kind=RANDOM.choice(["Oak", "Elm", None], 50)
)


def found(before, after, descriptions=()):
    return RowKeys.of(before, descriptions).find_in(after).tolist()


def test_the_keys_are_those_that_are_stored():
    keys = RowKeys.of(pd.DataFrame({"x": [1.5, None], "name": ["Oak", "7"]})).keys[0]
    assert keys.tolist() == [11172941581987441101, 12687757686374116189]


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.astype(str),
        lambda table: table.astype({"a": "float32", "number": float, "kind": "category"}),
        lambda table: table.set_axis(list("uvwxyz"), axis=1),
        lambda table: table[table.columns[::-1]].assign(more=1),
        lambda table: table.drop(columns="kind"),
        lambda table: table.assign(number=np.arange(50)),
        lambda table: table.assign(b=table["b"].mask(table["b"] > 0)),
    ],
)
def test_rows_are_found_in_a_table_that_was_sorted_and_changed(change):
    assert found(TABLE, change(TABLE[::-1])) == list(range(49, -1, -1))


def test_rows_are_found_under_another_choice_of_columns():
    chosen = TABLE[["c", "a", "kind"]].assign(score=TABLE["b"] * 2)
    assert found(TABLE, chosen) == list(range(50))
    assert set(found(TABLE, chosen.assign(a=TABLE["d"]))) == {-1}


def test_rows_are_found_after_a_spreadsheet_has_saved_fewer_digits():
    table = pd.DataFrame(RANDOM.normal(size=(200, 60)))
    assert found(table, table.round(9)[::-1]) == list(range(199, -1, -1))


def test_copies_pair_off_in_order_unless_a_description_tells_them_apart():
    table = pd.DataFrame({"name": list("pqrs"), "x": [1, 2, 1, 1]})
    assert found(table[["x"]], pd.DataFrame({"x": [2, 1, 3, 1]})) == [1, 0, 3, -1]
    assert found(table, table[::-1], ["name"]) == [3, 2, 1, 0]


def test_rows_that_are_only_alike_are_not_taken_for_each_other():
    design = pd.DataFrame(product(range(3), repeat=5)).sample(frac=1, random_state=0)
    assert set(found(design[:120], design[120:])) == {-1}
    batch = pd.DataFrame({"id": range(50), "site": "A", "year": 2024, "ok": True, "x": TABLE["a"]})
    assert set(found(batch, batch.assign(x=batch["x"] + 9))) == {-1}


def test_a_row_that_has_gone_does_not_pass_for_a_new_one_with_a_corrected_cell():
    scores = np.random.default_rng(1).integers(0, 6, (900, 7))
    table = pd.DataFrame(scores).drop_duplicates(ignore_index=True)
    assert found(table[:600], table[300:]) == [-1] * 300 + list(range(300))
    table.loc[[5, 6], 3] = 9
    assert found(pd.DataFrame(scores[:20]), table[:20]) == list(range(20))
