"""Arrow's blocks of lines give what line-by-line reading gives."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, text_rows
from sta_explorer.tables.formats.delimited import read_delimited
from sta_explorer.tables.progress import reporting_to

ODD_LINES = [
    *("", ",,", " , ,", "x,y,kind", "# a remark", "Source: the lab,,", "Total,99,", "Mean,3,"),
    *("1,,oak", ",,elm", "1,2", "1,2,oak,", "1,2,oak,more", "NA,007,é", "\ufeff1,2,oak"),
    *('1,2,"oak"', '1,2,""', '1,2,"oak, old"', '1,2,"a\n1,2,b\nc"', '1,2,"a ""b"""', '1, 2, "oak"'),
    *('1,2,"oak"x', '1,2,5"', '"x","y","kind"'),
]


def outcome(content):
    try:
        table = read_delimited(content, Reading())
    except InputError as error:
        return str(error)
    return table.frame.to_csv(), table.frame.dtypes.tolist(), table.notes


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(ODD_LINES) | st.integers(1, 9).map(lambda n: "4,5.5,ash\n" * n + "6,7,ash")
    ),
    st.sampled_from(",;\t"),
    st.integers(1, 200),
)
def test_blocks_read_as_single_lines_do(tail, separator, size):
    lines = ["x,y,kind", *(f"{n % 7},{n}.5,oak" for n in range(205)), *tail]
    content = "\n".join(lines).replace(",", separator).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_rows, "BLOCK_CHARACTERS", size)
        patch.setattr(text_rows, "_CHARACTERS_A_COLUMN", 0)
        in_blocks = outcome(content)
        patch.setattr(text_rows.TextRows, "next_block", lambda *_: None)
        assert in_blocks == outcome(content)


def test_a_long_table_reports_progress_and_is_not_read_line_by_line(monkeypatch):
    reports, singly, next_row = [], [], text_rows.TextRows.__next__
    monkeypatch.setattr(text_rows.TextRows, "__next__", lambda r: singly.append(1) or next_row(r))
    with reporting_to(lambda *progress: reports.append(progress)):
        table = read_delimited(b"x,y,kind\n" + b'1.5,2,"oak"\n' * 250_000, Reading())
    assert (len(table.frame), set(table.frame["kind"])) == (250_000, {"oak"})
    assert len(singly) < 500
    assert reports[-1] == ("Megabytes read", 3, 3)
