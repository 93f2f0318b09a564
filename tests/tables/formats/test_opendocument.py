import zipfile

import pytest

from sta_explorer.tables.formats import read_table

OASIS = "urn:oasis:names:tc:opendocument:xmlns"
KIND = "application/vnd.oasis.opendocument.spreadsheet"
MARGIN = '<table:table-cell table:number-columns-repeated="2"/>'
COVERED = "<table:covered-table-cell/>"


def cell(text, rows=1):
    about = f'office:value-type="string" table:number-rows-spanned="{rows}"'
    return f"<table:table-cell {about}><text:p>{text}</text:p></table:table-cell>"


def row(*cells, shown="visible", times=1):
    about = f'table:visibility="{shown}" table:number-rows-repeated="{times}"'
    return f"<table:table-row {about}>{MARGIN}{''.join(cells)}</table:table-row>"


def write(path, **sheets):
    spaces = " ".join(f'xmlns:{name}="{OASIS}:{name}:1.0"' for name in ("office", "table", "text"))
    tables = "".join(
        f'<table:table table:name="{name}">{"".join(rows)}</table:table>'
        for name, rows in sheets.items()
    )
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", KIND)
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content {spaces}>{body}</office:document-content>"
        )
    return path


@pytest.mark.parametrize("hiding", ["collapse", "filter"])
def test_a_sheet_is_read_as_it_looks(tmp_path, hiding):
    trees = [
        row(times=2),
        row(cell("tree"), cell("height")),
        row(cell("oak", rows=2), cell(1)),
        row(COVERED, cell(2)),
        row(cell("elm"), cell(99), shown=hiding, times=2),
        row(cell("ash", rows=3), cell(3)),
        row(COVERED, cell(4)),
        row(COVERED, cell(5)),
        row(cell("elm"), cell(99), shown=hiding),
        row(shown=hiding, times=1_048_000),
    ]
    other = [row(cell("note"), shown=hiding, times=5)]
    table = read_table(write(tmp_path / "trees.ods", notes=other, trees=trees))
    assert table.frame.to_dict("list") == {
        "tree": ["oak", "oak", "ash", "ash", "ash"],
        "height": [1, 2, 3, 4, 5],
    }
    assert any("3 hidden rows" in note for note in table.notes)
