"""What must hold for any table, and for any bytes."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from sta_explorer.service.results.spreadsheets import csv_chunks
from sta_explorer.tables.cells import defused, restored
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, read_table

quickly = settings(derandomize=True, deadline=None, max_examples=60, database=None)
WORDS = st.sampled_from(["oak", "+/+", "-/-", "=A1", "@x", "'+/+", "'t", 'a "b", c', "dąb", "猫"])
ROWS = st.lists(
    st.tuples(st.floats(-1e6, 1e6).map(lambda x: x + 0.1234567), st.integers(0, 9), WORDS),
    min_size=1,
    max_size=12,
)
PIECES = [*',;\t\n\n\n "#%[]{}<', "1", "2.5", "-9999", "x", "class", "n.d.", " mm", "@data", "é"]


def read(content, name="t.csv", **options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        return read_table(Path(folder, name), Reading(**options))


@given(st.text("'=+-@ \t1a/", max_size=6))
@quickly
def test_defusing_can_be_undone_and_leaves_no_formula(text):
    assert restored(defused(text)) == text
    assert not defused(text).lstrip().startswith(("=", "@"))


@given(ROWS)
@quickly
def test_an_export_reads_back_as_it_was(rows):
    frame = pd.DataFrame(rows, columns=["size", "=n", "kind"])
    assert read(b"".join(csv_chunks(frame))).frame.to_dict("list") == frame.to_dict("list")


@given(ROWS, st.sampled_from(";\t|"), st.sampled_from(".,"), st.sampled_from(["utf-8", "utf-16"]))
@quickly
def test_any_way_of_saving_gives_the_same_numbers(rows, separator, decimal, encoding):
    frame = pd.DataFrame(rows, columns=["size", "n", "kind"])
    content = frame.to_csv(index=False, sep=separator, decimal=decimal).encode(encoding)
    assert read(content).frame["size"].tolist() == frame["size"].tolist()


@given(
    st.lists(st.sampled_from(PIECES), max_size=60).map("".join),
    st.sampled_from(["t.csv", "t.tab", "t.arff", "t.jsonl"]),
    st.sampled_from([None, "columns"]),
)
@settings(quickly, max_examples=300)
def test_any_text_gives_a_table_or_a_message(text, name, samples_in):
    with suppress(InputError):
        assert len(read(text.encode(), name, samples_in=samples_in).frame)
