"""What each κ gains over κ=0 and which to use, in the words that every page and command uses."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from sta_core.analysis.gain import Gain, Marks, Suggestion, gain_over, suggest_kappa
from sta_core.analysis.scoring import scoring
from sta_core.analysis.significance import COVERAGE

UNSCORED = "Too few unseen rows have a label to measure a gain. Hold out a larger share."


@dataclass(frozen=True)
class Gains:
    by_kappa: dict[float, Gain]
    """For each κ above 0."""
    suggestion: Suggestion | None
    is_number: bool
    obstacle: str | None = None

    @classmethod
    def of(cls, marks: Mapping[float, Sequence[Marks]], *, is_number: bool) -> Self:
        if 0 not in marks or len(marks) < 2:
            return cls({}, None, is_number, "A gain needs κ = 0 and another κ in the sweep.")
        if not marks[0]:
            return cls({}, None, is_number, UNSCORED)
        gains = {kappa: gain_over(marks[0], found) for kappa, found in marks.items() if kappa}
        return cls(gains, suggest_kappa(marks), is_number)

    def scores(self, kappa: float) -> str:
        gain, text = self.by_kappa[kappa], scoring(self.is_number).text
        return f"{text(gain.before)} → {text(gain.after)}"

    def brief(self, kappa: float) -> str:
        """Such as "+6.1 points (+4.0 to +8.2)"."""
        if (gain := self.by_kappa.get(kappa)) is None:
            return ""
        value, low, high = (
            (f"{end:+z.2f}" if self.is_number else f"{100 * end:+z.1f}").replace("-", "−")
            for end in (gain.value, gain.low, gain.high)
        )
        return f"{value}{'' if self.is_number else ' points'} ({low} to {high})"

    @property
    def advice(self) -> str:
        if self.obstacle:
            return self.obstacle
        kappa = self.suggestion.kappa if self.suggestion else max(self.by_kappa)
        lead = f"Suggested κ: {kappa:g}." if self.suggestion else "No κ is reliably better than 0."
        return (
            f"{lead} From κ = 0 to {kappa:g}, the map's {scoring(self.is_number).name} on unseen "
            f"rows goes {self.scores(kappa)}. Gain, with {COVERAGE:.0%} interval: "
            f"{self.brief(kappa)}."
        )

    def json_at(self, kappa: float) -> dict[str, Any] | None:
        if (gain := self.by_kappa.get(kappa)) is None:
            return None
        return {"kappa": kappa, "measure": scoring(self.is_number).key, **asdict(gain)}

    def as_json(self) -> dict[str, Any]:
        """The gain is the largest κ's: that of the best would flatter it."""
        gain = self.json_at(max(self.by_kappa, default=0))
        return {"gain": gain, "suggestion": self.suggestion and asdict(self.suggestion)}
