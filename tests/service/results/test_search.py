import pandas as pd
import pytest

from sta_explorer import api
from sta_explorer.service.results.search import search
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.errors import InputError

PENGUINS = load_dataset("penguins")


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("gent", 124),
        ("MALE", 168),
        ("ale", 0),
        ("male gentoo", 61),
        ("sex == 'male'", 168),
        ("sex != male", 165),
        ("sex = missing", 11),
        ("mass > 4000", 172),
        ("body mass > 4,000", 172),
        ("Body_Mass_G<2800", 1),
        ("depth ≥ 21,5", 1),
        ("year != 2009", 224),
        ("6,300", 1),
        ("mass > 4000 and sex = female", 58),
        ("Dream or Torgersen", 176),
        ("mass > 9000", 0),
        ("row 344", 1),
        ("(", 0),
    ],
)
def test_search(query, count):
    assert len(search(PENGUINS, query)) == count


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("mass > heavy", "holds numbers"),
        ("mass > nan", "holds numbers"),
        ("island > 3", "does not hold numbers"),
        ("weight > 4000", "No column is called 'weight'"),
        ("length > 40", "could be 'bill_length_mm', 'flipper_length_mm'"),
        ("island != Drem", "never 'Drem'. It has 'Biscoe'"),
        ("mass >", "a column and a value"),
        ("3000 < mass < 4000", "No column"),
        ("island", "is a column"),
        ("row 345", "has 344 rows"),
    ],
)
def test_what_is_not_understood_is_explained(query, reason):
    with pytest.raises(InputError, match=reason):
        search(PENGUINS, query)


def test_values_with_signs_dates_and_other_scripts(tmp_path):
    table = {
        "size": [1.5, 2.5, 3.5, 4.5],
        "class": ["<=50K", ">50K", ">50K", "<=50K"],
        "state": ["fire", "not fire", "salt and pepper", "東京都"],
        "day": pd.date_range("2024-01-30", periods=4),
    }
    pd.concat([pd.DataFrame(table)] * 5).to_csv(path := tmp_path / "t.csv", index=False)
    dataset = api.train(path, epochs=1, held_out=0).dataset
    expected = {"<=50k": [0, 3], "class = >50K": [1, 2], "fire": [0], "salt and pepper": [2]}
    for query, rows in (expected | {"京都": [3], "day >= 2024-02-01": [2, 3]}).items():
        assert sorted(set(search(dataset, query) % 4)) == rows, query


def test_computed_columns_can_be_compared():
    computed = pd.DataFrame({"confidence": [0.4] + [0.9] * 343})
    assert search(PENGUINS, "confidence < 0.5", lambda: computed).tolist() == [0]
