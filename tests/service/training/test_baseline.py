"""The linear baseline is as strong as the one that a careful user would fit."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sta_core.analysis.learners import learn_linear
from sta_core.analysis.verdict import unseen_score
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.preparation import prepare
from sta_explorer.tables.suggest import Choices, build_dataset
from sta_explorer.tables.table import Table

from shared_tables import TABLES, needs_tables


def made_up():
    random, classes = np.random.default_rng(0), np.repeat([0, 1, 2], [40, 12, 8])
    probes = random.normal(size=(60, 2_000)) + random.normal(scale=0.4, size=(3, 2_000))[classes]
    return pd.DataFrame(probes).add_prefix("probe").assign(cancer=classes)


def bladder():
    return pd.read_csv(TABLES / "bladder-batches.csv.gz")


@pytest.mark.parametrize("make", [made_up, pytest.param(bladder, marks=needs_tables)])
def test_on_a_wide_table_of_uneven_classes(make):
    frame = make()
    dataset = build_dataset(Table(frame=frame), Choices(labels=["cancer"], group=False))
    data = prepare(dataset, RunSettings().resolve(dataset)).data
    careful = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    folds = StratifiedKFold(shuffle=True, random_state=0)
    theirs = cross_val_predict(
        careful, frame[dataset.features("cancer")], frame["cancer"], cv=folds
    )
    ours = unseen_score(data.train, data.held_out, learn_linear, seed=0)
    assert ours >= max(0.9, balanced_accuracy_score(frame["cancer"], theirs) - 0.05)
