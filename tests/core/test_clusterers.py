import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, jensenshannon, pdist
from scipy.stats import entropy
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from sta_core.clusterers import FAMILIES, classic, compare_clusterers
from sta_core.clusterers.bottleneck import bottleneck, merge_costs
from sta_core.clusterers.direct import LINKAGE_ROWS
from sta_core.clusterers.maps import MOST_WORK, shortened
from sta_core.clusterers.visom import train_visom, visom_move
from sta_core.clustering import kmeans_units, watershed_units
from sta_core.fitting.recipe import Recipe
from sta_core.fitting.som import train_som
from sta_core.model.grid import Grid
from sta_core.model.network import nearest
from sta_core.model.rows import Rows
from sta_core.pair_scores import pair_scores
from sta_core.surfaces import u_matrix

RECIPE = Recipe(0.5, Grid(7, 9), epochs=30)


def blobs(n_rows=150):
    values, labels = make_blobs(n_rows, centers=np.eye(3), cluster_std=0.04, random_state=0)
    return Rows.of(values.clip(0, 1), labels, 3)


def compare(rows, n_train, family, recipe=RECIPE, repeats=2):
    train, held_out = rows.take(slice(n_train)), rows.take(slice(n_train, None))
    counts = (train.values * 50).round(), (held_out.values * 50).round()
    return compare_clusterers(train, held_out, recipe, 3, counts, repeats, family=family)


# ViSOM tiles the gaps between tight clusters as evenly as the clusters, so it can miss them.
@pytest.mark.parametrize("family", ["sta", "som", "direct"])
def test_every_method_but_random_finds_plain_clusters(family):
    scores = compare(blobs(), 100, family)
    assert len(scores) == (6 if family == "direct" else 2)
    for score in scores:
        assert score.f1 < 0.45 if score.name == "Random" else score.f1 == 1
        assert (score.f1_spread > 0) == (score.name == "Random")
        assert score.grid == (None if family == "direct" else "7x9")
        assert (score.scored_on, score.note) == ("held-out rows", "")
        assert score.saw_labels == (family == "sta")


@pytest.mark.parametrize("family", FAMILIES)
def test_only_the_held_out_rows_are_scored(family):
    rows = blobs()
    rows.labels[100:] = np.arange(50) % 3
    assert all(score.precision < 0.4 for score in compare(rows, 100, family, repeats=1))


@pytest.mark.parametrize("n_train", [150, 145])
def test_without_held_out_rows_only_a_map_that_saw_labels_goes_unscored(n_train):
    for score in compare(blobs(), n_train, "sta"):
        assert (score.f1, score.f1_spread, score.saw_labels) == (None, None, True)
        assert "held-out" in score.note
    for score in compare(blobs(), n_train, "sta", replace(RECIPE, kappa=0), repeats=1):
        assert (score.f1, score.scored_on, score.saw_labels) == (1, "all rows", False)


@pytest.mark.parametrize("family", FAMILIES)
def test_awkward_rows_give_json_scores(awkward, family):
    train, held_out, recipe = awkward
    counts = train.values.round(), held_out.values.round()
    for score in compare_clusterers(train, held_out, recipe, 4, counts, 1, family=family):
        json.dumps(asdict(score), allow_nan=False)
        assert score.note if score.f1 is None else 0 <= score.f1 <= 1


def test_sampling_is_noted_and_the_bottleneck_needs_counts():
    rows = blobs(LINKAGE_ROWS + 150)
    train, held_out = rows.take(slice(50, None)), rows.take(slice(50))
    scores = compare_clusterers(train, held_out, RECIPE, 3, repeats=1, family="direct")
    note = "Fitted on a sample of 2,000 of 2,100 rows."
    assert [score.note for score in scores] == ["", "", note, note, ""]


def test_long_training_is_cut_and_noted(digits):
    recipe, remark = shortened(Recipe(1, Grid(50, 50), epochs=1000), digits)
    assert recipe.epochs * len(digits) * 2500 * digits.n_features < MOST_WORK
    assert remark.startswith(f"trained for {recipe.total_steps(len(digits))} of ")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"family": "umap"}, "family must"),
        ({"k": 0}, "k must"),
        ({"repeats": 0}, "repeats must"),
        ({"counts": (np.ones((3, 2)), np.ones((3, 2)))}, "a line for each"),
        ({"counts": (-np.ones((150, 2)), np.ones((150, 2)))}, "not negative"),
    ],
)
def test_bad_requests_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        compare_clusterers(blobs(), blobs(), RECIPE, **({"k": 3, "family": "direct"} | change))


