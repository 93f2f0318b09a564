"""Each rule that guesses: the cases it is for, and the look-alikes that it must leave alone."""

import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io

from sta_explorer.tables.cells import as_numbers
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import sheet_names
from sta_explorer.tables.schema import read_columns
from sta_explorer.tables.suggest import Choices, build_dataset

NAN = float("nan")
SIX = ["1.5", "2.5", "3.5", "4.5", "5.5", "6.5"]
NUMBERS = list(map(float, SIX))


def column(cells):
    return "x;n\n" + "".join(f"{cell};{i % 2}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "numbers", "note"),
    [
        (["<0.05", "< 0.1", "0.4"], [0.025, 0.05, 0.4], "2 cells such as <0.05 as half"),
        (["<0,5", "1,5", "≤2,5"], [0.25, 1.5, 1.25], "half the limit"),
        (["<0.5"] * 40 + ["0.7"], [0.25] * 40 + [0.7], "half the limit"),
        ([*SIX, ">100"], [*NUMBERS, 100], "as the limit"),
        (["<LOD", "BDL", "0.4"], [0, 0, 0.4], "as 0"),
        (["ND (0.05)", "ND<0.1", "NQ", "0.4"], [0, 0, 0, 0.4], "as 0"),
        (["<0.1%", *(f"{x}%" for x in SIX)], [0.05, *NUMBERS], "half the limit"),
        (["<0.1*", *SIX], [0.05, *NUMBERS], "half the limit"),
        (["ND", "n.d.", "3", "4"], [NAN, NAN, 3, 4], "as missing"),
        ([f"{x} mm" for x in SIX], NUMBERS, "x (mm)"),
        ([f"{x}kg" for x in SIX], NUMBERS, "x (kg)"),
        ([f"{x} °C".replace(".", ",") for x in SIX], NUMBERS, "x (°C)"),
        (["<1 µg/L", "NA", *(f"{x} µg/L" for x in SIX)], [0.5, NAN, *NUMBERS], "x (µg/L)"),
        ([f"{x} mg/kg dw" for x in SIX], NUMBERS, "x (mg/kg dw)"),
        (["1 year", *(f"{x} years" for x in SIX)], [1, *NUMBERS], "x (year)"),
    ],
)
def test_lab_values_are_numbers(read, cells, numbers, note):
    table = read(column(cells))
    np.testing.assert_array_equal(as_numbers(table.frame["x"]), numbers)
    assert table.frame["x"].dtype.kind in "if"
    assert note in " ".join(table.notes)


@pytest.mark.parametrize(
    "cells",
    [
        ["<=50K", ">50K"] * 4,
        ["<18", "18-25", "26-40", "41-65", ">65"] * 2,
        ["10 mg", "20 mg", "40 mg"] * 3,
        ["ND", "SD", "MN"] * 3,
        ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th"],
        [f"{i}A" for i in range(10, 20)],
        [f"{i}k" for i in range(10, 20)],
        [*(f"{x} mm" for x in SIX), "2 cm"],
        ["[0, 10]", "[10, 20]"] * 9,
        ["(0, 10]", "(10, 20]"] * 9,
        ["06 12 34 56 78", "06 98 76 54 32"],
    ],
)
def test_words_that_hold_numbers_stay_words(read, cells):
    assert read(column(cells)).frame["x"].tolist() == cells


def test_the_words_that_keep_a_column_from_being_numbers_are_named(read):
    assert "because of 3 cells, such as 'neg'" in read(column([*SIX, *["neg"] * 3])).notes[0]


