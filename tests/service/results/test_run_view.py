"""Search, descriptions and what a view works out from its weights."""

import pytest

from sta_explorer import api
from sta_explorer.data.bundled.catalog import load_dataset
from sta_explorer.data.errors import InputError
from sta_explorer.service.results.cluster_reports import Clustering
from sta_explorer.service.results.descriptions import Describer
from sta_explorer.service.results.search import search

PENGUINS = load_dataset("penguins")


@pytest.fixture(scope="module")
def result():
    return api.train("penguins", grid=(7, 10), hexagonal=True)


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("gent", 124),
        ("MALE", 333),
        ("sex = male", 168),
        ("body_mass_g >= 6000", 4),
        ("Body_Mass_G<2800", 1),
        ("2009", 120),
        ("row 344", 1),
        ("row 345", 0),
        ("(", 0),
    ],
)
def test_search(query, count):
    assert len(search(PENGUINS, query)) == count


@pytest.mark.parametrize("query", ["body_mass_g > heavy", "island > 3"])
def test_a_comparison_that_cannot_work_is_explained(query):
    with pytest.raises(InputError, match="numbers"):
        search(PENGUINS, query)


def test_differences_are_ranked_and_in_their_own_units():
    gentoo = (PENGUINS.table["species"] == "Gentoo").to_numpy()
    first, *_, last = Describer(PENGUINS, "species").differences(gentoo, most=9)
    flippers = PENGUINS.table["flipper_length_mm"]
    assert (first.feature, last.feature) == ("flipper_length_mm", "bill_length_mm")
    assert [first.chosen, first.rest] == pytest.approx(
        [flippers[gentoo].mean(), flippers[~gentoo].mean()]
    )


def test_a_category_is_described_by_its_share(plants):
    result = api.train(plants, epochs=1)
    line = result.describer.one_line((result.dataset.table["soil"] == "clay").to_numpy())
    assert line.startswith("soil is clay (100% against 0%)")


@pytest.mark.parametrize("method", ["kmeans", "watershed"])
def test_one_cluster_holds_the_gentoos_under_the_same_number_in_another_run(result, method):
    other = api.train("penguins", kappa=0, seed=3)
    numbers = []
    for each in (result, other):
        counts = Clustering(each, each.clusters(3, method)).class_counts()
        assert counts[2].max() >= 120
        numbers.append(counts[2].argmax())
    assert numbers[0] == numbers[1]


def test_a_saved_map_keeps_its_hexagons(result, tmp_path):
    result.save(tmp_path / "map.sta")
    assert api.load_map(tmp_path / "map.sta").map.grid == result.map.grid


def test_blank_pixels_rank_last():
    ranked = api.train("digits", epochs=5).ranked_features()
    assert {"pixel_0_0", "pixel_4_0", "pixel_4_7"} <= set(ranked[-5:])
