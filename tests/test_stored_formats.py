"""What earlier releases stored must still open. The files in `stored/` are never made again."""

import shutil
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from sta_explorer.api import load_map
from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.frames import unpack

from servers import wait_until

PERSON = "0" * 32
RESULTS = ["map_row", "map_column", "predicted"]
each_version = pytest.mark.parametrize("version", ["v1"])


def stored(version):
    return Path(__file__).parent / "stored" / version


@each_version
def test_a_saved_map_places_rows_as_it_did(version):
    expected = pd.read_csv(stored(version) / "placed.csv")
    placed = load_map(stored(version) / "notes.sta").apply(stored(version) / "notes.csv")
    # Another processor may round a near tie the other way.
    assert (placed[RESULTS] == expected[RESULTS]).all(axis=1).mean() > 0.95
    assert placed["confidence"].median() == pytest.approx(expected["confidence"].median(), 1e-3)


@each_version
def test_a_state_folder_opens_whole(version, tmp_path):
    shutil.copytree(stored(version) / "state", tmp_path, dirs_exist_ok=True)
    with closing(Runs(tmp_path)) as runs:
        files = {held.title: held.data for held in runs.datasets.uploads.held_by(PERSON)}
        assert len(runs.datasets.dataset(files["shapes.zip"]).thumbnails) == 6
        assert runs.datasets.dataset(files["Field notes"]).group == "plot"

        named = {claim.name: record for claim, record in runs.history.runs(PERSON)}
        finished, paused = named["Finished"], named["Paused"]
        assert runs.join(PERSON, RunSettings.parse(finished.settings.as_text())).id == finished.id
        expected = pd.read_csv(stored(version) / "placed.csv")
        assert (runs.result(finished.id).rows()[RESULTS] == expected[RESULTS]).all(axis=None)
        scene, *frames = unpack(runs.frames(finished.id, 0))
        assert len(frames) == scene["frame_count"]

        assert runs.report(PERSON, paused.id)["status"] == "paused"
        runs.resume(PERSON, paused.id)
        seen = []
        wait_until(lambda: seen.append(runs.report(PERSON, paused.id)["progress"]) or seen[-1] == 1)
        assert min(seen) >= paused.progress > 0
        assert runs.result(paused.id).measures["train"]["csi"] > 0.8
        scene, *frames = unpack(runs.frames(paused.id, 0))
        assert (len(frames), frames[-1]["step"]) == (scene["frame_count"], scene["steps"])
