"""Polars, lists of files, and Colab."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

from sta_explorer.api import explore, train, view
from sta_explorer.cli import main

QUICK = {"grid": (3, 4), "epochs": 2}
TREES = pd.DataFrame(np.random.default_rng(0).random((30, 2)), columns=["x", "y2"]).assign(
    kind=["oak", "elm"] * 15
)


def test_a_polars_frame_gives_the_map_that_pandas_does():
    frame, expected = pl.from_pandas(TREES), train(TREES, label="kind", **QUICK).rows()
    for data, label in [(frame.lazy(), "kind"), (frame, frame["kind"])]:
        pd.testing.assert_frame_equal(
            train(data, label=label, **QUICK).rows(), expected, check_like=True
        )


@pytest.fixture
def days(tmp_path):
    files = [str(tmp_path / "monday.csv"), str(tmp_path / "friday.csv")]
    for start, file in enumerate(files):
        TREES[start::2].drop(columns="kind").to_csv(file, index=False)
    return files


def test_the_file_can_be_the_label(days):
    assert set(train(days, label="file", **QUICK).rows()["file"]) == {"monday.csv", "friday.csv"}
    told = CliRunner().invoke(main, ["inspect", *days, "--label", "file", "--json"]).stdout
    assert json.loads(told)["classes"] == {"friday.csv": 15, "monday.csv": 15}


def test_colab_frames_the_port_itself(monkeypatch):
    frames = []
    output = SimpleNamespace(serve_kernel_port_as_iframe=lambda *a, **k: frames.append((a, k)))
    server = SimpleNamespace(port=8123, open=lambda *_: "/token/?data=iris", close=lambda *_: None)
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace(output=output))
    monkeypatch.setitem(sys.modules, "google.colab.output", output)
    monkeypatch.setattr(view, "kernel_server", lambda: server)
    monkeypatch.setattr(view, "_running_cell", lambda: view._Execution("cell", 1))
    monkeypatch.setattr(view, "_on_screen", {})
    explore("iris")
    assert frames == [((8123,), {"path": "/token/?data=iris", "height": view.HEIGHT})]
