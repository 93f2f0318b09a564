from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, r2_score

from sta_explorer import api

from commands import sta, sta_json

STORED = Path(__file__).parents[2] / "stored"


def drawn(seed, rows=1000):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "minutes": random.normal(180, 50, rows),
            "income": random.lognormal(8, 1, rows),
            "calls": random.poisson(1.5, rows),
            "dose": random.choice([0.1, 0.2, 0.7], rows).astype("float32"),
            "plan": random.choice(["a", "b", "c"], rows),
        }
    )
    return table.assign(left=np.where(table["minutes"] > random.normal(220, 20, rows), "yes", "no"))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("map") / "map.sta"
    api.train(drawn(0), label="left", grid=(6, 6), epochs=5).save(path)
    return path


def test_rows_from_the_same_source_have_not_shifted(path):
    saved = api.load_map(path)
    assert [saved.examine(drawn(n, rows)).drift for n, rows in enumerate([1, 9, 300, 3000], 1)] == [
        []
    ] * 4


CHANGES = {
    "minutes": ("mean", lambda t: t["minutes"] + 25),
    "income": ("missing", lambda t: t["income"].mask(t.index < 200)),
    "calls": ("mean", lambda t: t["calls"] - 0.6),
    "plan": ("of another category", lambda t: t["plan"].mask(t.index < 100, "d")),
}


@pytest.mark.parametrize("column", CHANGES)
def test_a_shift_is_named_with_what_moved(path, column):
    of, change = CHANGES[column]
    (shift,) = api.load_map(path).examine(drawn(1).assign(**{column: change})).drift
    assert (shift.column, shift.of) == (column, of)


def test_a_wider_spread_is_a_shift(path):
    (shift,) = api.load_map(path).examine(drawn(1).eval("minutes = 2 * minutes - 180")).drift
    assert shift.of.startswith(("below", "above"))
    assert shift.after > shift.before


def test_the_command_gives_drift_and_scores(path, tmp_path):
    new = drawn(2).eval("minutes = minutes * 1.25").eval("calls = calls + 3")
    new.assign(left=new["left"].str.upper().mask(new.index < 10)).to_csv(
        file := tmp_path / "new.csv"
    )
    found, predicted = sta_json("apply", path, file), api.load_map(path).apply(new)["predicted"]
    assert [shift["column"] for shift in found["drift"]] == ["calls", "minutes"]
    assert found["drift"][1]["after"] == pytest.approx(new["minutes"].mean())
    expected = balanced_accuracy_score(new["left"][10:], predicted[10:])
    assert (found["scores"]["rows"], found["scores"]["balanced_accuracy"]) == (
        990,
        pytest.approx(expected),
    )
    assert "minutes: mean from 17" in sta("apply", path, file).stderr

    drawn(3).drop(columns="left").to_csv(file)
    assert (found := sta_json("apply", path, file))["drift"] == []
    assert "scores" not in found
    drawn(4, 5).drop(columns="left").to_csv(more := tmp_path / "more.csv")
    assert sta_json("apply", path, file, more)["rows"] == 1005


def test_a_class_that_the_map_lacks_counts_as_wrong(path):
    found = api.load_map(path).examine(drawn(1, 50).assign(left="perhaps"))
    assert found.scores["accuracy"] == 0
    assert "no class 'perhaps'" in found.score_sentence


def test_a_number_and_its_bands_are_scored():
    table, new = (drawn(n).assign(bill=lambda t: t["minutes"] * 0.2) for n in (0, 1))
    quick = {"label": "bill", "grid": (6, 6), "epochs": 5}
    found = api.train(table, **quick).saved_map().examine(new)
    assert found.scores["r2"] == pytest.approx(r2_score(new["bill"], found.rows["predicted"]))
    found = api.train(table, choices={"bands": {"bill": [36]}}, **quick).saved_map().examine(new)
    right = (found.rows["predicted"] == "< 36") == (new["bill"] < 36)
    assert found.scores["accuracy"] == pytest.approx(right.mean())


def test_an_older_map_scores_rows_and_says_that_it_cannot_tell_a_shift():
    found = api.load_map(STORED / "v2/notes.sta").examine(STORED / "v2/notes.csv")
    assert found.drift is None
    assert found.scores["rows"] == 90
