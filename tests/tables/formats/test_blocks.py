"""Arrow's blocks of lines give what the csv module gives."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, delimited
from sta_explorer.tables.progress import reporting_to
from sta_explorer.tables.text_table import TextTable, filled

ODD_LINES = [
    *("", ",,", " , ,", "x,y,kind", "# a remark", "Source: the lab,,", "Total,99,", "Mean,3,"),
    *("1,,oak", ",,elm", "1,2", "1,2,oak,", "1,2,oak,more", "NA,007,é", "\ufeff1,2,oak"),
    *('1,2,"oak"', '1,2,""', '1,2,"oak, old"', '1,2,"a\n1,2,b\nc"', '1,2,"a ""b"""', '1, 2, "oak"'),
    *('1,2,"oak"x', '1,2,5"', '"x","y","kind"', '1,2,"open'),
]


def by_the_csv_module(content, separator):
    reader = csv.reader(
        io.StringIO(content), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    for cells in reader:
        if filled(cells):
            yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(ODD_LINES)), st.sampled_from(",;\t"), st.integers(1, 60))
def test_blocks_read_as_single_lines_do(tail, separator, size):
    content = "\n".join(["x,y,kind", *tail]).replace(",", separator)
    blocks = delimited._blocks(io.StringIO(content), separator, ["x\n"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CHARACTERS", size)
        patch.setattr(delimited, "BLOCK_ROWS", 1)
        try:
            expected = list(by_the_csv_module(content, separator))
        except csv.Error:
            with pytest.raises(InputError, match="quotation mark"):
                TextTable.joined(blocks)
        else:
            found = [(n, [cell.strip() for cell in cells]) for n, cells in TextTable.joined(blocks)]
            assert found == expected


def test_a_long_table_reports_progress_and_is_not_read_line_by_line(monkeypatch):
    monkeypatch.delattr(delimited, "_parsed")
    reports = []
    with reporting_to(lambda *progress: reports.append(progress)):
        table = delimited.read_delimited(b"x,y,kind\n" + b'1.5,2,"oak"\n' * 250_000, Reading())
    assert (len(table.frame), set(table.frame["kind"])) == (250_000, {"oak"})
    assert reports[-1] == ("Megabytes read", 3, 3)
