from math import comb

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import fowlkes_mallows_score, pair_confusion_matrix

from sta_core.pair_scores import class_by_cluster, f_table, pair_scores

# Ahmad and Vrusias: (class, cluster, Table 8's count, Table 10's figure). Other cells are 0.
# Classes 3 and 9 are in the tenth cluster, where Table 10 has them.
TEXT_CELLS = [
    (1, "A", 44, 62),
    (1, "E", 4, 2),
    (1, "I", 49, 67),
    (2, "H", 129, 100),
    (3, "J", 118, 63),
    (4, "E", 65, 44),
    (5, "E", 117, 67),
    (6, "C", 85, 79),
    (6, "E", 46, 25),
    (7, "G", 120, 100),
    (8, "F", 107, 100),
    (9, "J", 139, 70),
    (10, "B", 64, 67),
    (10, "D", 64, 67),
]


def test_table_8_gives_table_10():
    classes, letters, sizes, figures = map(np.array, zip(*TEXT_CELLS, strict=True))
    classes, clusters = classes - 1, np.array(["ABCDEFGHIJ".index(letter) for letter in letters])
    printed = np.zeros((10, 10))
    printed[classes, clusters] = figures
    counts = class_by_cluster(classes.repeat(sizes), clusters.repeat(sizes), 10, 10)
    assert counts.sum() == 1151
    assert_array_equal((100 * f_table(counts)).round(), printed)


def test_table_8_gives_table_4s_line_for_the_15x15_map():
    classes, letters, sizes, _ = zip(*TEXT_CELLS, strict=True)
    scores = pair_scores(np.repeat(classes, sizes), np.repeat(list(map(ord, letters)), sizes))
    printed = {"f1": 0.72, "precision": 0.63, "recall": 0.84, "jaccard": 0.57}
    assert scores == pytest.approx(printed | {"fowlkes_mallows": 0.73}, abs=0.005)


def test_scores_match_scikit_learn_on_the_labelled_rows():
    rng = np.random.default_rng(0)
    labels = rng.integers(-1, 4, 500)
    clusters = np.where(rng.random(500) < 0.6, labels, rng.integers(7, size=500)) * 1000
    known = labels[labels >= 0], clusters[labels >= 0]
    (_, fp), (fn, tp) = pair_confusion_matrix(*known)
    assert pair_scores(labels, clusters) == pytest.approx(
        {
            "precision": tp / (tp + fp),
            "recall": tp / (tp + fn),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "jaccard": tp / (tp + fp + fn),
            "fowlkes_mallows": fowlkes_mallows_score(*known),
        }
    )


def test_a_million_rows_are_counted_exactly():
    rows = np.arange(1_000_000, dtype=np.int32)
    scores = pair_scores(rows % 2, (rows % 4).astype(np.uint8))
    assert scores["precision"] == 1
    assert scores["recall"] == 4 * comb(250_000, 2) / (2 * comb(500_000, 2))


@pytest.mark.parametrize(
    ("labels", "clusters"), [([], []), ([-1, -1], [0, 0]), ([0, 0], [0, 1]), ([0, 1], [0, 0])]
)
def test_scores_without_pairs_are_zero(labels, clusters):
    assert set(pair_scores(np.array(labels), np.array(clusters)).values()) == {0}


def test_tables_skip_unlabelled_rows_and_keep_empty_lines():
    counts = class_by_cluster(np.array([0, -1, 0, 0]), np.array([1, 0, 1, 0]), 2, 3)
    assert counts.tolist() == [[1, 2, 0], [0, 0, 0]]
    assert f_table(counts).tolist() == [[0.5, 0.8, 0], [0, 0, 0]]