def test_a_column_of_few_lab_values_can_be_made_numbers(read):
    dataset = build_dataset(read(column(["<1", "2", "3"] * 3)), Choices(kinds={"x": "number"}))
    assert dataset.table["x"].tolist() == [0.5, 2, 3] * 3


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*NUMBERS, -9999, -9999], ["-9999"]),
        ([*NUMBERS, -200, -200], ["-200"]),
        ([*NUMBERS, 999, 999], ["999"]),
        ([*NUMBERS, -999.25, -999.25], ["-999.25"]),
        ([1, 2, 3, 4, 5, 98, 98, 98, 99, 99, 99], ["98", "99"]),
        ([0, 1, 1, 0, 99, 99, 99], ["99"]),
        ([0, 300, 8000, -999, -999], ["-999"]),
        ([18, 40, 65, 80, -1, -1, -1], ["-1"]),
        ([*NUMBERS, -666, -666], ["-666"]),
        ([*NUMBERS, -2147483648, -2147483648], ["-2147483648"]),
        ([4.99, 9.99, 19.99, 99.99, 99.99], []),
        ([-5, -10, -20, -200, -200], []),
        ([1, 4, 6, 20, -1, -1, -1], []),
        ([*NUMBERS, 999], []),
        ([*NUMBERS, 1234, 1234], []),
        ([*NUMBERS, 1000, 1000], []),
        ([0, 0, 0, 100, 101, 102], []),
        ([18, 40, 65, 99, 99, 99], []),
        ([-1, -1, -1, 0, 1], []),
        ([-1, -1, -1, 1, 1], []),
        ([-200, -200, -150, 0, 90], []),
        ([0] * 40 + [1, 2, 88, 88, 88], []),
    ],
)
def test_a_repeated_code_far_from_the_rest_is_missing(read, values, codes):
    table = read(column(values))
    expected = [NAN if str(value) in codes else value for value in values]
    np.testing.assert_array_equal(
        as_numbers((dataset := build_dataset(table)).table["x"]), expected
    )
    assert [note.split()[1] for note in dataset.notes] == codes


def test_a_code_shown_by_one_column_holds_in_a_wider_one(read):
    text = "a,b,c\n1,700,-150\n2,2000,-200\n-200,-200,300\n-200,900,8\n3,1500,-190\n"
    assert build_dataset(read(text)).table.isna().sum().tolist() == [2, 1, 0]


def test_codes_can_be_named_and_refused(read):
    def gaps(**options):
        text = "a,b,c\n1,0,7\n2,5,refused\n999,6,refused\n999,0,refused\n0,7,8\n"
        table = build_dataset(read(text, **options), Choices(labels=[])).table
        return table.isna().sum().tolist(), table["c"].dtype.kind

    assert gaps() == ([2, 0, 0], "O")
    assert gaps(not_missing=[999]) == ([0, 0, 0], "O")
    assert gaps(missing=["b=0", "refused"]) == ([2, 2, 3], "i")
    with pytest.raises(InputError, match="no column 'd'"):
        gaps(missing="d=0")


@pytest.mark.parametrize("row", ["-9999,<0.05,16.5 mm", "2.5,n.d.,NA", "1.5,-9999,13.5 mm"])
def test_one_new_row_is_read_as_it_was_in_training(read, row):
    rows = [row, "-9999,0.3,9 mm", "-9999,0.2,8 mm", *(f"{x},0{x[1:]},1{x} mm" for x in SIX)]
    dataset = build_dataset(read("a,b,c\n" + "\n".join(rows)))
    fitted = Preprocessor.fit(dataset, [*"abc"], np.ones(len(rows), bool))
    alone = fitted.transform(read_columns(read(f"a,b,c\n{row}\n").frame, dataset.columns))
    np.testing.assert_array_equal(alone, fitted.transform(dataset.table)[:1])


@pytest.mark.parametrize(
    "cell",
    [
        "[{}, -0.5, 1e-03]",
        "[ {}  -0.5\n  0.001]",
        "({}, -0.5, 0.001)",
        "{{{},-0.5,0.001}}",
        "[[{}, -0.5, 0.001]]",
        "array([{}, -0.5, 0.001], dtype=float32)",
        "tensor([{}, -0.5, 0.001], device='cuda:0')",
        "[np.float32({}), np.float32(-0.5), np.float32(0.001)]",
    ],
)
def test_a_vector_in_a_cell_is_a_block(read, cell):
    frame = pd.DataFrame({"id": [*"abc"], "v": [cell.format(1), None, cell.format(2)]})
    table = read(frame.to_csv(index=False))
    assert table.blocks == {"v": ("v 1", "v 2", "v 3")}
    expected = [[1, -0.5, 0.001], [NAN] * 3, [2, -0.5, 0.001]]
    np.testing.assert_array_equal(table.frame[list(table.blocks["v"])], expected)


