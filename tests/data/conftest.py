import pandas as pd
import pytest

from sta_explorer.data.dataset import Column, Dataset, Kind, Label, Role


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
