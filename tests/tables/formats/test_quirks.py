"""What each format allows beyond a plain table."""

import io
import json

import openpyxl
import pandas as pd
import pytest

from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import sheet_names

BODY = "1.5,7,3\n2.5,1,9\n0.5,4,4\n3.5,8,2\n"
SAMPLES = [f"S-{i}" for i in range(8)]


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


@pytest.mark.parametrize("visibility", ["collapse", "filter"])
def test_hidden_rows_that_cannot_be_left_out_are_told_of(tmp_path, read, visibility):
    with pd.ExcelWriter(path := tmp_path / "t.ods", engine="odf") as writer:
        pd.DataFrame({"x": [1.5, 7, 3]}).to_excel(writer, index=False)
        writer.sheets["Sheet1"].lastChild.setAttribute("visibility", visibility)
    assert any("hidden rows" in note for note in read(path.read_bytes(), "t.ods").notes)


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


def test_a_scale_with_labelled_ends_stays_numbers(read):
    frame = pd.DataFrame({"q": [1, 2, 3], "sex": [1, 2, 1]})
    labels = {"q": {1: "never", 3: "always"}, "sex": {1: "f", 2: "m"}}
    frame.to_stata(file := io.BytesIO(), write_index=False, value_labels=labels)
    assert read(file.getvalue(), "t.dta").frame.to_dict("list") == {"q": [1, 2, 3], "sex": [*"fmf"]}


def test_a_stray_cell_does_not_make_a_sheet_the_largest(read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["Z200"] = "Notes", "done"
    data = book.create_sheet("Data")
    for row in (["a", "b"], [1.5, 2], [2.5, 7]):
        data.append(row)
    book.save(file := io.BytesIO())
    assert read(file.getvalue(), "t.xlsx").sheet == "Data"
