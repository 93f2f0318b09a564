from dataclasses import replace

import numpy as np
import pytest

from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training import training_data
from sta_explorer.service.training.foreground import train_here
from sta_explorer.service.training.frames import frame_steps, unpack
from sta_explorer.service.training.preparation import prepare
from sta_explorer.service.training.slices import SliceRequest, train_slice
from sta_explorer.tables.bundled.catalog import load_dataset

IRIS = load_dataset("iris")
SETTINGS = RunSettings(grid=(5, 8), epochs=70).resolve(IRIS)


def frames_in_slices(seconds):
    prepared, frames, state = prepare(IRIS, SETTINGS), {}, None
    while True:
        request = SliceRequest(prepared.key, SETTINGS.recipe(), state, seconds)
        result = train_slice(request, prepared.data)
        frames |= result.frames
        state = result.state
        if result.finished:
            return frames


def test_slicing_changes_no_frame():
    whole = frames_in_slices(seconds=600)
    assert list(whole) == list(range(1, 62))
    assert frames_in_slices(seconds=0) == whole


def test_a_worker_asks_for_data_that_it_lacks():
    assert train_slice(SliceRequest("never sent", SETTINGS.recipe(), None, 0)) is None


def test_live_frames_use_a_sample_and_the_last_uses_every_row(monkeypatch):
    monkeypatch.setattr(training_data, "LIVE_ROWS", 40)
    frames = unpack(b"".join(frames_in_slices(seconds=600).values()))
    outcome = train_here(IRIS, SETTINGS)
    assert [len(frame["units"]) for frame in frames] == [40] * 60 + [150]
    np.testing.assert_array_equal(
        frames[-1]["units"], outcome.placement.unit[training_data.drawn_rows(150)]
    )
    assert frames[-1]["held_out"] == outcome.measures["held_out"]
    # The last step is tiny, so the sampled rows must be the first rows of the last frame.
    assert np.mean(frames[-2]["units"] == frames[-1]["units"][:40]) > 0.8


@pytest.mark.parametrize(("steps", "expected"), [(1, [0, 1]), (3, [0, 1, 2, 3])])
def test_a_short_run_has_a_frame_for_each_step(steps, expected):
    recipe = replace(SETTINGS.recipe(), epochs=steps * 64 / 120)
    assert frame_steps(prepare(IRIS, SETTINGS).data, recipe) == expected


def test_held_out_rows_do_not_shape_the_map():
    outcome = train_here(IRIS, SETTINGS)
    altered = load_dataset("iris")
    altered.table.loc[outcome.is_held_out, IRIS.features("species")] += 99.0
    np.testing.assert_array_equal(
        train_here(altered, SETTINGS).map.prototypes, outcome.map.prototypes
    )
