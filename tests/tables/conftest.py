import pandas as pd
import pytest

from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.formats import Reading, read_table
from sta_explorer.tables.schema import Column, Kind, Label, Role
from sta_explorer.tables.suggest import Choices, build_dataset


@pytest.fixture
def dataset_of():
    """Make a data set from columns, without the readers or the guesses."""

    def make(columns, labels=(), **traits):
        table = pd.DataFrame(columns)
        kinds = {"f": Kind.number, "i": Kind.number, "M": Kind.date}
        described = tuple(
            Column(
                name,
                kinds.get(values.dtype.kind, Kind.category),
                Role.label if name in labels else Role.feature,
                "",
                0,
            )
            for name, values in table.items()
        )
        named = tuple(Label(name, name) for name in labels)
        return Dataset(title="Test", table=table, columns=described, labels=named, **traits)

    return make


@pytest.fixture
def read(tmp_path):
    """Write text or bytes to a file, and read it as a table."""

    def write_and_read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Reading(**options))

    return write_and_read


@pytest.fixture
def build(read):
    """Make a data set from columns, by way of a CSV file."""

    def from_columns(columns, **choices):
        return build_dataset(read(pd.DataFrame(columns).to_csv(index=False)), Choices(**choices))

    return from_columns
