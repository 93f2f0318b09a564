"""What each κ gains over κ=0 and which to use, in the words that every page and command uses."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any, Self

from sta_core.analysis.gain import GAIN_COVERAGE, Gain, Marks, Suggestion, gain_over, suggest_kappa
from sta_core.model.target import DECIMALS, WIDEST_INTERVAL, Target

UNSCORED = "Too few unseen rows have a label to measure a gain. Hold out a larger share."
NO_KAPPA = "No κ is reliably better than 0."


@dataclass(frozen=True)
class Gains:
    by_kappa: dict[float, Gain]
    """For each κ above 0."""
    suggestion: Suggestion | None
    target: Target
    obstacle: str | None = None
    headlines: dict[float, float] = field(default_factory=dict)
    """Each κ's score, as the mean over `seeds`."""
    seeds: int = 0

    @classmethod
    def of(cls, marks: Mapping[float, Sequence[Marks]], target: Target) -> Self:
        seeds = min(map(len, marks.values()))
        scores = {k: fmean(each.score for each in found) for k, found in marks.items() if found}
        if 0 not in marks or len(marks) < 2:
            obstacle = "A gain needs κ = 0 and another κ in the sweep."
            return cls({}, None, target, obstacle, scores, seeds)
        if not seeds:
            return cls({}, None, target, UNSCORED)
        gains = {kappa: gain_over(marks[0], found) for kappa, found in marks.items() if kappa}
        return cls(gains, suggest_kappa(marks), target, None, scores, seeds)

    @property
    def over_seeds(self) -> str:
        return f", as the mean of {self.seeds} seeds" * (self.seeds > 1)

    def scores(self, kappa: float) -> str:
        return " → ".join(self.target.text(self.headlines[k]) for k in (0, kappa))

    def brief(self, kappa: float) -> str:
        """Such as "+6.1 points (+4.0 to +8.2)": the difference of the printed scores."""
        if (gain := self.by_kappa.get(kappa)) is None:
            return ""
        before, after = (round(self.headlines[k], DECIMALS) for k in (0, kappa))
        text, change = self.target.change_text, after - before
        value = text(change, " points")
        if is_vague(gain):
            return f"{value} (too few to tell)"
        low, high = text(min(gain.low, change)), text(max(min(gain.high, 1 - before), change))
        return value + f" ({low} to {high})" * (low != high)

    @property
    def advice(self) -> str:
        if self.obstacle:
            return self.obstacle
        kappa = self.suggestion.kappa if self.suggestion else max(self.by_kappa)
        lead = f"Suggested κ: {kappa:g}." if self.suggestion else NO_KAPPA
        interval = f", with its {GAIN_COVERAGE:.0%} interval" * (not is_vague(self.by_kappa[kappa]))
        return (
            f"{lead} {self.target.headline} on held-out rows, from κ = 0 to {kappa:g}"
            f"{self.over_seeds}: {self.scores(kappa)}. Gain{interval}: {self.brief(kappa)}."
        )

    def json_at(self, kappa: float) -> dict[str, Any] | None:
        if (gain := self.by_kappa.get(kappa)) is None:
            return None
        return {"kappa": kappa, "measure": self.target.key, **asdict(gain)}

    def as_json(self) -> dict[str, Any]:
        """The gain is the largest κ's: that of the best would flatter it."""
        gain = self.json_at(max(self.by_kappa, default=0))
        return {"gain": gain, "suggestion": self.suggestion and asdict(self.suggestion)}


def is_vague(gain: Gain) -> bool:
    """Whether the interval holds 0 and is too wide to be worth printing, as with two patients."""
    return gain.low <= 0 <= gain.high and gain.high - gain.low >= WIDEST_INTERVAL - 10**-DECIMALS
