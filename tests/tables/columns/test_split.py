import numpy as np
import pytest

from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.columns.split import held_out_rows, split_notes
from sta_explorer.tables.errors import InputError


def test_a_fifth_of_each_class_is_held_out_by_default():
    iris = load_dataset("iris")
    held_out = held_out_rows(iris, None, seed=0)
    assert np.bincount(iris.classes("species").codes[held_out]).tolist() == [10, 10, 10]
    assert (held_out == held_out_rows(iris, 0.2, seed=0)).all()
    assert (held_out != held_out_rows(iris, 0.2, seed=1)).any()


def test_both_cluster_sets_get_one_split():
    three, four = (held_out_rows(load_dataset(f"{n}-clusters"), None, 3) for n in ("three", "four"))
    assert (three == four).all()


def test_own_test_rows_are_used_unless_a_share_is_given(dataset_of):
    own = np.arange(20) >= 17
    dataset = dataset_of({"x": range(20)}, own_test_rows=own)
    assert (held_out_rows(dataset, None, 0) == own).all()
    assert held_out_rows(dataset, 0.5, 0).sum() == 10
    assert not held_out_rows(dataset, 0, 0).any()


def test_a_test_row_that_copies_a_training_row_is_not_unseen(dataset_of):
    x, own = np.arange(100) / 7, np.arange(100) >= 90
    dataset = dataset_of({"x": [*x[:97], *x[:3]], "z": [*x[:97], *x[:3]]}, own_test_rows=own)
    assert np.flatnonzero(held_out_rows(dataset, None, 0)).tolist() == list(range(90, 97))
    assert "Moved 3 test rows to training" in split_notes(dataset)[0]
    all_copies = dataset_of({"x": [*x[:90], *x[:10]]}, own_test_rows=own)
    held_out = held_out_rows(all_copies, None, 0)
    assert held_out.sum() >= 19
    assert (held_out[:10] == held_out[90:]).all()


@pytest.mark.parametrize("seed", range(5))
def test_every_class_of_every_label_keeps_a_training_row(dataset_of, seed):
    columns = {"first": [*"a" * 17, "b", "b", "c"], "second": [*"uvw", *"x" * 17]}
    dataset = dataset_of(columns, labels=["first", "second"])
    held_out = held_out_rows(dataset, 0.8, seed)
    assert held_out.sum() >= 10
    assert set(dataset.table["first"][~held_out]) == set("abc")
    assert set(dataset.table["second"][~held_out]) == set("uvwx")


@pytest.mark.parametrize("seed", range(5))
def test_groups_are_held_out_whole(dataset_of, seed):
    subject = np.tile(np.arange(10), 10)
    label = np.where(subject == 4, "only in one group", "common")
    dataset = dataset_of({"subject": subject, "y": label}, labels=["y"], group="subject")
    held_out = held_out_rows(dataset, 0.3, seed)
    assert held_out.sum() == 30
    assert not set(subject[held_out]) & {4, *subject[~held_out]}


def test_groups_that_are_the_classes_cannot_be_held_out(dataset_of):
    dataset = dataset_of({"y": [*"aabbcc"]}, labels=["y"], group="y")
    with pytest.raises(InputError, match="None of the groups of 'y'"):
        held_out_rows(dataset, 0.3, 0)


@pytest.mark.parametrize("share", [-0.1, 1, float("nan")])
def test_a_share_out_of_range_is_refused(dataset_of, share):
    with pytest.raises(InputError, match="held-out share"):
        held_out_rows(dataset_of({"x": range(5)}), share, 0)
