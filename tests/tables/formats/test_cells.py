"""Numbers as people write them, and the look-alikes that must stay words."""

import numpy as np
import pandas as pd
import pytest

from sta_explorer.tables.cells import as_numbers
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.errors import InputError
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
