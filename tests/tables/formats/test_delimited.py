import gzip

import pandas as pd
import pytest

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import read_table

HEADER = "size,weight,variété\n"
BODY = "1.5,1200,a\n2.25,80,b\n-3,45000,a\n4.5,7,b\n"
PLAIN = HEADER + BODY
EXPECTED = {"size": [1.5, 2.25, -3, 4.5], "weight": [1200, 80, 45000, 7], "variété": [*"abab"]}

SAME_TABLE = {
    "plain": PLAIN,
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "windows-1252": PLAIN.encode("cp1252"),
    "separate accents": PLAIN.replace("é", "e\u0301"),
    "windows line ends": PLAIN.replace("\n", "\r\n"),
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "aligned with spaces": PLAIN.replace(",", "   "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "padding": PLAIN.replace(",", " , ").replace("\n", " \n"),
    "separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + BODY.replace("\n", ",\n"),
    "trailing separator in the header": HEADER.replace("\n", ",\n") + BODY,
    "blank rows": "\n" + PLAIN.replace("b\n", "b\n  \n,,\n"),
    "title": "Harvest, 2024\n\n" + PLAIN,
    "padded title": "Harvest,,\n,,\n" + PLAIN,
    "export details": "Exported by,Ann,\nRows,4,\n" + PLAIN,
    "group names": "Measured,,Judged\n" + PLAIN,
    "units": HEADER + "cm,g,\n" + BODY,
    "second section": PLAIN.replace("-3", f"South field\n{HEADER}-3"),
    "total and footnote": PLAIN + "Total,46287,\nSource: our farm\n",
    "thousands commas": PLAIN.replace("1200", '"1,200"').replace("45000", '"45,000"'),
    "thousands points": "size;weight;variété\n1,5;1.200;a\n2,25;80;b\n-3;45.000;a\n4,5;7;b\n",
    "thousands spaces": PLAIN.replace("1200", "1\u00a0200").replace("45000", "45 000"),
    "currency": PLAIN.replace("1200", "$1200").replace("80", "$80"),
    "typographic minus": PLAIN.replace("-3", "−3"),
    "brackets": PLAIN.replace("-3", "(3)"),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_way_of_saving_a_table_gives_that_table(read, form):
    assert read(SAME_TABLE[form]).frame.to_dict("list") == EXPECTED


def test_gzip(read):
    assert read(gzip.compress(PLAIN.encode()), "T.CSV.GZ").frame.to_dict("list") == EXPECTED


def test_notes_tell_what_was_done(read):
    assert read(PLAIN).notes == ()
    assert "line 1 ('Harvest')" in read(SAME_TABLE["padded title"]).notes[0]
    assert "Windows-1252" in read("Größe,Länge\n1,2\n".encode("cp1252")).notes[0]
    assert "commas as decimal marks" in read(SAME_TABLE["decimal commas"]).notes[0]


def test_a_named_encoding_is_used(read):
    content = "имя,n\nюля,4\n".encode("cp1251")
    assert read(content, encoding="cp1251").frame.to_dict("list") == {"имя": ["юля"], "n": [4]}
    with pytest.raises(InputError, match="not valid utf-8"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["column 1", "column 2", "column 3"], 4),
        (",,a\n" + BODY, ["column 1", "column 2", "column 3"], 5),
        ("Title\n" + BODY, ["column 1", "column 2", "column 3"], 4),
        ("1,5;2,5\n3,5;4,5\n", ["column 1", "column 2"], 2),
        ("about 3,9,2,5\n1,2,3,4\n5,4,6,2\n", [f"column {i}" for i in (1, 2, 3, 4)], 3),
        ("y,n\nn,n\ny,y\n", ["column 1", "column 2"], 3),
        ("colour,shape\nred,round\nblue,flat\n", ["colour", "shape"], 2),
        ("0,1,2\n5.5,3.1,4\n1.5,9.2,2\n", ["0", "1", "2"], 2),
        ("land,2019,2020\nFR,3.5,4\nDE,2,1.5\n", ["land", "2019", "2020"], 2),
        (",x,x,\n0,1,2,3\n1,4,5,6\n", ["column 1", "x", "x (2)", "column 4"], 2),
        ('"x","y"\n"1",5,6\n"2",7,8\n', ["column 1", "x", "y"], 2),
        ("x,y\n1,2\n", ["x", "y"], 1),
        ("x,y\nNA,\n", ["x", "y"], 1),
        ("x\n1,5\n2,5\n", ["x"], 2),
        ("name,x,y\nann,,\nbob,1,2\ncy,3,4\n", ["name", "x", "y"], 3),
        ("kind,x\ntotal,1\npartial,2\ntotal,3\n", ["kind", "x"], 3),
        ('a,b\n1, "x, y"\n2,"two\nlines"\n', ["a", "b"], 2),
    ],
)
def test_names_and_rows_are_found(read, text, names, rows):
    frame = read(text).frame
    assert (list(frame.columns), len(frame)) == (names, rows)