@pytest.mark.parametrize(
    ("cells", "cause"), [(["[1 2 ... 8 9]"] * 2, "cut short"), (["[1 2 3]", "[1 2]"], "2 to 3")]
)
def test_broken_vectors_are_named_and_not_mapped(read, cells, cause):
    table = read(column(cells))
    assert cause in table.notes[0]
    assert build_dataset(table).features(None) == ["n"]


BODY = "1.5,7,3\n2.5,1,9\n0.5,4,4\n3.5,8,2\n"
AXIS = ",".join(str(400 + 10 * i) for i in range(10))
SPECTRA = "s,1,3,2,4,3,5,4,6,5,7\nt,2,3,2,4,1,5,4,6,5,2\n" * 2


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("# a,b,c\n" + BODY, "a|b|c"),
        ("#a,b,c\n" + BODY, "a|b|c"),
        ("# a b c\n" + BODY, "a|b|c"),
        ("# a, b, c\n" + BODY.replace(",", " "), "a|b|c"),
        ("% a b c\n" + BODY.replace(",", " "), "a|b|c"),
        ("#\ta\tb\tc\n" + BODY.replace(",", "\t"), "a|b|c"),
        ("# made on Monday\n# a b c\n" + BODY.replace(",", " "), "a|b|c"),
        ("# one, two, three\na,b,c\n" + BODY, "a|b|c"),
        ("# made on Monday\na b c\n" + BODY.replace(",", " "), "a|b|c"),
        ("Title\n# a,b,c\n" + BODY, "a|b|c"),
        ("#,b,c\n" + BODY, "#|b|c"),
        ("# of rooms,b,c\n" + BODY, "# of rooms|b|c"),
        ("% fat,b,c\n" + BODY, "% fat|b|c"),
        ("3 hexa 2 2 bubble\n#n a b c\n" + BODY.replace(",", " "), "a|b|c"),
        ("leaf,,stem\nsize,mass,size\n" + BODY, "leaf size|leaf mass|stem size"),
        ("leaf,leaf,stem\nsize,mass,size\n" + BODY, "leaf size|leaf mass|stem size"),
        ("n,leaf,\n,size,mass\n" + BODY, "n|leaf size|leaf mass"),
        ("a,b,c\n,mm,mm\n" + BODY, "a|b|c"),
        ("a\tb\t\tc\n" + BODY.replace(",", "\t").replace("5\t", "5\t\t"), "a|b|c"),
        ("a,b,c\n" + BODY + "8,20,18\n", "a|b|c"),
        ("a,b,c\n" + BODY + ",20,\n", "a|b|c"),
        ("a,b,c\n8,20,18\n" + BODY, "a|b|c"),
        ("a,b,c\n" + BODY + ",20,18\n,5,4.5\n,3.16,3.11\n", "a|b|c"),
        ("a,b,c\n" + BODY + "2,5,Average\n", "a|b|c"),
        ("a,b,c\n" + BODY + "Mean,5,4.5\nSD,3,3\nMin,1,2\nMax,8,9\nn,4,4\n", "a|b|c"),
        ("a,b,c\n" + BODY + "Mean,5,4.5\nSD,3.2,3.1\n", "a|b|c"),
    ],
)
def test_the_names_and_rows_under_any_heading(read, text, names):
    frame = read(text).frame
    assert "|".join(frame.columns) == names
    assert frame.to_csv(header=False, index=False, lineterminator="\n") == BODY


@pytest.mark.parametrize("levels", [["tree"], ["plot", "tree"]])
def test_the_two_rows_of_names_that_pandas_writes(read, levels):
    columns = pd.MultiIndex.from_product([["leaf", "stem"], ["size", "mass"]])
    index = pd.MultiIndex.from_arrays([[*"abcd"]] * len(levels), names=levels)
    table = read(pd.DataFrame(np.eye(4) / 2, index, columns).to_csv()).frame
    assert list(table.columns) == [*levels, "leaf size", "leaf mass", "stem size", "stem mass"]
    assert len(table) == 4


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("a,1\na,2\na Total,3\nb,5\nb Total,5\nGrand Total,8\n", [*"aab"]),
        ("ND,1\nMN,2\nSD,7\n", ["ND", "MN", "SD"]),
        ("Ann,1\nBo,2\nMax,7\n", ["Ann", "Bo", "Max"]),
    ],
)
def test_subtotals_are_skipped_and_their_look_alikes_kept(read, text, kinds):
    assert read(f"kind,x\n{text}").frame["kind"].tolist() == kinds


