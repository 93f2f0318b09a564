"""Where the names are, and which rows under them are data."""

import numpy as np
import pandas as pd
import pytest

from sta_explorer.tables.suggest import build_dataset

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


def test_texts_under_an_unnamed_index_have_names(read):
    text = pd.DataFrame({"text": ["one", "two", "six"], "v": ["[1, 2, 3]"] * 3}).to_csv()
    assert list(read(text).frame.columns) == ["column 1", "text", "v 1", "v 2", "v 3"]
