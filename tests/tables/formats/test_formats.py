import io
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import read_table
from sta_explorer.tables.suggest import build_dataset
from sta_explorer.tables.table import load_table, save_table

FRAME = pd.DataFrame(
    {"code": ["007", "012", "340"], "x": [1.234, 2.345, 7], "n": [4, 5, 9], "class": [*"aba"]}
)
ARFF = """% a comment
@RELATION weather
@ATTRIBUTE 'the sky' {clear, none}
@ATTRIBUTE\tcount\tINTEGER
@ATTRIBUTE day date "yyyy-MM-dd"
@ATTRIBUTE play {yes,NA}
@DATA
clear, 3, 2024-01-02, yes
none, ?, 2024-01-03, NA
?, 2.5, 2024-01-04, yes
"""


def saved(write, *args, **kwargs):
    buffer = io.BytesIO()
    write(buffer, *args, **kwargs)
    return buffer.getvalue()


def workbook(buffer, engine="openpyxl"):
    with pd.ExcelWriter(buffer, engine=engine) as writer:
        pd.DataFrame({"About": ["Read me"]}).to_excel(writer, sheet_name="Notes", index=False)
        FRAME.to_excel(writer, sheet_name="Data", index=False, startrow=2, startcol=1)


def roles(dataset):
    return {column.name: column.role for column in dataset.columns}


@pytest.mark.parametrize(("name", "engine"), [("t.xlsx", "openpyxl"), ("t.ods", "odf")])
def test_a_workbook_gives_its_largest_sheet_or_the_one_named(read, name, engine):
    content = saved(workbook, engine)
    table = read(content, name)
    assert table.frame.to_dict("list") == FRAME.to_dict("list")
    assert (table.sheet, table.sheets) == ("Data", ("Notes", "Data"))
    assert read(content, name, sheet="Notes").frame.to_dict("list") == {"About": ["Read me"]}
    with pytest.raises(InputError, match="Choose from 'Notes', 'Data'"):
        read(content, name, sheet="Other")


def test_numbers_stored_as_numbers_ignore_the_decimal_mark(read):
    frame = pd.DataFrame({"stored": [1.234, 2.345], "typed": ["1,5", "2,25"]})
    table = read(saved(frame.to_excel, index=False), "t.xlsx", decimal=",")
    assert table.frame.to_dict("list") == {"stored": [1.234, 2.345], "typed": [1.5, 2.25]}


def test_parquet(read):
    columns = {
        **FRAME.to_dict("list"),
        "long": [2**62 + 1, None, 3],
        "ok": [True, None, False],
        "price": [Decimal("1.25"), None, Decimal("3.00")],
        "when": pd.to_datetime(["2024-01-01", "2024-01-02", None]),
        "grade": pd.Categorical(["NA", "B", "B"]),
        "vector": [[1.0, 2.0], None, [5.0, 6.0]],
        "lab": [{"zinc": 4}] * 3,
        "raw": [b"\xff"] * 3,
    }
    table = read(saved(lambda out: pq.write_table(pa.table(columns), out)), "t.parquet")
    dataset = build_dataset(table)
    assert dataset.table.iloc[0].tolist() == [
        *["007", 1.234, 4, "a", str(2**62 + 1), "True", 1.25],
        *[pd.Timestamp("2024-01-01"), "NA", 1, 2, 4],
    ]
    assert dataset.column("ok").missing == dataset.column("vector 2").missing == 1
    assert "'raw'" in table.notes[0]
    assert not table.shared_scale


def test_parquet_vectors_on_their_own_share_a_scale(read):
    frame = pd.DataFrame({"word": ["a", "b"], "vector": [[1.0, 2.0], [3.0, 5.0]]})
    assert read(saved(frame.to_parquet), "t.parquet").shared_scale


def test_npy_matrix_and_images(read):
    assert read(saved(np.save, np.eye(3, 2, dtype=">f4")), "t.npy").frame.shape == (3, 2)
    images = build_dataset(read(saved(np.save, np.zeros((4, 2, 3), np.uint8)), "t.npy"))
    assert (images.image_shape, len(images.features(None))) == ((2, 3), 6)


def test_npy_records(read):
    records = np.array([(1.5, "a"), (2.5, "b")], dtype=[("x", "f8"), ("kind", "U3")])
    frame = read(saved(np.save, records), "t.npy").frame
    assert frame.to_dict("list") == {"x": [1.5, 2.5], "kind": ["a", "b"]}


def test_npz_with_names_labels_and_test_rows(read):
    content = saved(
        np.savez,
        X_train=[[0.5, 2], [1.5, 3]],
        X_test=[[2.5, 9]],
        y_train=[1, 0],
        y_test=[1],
        class_names=["cat", "dog"],
        feature_names=["f", "f"],
    )
    dataset = build_dataset(read(content, "t.npz"))
    assert dataset.features("y") == ["f", "f (2)"]
    assert dataset.table["y"].tolist() == ["dog", "cat", "dog"]
    assert dataset.own_test_rows.tolist() == [False, False, True]


def test_pickles_are_never_loaded(read):
    objects = np.array([{"a": 1}, None], dtype=object)
    with pytest.raises(InputError, match="Python objects"):
        read(saved(np.save, objects), "t.npy")
    table = read(saved(np.savez, X=np.eye(2), extra=objects), "t.npz")
    assert "'extra' holds Python objects" in table.notes[0]


