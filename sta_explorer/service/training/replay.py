"""The weights of an earlier frame. Only the latest are stored, so these are trained again."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from sta_core.fitting.training import advance, start
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.training.training_data import TrainingData

LONGEST_REPLAY_SECONDS = 10


def replayed(latest: RunView, data: TrainingData, frame: Mapping[str, Any]) -> RunView | None:
    """`None` if training does not give that frame again, as for a run of an earlier release."""
    recipe, sample = latest.settings.recipe(), data.sample
    outcome = sample.outcome(advance(start(data.train, recipe), data.train, recipe, frame["step"]))
    if not np.array_equal(outcome.placement.unit[sample.drawn], frame["units"]):
        return None
    values: dict[str, Any] = {field.name: getattr(latest, field.name) for field in fields(RunView)}
    values |= {"version": f"{latest.version}/{frame['step']}", "map": outcome.map}
    return RunView(**values)
