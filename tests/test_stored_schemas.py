"""Tables that earlier versions stored get the schema that those versions guessed.

`tables.json` is what commit bab87dc made of each table, by its own rules and by those of ff4efaf.
"""

import json
from pathlib import Path

import pytest

from sta_explorer.service.state.old_schemas import old_schema
from sta_explorer.tables.columns.split import held_out_rows
from sta_explorer.tables.suggest import Choices
from sta_explorer.tables.table import load_table

STORED = Path(__file__).with_name("stored") / "v2"
EXPECTED = json.loads((STORED / "tables.json").read_text())


@pytest.mark.parametrize("case", EXPECTED)
def test_a_stored_table_is_read_as_it_was(case):
    name, version = case.split()
    table = load_table(STORED / "tables" / name)
    dataset = table.dataset(old_schema(table, Choices(), int(version)), "")
    assert {
        "columns": [f"{c.name}: {c.kind} {c.role} {c.missing}" for c in dataset.columns],
        "classes": dataset.classes(dataset.default_label).counts(),
        "group": dataset.group,
        "held_out": held_out_rows(dataset, None, 0).nonzero()[0][:8].tolist(),
    } == EXPECTED[case]
