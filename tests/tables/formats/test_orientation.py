"""Tables with a sample in each column, and their sample sheets."""

import io

import numpy as np
import pandas as pd
import pytest
import scipy.io

from sta_explorer.tables.errors import InputError
from sta_explorer.tables.suggest import build_dataset

SAMPLES = [f"S-{i}" for i in range(8)]
COUNTS = pd.DataFrame(
    np.random.default_rng(0).integers(100, 900, (6, 8)), [f"g{i}" for i in range(6)], SAMPLES
)
CLASSES = ["ill", "well"] * 4
MATRIX = COUNTS.to_csv(header=False)
IDS = ",".join(SAMPLES)


def assert_turned(table, label, classes=CLASSES):
    dataset = build_dataset(table)
    assert dataset.default_label == label
    assert (
        dataset.table[dataset.features(label)].to_numpy().tolist() == COUNTS.T.to_numpy().tolist()
    )
    assert label is None or dataset.table[label].astype(str).tolist() == classes


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (f"Sample,{IDS}\nGroup,{','.join(CLASSES)}\n{MATRIX}", "Group"),
        (f"Study 7\n\n,{IDS}\nKrankheit,{','.join(CLASSES)}\n{MATRIX}", "Krankheit"),
        (f"{IDS}\nclass,{','.join(CLASSES)}\n{MATRIX}".replace(",", "\t"), "class"),
        (f"class,{','.join(CLASSES)}\nid,{IDS}\n{MATRIX}", "class"),
        (f"class,{','.join(CLASSES)}\n{MATRIX}", "class"),
        (f"id,{IDS}\n{MATRIX}class,{','.join(CLASSES)}\n", "class"),
        (
            f"id,symbol,{IDS}\nLabel,,{','.join(CLASSES)}\n"
            + COUNTS.set_index(COUNTS.index + "x", append=True).to_csv(header=False),
            "Label",
        ),
    ],
)
def test_a_class_row_shows_that_samples_are_in_columns(read, text, label):
    assert_turned(read(text), label)


@pytest.mark.parametrize(
    "row",
    [
        "unit,mm,mm,mm,mm,g,g,g,g",
        "name,mm,mm,mm,mm,g,g,g,g",
        "type,int,int,int,int,float,float,float,float",
        ",left,right,left,right,left,right,left,right",
        "first,0,1,0,1,0,1,0,1",
    ],
)
def test_other_rows_under_the_names_turn_nothing(read, row):
    assert read(f"id,{IDS}\n{row}\n{MATRIX}").frame.iloc[-1].tolist() == ["g5", *COUNTS.iloc[-1]]


def test_where_the_samples_are_can_be_stated(read):
    assert_turned(read(COUNTS.to_csv(), samples_in="columns"), None)
    assert_turned(read(COUNTS.to_csv(header=False, index=False), samples_in="columns"), None)
    assert_turned(read(COUNTS.to_parquet(), "t.parquet", samples_in="columns"), None)
    text = f"Sample,{IDS}\nGroup,{','.join(CLASSES)}\n{MATRIX}"
    assert list(read(text, samples_in="rows").frame.columns) == ["Sample", *SAMPLES]


