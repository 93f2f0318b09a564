"""The one score that stands for a map, under one name on every page, figure and command."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sta_core.analysis.gain import mark_map
from sta_core.model.target import Target
from sta_explorer.service.results.run_view import RunView
from sta_explorer.tables.cells import counted


@dataclass(frozen=True)
class Headline:
    """How well a held-out row's nearest training rows on the map predict its label.

    It reads the picture, so it means the same at every κ and for any other method. As text it is
    short enough for a caption: "Map accuracy 81.1%".
    """

    kappa: float
    target: Target
    value: float
    interval: tuple[float, float] | None
    chance: float
    rows: int
    groups: int
    relabelled: int = 0
    """Held-out rows to which a person gave another label than the one that is scored."""

    def __str__(self) -> str:
        return self.target.headline_text(self.value)

    @property
    def is_above_chance(self) -> bool:
        return self.interval is not None and self.interval[0] > self.chance

    @property
    def scored(self) -> str:
        groups = f" in {counted(self.groups, 'group')}" * (self.groups < self.rows)
        return counted(self.rows, "held-out row") + groups

    @property
    def details(self) -> str:
        """What follows the score in a sentence."""
        interval = self.target.interval_text(self.interval)
        chance = self.target.chance_text(self.chance)
        return f"at κ = {self.kappa:g}, on {self.scored}{interval}. {chance}."

    @property
    def note(self) -> str:
        return relabelled_note(self.relabelled)

    @property
    def sentence(self) -> str:
        return f"{self} {self.details} {self.note}".strip()

    def as_json(self) -> dict[str, Any]:
        facts = ("kappa", "value", "interval", "chance", "rows", "groups")
        return {"name": self.target.headline} | {name: getattr(self, name) for name in facts}


def headline_of(view: RunView) -> Headline | None:
    """Of a finished map or of a frame. None without labelled held-out rows to score."""
    places, groups = view.placed().position, view.dataset.groups
    marks = mark_map(places, view.labels, view.numbers, groups, view.is_held_out)
    if marks is None:
        return None
    return Headline(
        kappa=view.settings.kappa,
        target=view.target,
        value=marks.score,
        interval=marks.predictions.interval(variance_factor=1),
        chance=marks.predictions.chance(),
        rows=len(marks.credit),
        groups=marks.predictions.n_groups,
        relabelled=count_relabelled(view),
    )


def count_relabelled(view: RunView) -> int:
    is_scored = view.is_held_out & (view.labels >= 0)
    return int(np.count_nonzero(is_scored & (view.shown_labels != view.labels)))


def relabelled_note(count: int) -> str:
    if not count:
        return ""
    return (
        f"Scores keep the original label of {counted(count, 'relabelled held-out row')}: "
        "correcting the map's misses would flatter it."
    )
