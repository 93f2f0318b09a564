"""Everything that the command can make, by the name that `--only` takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from benchmarks.reproduce.claims import claims_table
from benchmarks.reproduce.figures import (
    across_kappa,
    baselines,
    clusters,
    generalisation,
    over_kappa,
)
from benchmarks.reproduce.merging import APART, SHARED, merging_figure
from benchmarks.reproduce.picture_study import BY_K_MEANS, BY_U_MATRIX, LOOK, PICTURES, WORDS
from benchmarks.reproduce.picture_tables import (
    by_grid,
    by_method,
    distribution,
    effectiveness,
    picture_claims,
    picture_kappa,
)
from benchmarks.reproduce.study import SETS, Study


@dataclass(frozen=True)
class Job:
    """`make` gives a figure, or the lines of a Markdown table."""

    data_sets: tuple[str, ...]
    make: Callable[[Study], Figure | Iterator[str]]


def _of_set(draw: Callable[[Study, str, str], Figure], title: str, name: str) -> Job:
    return Job((name,), lambda study: draw(study, title, name))


def _of_measure(title: str, measure: str) -> Job:
    return Job(SETS, partial(over_kappa, title=title, measure=measure))


def _of_pictures(make: Callable[..., Iterator[str]], *arguments: object) -> Job:
    return Job((PICTURES,), lambda study: make(study, *arguments))


JOBS = {
    "fig-2": _of_set(clusters, "Fig. 2: three clusters", SHARED),
    "fig-2c": Job((SHARED, APART), merging_figure),
    "fig-3": _of_set(clusters, "Fig. 3: four clusters", APART),
    "fig-4": _of_set(baselines, "Fig. 4: Iris by other methods", "iris"),
    "fig-5": _of_set(across_kappa, "Fig. 5: Iris", "iris"),
    "fig-6": _of_set(baselines, "Fig. 6: Bupa by other methods", "bupa"),
    "fig-7": _of_set(across_kappa, "Fig. 7: Bupa", "bupa"),
    "fig-8": _of_set(baselines, "Fig. 8: activity by other methods", "activity"),
    "fig-9": _of_set(across_kappa, "Fig. 9: activity", "activity"),
    "fig-10": _of_set(baselines, "Fig. 10: MNIST by other methods", "mnist"),
    "fig-11": _of_set(across_kappa, "Fig. 11: MNIST", "mnist"),
    "fig-12": _of_set(generalisation, "Fig. 12: MNIST's test rows", "mnist"),
    "fig-13": _of_measure("Fig. 13: class similarity index", "csi"),
    "fig-14": _of_measure("Fig. 14: reconstruction error", "reconstruction_error"),
    "fig-15": _of_measure("Fig. 15: classification error", "classification_error"),
    "claims": Job(SETS, claims_table),
    "table-3": _of_pictures(by_grid, BY_U_MATRIX),
    "table-4": _of_pictures(by_grid, BY_K_MEANS),
    "table-5": _of_pictures(by_method, 30),
    "table-6": _of_pictures(by_method, 50),
    "table-7": _of_pictures(by_method, 100),
    "table-8": _of_pictures(distribution, WORDS),
    "table-9": _of_pictures(distribution, LOOK),
    "table-10": _of_pictures(effectiveness, WORDS),
    "table-11": _of_pictures(effectiveness, LOOK),
    "picture-claims": _of_pictures(picture_claims),
    "picture-kappa": _of_pictures(picture_kappa),
}
