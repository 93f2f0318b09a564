"""The Compare page's studies, and the fields beside them."""

from sta_explorer.components.compare.concepts import CONCEPTS
from sta_explorer.components.compare.methods import OTHER_METHODS
from sta_explorer.components.compare.multinet import MULTI_NET
from sta_explorer.components.compare.suspects import SUSPECTS
from sta_explorer.components.compare.sweep import SWEEP
from sta_explorer.components.shared.study import Field
from sta_explorer.components.shared.widgets import term
from sta_explorer.service.results.sweeps import DEFAULT_SEEDS, KAPPAS, SEED_COUNT

_KAPPAS = {f"{kappa:g}": f"{kappa:g}" for kappa in KAPPAS}
_SEEDS = {str(count): str(count) for count in range(1, int(SEED_COUNT.high) + 1)}

FIELDS = {
    "seeds": Field(term("Seeds"), _SEEDS, str(DEFAULT_SEEDS)),
    "methods": Field("Methods", {"main": "The main three", "all": "All"}, "main"),
    "from": Field("From κ", _KAPPAS, "0"),
    "to": Field("To κ", _KAPPAS, "1"),
}
STUDIES = {
    "sweep": SWEEP,
    "suspects": SUSPECTS,
    "concepts": CONCEPTS,
    "methods": OTHER_METHODS,
    "multinet": MULTI_NET,
}
