"""`sta` with one more encoder. With no arguments, it prints the Data page's choices of text."""

import sys
from typing import Literal

import numpy as np
import pandas as pd

from sta_explorer.tables.encoders import registry
from sta_explorer.tables.encoders.base import ColumnEncoding
from sta_explorer.tables.schema import Kind


class LengthEncoding(ColumnEncoding):
    reads = (Kind.text,)
    way = "length"

    kind: Literal["length"] = "length"
    longest: int

    @classmethod
    def fit_all(cls, names, training):
        return [cls(name=n, longest=training.values(n).str.len().max()) for n in names]

    @property
    def width(self):
        return 1

    def encode(self, values, out):
        out[0] = (values.str.len().fillna(0) / self.longest).clip(0, 1)

    def decode(self, block):
        return pd.Series([f"{share * self.longest:.0f} letters" for share in block[:, 0]])

    def missing(self, values):
        return values.isna().to_numpy()

    def unfamiliar(self, values):
        return np.zeros(len(values), bool)

    def note(self, values):
        return "by its length"


if __name__ == "__main__":
    # What a line in the registry does, before any other module has read it.
    registry.ENCODERS += (LengthEncoding,)
    registry.TEXT_WAYS += (LengthEncoding.way,)
    from sta_explorer.cli import main
    from sta_explorer.components.data_page.preparing import TEXT_BY

    if sys.argv[1:]:
        main()
    else:
        print(*TEXT_BY.values(), sep="\n")