def test_the_header_and_separator_can_be_stated(read):
    assert list(read("7,3\n1,2\n", header=True).frame.columns) == ["7", "3"]
    assert len(read("0,1,2\n5,3,4\n", header=False).frame) == 2
    assert read("a:b\n1:2\n", separator=":").frame.to_dict("list") == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("text", "as_point", "as_comma"),
    [("x;y\n1.234;1\n5;2\n", 1.234, 1234), ('x,y\n"1,234",1\n5,2\n', 1234, 1.234)],
)
def test_an_ambiguous_mark_is_asked_about(read, text, as_point, as_comma):
    with pytest.raises(InputError, match=r"'x' holds 1.234.*decimal mark"):
        read(text)
    assert read(text, decimal=".").frame["x"].tolist() == [as_point, 5]
    assert read(text, decimal=",").frame["x"].tolist() == [as_comma, 5]


def test_points_are_decimal_between_commas(read):
    assert read("x,y\n1.234,1\n5,2\n").frame["x"].tolist() == [1.234, 5]


@pytest.mark.parametrize("spelling", ["", "NA", "n/a", "NaN", "null", "?", "-", ".", "#DIV/0!"])
def test_missing_numbers(read, spelling):
    values = read(f"x,y\n1.5,1\n{spelling},2\n3,3\n").frame["x"]
    assert values.dtype == float
    assert values.isna().tolist() == [False, True, False]


def test_ids_and_markup_come_back_unchanged(read):
    text = "code,long,gappy,day,<b>x</b>\n007,9007199254740993123,5,01,=1+1\n120,1,,12,<i>\n"
    assert read(text).frame.to_csv(index=False, lineterminator="\n") == text


def test_what_comes_late_in_a_long_file_still_counts(read):
    rows = "".join(f"{i};{i};{i}\n" for i in range(1000))
    frame = read(f"a;b;c\n{rows}0,5;007;é\n".encode("cp1252")).frame
    assert frame.iloc[-1].tolist() == [0.5, "007", "é"]
    assert frame["a"].head(1000).tolist() == list(range(1000))


def test_a_table_wider_than_the_longest_cell(read):
    frame = pd.DataFrame([[1 / 3] * 8000, [2 / 7] * 8000]).add_prefix("f")
    assert read(frame.to_csv(index=False)).frame.equals(frame)


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "t.csv", "empty"),
        (" \n\n", "t.csv", "empty"),
        (HEADER, "t.csv", "no rows"),
        (PLAIN + "5.5,1", "t.csv", "Line 6 has 2 cells.*cut short"),
        (PLAIN + "5,5,1,a\n", "t.csv", "Line 6 has 4 cells"),
        ("x,y\n1,5,2\n3,5,4\n1,5,9\n", "t.csv", "Line 2 has 3 cells"),
        (PLAIN.replace(",b", ',"b', 1), "t.csv", "Line 3 has a quotation mark"),
        (bytes(range(256)) * 8, "t.csv", "binary"),
        ("<html><body>Not found</body></html>", "t.csv", "HTML"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "t.csv.gz", "cut short"),
        (PLAIN, "t.pdf", "not read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "content",
)
def test_a_bad_file_is_refused_with_the_cause(read, content, name, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read(content, name)


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "option", [{"decimal": ";"}, {"separator": "ab"}, {"encoding": "morse"}, {"sheet": "One"}]
)
def test_a_bad_option_is_refused(read, option):
    with pytest.raises(InputError, match=next(iter(option))):
        read(PLAIN, **option)


def test_a_hugely_expanding_file_is_refused(read):
    with pytest.raises(InputError, match="expands"):
        read(gzip.compress(b"0,0\n" * 15_000_000), "t.csv.gz")


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_ROWS", 3, "3 rows"),
        ("MAX_COLUMNS", 2, "2 columns"),
        ("MAX_CELLS", 11, "11 cells"),
        ("MAX_FILE_BYTES", 10, "MB"),
    ],
)
def test_limits(read, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=cause):
        read(PLAIN)


def test_an_oversized_table_is_refused_before_it_is_parsed(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 500)
    with pytest.raises(InputError, match="500 rows"):
        read(HEADER + BODY * 40 + "1,2\n" + BODY * 200)
