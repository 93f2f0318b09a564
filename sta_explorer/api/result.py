"""A finished run as Python gets it: with the data's own index, and drawn by a notebook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from sta_explorer.api.drawing import Look, draw_matplotlib, draw_plotly, png
from sta_explorer.api.placed_rows import PlacedRows
from sta_explorer.service.results import result
from sta_explorer.service.results.comparison import Comparison
from sta_explorer.service.results.descriptions import Mask
from sta_explorer.service.results.headline import Headline, headline_of
from sta_explorer.service.results.methods import methods_paragraph
from sta_explorer.service.results.rules import Rule, rule_for
from sta_explorer.service.results.search import search_map
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.results.verdict import Verdict
from sta_explorer.service.training.foreground import judge_here
from sta_explorer.tables.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from plotly.graph_objects import Figure

SHOWN_WIDTH = 640


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(result.Result):
    index: pd.Index | None = None

    def rows(self, k: int | None = None, selection: Sequence[int] | None = None) -> pd.DataFrame:
        """The table, or the rows at the positions `selection`, with what the map makes of each."""
        return self._placed(k, selection).rows

    def write_to(self, adata: Any, key: str = "sta", k: int | None = None) -> None:
        """Positions go to `obsm["X_sta"]`, and the rest to `obs["sta_cluster"]` and so on."""
        self._placed(k).write_to(adata, key)

    def search(self, query: str) -> pd.Index:
        """The index of the rows that the Search box finds for `Dream` or `confidence < 0.6`."""
        return self._index()[search_map(self.dataset, self, query)[0]]

    def rule(self, rows: Iterable[Any]) -> Rule:
        """At most four conditions that pick out these entries of the index, as a `search`."""
        return rule_for(self, self._mask(rows))

    def compare(self, rows: Iterable[Any], other_rows: Iterable[Any]) -> pd.DataFrame:
        """Every column's difference between two sets of entries of the index, largest first.

        `a` and `b` are their means and `effect` is Cohen's d or, with a `level`, they are the
        shares of that category and it is Cohen's h. The label and ids are left out.
        """
        sides = (np.flatnonzero(self._mask(side)) for side in (rows, other_rows))
        return Comparison(self.describer, *sides).table()

    @cached_property
    def headline(self) -> Headline | None:
        """This map's score on held-out rows, as the dashboard gives it, if any have a label."""
        return headline_of(self)

    @cached_property
    def verdict(self) -> Verdict | None:
        """Whether the labels carry over to unseen rows. The first use trains the test's maps."""
        return judge_here(self.dataset, Sweep(self.settings)) if self.settings.label else None

    def methods(self) -> str:
        """A paragraph for a paper: data, preparation, settings, split, score and citation."""
        return methods_paragraph(self)

    def figure(self, **look: Unpack[Look]) -> "Figure":
        """The map as a Plotly figure, with each row's index entry on hover.

        It takes `colour`, `background`, `k`, `paths`, `order` and `title`: see `Look`.
        """
        return draw_plotly(self, self._index(), look)

    def plot(self, ax: "Axes | None" = None, **look: Unpack[Look]) -> "Axes":
        """Draws the map on Matplotlib axes, or on new ones, with the options of `figure`.

        The axes are in `map_x` and `map_y` of `rows()`, so your own marks land on their rows.
        `map_y` grows downwards, as the grid's rows do: on other axes, call `invert_yaxis()`.
        """
        return draw_matplotlib(self, ax, look)

    def __repr__(self) -> str:
        settings, rows = self.settings, len(self.labels)
        about = f"{rows:,} rows, label={settings.label!r}, kappa={settings.kappa:g}"
        return f"<Result of {self.dataset.title}: {about}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return png(self), {"width": SHOWN_WIDTH}

    def _mask(self, rows: Iterable[Any]) -> Mask:
        """A DataFrame stands for its index, and a truth for each row for those that are true."""
        index = self._index()
        entries = pd.Index(rows.index if isinstance(rows, pd.DataFrame) else list(rows))
        if entries.dtype == bool and len(entries) == len(index):
            is_reordered = isinstance(rows, pd.Series) and not rows.index.equals(index)
            mask = self._mask(rows.index[rows]) if is_reordered else entries.to_numpy()  # type: ignore[attr-defined]
        elif len(strangers := entries[~entries.isin(index)]):
            raise InputError(f"The table's index has no entry {strangers.tolist()[0]!r}.")
        else:
            mask = index.isin(entries)
        if not mask.any():
            raise InputError("Give at least one row.")
        return mask

    def _index(self) -> pd.Index:
        if self.index is not None or not self.dataset.index_columns:
            return pd.RangeIndex(len(self.labels)) if self.index is None else self.index
        return PlacedRows.of(self.dataset.table.reset_index(drop=True), self.dataset).rows.index

    def _placed(self, k: int | None, selection: Sequence[int] | None = None) -> PlacedRows:
        exported = super().rows(k, selection)
        index = self.index
        if index is not None and selection is not None:
            index = index[exported.index]
        return PlacedRows.of(exported, self.dataset).under(index)
