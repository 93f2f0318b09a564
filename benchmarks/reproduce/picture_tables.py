"""Tables 3-11 of Ahmad and Vrusias, their claims, and what κ adds to the picture map."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from benchmarks.reproduce.picture_study import (
    BY_K_MEANS,
    BY_U_MATRIX,
    K_MEANS,
    LOOK,
    PARTITIONED,
    PICTURES,
    SIDES,
    WIDTHS,
    WORDS,
    Vectors,
    class_names,
    cluster_counts,
    map_scores,
    method_scores,
)
from benchmarks.reproduce.study import KAPPAS, Study
from sta_core.clusterers import Score
from sta_core.pair_scores import f_table

SCORES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}
SCORES |= {"jaccard": "JAC", "fowlkes_mallows": "FM"}

# The F1 that the paper prints, on its own pictures: for each of `SIDES`, then each of `WIDTHS`.
PAPER_BY_SIDE = {
    BY_U_MATRIX: {"keywords": (0.61, 0.69, 0.63), "look": (0.18, 0.19, 0.18)},
    BY_K_MEANS: {"keywords": (0.70, 0.72, 0.80), "look": (0.25, 0.26, 0.29)},
}
PAPER_BY_WIDTH = {
    BY_K_MEANS: (0.80, 0.72, 0.81),
    BY_U_MATRIX: (0.44, 0.69, 0.62),
    K_MEANS: (0.67, 0.56, 0.49),
    "Fuzzy c-means": (0.63, 0.67, 0.45),
    "Centroid linkage": (0.52, 0.70, 0.28),
    "Complete linkage": (0.56, 0.56, 0.42),
    "Random": (0.10, 0.10, 0.10),
}
KAPPA_MEASURES = {
    "Training CSI": ("csi", "train"),
    "Held-out CSI": ("csi", "held_out"),
    "Training unit-vote error": ("unit_vote_error", "train"),
    "Held-out unit-vote error": ("unit_vote_error", "held_out"),
    "Held-out TE": ("topographic_error", "held_out"),
}

# The score that the paper says is higher, and the one that it should beat.
Pair = tuple[Score, Score]


def by_grid(study: Study, reading: str) -> Iterator[str]:
    """Tables 3 and 4."""
    yield from _header("Vectors", "Grid", *SCORES.values(), "The paper's F1")
    for vectors in (WORDS, PARTITIONED, LOOK):
        for side, paper in zip(SIDES, PAPER_BY_SIDE[reading][vectors.features], strict=True):
            score = map_scores(study, vectors, side)[reading]
            yield _line(vectors.title, f"{side}×{side}", *_figures(score), f"{paper:.2f}")


def by_method(study: Study, width: int) -> Iterator[str]:
    """Tables 5, 6 and 7."""
    yield from _header("Method", *SCORES.values(), "F1, partitioned", "The paper's F1")
    plain, partitioned = (
        method_scores(study, replace(v, terms=width)) for v in (WORDS, PARTITIONED)
    )
    for name, paper in PAPER_BY_WIDTH.items():
        beside = partitioned[name].f1, paper[WIDTHS.index(width)]
        yield _line(name, *_figures(plain[name]), *(f"{f1:.2f}" for f1 in beside))


def distribution(study: Study, vectors: Vectors) -> Iterator[str]:
    """Tables 8 and 9."""
    return _by_class(study, cluster_counts(study, vectors).tolist())


def effectiveness(study: Study, vectors: Vectors) -> Iterator[str]:
    """Tables 10 and 11."""
    percentages = np.rint(100 * f_table(cluster_counts(study, vectors))).astype(int)
    return _by_class(study, percentages.tolist())


def picture_claims(study: Study) -> Iterator[str]:
    def readings(vectors: Vectors) -> list[Pair]:
        maps = (map_scores(study, vectors, side) for side in SIDES)
        return [(scores[BY_K_MEANS], scores[BY_U_MATRIX]) for scores in maps]

    def against_look(vectors: Vectors) -> list[Pair]:
        pairs = zip(readings(vectors), readings(LOOK), strict=True)
        return [(words[0], look[0]) for words, look in pairs]

    def against_k_means(vectors: Vectors) -> list[Pair]:
        varied = [vectors] if vectors == LOOK else [replace(vectors, terms=n) for n in WIDTHS]
        found = (method_scores(study, each) for each in varied)
        return [(scores[BY_K_MEANS], scores[K_MEANS]) for scores in found]

    kinds = WORDS, PARTITIONED, LOOK
    yield from _header("The paper", *(vectors.title for vectors in kinds))
    claim = "k-means reads the map better than the U-matrix"
    yield _line(claim, *(finding(readings(vectors)) for vectors in kinds))
    claim = "Words cluster better than looks"
    yield _line(claim, *(finding(against_look(vectors)) for vectors in kinds[:2]), "–")
    claim = "Map + k-means beats k-means alone"
    yield _line(claim, *(finding(against_k_means(vectors)) for vectors in kinds))


def finding(pairs: Sequence[Pair]) -> str:
    """A case is won by a lead of more than either side's spread over the seeds."""
    f1 = np.array([[score.f1 for score in pair] for pair in pairs], float)
    spread = np.array([[score.f1_spread for score in pair] for pair in pairs], float)
    won = int(np.count_nonzero(f1[:, 0] - f1[:, 1] > spread.max(axis=1)))
    answer = "Yes" if won > len(pairs) / 2 else "**No**"
    first, second = f1.mean(axis=0)
    return f"{answer}: {won} of {len(pairs)}; {first:.2f} against {second:.2f}"


def picture_kappa(study: Study) -> Iterator[str]:
    yield from _header("κ", *KAPPA_MEASURES)
    curves = [study.curves(PICTURES, name, {}, rows) for name, rows in KAPPA_MEASURES.values()]
    for place, kappa in enumerate(KAPPAS):
        cells = (f"{curve[:, place].mean():.3f} ± {curve[:, place].std():.3f}" for curve in curves)
        yield _line(f"{kappa:g}", *cells)


def _by_class(study: Study, cells: Sequence[Sequence[int]]) -> Iterator[str]:
    yield from _header("Category", *ascii_uppercase[: len(cells[0])])
    for name, line in zip(class_names(study), cells, strict=True):
        yield _line(name, *(str(cell or "") for cell in line))


def _figures(score: Score) -> Iterable[str]:
    return (f"{getattr(score, name):.2f}" for name in SCORES)


def _header(*titles: str) -> Iterator[str]:
    yield _line(*titles)
    yield "|---" * len(titles) + "|"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