@pytest.mark.parametrize(
    "matrix",
    [
        COUNTS,
        COUNTS.T,
        COUNTS.rename(columns=lambda name: name.replace("-", ".")),
        COUNTS.assign(Length=7000),
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_a_sample_sheet_is_matched_by_name(read, tmp_path, matrix, separator):
    sheet = pd.DataFrame({"run": [*"aabbccdd"], "name": SAMPLES, "condition": CLASSES})
    sheet[::-1].to_csv(tmp_path / "sheet.txt", sep=separator, index=False)
    assert_turned(read(matrix.to_csv(), metadata=tmp_path / "sheet.txt"), "condition")


def test_a_sample_sheet_with_numbers_for_names(read, tmp_path):
    ids = [731, 208, 555, 914, 120, 377, 642, 489]
    pd.DataFrame({"id": ids, "status": CLASSES})[::-1].to_excel(tmp_path / "s.xlsx", index=False)
    assert_turned(
        read(COUNTS.set_axis(ids, axis=1).to_csv(), metadata=tmp_path / "s.xlsx"), "status"
    )


def test_a_sample_sheet_of_other_samples_is_refused(read, tmp_path):
    pd.DataFrame({"id": [*"abcdefgh"], "group": CLASSES}).to_csv(tmp_path / "s.csv", index=False)
    with pytest.raises(InputError, match="must name each sample"):
        read(COUNTS.T.to_csv(index_label="id"), metadata=tmp_path / "s.csv")


def test_codes_above_measurements_are_a_class_row_under_any_name(read):
    table = read(f"id,{IDS}\nRelapse,0,1,0,1,0,1,0,1\n" + (COUNTS / 7).to_csv(header=False))
    assert (len(table.frame), build_dataset(table).default_label) == (8, "Relapse")


@pytest.mark.parametrize("matrix", [COUNTS.to_numpy(), COUNTS.to_numpy().T])
def test_matlab_in_a_struct_with_text_labels_either_way_round(read, matrix):
    study = {"X": matrix.astype(float), "labels": np.array(CLASSES, dtype=object)}
    scipy.io.savemat(file := io.BytesIO(), {"study": study})
    assert_turned(read(file.getvalue(), "t.mat"), "labels")


@pytest.mark.parametrize("names", ["train_x train_y", "Xtrain Ytrain", "trainData trainLabels"])
def test_matlab_with_its_own_split_and_one_hot_labels(read, names):
    x, y = names.split()
    arrays = {x: COUNTS.to_numpy(), y: np.eye(2)[[0, 1] * 3]}
    arrays |= {name.replace("train", "test"): array[:4] for name, array in arrays.items()}
    scipy.io.savemat(file := io.BytesIO(), arrays)
    dataset = build_dataset(read(file.getvalue(), "t.mat"))
    assert dataset.classes(dataset.default_label).codes.tolist() == [0, 1] * 5
    assert dataset.own_test_rows.tolist() == [False] * 6 + [True] * 4


@pytest.mark.parametrize(
    ("ids", "listed"),
    [
        (list(range(101, 109)), None),
        ([f"D{n // 2}_CD4{'+-'[n % 2]}" for n in range(8)], None),
        ([f"S{n:02}" for n in range(8)], [f"S{n}" for n in range(8)]),
        ([f"1E{n}" for n in range(8)], None),
    ],
)
@pytest.mark.parametrize("is_turned", [False, True])
def test_a_sheet_in_another_order_is_never_paired_by_place(read, tmp_path, ids, listed, is_turned):
    sheet = pd.DataFrame({"sample": listed or ids, "condition": CLASSES})
    sheet[::-1].to_csv(tmp_path / "s.csv", index=False)
    counts = COUNTS.set_axis(ids, axis=1)
    text = counts.to_csv(index_label="gene") if is_turned else counts.T.to_csv(index_label="Probe")
    assert read(text, metadata=tmp_path / "s.csv").frame["condition"].tolist() == CLASSES


def test_two_files_with_other_names_for_their_rows_are_refused(read, tmp_path):
    pd.DataFrame({"name": [f"run{n}" for n in range(8)], "arm": CLASSES}).to_csv(
        tmp_path / "s.csv", index=False
    )
    with pytest.raises(InputError, match="do not match"):
        read(COUNTS.T.to_csv(index_label="id"), metadata=tmp_path / "s.csv")


@pytest.mark.parametrize("first", [[5, 2, 40, 7, 1, 3, 90, 4], list(range(8))])
def test_numbers_that_meet_a_sheets_by_chance_pair_nothing(read, tmp_path, first):
    sheet = pd.DataFrame({"sample": range(1, 9), "run": first[::-1], "condition": CLASSES})
    sheet.to_csv(tmp_path / "s.csv", index=False)
    text = pd.DataFrame({"colonies": first, "mass": COUNTS.iloc[0].to_numpy()}).to_csv(index=False)
    assert read(text, metadata=tmp_path / "s.csv").frame["condition"].tolist() == CLASSES


def test_a_sheets_names_count_wherever_they_are_and_despite_a_gap(read, tmp_path):
    ids = [f"S{n}" for n in range(24)]
    table = pd.DataFrame(np.eye(24, 14) / 2).add_prefix("x").assign(sample=ids).to_csv(index=False)
    sheet = pd.DataFrame(dict.fromkeys("abcdefghijkl", "same") | {"sample": ids, "arm": ids})[::-1]
    sheet.loc[[0, 1], "sample"] = None
    sheet.assign(arm=sheet.index // 12).to_csv(path := tmp_path / "s.csv", index=False)
    assert read(table, metadata=path).frame["arm"].fillna(9).tolist() == [
        9,
        9,
        *[0] * 10,
        *[1] * 12,
    ]
    sheet.fillna("S5").assign(arm=1)[:-1].to_csv(path, index=False)
    with pytest.raises(InputError, match="repeats 'S5'"):
        read(table, metadata=path)