@pytest.mark.parametrize("grid", [Grid(3, 5), Grid(3, 5, True)])
def test_a_visom_batch_is_the_sum_of_yins_rule_over_its_rows(grid):
    rng, width, spacing = np.random.default_rng(0), 2.5, 0.25
    values, w = rng.random((6, 4)), rng.random((15, 4))
    moves, mass, tension = np.zeros_like(w), np.zeros(15), np.zeros(15)
    for x in values:
        v = np.linalg.norm(x - w, axis=1).argmin()
        for k in range(15):
            on_grid = math.dist(grid.positions[v], grid.positions[k])
            h = math.exp(-(on_grid**2) / width)
            stretch = math.dist(w[v], w[k]) / (spacing * on_grid) - 1 if k != v else -1
            moves[k] += h * ((x - w[v]) + (w[v] - w[k]) * stretch)
            mass[k] += h
            tension[k] += h * stretch
    expected = moves / np.maximum(np.maximum(mass, mass.mean()), tension)[:, None]
    assert_allclose(visom_move(values, w, grid, width, spacing), expected, atol=1e-5)


def test_visom_spaces_its_prototypes_more_evenly_than_a_som(iris):
    recipe = Recipe(0, Grid(12, 15), epochs=100)
    visom, som = (
        u_matrix(fit(iris, recipe).prototypes, recipe.grid) for fit in (train_visom, train_som)
    )
    assert visom.std() / visom.mean() < 0.5 * som.std() / som.mean()


def test_visom_keeps_the_distances_between_rows(iris):
    recipe = Recipe(0, Grid(12, 15), epochs=100)
    places = recipe.grid.positions[nearest(iris.values, train_visom(iris, recipe).prototypes)]
    assert np.corrcoef(pdist(places), pdist(iris.values))[0, 1] > 0.95


def test_a_score_is_the_mean_over_maps_of_successive_seeds(iris):
    grid, figures = RECIPE.grid, []
    for seed in (0, 1):
        prototypes = train_visom(iris, replace(RECIPE, seed=seed)).prototypes
        units, heights = nearest(iris.values, prototypes), u_matrix(prototypes, grid)
        both = kmeans_units(prototypes, 3, seed), watershed_units(heights, grid, 3)
        figures.append([pair_scores(iris.labels, clusters[units])["f1"] for clusters in both])
    scores = compare(iris, 150, "visom")
    assert [score.name for score in scores] == ["ViSOM + k-means", "ViSOM + U-matrix"]
    assert_allclose([score.f1 for score in scores], np.mean(figures, axis=0))
    assert_allclose([score.f1_spread for score in scores], np.std(figures, axis=0))


def test_the_merge_cost_is_the_weighted_jensen_shannon_divergence():
    row = np.array([0.25, 0, 0.75, 0])
    joint = np.array([[0.1, 0.2, 0.3, 0.4], [0, 1.5, 1, 0.5]]).T
    costs = merge_costs((np.array([0, 2]), row[[0, 2]]), joint, joint.sum(axis=0))
    assert costs[0] == pytest.approx(2 * jensenshannon(row, joint[:, 0]) ** 2)
    uneven = entropy(row + joint[:, 1]) - entropy(row) / 4 - 3 * entropy(joint[:, 1]) / 4
    assert costs[1] == pytest.approx(4 * uneven)


def test_the_bottleneck_groups_documents_by_topic_whatever_their_length():
    rng = np.random.default_rng(0)
    words, topics = rng.dirichlet(np.full(40, 0.3), 4), np.arange(120) % 4
    counts = rng.multinomial(rng.choice([30, 3000], 120), words[topics])
    assert adjusted_rand_score(topics[80:], bottleneck(counts[:80], 4, 0)(counts[80:])) == 1


def test_fuzzy_centres_are_a_minimum_of_bezdeks_objective(iris):
    def objective(centres):
        return (1 / (1 / cdist(iris.values, centres, "sqeuclidean")).sum(axis=1)).sum()

    centres = classic.fuzzy_centres(iris.values, 3, 0)
    nudges = 0.002 * np.concatenate([np.eye(12), -np.eye(12)]).reshape(24, 3, 4)
    assert all(objective(centres + nudge) > objective(centres) for nudge in nudges)


def test_linkage_keeps_the_trees_clusters_and_reaches_k():
    values = np.random.default_rng(0).random((200, 6))
    expected = AgglomerativeClustering(7, linkage="complete").fit_predict(values)
    assert adjusted_rand_score(expected, classic.complete_linkage(values, 7, 0)(values)) == 1
    for k in range(1, 12):
        assert len(set(classic.centroid_linkage(values, k, 0)(values))) == k


def test_each_linkage_places_a_new_row_by_its_own_distance():
    values, new = np.array([[0.0], [4.0], [10.0], [10.0]]), np.array([[5.5], [0.0], [10.0]])
    row, left, _ = classic.centroid_linkage(values, 2, 0)(new)
    assert row == left
    row, _, right = classic.complete_linkage(values, 2, 0)(new)
    assert row == right
