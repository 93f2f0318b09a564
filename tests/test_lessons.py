"""What each step of a lesson says, held against the run that it shows."""

from contextlib import closing
from functools import cache

import numpy as np
import pytest

from sta_core.clustering import watershed_units
from sta_core.readout import winning_units
from sta_core.surfaces import u_matrix
from sta_core.training import start
from sta_explorer.components.learn import page
from sta_explorer.components.learn.lessons import LESSONS
from sta_explorer.data.bundled.catalog import load_dataset
from sta_explorer.service.results.judgement import verdict_on
from sta_explorer.service.runs import Runs
from sta_explorer.service.training.foreground import train_here
from sta_explorer.service.training.preparation import prepare

from servers import wait_until


@cache
def trained(settings):
    return train_here(load_dataset(settings.data), settings)


def runs_of(name):
    """Unpacking these fails if a lesson gains a step that is not checked here."""
    return [trained(LESSONS[name].settings(step)) for step in LESSONS[name].steps]


def csi(run):
    return run.measures["train"]["csi"], run.measures["held_out"]["csi"]


def test_how_a_map_forms():
    run, replayed, explained = runs_of("forming")
    assert run is replayed is explained
    values, grid = run.space().values, run.map.grid
    assert values.shape == (400, 3)
    sheet = start(prepare(run.dataset, run.settings).data.train, run.settings.recipe()).network
    assert np.linalg.matrix_rank(sheet.prototypes - sheet.prototypes.mean(axis=0), tol=1e-3) == 2
    blobs = run.dataset.table["four classes"].replace({"B": "A"}).to_numpy()
    units = winning_units(values, sheet.prototypes)
    assert all(len(set(blobs[units == unit])) == 1 for unit in set(units))

    to_rows = np.linalg.norm(run.map.prototypes[:, None] - values, axis=2).min(axis=1)
    is_inside = to_rows < 0.08
    heights = u_matrix(run.map.prototypes, grid)
    assert is_inside.mean() > 0.6
    assert heights[~is_inside].mean() > 2 * heights[is_inside].mean()

    step = run.one_step(LESSONS["forming"].steps[2].row - 1)
    is_near = np.linalg.norm(grid.positions - grid.positions[step.winner], axis=1) <= 3
    assert np.abs(step.pull[is_near]).sum() > 0.95 * np.abs(step.pull).sum()


def test_what_kappa_does():
    pixels, half, labels = runs_of("kappa")
    assert min(csi(pixels)) > 0.75
    assert len(pixels.pipeline.class_names) == 10
    for part in ("train", "held_out"):
        before, after = (run.measures[part] for run in (pixels, half))
        assert after["reconstruction_error"] < 1.2 * before["reconstruction_error"]
        assert before["csi"] < after["csi"] < labels.measures[part]["csi"]


def test_the_same_data_under_another_concept():
    species, sex, island = runs_of("concept")
    assert len(species.pipeline.preprocessor.features) == 4
    assert species.measures["held_out"]["classification_error"] < 0.1

    kinds, units = sex.dataset.table["species"], sex.placement.unit
    assert kinds.groupby(units).transform(lambda some: some == some.mode()[0]).mean() > 0.9
    for kind in kinds.unique():
        assert 0.3 < sex.placement.predicted[kinds == kind].mean() < 0.7

    is_wrong = island.placement.predicted != island.labels
    assert island.dataset.table["island"][kinds == "Adelie"].nunique() == 3
    assert is_wrong.mean() > 0.15
    assert (kinds[is_wrong] == "Adelie").mean() > 0.75


def test_fooled_by_labels():
    tangle, untangled, noise = runs_of("fooled")
    assert len(tangle.labels) == 345
    assert np.square(np.bincount(tangle.labels) / 345).sum() == pytest.approx(0.5, abs=0.03)
    assert max(csi(tangle)[1], csi(untangled)[1]) < 0.65
    assert csi(untangled)[0] > 0.8
    assert csi(noise)[0] > 0.75
    assert verdict_on(noise).kind == "memorised"


def test_finding_clusters():
    run, _, _ = runs_of("clusters")
    _, two, three = (step.k for step in LESSONS["clusters"].steps)
    is_setosa, units = run.labels == 0, run.placement.unit
    ridge = watershed_units(u_matrix(run.map.prototypes, run.map.grid), run.map.grid, 2)
    for clusters in (ridge[units], run.clusters(two)[units]):
        np.testing.assert_array_equal(clusters == clusters[0], is_setosa)
    found = run.clusters(three)[units]
    strays = sum(50 - np.bincount(found[run.labels == kind]).max() for kind in range(3))
    assert 5 <= strays <= 25


def test_a_server_can_train_the_lessons_ahead_of_time(tmp_path, monkeypatch):
    lesson = LESSONS["clusters"]
    monkeypatch.setattr(page, "LESSONS", {"clusters": lesson})
    with closing(Runs(tmp_path)) as runs:
        page.prepare_lessons(runs)
        wait_until(
            lambda: runs.disk_usage.database.execute("SELECT 1 FROM runs WHERE progress = 1")
        )
        run = runs.join("a student", lesson.settings(lesson.steps[0])).id
        assert runs.report("a student", run)["status"] == "done"
