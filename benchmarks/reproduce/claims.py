"""The claims of Hartono (2020), each as a measurement and a bar to clear.

The paper's text gives only two numbers, so the bars are our reading of its words.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.reproduce.merging import (
    APART,
    APART_CONTACT,
    MERGED_CONTACT,
    SHARED,
    blobs_at,
    contact,
)
from benchmarks.reproduce.study import (
    KAPPAS,
    NETWORKS,
    PLAIN_SETS,
    SETS,
    TANGLED_SETS,
    Network,
    Study,
)
from sta_core.arrays import Floats
from sta_core.measures.quality import class_similarity

PAPER_ERROR_AT_0, PAPER_ERROR_AT_1 = 0.8805, 0.0949
CLEAR_RISE, SLIGHT_RISE = 0.05, 0.02

# Our figure in words, and whether it bears the claim out.
Finding = tuple[str, bool]


@dataclass(frozen=True)
class Claim:
    """`check` takes the study and the network's settings."""

    figure: str
    paper: str
    bar: str
    check: Callable[[Study, Network], Finding]


def claims_table(study: Study) -> Iterator[str]:
    yield f"| Fig. | The paper | Our bar | {' | '.join(map(str.capitalize, NETWORKS))} |"
    yield "|---" * (3 + len(NETWORKS)) + "|"
    for claim in CLAIMS:
        findings = (claim.check(study, network) for network in NETWORKS.values())
        cells = [f"{'Yes' if holds else '**No**'}: {figure}" for figure, holds in findings]
        yield f"| {' | '.join([claim.figure, claim.paper, claim.bar, *cells])} |"


def _mean_curve(
    study: Study, name: str, measure: str, network: Network, rows: str = "train"
) -> Floats:
    curve: Floats = study.curves(name, measure, network, rows).mean(axis=0)
    return curve


def _listed(figures: Sequence[float] | Floats, form: str) -> str:
    return ", ".join(format(figure, form) for figure in figures)


def _ordered(study: Study, network: Network) -> Finding:
    errors = [_mean_curve(study, name, "topographic_error", network).max() for name in SETS]
    return _listed(errors, ".2f"), max(errors) <= 0.25


def _blobs(study: Study, network: Network, *, name: str, merged: bool, kappa: float) -> Finding:
    share, _ = blobs_at(study, name, kappa=kappa, **network)
    return f"{share:.0%}", share >= MERGED_CONTACT if merged else share <= APART_CONTACT


def _labels_play_no_part(study: Study, network: Network) -> Finding:
    three, four = (study.run(name, kappa=0, **network) for name in (SHARED, APART))
    same = np.mean(three.train_placement.unit == four.train_placement.unit)
    return f"{same:.0%}", bool(same == 1)


def _overlap_clears(
    study: Study, network: Network, *, name: str, classes: Sequence[int]
) -> Finding:
    def similarity(kappa: float, seed: int) -> float:
        run = study.run(name, kappa=kappa, seed=seed, **network)
        labels = study.split(name, seed).data.train.labels
        terms = class_similarity(run.map, run.train_placement.unit, labels)
        return float(terms[np.isin(labels, classes)].mean())

    before, after = (np.mean([similarity(kappa, s) for s in study.seeds]) for kappa in (0, 1))
    return f"{before:.3f} → {after:.3f}", bool(after - before >= SLIGHT_RISE)


def _stands_apart(study: Study, network: Network, *, name: str, word: str) -> Finding:
    """At κ=0, the classes with `word` in their name against the rest."""
    shares = []
    for seed in study.seeds:
        run, split = study.run(name, kappa=0, seed=seed, **network), study.split(name, seed)
        named = np.array([word in title.lower() for title in split.classes.names])
        units, inside = run.train_placement.unit, named[split.data.train.labels]
        shares.append(contact(run.map.grid, units[inside], units[~inside]))
    return f"{np.mean(shares):.0%}", bool(np.mean(shares) <= APART_CONTACT)


def _disentangles(study: Study, network: Network, *, name: str) -> Finding:
    train, held = (_mean_curve(study, name, "csi", network, rows) for rows in ("train", "held_out"))
    figure = f"{train[0]:.2f} → {train[-1]:.2f} (held-out {held[0]:.2f} → {held[-1]:.2f})"
    return figure, bool(train[-1] - train[0] >= CLEAR_RISE)


def _rises_gradually(study: Study, network: Network) -> Finding:
    curve = _mean_curve(study, "mnist", "csi", network)
    return _listed(curve, ".3f"), bool((np.diff(curve) > 0).all())


