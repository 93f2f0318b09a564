"""One score for a map wherever it is printed, and figures that can be true."""

import base64
import json
import re

import numpy as np
import pandas as pd
import pytest

from sta_core.analysis.gain import mark_map
from sta_core.baselines import embed
from sta_core.model.target import CLASSES, NUMBER
from sta_explorer.api import train
from sta_explorer.service.results.gains import NO_KAPPA, Gains
from sta_explorer.service.results.headline import headline_of
from sta_explorer.service.training.foreground import train_here
from sta_explorer.service.training.frames import unpack
from sta_explorer.service.training.preparation import prepare
from sta_explorer.tables.dataset import Assigned

from commands import sta, sta_json

QUICK = {"grid": (6, 7), "epochs": 10}
OPTIONS = "--grid=6x7", "--epochs=10"


@pytest.fixture(scope="module")
def vehicles():
    return train("vehicle", kappa=0.5, **QUICK)


def test_python_the_commands_and_the_offline_page_give_one_score(vehicles, tmp_path):
    headline, page = vehicles.headline, tmp_path / "map.html"
    assert re.fullmatch(r"Map accuracy \d\d\.\d%", str(headline))
    assert headline.sentence in sta("train", "vehicle", *OPTIONS, "--html", page).stdout
    assert sta_json("train", "vehicle", *OPTIONS)["headline"]["value"] == headline.value
    content = re.search(r'id="content">(.*?)</script>', page.read_text("utf-8"))[1]
    stops = unpack(base64.b64decode(json.loads(content)["messages"]))
    assert {stop["kappa"]: stop["score"] for stop in stops}[0.5] == headline.sentence
    swept = sta_json("sweep", "vehicle", *OPTIONS, "--kappas=0,0.5", "--seeds=1")
    assert swept["points"][1]["headline"] == swept["gain"]["after"] == headline.value
    data = prepare(vehicles.dataset, vehicles.settings).data
    beside_others = embed("sta", data.train, data.held_out, vehicles.settings.recipe())
    assert beside_others.map_score == pytest.approx(headline.value)


def test_a_result_has_a_verdict_on_its_labels_and_none_without(vehicles):
    assert vehicles.verdict.kind == "real"
    assert str(vehicles.verdict).startswith("The labels carry over")
    bare = train(np.random.default_rng(0).normal(size=(40, 3)), held_out=0, **QUICK)
    assert bare.verdict is bare.headline is None
    assert "No label was used" in bare.methods()
    assert "not tested" in bare.methods()


def test_the_methods_tell_the_data_settings_split_score_and_source(vehicles):
    told = ["846 rows", "Turing Institute", "κ = 0.5", "6 × 7", "169 rows (20%)", "Hartono"]
    for words in [*told, CLASSES.text(vehicles.headline.value)]:
        assert words in vehicles.methods()
    varied = train("penguins", label="body_mass_g", sigma=2, shuffled=True, **QUICK).methods()
    for words in [
        "a number",
        "σ = 2",
        "were shuffled",
        "filled with the median (6 in all)",
        "Map R²",
    ]:
        assert words in varied


def test_the_first_screens_data_gains_ten_points_and_is_offered_a_kappa():
    def marks(kappa):
        map_ = train("vehicle", kappa=kappa)
        places, groups = map_.placement.position, map_.dataset.groups
        return [mark_map(places, map_.labels, None, groups, map_.is_held_out)]

    assert Gains.of({0: marks(0), 1: marks(1)}, CLASSES).suggestion.gain > 0.1


def test_relabelled_held_out_rows_keep_their_score_and_it_says_why(vehicles):
    codes, held = np.full(846, -1, np.int32), np.flatnonzero(vehicles.is_held_out)
    codes[held[vehicles.labels[held] != 0][:3]] = 0
    corrected = vehicles.dataset.with_assigned(Assigned("type", ("bus",), codes))
    after = headline_of(train_here(corrected, vehicles.settings.model_copy(update={"edits": "a"})))
    assert after.value == vehicles.headline.value
    assert "original label of 3 relabelled held-out rows" in after.sentence
    assert "original label" not in vehicles.headline.sentence


def random_gains(seed):
    """Pictures of two classes, from a few patients to many rows and from noise to perfect."""
    random = np.random.default_rng(seed)
    rows = np.arange(300)
    groups = rows % random.choice([10, 20, 300])
    labels, held = groups % 2, groups >= 0.8 * (groups.max() + 1)

    def marks():
        places = random.normal(size=(300, 2)) + np.outer(labels, [random.choice([0, 1, 3, 9]), 0])
        return [mark_map(places, labels, None, groups, held)]

    return Gains.of({kappa: marks() for kappa in (0, 0.5, 1)}, CLASSES)


def test_printed_gains_add_up_stay_possible_and_agree_with_the_advice():
    outcomes = []
    for gains in map(random_gains, range(100)):
        lows = []
        for kappa in gains.by_kappa:
            text = f"{gains.scores(kappa)} {gains.brief(kappa)}".replace("−", "-")
            before, after, change, *ends = map(float, re.findall(r"-?[\d.]+", text))
            assert after - before == pytest.approx(change)
            if ends:
                assert -before <= ends[0] <= change <= ends[1] <= 100.001 - before
                assert ends[0] < ends[1]
                lows.append(ends[0])
        assert (NO_KAPPA not in gains.advice) == any(low > 0 for low in lows)
        outcomes.append("vague" if not lows else bool(gains.suggestion))
    assert pd.Series(outcomes).nunique() == 3


def test_an_interval_that_is_a_point_or_spans_everything_is_left_out():
    assert CLASSES.interval_text((0.946, 0.954)) == " (95% interval 94.6–95.4%)"
    assert NUMBER.interval_text((0.9999, 1)) == NUMBER.interval_text((-6.7, 0.9)) == ""
