import numpy as np
import pandas as pd
import pytest

from sta_core.analysis.rules import Cut, find_rule
from sta_explorer import api
from sta_explorer.service.results.cluster_reports import Clustering
from sta_explorer.service.results.comparison import Comparison, rows_like
from sta_explorer.service.results.kinds import kinds_of

ROWS = 600
AWKWARD = 'size > 5" or more, and "x"'


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": np.arange(ROWS),
            AWKWARD: random.normal(100, 20, ROWS).round(1),
            "income": random.lognormal(8, 2, ROWS),
            "calls": random.poisson(2, ROWS),
            "tiny": random.normal(0, 1e-6, ROWS).astype("float32"),
            "gappy": np.where(random.random(ROWS) < 0.2, np.nan, random.normal(size=ROWS)),
            "even or odd": random.choice(["salt and pepper", "<=50K", '"a"', "calls > 2"], ROWS),
            "soil": random.choice(["clay", "not clay", "sand", None], ROWS),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, ROWS), "D"),
        }
    )
    leaves = (table[AWKWARD] > 120) | ((table["calls"] >= 4) & (table[AWKWARD] < 100))
    return table.assign(left=np.where(leaves, "yes", "no")).rename(index="r{}".format)


@pytest.fixture(scope="module")
def result(table):
    return api.train(table, label="left", kappa=1, grid=(8, 8), epochs=20)


CHOICES = {
    "an awkward name": lambda t: (t[AWKWARD] >= 110) & (t["calls"] <= 2),
    "a transformed column": lambda t: t["income"] >= 10_000,
    "small numbers": lambda t: t["tiny"] <= -5e-7,
    "a band": lambda t: t[AWKWARD].between(90, 110),
    "gaps": lambda t: t["gappy"].isna(),
    "a cut beside gaps": lambda t: t["gappy"] <= 0,
    "a value with and": lambda t: (t["even or odd"] == "salt and pepper") & (t["calls"] >= 2),
    "a value with a sign": lambda t: (t["even or odd"] == "<=50K") & (t["soil"] == "clay"),
    "a value in quotes": lambda t: t["even or odd"] == '"a"',
    "a comparison that is also a value": lambda t: t["calls"] > 2,
    "all but a category": lambda t: t["soil"].isin(["clay", "sand"]),
    "no category": lambda t: t["soil"].isna(),
    "dates": lambda t: (t["day"] >= "2024-06-01") & (t["even or odd"] != "calls > 2"),
}


@pytest.mark.parametrize("choice", CHOICES)
def test_a_rule_finds_its_rows_and_its_figures_are_those_of_its_search(choice, table, result):
    chosen = CHOICES[choice](table)
    rule = result.rule(table.index[chosen])
    found, held = table.index.isin(result.search(rule.query)), result.is_held_out
    assert rule.fits
    assert (found == chosen).mean() > 0.97
    assert rule.precision == pytest.approx(chosen[found & held].mean())
    assert rule.coverage == pytest.approx(found[chosen & held].mean())


def test_thresholds_are_round_and_in_the_tables_units(table, result):
    assert result.rule(table[table["income"] > 10_010]).query == "income >= 10000"
    assert result.rule(table["calls"] > 3).query == "calls >= 4"


def test_held_out_rows_have_no_part_in_a_rule(table, result):
    chosen = (table["calls"] >= 3).to_numpy()
    honest, spoilt = result.rule(chosen), result.rule(chosen ^ result.is_held_out)
    assert spoilt.query == honest.query
    assert (spoilt.fits, spoilt.precision, spoilt.coverage) == (False, 0, 0)


def test_the_label_ids_and_chance_make_no_rule(table, result):
    assert "left" not in result.rule(table["left"] == "yes").query
    for rows in (table.index[:150], table.sample(frac=0.8, random_state=0).index, table.index):
        assert str(result.rule(rows)).startswith("No short rule fits")


def test_rows_are_entries_of_the_index(result):
    with pytest.raises(api.InputError, match="no entry 0"):
        result.rule([0, 1])
    with pytest.raises(api.InputError, match="at least one row"):
        result.compare(["r0"], [])


def test_a_rule_has_at_most_four_conditions():
    numbers = np.random.default_rng(0).random((3000, 7))
    rule = find_rule(numbers, np.zeros((0, 3000), bool), (numbers[:, :6] > 0.3).all(axis=1))
    assert len(rule) == 4
    assert all(cut == Cut(cut.column, ">=", pytest.approx(0.3, abs=0.06)) for cut in rule)


def test_a_text_gives_its_words():
    topics = np.resize(["my card was lost", "a transfer is late", "the card fee is high"], 90)
    table = pd.DataFrame({"text": [f"{t} today {n}" for n, t in enumerate(topics)]})
    result = api.train(table, epochs=1)
    chosen = table.index[table["text"].str.contains("card")]
    assert result.search(result.rule(chosen).query).equals(chosen)


def test_the_kinds_within_a_class(table, result):
    kinds = kinds_of(result, result.pipeline.class_names.index("yes"))
    own = (table["left"] == "yes").to_numpy()
    for wanted in (table[AWKWARD] > 120, own & (table[AWKWARD] < 100)):
        kind = max(kinds, key=lambda kind: kind.rows[wanted].mean())
        assert kind.rows[wanted].mean() > 0.5
        assert kind.purity == own[kind.rows & result.is_held_out].mean() > 0.75
        assert result.search(kind.query).equals(table.index[kind.rows])


def test_a_cluster_is_described_by_its_rule():
    result = api.train("iris", kappa=0, epochs=20)
    lines = Clustering(result, result.clusters(2)).descriptions().values()
    assert all(line.startswith("petal") and "precision" in line for line in lines)


def test_a_comparison_has_every_column_with_the_largest_difference_first(table, result):
    a, b = table[table["calls"] >= 4], table[(table["calls"] <= 1) & table["gappy"].notna()]
    found = result.compare(a.index, b.index).set_index("column")
    assert set(found.index) == set(table) - {"id", "left"}
    assert found["effect"].abs().is_monotonic_decreasing
    sides = [side["calls"] for side in (a, b)]
    pooled = np.sqrt(sum(side.var(ddof=0) * len(side) for side in sides) / (len(a) + len(b)))
    means = [side.mean() for side in sides]
    assert found.iloc[0, 1:].tolist() == pytest.approx([(means[0] - means[1]) / pooled, *means])
    assert found.loc["gappy", ["level", "b"]].tolist() == ["missing", 0]
    assert found.loc["day", "a"].startswith("2024-0")


def test_distributions_are_shares_of_each_side(table, result):
    sides = (np.flatnonzero(table["calls"] >= 4), np.flatnonzero(table["calls"] <= 1))
    shares = Comparison(result.describer, *sides).distributions("calls", None)
    assert shares.sum(axis=1) == pytest.approx([1, 1])
    assert not shares.prod(axis=0).any()


def test_rows_like_one_are_as_many_as_asked_and_nearest_first(result):
    values, alike = result.space().values, rows_like(result, 7, 250)
    distances = np.linalg.norm(values - values[7], axis=1)
    assert list(alike) == np.argsort(distances, kind="stable")[1:251].tolist()
    assert list(alike.values()) == pytest.approx(distances[list(alike)], rel=1e-4)
