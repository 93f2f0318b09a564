"""A finished map's clusters, and the second paper's comparison of clustering methods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sta_core.arrays import Ints
from sta_core.clusterers import FAMILIES
from sta_core.pair_scores import class_by_cluster, pair_scores
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.comparison import Comparison, line_title
from sta_explorer.service.results.descriptions import LEAST_TELLING_EFFECT, Mask
from sta_explorer.service.results.result import Result
from sta_explorer.service.results.rules import NO_RULE, has_readable_rules, rule_for
from sta_explorer.service.settings import RunSettings

METHOD_TITLES = {"kmeans": "k-means regions", "watershed": "U-matrix watershed"}
PAPER_GRIDS = ((10, 10), (15, 15), (50, 50))
SCORE_TITLES = {
    "f1": "F",
    "precision": "Precision",
    "recall": "Recall",
    "jaccard": "JAC",
    "fowlkes_mallows": "FM",
}


@dataclass(frozen=True)
class Clustering:
    result: Result
    unit_clusters: Ints

    @property
    def count(self) -> int:
        return int(self.unit_clusters.max()) + 1

    @property
    def row_clusters(self) -> Ints:
        return self.unit_clusters[self.result.placement.unit]

    def descriptions(self) -> dict[int, str]:
        """By cluster number. A watershed with too few basins leaves some numbers unused."""
        clusters = self.row_clusters
        return {n: self._described(clusters == n) for n in np.unique(self.unit_clusters).tolist()}

    def _described(self, members: Mask) -> str:
        """Its rule or, where none fits that a person can read, the columns that differ most."""
        if not members.any() or members.all():
            return "Every row lands here." if members.any() else "No row lands here."
        describer, rule = self.result.describer, rule_for(self.result, members)
        if rule.fits and has_readable_rules(describer):
            return str(rule)
        sides = np.flatnonzero(members), np.flatnonzero(~members)
        table = Comparison(describer, *sides).readable().head(3)
        telling = table[table["effect"].abs() >= LEAST_TELLING_EFFECT].to_numpy().tolist()
        names = ", ".join(
            f"{'more' if effect > 0 else 'less'} {line_title(column, level)}"
            for column, level, effect, *_ in telling
        )
        return (str(rule) if rule.fits else NO_RULE) + f" They have {names}." * bool(names)

    def class_counts(self) -> Ints:
        classes = len(self.result.pipeline.class_names)
        return class_by_cluster(self.result.labels, self.row_clusters, classes, self.count)

    def verdict(self) -> str:
        """The pair F score, on rows whose labels the map did not see."""
        result = self.result
        saw_labels = result.settings.kappa > 0
        is_given = (result.labels >= 0) & ~result.dataset.is_assigned(result.settings.label)
        scored = (result.labels >= 0) & result.is_held_out if saw_labels else is_given
        if np.count_nonzero(scored) < 2:
            return ""
        score = pair_scores(result.labels[scored], self.row_clusters[scored])["f1"]
        return f"F {score:.2f} on {'held-out' if saw_labels else 'all'} rows"


def comparison_jobs(
    settings: RunSettings, k: int, grids: Sequence[tuple[int, int]] = PAPER_GRIDS
) -> list[Job]:
    """One analysis for each kind of map on each grid, and one for the methods that need no map."""
    return [
        Job(settings).varied(
            f"clusterers:{family}:{k}", grid=grid, kappa=settings.kappa if family == "sta" else 0.0
        )
        for family in FAMILIES
        for grid in (grids[:1] if family == "direct" else grids)
    ]
