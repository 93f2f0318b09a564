"""Descriptions, importance and what a view works out from its weights."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sta_core.analysis.one_step import one_step
from sta_core.fitting import training
from sta_explorer import api
from sta_explorer.service.results.cluster_reports import Clustering
from sta_explorer.service.results.importances import importances
from sta_explorer.service.training.preparation import prepare
from sta_explorer.tables.bundled.catalog import load_dataset

PENGUINS = load_dataset("penguins")


@pytest.fixture(scope="module")
def result():
    return api.train("penguins", grid=(7, 10), hexagonal=True)


def test_importance_leads_with_what_the_labels_raised_and_not_the_widest_column(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"wide": random.beta(0.2, 0.2, 300), "dose": random.normal(size=300)})
    table = table.join(pd.DataFrame(random.normal(size=(300, 8))).add_prefix("emb_"))
    table["class"] = np.where(table["dose"] > 0, "ill", "well")
    table.to_csv(path := tmp_path / "doses.csv", index=False)
    found = importances(*(api.train(path, epochs=40, shuffled=s) for s in (False, True)))
    assert {each.name for each in found} == {"dose", "wide", "emb (8 columns)"}
    assert (found[0].name, found[0].share > 2 * found[0].by_chance) == ("dose", True)
    assert sum(each.share for each in found) == pytest.approx(1)


@pytest.mark.parametrize("method", ["kmeans", "watershed"])
def test_one_cluster_holds_the_gentoos_under_the_same_number_in_another_run(result, method):
    other = api.train("penguins", kappa=0, seed=3)
    numbers = []
    for each in (result, other):
        counts = Clustering(each, each.clusters(3, method)).class_counts()
        assert counts[2].max() >= 120
        numbers.append(counts[2].argmax())
    assert numbers[0] == numbers[1]


@pytest.mark.parametrize("method", ["kmeans", "watershed"])
def test_clusters_are_cut_through_the_lens(tmp_path, method):
    """By the plain distance the widest gap is in `batch_effect`, which the labels do not follow."""
    random, ill = np.random.default_rng(0), np.arange(400) % 2
    table = pd.DataFrame(random.normal(random.integers(2, size=400), 0.03, (3, 400)).T)
    table = table.add_prefix("batch_effect_").assign(
        dose=random.normal(ill, 0.15), **{"class": ill}
    )
    table.to_csv(path := tmp_path / "doses.csv", index=False)
    agreement = []
    for kappa in (0, 1):
        result = api.train(path, kappa=kappa, grid=(7, 9))
        clusters = Clustering(result, result.clusters(2, method)).row_clusters
        agreement.append(abs(np.corrcoef(clusters, ill)[0, 1]))
    assert agreement[0] < 0.3 < 0.9 < agreement[1]


def test_a_saved_map_keeps_its_hexagons(result, tmp_path):
    result.save(tmp_path / "map.sta")
    assert api.load_map(tmp_path / "map.sta").map.grid == result.map.grid


def test_blank_pixels_rank_last():
    ranked = list(api.train("digits", epochs=5).importance())
    assert {"pixel_0_0", "pixel_4_0", "pixel_4_7"} <= set(ranked[-5:])


def test_a_step_has_the_labels_that_training_spread():
    table = load_dataset("iris").table.copy()
    table.loc[table.index % 5 > 0, "species"] = None
    view = api.train(table, label="species", kappa=1, epochs=10)
    rows = prepare(view.dataset, view.settings).data.train
    state = training.start(rows, view.settings.recipe())
    place = np.flatnonzero((rows.labels < 0) & (state.labels >= 0))[-1]
    row, taught = np.flatnonzero(~view.is_held_out)[place], replace(rows, labels=state.labels)
    expected = one_step(view.map.network, taught.take([place]), 1, state.class_weights)
    assert view.taught_label(row) == view.class_name(state.labels[place])
    assert expected.pull.any()
    np.testing.assert_allclose(view.one_step(row).pull, expected.pull, rtol=1e-4, atol=1e-9)