def test_arff(read):
    dataset = build_dataset(read(ARFF, "t.arff"))
    assert roles(dataset) == {
        "the sky": "feature",
        "count": "feature",
        "day": "shown",
        "play": "label",
    }
    assert dataset.classes("play").counts() == {"yes": 2, "NA": 1}
    assert dataset.table["count"].dropna().tolist() == [3, 2.5]
    assert dataset.column("the sky").missing == 1


def test_sparse_arff(read):
    text = "@relation r\n@attribute a real\n@attribute b real\n@data\n{1 5}\n{0 2}\n"
    assert read(text, "t.arff").frame.to_dict("list") == {"a": [0, 2], "b": [5, 0]}


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("t.tab", "who\tlegs\tx\tskip\tkind\nstring\td\tc\tc\td\nmeta\t\t\tignore\tclass\n"),
        ("t.tab", "mS#who\tD#legs\tx\ti#skip\tcD#kind\n"),
        ("t.csv", "who\tlegs\tx\tskip\tkind\nstring\t2 4\tcontinuous\t\t1 2\nm\t\t\ti\tclass\n"),
    ],
)
def test_orange_declares_types_and_roles(read, name, header):
    dataset = build_dataset(
        read(header + "hen\t2\t1.234\t1\t1\ncow\t4\t?\t2\t2\nox\t4\t3\t5\t2\n", name)
    )
    assert list(roles(dataset).values()) == ["shown", "feature", "feature", "ignored", "label"]
    assert dataset.column("legs").kind == "category"
    assert dataset.table["x"].dropna().tolist() == [1.234, 3]


def test_a_plain_tab_file_loses_no_rows(read):
    assert len(read("a\tb\nc\td\nx\ty\nz\tw\n", "t.tab").frame) == 3


@pytest.mark.parametrize(
    ("metadata", "first_column", "label"),
    [
        ('"so\n\nsay, "what"\n', ['"so', "", 'say, "what"'], None),
        ("word\tsense\nup\tgood\ndown\tbad\ntop\tgood\n\n", ["up", "down", "top"], "sense"),
    ],
)
def test_projector_metadata_is_found_beside_the_vectors(
    read, tmp_path, metadata, first_column, label
):
    (tmp_path / "my_metadata.tsv").write_text(metadata)
    dataset = build_dataset(read("0.1\t0.2\n0.5\t-0.3\n0.7\t0.9\n", "my_vectors.tsv"))
    assert dataset.table.iloc[:, 0].astype("str").fillna("").tolist() == first_column
    assert dataset.features(None) == ["column 1", "column 2"]
    assert (dataset.default_label, dataset.shared_scale) == (label, True)


def test_metadata_of_the_wrong_length_is_refused(read, tmp_path):
    (tmp_path / "words.tsv").write_text("one\n")
    with pytest.raises(InputError, match=r"words\.tsv: .*1 row, but there are 2 vectors"):
        read("0.1\t0.2\n0.5\t0.3\n", "t.tsv", metadata=tmp_path / "words.tsv")


WHOLE_FILES = {
    "t.xlsx": lambda: saved(workbook),
    "t.ods": lambda: saved(workbook, "odf"),
    "t.parquet": lambda: saved(FRAME.to_parquet),
    "t.npy": lambda: saved(np.save, np.eye(9)),
    "t.npz": lambda: saved(np.savez, X=np.eye(9)),
    "t.arff": ARFF.encode,
}


@pytest.mark.parametrize("name", WHOLE_FILES)
def test_a_truncated_or_misnamed_file_is_refused(read, name):
    for content in (WHOLE_FILES[name]()[:-20], b"a,b\n1,2\n"):
        with pytest.raises(InputError, match="cut short"):
            read(content, name)


@pytest.mark.parametrize("name", ["t.xlsx", "t.npz"])
def test_a_hugely_expanding_archive_is_refused(tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("X.npy", bytes(60_000_000))
    with pytest.raises(InputError, match="expands"):
        read_table(tmp_path / name)


def test_parquet_that_repeats_one_long_text_is_refused(read):
    column = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["x" * 100_000])
    content = saved(lambda out: pq.write_table(pa.table({"a": column}), out, store_schema=False))
    with pytest.raises(InputError, match="expands"):
        read(content, "t.parquet")


@pytest.mark.parametrize("name", WHOLE_FILES)
def test_a_table_survives_saving(read, tmp_path, name):
    table = read(WHOLE_FILES[name](), name)
    save_table(table, tmp_path / "stored")
    loaded = load_table(tmp_path / "stored")
    pd.testing.assert_frame_equal(loaded.frame, table.frame)
    assert vars(loaded) | {"frame": None} == vars(table) | {"frame": None}
    assert build_dataset(loaded).fingerprint == build_dataset(table).fingerprint


def test_a_stored_table_that_cannot_be_used_says_why(read, tmp_path):
    with pytest.raises(InputError, match="missing or damaged"):
        load_table(tmp_path)
    save_table(read("a,b\n1,2\n"), tmp_path)
    (tmp_path / "table.json").write_text('{"version": 99, "facts": {}}')
    with pytest.raises(InputError, match="another version"):
        load_table(tmp_path)