TREES = pd.DataFrame(
    {"soil": [*"uvw"] * 8, "size": np.arange(24) % 7 / 4, "class": ["red oak", "elm"] * 12},
    np.arange(24) * 37 % 101,
)


@pytest.mark.parametrize(
    "text",
    [
        TREES.to_csv(),
        TREES.to_csv(sep=" ", index=False),
        TREES.to_csv(sep=" ", quoting=2, index_label=False),  # R's write.table
    ],
)
def test_a_filtered_frame_as_pandas_and_r_save_it(read, text):
    dataset = build_dataset(read(text))
    assert dataset.features("class") == ["soil", "size"]
    assert dataset.classes("class").counts() == {"elm": 12, "red oak": 12}


def test_a_measured_protein_is_no_sign_of_samples_in_columns(read):
    assert read("protein,fat,ash\n" + BODY).notes == ()


def test_an_axis_under_the_names_is_no_sample_but_a_rising_sample_is(read):
    names = "id," + ",".join(f"band{i}" for i in range(10))
    assert len(read(f"{names}\nnm,{AXIS}\n{SPECTRA}").frame) == 4
    assert len(read(f"{names}\nr,1,1.5,2,2.5,3,3.5,4,5,6,7\n{SPECTRA}").frame) == 5


def test_a_first_row_below_the_limits_is_data(read):
    assert len(read("a,b,c\n<1,n.d.,<2\n" + BODY).frame) == 5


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


def test_a_sheet_is_read_as_it_looks(read, tmp_path):
    book = openpyxl.Workbook()
    book.create_sheet("Empty", 0)
    sheet = book["Sheet"]
    rows = [["Trees"], ["kind", "leaf", None, "stem"], [None, "size", "mass", "size"]]
    rows += [["oak", 1.5, 7, 3], [None, 9, 9, 9], [None, 2.5, 1, 9], ["elm", 0.5, 4, 4]]
    for row in [[], *rows, [None, 3.5, 8, 2], [None, 8, 20, 18]]:
        sheet.append([None, *row])
    for cells in ("B2:E2", "B3:B4", "C3:D3", "B5:B7", "B8:B9"):
        sheet.merge_cells(cells)
    sheet.row_dimensions[6].hidden = True
    book.save(file := io.BytesIO())
    table = read(file.getvalue(), "t.xlsx")
    assert table.frame.to_dict("list") == {
        "kind": ["oak", "oak", "elm", "elm"],
        "leaf size": [1.5, 2.5, 0.5, 3.5],
        "leaf mass": [7, 1, 4, 8],
        "stem size": [3, 9, 4, 2],
    }
    assert all(word in " ".join(table.notes) for word in ("merged", "1 hidden row", "sums"))
    assert sheet_names(tmp_path / "t.xlsx") == ["Empty", "Sheet"]
    assert sheet_names(tmp_path / "absent.xlsx") == []


@pytest.mark.parametrize("visibility", ["visible", "collapse", "filter"])
def test_hidden_rows_that_cannot_be_left_out_are_told_of(tmp_path, read, visibility):
    with pd.ExcelWriter(path := tmp_path / "t.ods", engine="odf") as writer:
        pd.DataFrame({"x": [1.5, 7, 3]}).to_excel(writer, index=False)
        writer.sheets["Sheet1"].lastChild.setAttribute("visibility", visibility)
    notes = read(path.read_bytes(), "t.ods").notes
    assert any("hidden rows" in note for note in notes) == (visibility != "visible")


@pytest.mark.parametrize("name", ["t.xlsx", "t.ods"])
def test_the_cells_that_pandas_merges(read, tmp_path, name):
    kinds = [*"aabbbcdd"]
    pd.DataFrame({"x": range(8)}, [pd.Index(kinds, name="kind"), SAMPLES]).to_excel(tmp_path / name)
    assert read((tmp_path / name).read_bytes(), name).frame["kind"].tolist() == kinds


