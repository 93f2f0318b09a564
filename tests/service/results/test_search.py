import json
import random
import subprocess

import pandas as pd
import pytest

from sta_explorer import api
from sta_explorer.components.export.offline import coded
from sta_explorer.folders import ASSETS
from sta_explorer.service.results.search import quoted, search
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.errors import InputError

from programs import program

PENGUINS = load_dataset("penguins")


COUNTS = [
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
]


@pytest.mark.parametrize(("query", "count"), COUNTS)
def test_search(query, count):
    assert len(search(PENGUINS, query)) == count


REASONS = [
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
    ("row 0", "has 344 rows"),
    ("a or  or b", "one thing on each side"),
]


@pytest.mark.parametrize(("query", "reason"), REASONS)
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


def test_a_result_gives_the_index_of_the_rows_that_match():
    table = PENGUINS.table.rename(index="bird {}".format)
    result = api.train(table, label="species", epochs=2)
    assert result.search("mass > 6000").equals(table.index[table["body_mass_g"] > 6000])
    rows = result.rows()
    assert result.search("predicted = Gentoo").equals(rows.index[rows["predicted"] == "Gentoo"])
    for query in (" ", "\ud800 > 3"):
        with pytest.raises(InputError):
            result.search(query)


AWKWARD = {
    "size": [1.5, 0.123456789, None, 4000],
    "lightLevel": pd.array([0.1, 2, 3, -7], "float32"),
    "even or odd": ["even", "odd", "even", "odd"],
    "a>b": ["<=50K", ">50K", "7", None],
    "state": ["fire", "not fire", "salt and pepper", "東京都"],
    "place": ["Straße", "ΟΔΟΣ", "İzmir", "d’Arc (2)"],
    "lit": [True, False, True, True],
    "day": pd.date_range("2024-01-30", periods=4),
}
VALUES = (
    "odd fire not <=50k 京都 STRASSE οδος izmir d'arc (2) true missing now 2024-02-01 2024-02-30"
)
VALUES += " 0 1 7 -7 0.1 1,5 4,000 0.123456789 1e999 pep row #2 nan ' \" \\ [ / -"
NAMES, SIGNS = [*AWKWARD, "light", "SIZE", "odd"], ["=", "==", "!=", "≠", "<", ">=", ""]
QUOTED = [
    f"{quoted(name)} != {quoted(value)} and size > 1 or {quoted(name)}={quoted(value)}"
    for name in ("even or odd", "a>b", "state", "place")
    for value in AWKWARD[name][:3]
]
IN_NODE = """
const { search } = await import(process.argv[1]);
const { columns, queries } = JSON.parse(await new Response(process.stdin).text());
console.log(JSON.stringify(queries.map((query) => {
  try {
    return search(columns, columns[0].codes.length, query);
  } catch (error) {
    if (error.constructor !== Error) throw error;
    return "refused";
  }
})));
"""


def random_queries(count):
    choose = random.Random(0).choice

    def part():
        name, sign = choose(NAMES), choose(SIGNS)
        own = map(str, AWKWARD.get(name, ["odd", 2]))
        value = choose(choose([VALUES.split(), *[list(own)] * 2]))
        return choose([f"{name} {sign} {value}"] * 3 + [f"{name}{sign}{value}", value, sign])

    joins = [" and ", " or ", " OR ", " and ", " or ", " ", ""]
    return [part() + "".join(choose(joins) + part() for _ in range(n % 3)) for n in range(count)]


@pytest.mark.parametrize("table", ["penguins", "awkward"])
def test_any_query_gives_the_same_rows_offline_or_is_refused_by_both(table):
    def on_the_server(query):
        try:
            return search(dataset, query).tolist()
        except InputError:
            return "refused"

    dataset, queries = PENGUINS, ["Adelie Dream", *dict(COUNTS), *dict(REASONS)]
    if table == "awkward":
        rows = pd.concat([pd.DataFrame(AWKWARD)] * 5, ignore_index=True)
        dataset = api.train(rows, label="lit", epochs=1, held_out=0).dataset
        numbers = ["size > ٣", "۴۰۰۰", "size < inf", "“ 1,5 ”", "size = 4'000"]
        queries = ["even or odd = odd", "salt and pepper", *numbers, *QUOTED, *random_queries(400)]
    columns = [coded(dataset.table[column.name], column.kind) for column in dataset.columns]
    script = (ASSETS / "offline/search.js").as_uri()
    offline = subprocess.check_output(
        [program("node"), "--input-type=module", "-e", IN_NODE, script],
        input=json.dumps({"columns": columns, "queries": queries}).encode(),
    )
    expected = {query: on_the_server(query) for query in queries}
    assert dict(zip(queries, json.loads(offline), strict=True)) == expected
    assert sum(rows not in ("refused", []) for rows in expected.values()) > len(expected) / 10
