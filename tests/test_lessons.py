"""Each built-in answer, held against what its step draws: places, colours, names and figures.

A processor's rounding changes a map about as another seed does, so these must hold for any seed.
"""

from contextlib import closing
from functools import cache

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from sta_core.analysis.gain import gain_over, mark_map
from sta_core.analysis.regions import regions
from sta_core.clustering import watershed_units
from sta_core.fitting.training import start
from sta_explorer.components.learn import page
from sta_explorer.components.shared import layers
from sta_explorer.service.runs import Runs
from sta_explorer.service.teaching import lessons
from sta_explorer.service.teaching.lesson_file import read_lesson
from sta_explorer.service.training.foreground import train_here
from sta_explorer.service.training.preparation import prepare
from sta_explorer.service.training.training_data import drawn_rows
from sta_explorer.tables.bundled.catalog import load_dataset

from servers import wait_until

any_seed = pytest.mark.parametrize("seed", [0, 1])


@cache
def trained(settings):
    return train_here(load_dataset(settings.data), settings)


class Screen:
    """A step as the page draws it, from the layers that its view names."""

    def __init__(self, step, seed):
        self.step, view = step, step.view
        self.run = run = trained(step.settings().model_copy(update={"seed": seed}))
        subject = layers.Subject.of(run, int(view["k"]) if "k" in view else None)
        colour = layers.colour_layer(view.get("colour", "class"), subject)
        self.background = layers.background_layer(view.get("background", "islands"), subject)
        self.names = [group["name"] for group in colour["groups"]]
        self.colours = layers.point_codes(colour, run)
        rows = drawn_rows(len(run.labels))
        self.places, self.units = run.placement.position[rows], run.placement.unit[rows]

    def beside_own_colour(self):
        """For each point, the share of the ten nearest that have its colour."""
        nearest = NearestNeighbors(n_neighbors=10).fit(self.places).kneighbors()[1]
        return (self.colours[nearest] == self.colours[:, None]).mean(axis=1)

    def written(self):
        cells = self.run.map.grid.positions
        box = np.array([cells.min(axis=0) - 0.5, cells.max(axis=0) + 0.5])
        return [self.names[region.code] for region in regions(self.places, self.colours, box)]

    def ground_under(self, name):
        """The shares of a colour's points on each background, largest first."""
        units = self.units[self.colours == self.names.index(name)]
        counts = np.bincount(layers.unit_values(self.background, self.run)[units])
        return np.sort(counts)[::-1] / len(units)

    def marks(self):
        run = self.run
        return mark_map(
            run.placement.position, run.labels, None, run.dataset.groups, run.is_held_out
        )

    def errors(self):
        assert self.step.view["panel"] == "measures"
        return [self.run.measures[part]["classification_error"] for part in ("train", "held_out")]


def screens(name, seed):
    """Unpacking these fails if a lesson gains a step that is not checked here."""
    return [
        Screen(step, seed) for step in read_lesson(lessons.BUILT_IN[name].read_text("utf-8")).steps
    ]


@any_seed
def test_how_a_map_forms(seed):
    before, bent, explained = screens("forming", seed)
    run, values = bent.run, bent.run.space().values
    assert (before.step.view["frame"], before.step.correct) == ("0", "A flat sheet")
    net = start(prepare(run.dataset, run.settings).data.train, run.settings.recipe()).network
    assert np.linalg.matrix_rank(net.prototypes - net.prototypes.mean(axis=0), tol=1e-3) == 2

    assert bent.step.correct == "Inside the blobs"
    is_inside = np.linalg.norm(run.map.prototypes[:, None] - values, axis=2).min(axis=1) < 0.08
    grey = layers.unit_values(bent.background, run)
    assert is_inside.mean() > 0.55
    assert grey[~is_inside].mean() > 1.5 * grey[is_inside].mean()

    assert explained.step.correct == "A patch around its winner"
    step, cells = run.one_step(int(explained.step.view["row"]) - 1), run.map.grid.positions
    marked = cells[layers.pull_codes(step.pull) >= 0]
    assert 1 < len(marked) < len(cells) / 3
    assert np.abs(marked - cells[step.winner]).max() <= 4


@any_seed
def test_what_kappa_does(seed):
    pixels, labels, gained = screens("kappa", seed)
    assert pixels.step.correct == "No, in several islands"
    assert pixels.written().count("even") > 1
    assert pixels.beside_own_colour().mean() > 0.85
    assert labels.step.correct == "They have gathered by colour"
    assert len(labels.written()) < len(pixels.written())
    assert labels.beside_own_colour().mean() > 0.85
    assert gained.step.correct == "About as well"
    gain = gain_over([pixels.marks()], [gained.marks()])
    assert min(gain.before, gain.after) > 0.9


@any_seed
def test_the_same_data_under_another_concept(seed):
    species, sex, island, why = screens("concept", seed)
    assert species.step.correct == "Nearly always"
    assert set(species.written()) == {"Adelie", "Chinstrap", "Gentoo"}
    assert species.beside_own_colour().mean() > 0.9
    assert sex.step.correct == "Mostly apart"
    assert 0.7 < sex.beside_own_colour()[sex.colours >= 0].mean() < 0.95
    purity = island.beside_own_colour()
    assert min((purity < 0.5).mean(), (purity == 1).mean()) > 0.15
    assert [name for name in why.names if why.ground_under(name)[0] < 0.8] == [why.step.correct]


@any_seed
def test_fooled_by_labels(seed):
    tangle, untangled, noise = screens("fooled", seed)
    assert tangle.step.correct == "No, they are mixed"
    assert tangle.beside_own_colour().mean() < 0.65
    assert untangled.step.correct == "The held-out rows"
    training, held_out = untangled.errors()
    assert training < 0.15
    assert held_out > 0.2
    assert noise.step.correct == "The held-out error"
    training, held_out = noise.errors()
    assert training < 0.2
    assert held_out == pytest.approx(0.5, abs=0.2)


@any_seed
def test_finding_clusters(seed):
    ridges, two, three = screens("clusters", seed)
    grey = layers.unit_values(ridges.background, ridges.run)
    sides = watershed_units(grey, ridges.run.map.grid, 2)[ridges.units]
    is_setosa = ridges.colours == ridges.names.index("setosa")
    assert ((sides == sides[is_setosa][0]) == is_setosa).mean() > 0.95
    clusters = layers.unit_values(two.background, two.run)[two.units]
    is_correct = two.colours == two.names.index(two.step.correct)
    assert ((clusters == clusters[is_correct][0]) == is_correct).mean() > 0.95
    assert three.step.correct == "Roughly"
    assert 0.55 < min(three.ground_under(name)[0] for name in three.names) < 1


def test_a_server_can_train_the_lessons_ahead_of_time(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "BUILT_IN", {"clusters": lessons.BUILT_IN["clusters"]})
    with closing(Runs(tmp_path)) as runs:
        page.prepare_lessons(runs)
        wait_until(
            lambda: runs.disk_usage.database.execute("SELECT 1 FROM runs WHERE progress = 1")
        )
        run = runs.join("a student", runs.lessons.find("clusters").lesson.steps[0].settings()).id
        assert runs.report("a student", run)["status"] == "done"


@any_seed
def test_only_the_batch(seed):
    discovery, clinics, corrected = screens("batch", seed)
    assert discovery.step.correct == "Yes, one island is mostly ill"
    assert discovery.marks().score > 0.75
    assert clinics.step.correct == "One clinic"
    assert clinics.beside_own_colour().mean() > 0.95
    assert corrected.step.correct == "Nothing"
    assert corrected.marks().score < 0.62