@pytest.mark.parametrize(
    "row", ["1.5\t'a %b'", "1.5 'a %b' % seen", "1.5,\t'a %b', {2}", "{0 1.5, 1 'a %b'}, {0.5}"]
)
def test_arff_rows_as_weka_allows_them(read, row):
    text = f"@relation r\n@attribute x real % cm\n@attribute k{{c,'a %b'}}\n@data\n{row}\n"
    assert read(text, "t.arff").frame.to_dict("list") == {"x": [1.5], "k": ["a %b"]}


def test_a_row_of_orange_may_end_early(read):
    table = read("x\ty\tk\nc\tc\td\n\t\tclass\n1\t2\ta\n3\t4\n5\t6\tb\n", "t.tab")
    assert table.frame["k"].isna().tolist() == [False, True, False]


def test_json_lines_with_nesting_gaps_and_mixed_types(read):
    records = [
        {"id": 2**60 + 1, "lab": {"zn": 0.5}, "tags": ["a", "b"], "v": ["1", 2.5, 3]},
        {"id": None, "lab": {"zn": "<0.2"}, "ok": True},
    ]
    frame = read("\n".join(map(json.dumps, records)), "t.jsonl").frame
    assert frame.to_csv(index=False).split("\n")[1:3] == [
        f"{2**60 + 1},0.5,a|b,1.0,2.5,3.0,",
        ",0.1,,,,,True",
    ]
    with pytest.raises(InputError, match="Line 2 is not a JSON object"):
        read('{"a": 1}\n{"a": ', "t.jsonl")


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


def test_matlab_7_3_is_refused_with_the_way_to_save_it(read):
    with pytest.raises(InputError, match=r"save\('data.mat', '-v7'\)"):
        read(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400), "t.mat")


def test_stata_values_that_share_a_label(read):
    labels = {"q": {1: "never", 2: ".", 3: ".", 4: "always"}}
    pd.DataFrame({"q": [4, 2, 3, 1]}).to_stata(file := io.BytesIO(), value_labels=labels)
    assert read(file.getvalue(), "t.dta").frame["q"].tolist() == [4, 2, 3, 1]


@pytest.mark.parametrize("name", ["t.mat", "t.dta", "t.sav", "t.jsonl"])
def test_a_misnamed_file_is_refused(read, name):
    with pytest.raises(InputError, match=f"^{name}: "):
        read("a,b\n" + BODY * 20, name)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Temp (°C),name\n1,José\n2,Muñoz\n"),
        ("cp1252", "Zn (µg/L),kind\n1,a\n2,b\n"),
        ("cp1250", "délka,šířka\n1,dub\n2,bříza\n"),
        ("cp1251", "длина,вид\n1,дуб\n2,ель\n"),
        ("cp1253", "μήκος,είδος\n1,δρυς\n2,πεύκο\n"),
        ("cp932", "長さ,種類\n1,松\n2,杉\n"),
        ("utf-16-le", "Größe,Art\n1,Eiche\n2,Föhre\n"),
    ],
)
def test_a_few_words_among_many_numbers_show_the_encoding(read, encoding, text):
    text += text.partition("\n")[2] * 100
    assert read(text.encode(encoding)).frame.to_csv(index=False, lineterminator="\n") == text


def test_codes_above_measurements_are_a_class_row_under_any_name(read):
    table = read(f"id,{IDS}\nRelapse,0,1,0,1,0,1,0,1\n" + (COUNTS / 7).to_csv(header=False))
    assert (len(table.frame), build_dataset(table).default_label) == (8, "Relapse")


def test_texts_under_an_unnamed_index_have_names(read):
    text = pd.DataFrame({"text": ["one", "two", "six"], "v": ["[1, 2, 3]"] * 3}).to_csv()
    assert list(read(text).frame.columns) == ["column 1", "text", "v 1", "v 2", "v 3"]


def test_a_scale_with_labelled_ends_stays_numbers(read):
    frame = pd.DataFrame({"q": [1, 2, 3], "sex": [1, 2, 1]})
    labels = {"q": {1: "never", 3: "always"}, "sex": {1: "f", 2: "m"}}
    frame.to_stata(file := io.BytesIO(), write_index=False, value_labels=labels)
    assert read(file.getvalue(), "t.dta").frame.to_dict("list") == {"q": [1, 2, 3], "sex": [*"fmf"]}
