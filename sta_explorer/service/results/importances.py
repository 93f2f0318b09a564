"""Which columns a map listens to, named as the user knows them, beside shuffled labels."""

from collections import Counter
from dataclasses import dataclass

from sta_explorer.service.results.descriptions import coordinates
from sta_explorer.service.results.run_view import RunView

# Less than these, of the share under shuffled labels and of the whole, is no change.
LEAST_RISE, LEAST_EXCESS = 0.02, 1e-5


@dataclass(frozen=True)
class Importance:
    name: str
    column: str | None
    """The feature that it is or belongs to. A whole vector has none."""
    share: float
    by_chance: float

    @property
    def excess(self) -> float:
        return self.share - self.by_chance

    @property
    def is_raised(self) -> bool:
        return self.excess > max(LEAST_RISE * self.by_chance, LEAST_EXCESS)


def importances(view: RunView, shuffled: RunView) -> list[Importance]:
    """Those that the labels raised most come first: a wide column has a large share by itself."""
    true, by_chance = _named_shares(view), _named_shares(shuffled)
    found = (Importance(*key, share, by_chance.get(key, 0.0)) for key, share in true.items())
    return sorted(found, key=lambda entry: -entry.excess)


def _named_shares(view: RunView) -> dict[tuple[str, str | None], float]:
    """A text counts word by word, and a vector's coordinates as one."""
    preprocessor, shares = view.pipeline.preprocessor, view.feature_shares()
    vectors = coordinates(view.dataset)
    sizes = Counter(vectors.values())
    named: dict[tuple[str, str | None], float] = {}
    for feature in preprocessor.features:
        own, terms = shares[preprocessor.place_of(feature)], preprocessor.terms(feature)
        if len(terms) == len(own):
            words = zip(terms, own.tolist(), strict=True)
            named |= {(f"“{term}”", feature): share for term, share in words}
            continue
        vector = vectors.get(feature)
        key = (f"{vector} ({sizes[vector]:,} columns)", None) if vector else (feature, feature)
        named[key] = named.get(key, 0.0) + float(own.sum())
    return named
