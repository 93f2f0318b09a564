"""A finished run as Python gets it: with the data's own index, and drawn by a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from sta_explorer.api.placed_rows import PlacedRows
from sta_explorer.service.results import result
from sta_explorer.service.results.headline import Headline, headline_of
from sta_explorer.service.results.judgement import Judgement
from sta_explorer.service.results.methods import methods_paragraph
from sta_explorer.service.results.search import search_map
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.training.foreground import judge_here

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

    @cached_property
    def headline(self) -> Headline | None:
        """This map's score on held-out rows, as the dashboard gives it, if any have a label."""
        return headline_of(self)

    @cached_property
    def verdict(self) -> Judgement | None:
        """Whether the labels carry over to unseen rows. The first use trains the test's maps."""
        return judge_here(self.dataset, Sweep(self.settings)) if self.settings.label else None

    def methods(self) -> str:
        """A paragraph for a paper: data, preparation, settings, split, score and citation."""
        return methods_paragraph(self)

    def __repr__(self) -> str:
        settings, rows = self.settings, len(self.labels)
        about = f"{rows:,} rows, label={settings.label!r}, kappa={settings.kappa:g}"
        return f"<Result of {self.dataset.title}: {about}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        import matplotlib as mpl

        with mpl.rc_context():  # The notebook's own figures keep their style.
            from sta_explorer.components.export import files, paper

            mpl.rcParams.update(paper.STYLE)
            return files.figure_bytes([self], files.ExportOptions(), "png"), {"width": SHOWN_WIDTH}

    def _index(self) -> pd.Index:
        table = self.dataset.table.reset_index(drop=True)
        return PlacedRows.of(table, self.dataset).under(self.index).rows.index

    def _placed(self, k: int | None, selection: Sequence[int] | None = None) -> PlacedRows:
        exported = super().rows(k, selection)
        index = self.index
        if index is not None and selection is not None:
            index = index[exported.index]
        return PlacedRows.of(exported, self.dataset).under(index)