def _test_error(
    study: Study, network: Network, *, kappa: float, low: float, high: float
) -> Finding:
    error = _mean_curve(study, "mnist", "classification_error", network, "held_out")
    found = error[KAPPAS.index(kappa)]
    return f"{found:.2%}", bool(low <= found <= high)


def _rises_more_when_tangled(study: Study, network: Network, *, measure: str) -> Finding:
    plain, tangled = (
        [np.diff(_mean_curve(study, name, measure, network)[[0, -1]])[0] for name in names]
        for names in (PLAIN_SETS, TANGLED_SETS)
    )
    figure = f"{_listed(plain, '+.3f')} against {_listed(tangled, '+.3f')}"
    return figure, bool(min(tangled) > max(*plain, 0))


def _moves_with_kappa(study: Study, network: Network, *, measure: str, sign: int) -> Finding:
    """How many sets go the claimed way from end to end, and how much of that one step takes."""
    steps = sign * np.diff([_mean_curve(study, name, measure, network) for name in SETS])
    totals = steps.sum(axis=1)
    figure = f"{(totals > 0).sum()} of {len(SETS)}"
    if (totals <= 0).any():
        return figure, False
    return f"{figure}; one step is {np.median(steps.max(axis=1) / totals):.0%} of it", True


CLAIMS = (
    Claim("all", "The map is topological", "TE ≤ 0.25 at every κ", _ordered),
    Claim(
        "2b",
        "At κ=0, two distant blobs with one label lie apart",
        "Contact ≤ 10%",
        partial(_blobs, name=SHARED, merged=False, kappa=0),
    ),
    Claim(
        "2c",
        "At κ=1 they merge",
        "Contact ≥ 90%",
        partial(_blobs, name=SHARED, merged=True, kappa=1),
    ),
    Claim(
        "2c",
        "The overlapping blobs separate",
        "Their CSI rises by 0.02",
        partial(_overlap_clears, name=SHARED, classes=(0, 1)),
    ),
    Claim("3b", "At κ=0 labels play no part", "Every row keeps its unit", _labels_play_no_part),
    Claim(
        "3c",
        "With two labels, the distant blobs stay separate",
        "Contact ≤ 10%",
        partial(_blobs, name=APART, merged=False, kappa=1),
    ),
    Claim(
        "5a",
        "Iris: one species stands apart at κ=0",
        "Contact ≤ 10%",
        partial(_stands_apart, name="iris", word="setosa"),
    ),
    Claim(
        "5b-d",
        "Iris: the other two separate",
        "Their CSI rises by 0.02",
        partial(_overlap_clears, name="iris", classes=(1, 2)),
    ),
    Claim(
        "7", "Bupa's classes disentangle", "CSI rises by 0.05", partial(_disentangles, name="bupa")
    ),
    Claim(
        "9a",
        "Activity: two large clusters at κ=0",
        "Contact of walking and still ≤ 10%",
        partial(_stands_apart, name="activity", word="walking"),
    ),
    Claim(
        "9b-d",
        "Activity: classes gather",
        "CSI rises by 0.05",
        partial(_disentangles, name="activity"),
    ),
    Claim("11", "MNIST changes gradually", "CSI rises at every κ", _rises_gradually),
    Claim(
        "12a",
        f"MNIST test error at κ=0 is {PAPER_ERROR_AT_0:.2%}",
        "Within 2 points",
        partial(_test_error, kappa=0, low=PAPER_ERROR_AT_0 - 0.02, high=PAPER_ERROR_AT_0 + 0.02),
    ),
    Claim(
        "12b",
        f"MNIST test error at κ=1 is {PAPER_ERROR_AT_1:.2%}",
        "No higher",
        partial(_test_error, kappa=1, low=0, high=PAPER_ERROR_AT_1),
    ),
    Claim(
        "13",
        "CSI rises little on the first three sets, and more on the last three",
        "Each of the last rises more than any of the first",
        partial(_rises_more_when_tangled, measure="csi"),
    ),
    Claim(
        "14",
        "Reconstruction error rises with κ",
        "From 0 to 1, on every set",
        partial(_moves_with_kappa, measure="reconstruction_error", sign=1),
    ),
    Claim(
        "14",
        "It rises more on the last three sets",
        "As for Fig. 13",
        partial(_rises_more_when_tangled, measure="reconstruction_error"),
    ),
    Claim(
        "15",
        "Classification error falls with κ",
        "From 0 to 1, on every set",
        partial(_moves_with_kappa, measure="classification_error", sign=-1),
    ),
)
