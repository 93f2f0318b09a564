"""Ahmad and Vrusias's experiments on `pictures`. As in the paper, no row is held out."""

from dataclasses import dataclass
from functools import cache

from benchmarks.reproduce.study import Study
from sta_core.arrays import Ints
from sta_core.clusterers import Score, compare_clusterers
from sta_core.clusterers.maps import shortened
from sta_core.clustering import kmeans_units
from sta_core.fitting.recipe import DEFAULT_N0, Recipe
from sta_core.fitting.som import train_som
from sta_core.model.grid import Grid
from sta_core.model.readout import winning_units
from sta_core.pair_scores import class_by_cluster
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.preparation import prepare
from sta_explorer.service.training.training_data import TrainingData

PICTURES = "pictures"
SIDES, USUAL_SIDE = (10, 15, 50), 15
WIDTHS, USUAL_WIDTH = (30, 50, 100), 50
BY_K_MEANS, BY_U_MATRIX, K_MEANS = "SOM + k-means", "SOM + U-matrix", "k-means"


@dataclass(frozen=True)
class Vectors:
    features: str
    terms: int = USUAL_WIDTH
    partitioned: bool = False

    @property
    def title(self) -> str:
        if self.features == "look":
            return "Look"
        return "Partitioned words" if self.partitioned else "Words"


LOOK, WORDS = Vectors("look"), Vectors("keywords")
PARTITIONED = Vectors("keywords", partitioned=True)


def class_names(study: Study) -> tuple[str, ...]:
    dataset = study.dataset(PICTURES)
    return dataset.classes(dataset.default_label).names


def map_scores(study: Study, vectors: Vectors, side: int) -> dict[str, Score]:
    return _scores(study, vectors, side, "som")


def method_scores(study: Study, vectors: Vectors) -> dict[str, Score]:
    """The usual map's two readings, then the methods that use no map."""
    return map_scores(study, vectors, USUAL_SIDE) | _scores(study, vectors, USUAL_SIDE, "direct")


@cache
def cluster_counts(study: Study, vectors: Vectors) -> Ints:
    """The rows of each class in each k-means cluster of the largest map, under the first seed."""
    rows = _data(study, vectors).train
    recipe, _ = shortened(_recipe(study, max(SIDES)), rows)
    prototypes, k = train_som(rows, recipe).prototypes, rows.n_classes
    clusters = kmeans_units(prototypes, k, recipe.seed)[winning_units(rows.values, prototypes)]
    return class_by_cluster(rows.labels, clusters, k, k)


@cache
def _scores(study: Study, vectors: Vectors, side: int, family: str) -> dict[str, Score]:
    data, recipe = _data(study, vectors), _recipe(study, side)
    k, repeats = data.train.n_classes, len(study.seeds)
    found = compare_clusterers(data.train, data.held_out, recipe, k, None, repeats, family=family)
    return {score.name: score for score in found}


@cache
def _data(study: Study, vectors: Vectors) -> TrainingData:
    settings = RunSettings.parse({"data": PICTURES, "held_out": 0, **vars(vectors)})
    dataset = settings.chosen_from(study.dataset(PICTURES))
    return prepare(dataset, settings.resolve(dataset)).data


def _recipe(study: Study, side: int) -> Recipe:
    # A large map must start with as much of its grid in the neighbourhood as the usual one has.
    n0 = DEFAULT_N0 * max(1, side / USUAL_SIDE) ** 2
    return Recipe(kappa=0, grid=Grid(side, side), n0=n0, seed=study.seeds[0])
