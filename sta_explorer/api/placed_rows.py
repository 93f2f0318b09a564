"""Exported rows on their way back to Python: with their index, or into an AnnData."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.errors import InputError


@dataclass(frozen=True)
class PlacedRows:
    rows: pd.DataFrame
    added: list[str]
    """The columns that the map added."""

    @classmethod
    def of(cls, exported: pd.DataFrame, dataset: Dataset) -> Self:
        """Columns that were an index become one again. They go by place: an export may rename."""
        table, levels = dataset.table, list(dataset.index_columns)
        added = list(exported.columns[table.shape[1] :])
        rows = exported.drop(columns=exported.columns[table.columns.get_indexer(pd.Index(levels))])
        if levels:
            rows.index = table[levels].iloc[exported.index].set_index(levels).index
        return cls(rows, added)

    def under(self, index: pd.Index | None) -> Self:
        return self if index is None else replace(self, rows=self.rows.set_axis(index))

    def write_to(self, adata: Any, key: str) -> None:
        """By the rows' names, so `adata` may be reordered, or have more rows or fewer."""
        added, names = self.rows[self.added].dropna(axis=1, how="all"), adata.obs_names
        added = added.assign(cluster=added["cluster"].astype(str))
        if not added.index.equals(names):
            is_unique = added.index.is_unique and names.is_unique
            if not is_unique or added.index.isin(names).sum() < min(len(added), len(names)):
                raise InputError("Its obs_names are not the names of the rows that were mapped.")
            added = added.astype({"held_out": "boolean"}).reindex(names)
        adata.obsm[f"X_{key}"] = np.column_stack([added.pop("map_x"), added.pop("map_y")])
        for name, values in added.items():
            # A class's name may hold a slash, which an .h5ad file cannot have in a column's.
            adata.obs[f"{key}_{name}".replace("/", "_")] = _for_obs(values)


def _for_obs(values: pd.Series) -> Any:
    """Text as categories of plain strings, which every anndata can save. 2 sorts before 10."""
    if values.dtype.kind != "O":
        return values.array
    names = sorted(values.dropna().unique(), key=lambda name: (name.isdigit() * len(name), name))
    return pd.Categorical(values, pd.Index(names, dtype=object))
