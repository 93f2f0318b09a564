"""Rows reused from a run's preparation are those that its pipeline would make."""

from dataclasses import replace

import numpy as np
import pytest

from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.pipeline import Pipeline


@pytest.mark.parametrize("data", ["penguins", "mnist"], ids=["whole", "projected"])
def test_a_prepared_table_is_not_projected_again(runs, monkeypatch, data):
    settings = RunSettings(data=data)
    dataset, prepared = runs.datasets.dataset_of(settings), runs.datasets.prepared(settings)
    stored = Pipeline.from_arrays(prepared.pipeline.to_arrays())
    expected = stored.rows(dataset.table)
    monkeypatch.delattr(Pipeline, "rows")

    rows = runs.datasets.space(dataset, stored)

    for name in ("values", "residual", "labels", "n_classes", "n_features"):
        np.testing.assert_allclose(getattr(rows, name), getattr(expected, name), atol=1e-3)


def test_another_pipeline_gets_rows_of_its_own(runs):
    settings = RunSettings(data="iris")
    dataset, prepared = runs.datasets.dataset_of(settings), runs.datasets.prepared(settings)
    other = replace(prepared.pipeline, class_names=("a", "b"))

    assert runs.datasets.space(dataset, other).n_classes == 2
