"""Two sets of rows, A and B, column by column.

There are no p-values: rows that were picked on a map differ by construction.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sta_core.analysis.sampling import sample_index
from sta_core.arrays import Floats, Ints
from sta_core.contrast import cohens_d, contrast, nearest_rows, share_effect
from sta_explorer.service.results.descriptions import MISSING, Describer, Levels, date_text
from sta_explorer.service.results.run_view import RunView
from sta_explorer.tables.cells import shortened
from sta_explorer.tables.genes import Genes, between
from sta_explorer.tables.schema import Kind

FIELDS = ["column", "level", "effect", "a", "b"]
BINS = 12
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 20_000, 2_000, 4_000_000
_TERMS, _LONGEST_LEVEL = 10, 60


def line_title(column: Any, level: Any) -> str:
    return str(column) if pd.isna(level) else f"{column}: {shortened(level, _LONGEST_LEVEL)}"


class Comparison:
    """`a` and `b` are row numbers. Where there are very many, a sample stands for them."""

    def __init__(self, describer: Describer, a: Ints, b: Ints) -> None:
        fitting = _MOST_CELLS // max(len(describer.columns), 1)
        most = int(np.clip(fitting, _FEWEST_ROWS, _MOST_ROWS))
        self.a, self.b = (
            rows if len(rows) <= most else np.sort(rows[sample_index(len(rows), most, seed=0)])
            for rows in (a, b)
        )
        self.is_sampled = len(self.a) + len(self.b) < len(a) + len(b)
        self.describer = describer
        self._places = {column.name: place for place, column in enumerate(describer.numbers[0])}

    def table(self) -> pd.DataFrame:
        """A line for each column, and several for a text, with the largest `effect` first.

        `a` and `b` are means and the effect is Cohen's d or, with a `level`, they are the shares of
        that category, term or of missing values, and it is Cohen's h. It is positive if A has more.
        """
        lines = [*self._numbers()]
        for levels in self.describer.levels.values():
            lines += self._levels(levels)
        if (genes := self.describer.dataset.genes) is not None:
            lines += self._genes(genes)
        table = pd.DataFrame(lines, columns=FIELDS)
        return table.sort_values("effect", key=lambda e: -e.abs(), kind="stable", ignore_index=True)

    def readable(self) -> pd.DataFrame:
        """Without pixels and coordinates, unless there is nothing else."""
        table = self.table()
        plain = table[~table["column"].isin(self.describer.unreadable)]
        return plain if len(plain) else table

    def distributions(self, column: str, level: Any) -> Floats:
        """Shape (2, bars), for a line of the table: the share of A and of B in each bar."""
        sides, describer = (self.a, self.b), self.describer
        if levels := describer.levels.get(column):
            shares = np.array([levels.shares(rows) for rows in sides])
            if levels.column.kind is Kind.text and level in levels.names:
                having = shares[:, levels.names.index(level)]
                return np.column_stack([having, 1 - having])
            return shares[:, np.sort(np.argsort(-shares.sum(axis=0), kind="stable")[:BINS])]
        if column in self._places or describer.dataset.genes is None:
            values = describer.numbers[1][:, self._places[column]]
        else:
            values = describer.dataset.genes.values(column)
        parts = [values[rows][np.isfinite(values[rows])].astype(float) for rows in sides]
        # The far tails join the outer bars, so that an outlier does not flatten the rest.
        ends = [end for part in parts if len(part) for end in np.quantile(part, [0.01, 0.99])]
        low, high = min(ends, default=0), max(ends, default=0)
        scale = BINS / (high - low) if high > low else 0
        bars = (((part - low) * scale).clip(0, BINS - 1).astype(int) for part in parts)
        counts = np.array([np.bincount(each, minlength=BINS) for each in bars])
        return np.asarray(counts / [[len(self.a)], [len(self.b)]])

    def _numbers(self) -> Iterator[tuple[Any, ...]]:
        columns, values = self.describer.numbers
        if not columns:
            return
        values = values[np.concatenate([self.a, self.b])]
        is_known, is_first = np.isfinite(values), np.arange(len(values)) < len(self.a)
        sides = slice(len(self.a)), slice(len(self.a), None)
        counts = np.array([is_known[side].sum(axis=0) for side in sides])
        sums = np.array([values[side].sum(0, float, where=is_known[side]) for side in sides])
        means = np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)
        effects = cohens_d(contrast(values, is_first), counts[0] / np.maximum(counts.sum(0), 1))
        gaps = 1 - counts / [[len(self.a)], [len(self.b)]]
        figures = np.vstack([effects, means, share_effect(*gaps), gaps]).T.tolist()
        for column, (effect, a, b, *of_gaps) in zip(columns, figures, strict=True):
            if abs(of_gaps[0]) > abs(effect):
                yield column.name, MISSING, *of_gaps
            elif column.kind is Kind.date and np.isfinite(a + b):
                yield column.name, None, effect, date_text(a), date_text(b)
            else:
                yield column.name, None, effect, a, b

    def _levels(self, levels: Levels) -> Iterator[tuple[Any, ...]]:
        """A category's one most telling level, or a text's few terms."""
        gaps = [1 - levels.is_known[rows].mean() for rows in (self.a, self.b)]
        figures = np.column_stack([levels.contrast(self.a, self.b), [share_effect(*gaps), *gaps]])
        # What A has says more than what it lacks.
        order = np.argsort(-np.maximum(figures[0], -figures[0] / 2), kind="stable")
        for code in order[: _TERMS if levels.column.kind is Kind.text else 1]:
            level = levels.names[code] if code < len(levels.names) else MISSING
            yield levels.column.name, level, *figures[:, code].tolist()

    def _genes(self, genes: Genes) -> Iterator[tuple[Any, ...]]:
        rows = np.arange(len(self.describer.dataset.table))
        figures = between(genes, *(np.isin(rows, side) for side in (self.a, self.b)))
        for name, line in zip(genes.names, np.column_stack(figures).tolist(), strict=True):
            if name not in self._places:
                yield name, None, *line


def rows_like(view: RunView, row: int, count: int) -> dict[int, float]:
    """The other rows most like this one in the map's features, nearest first, with distances."""
    rows, distances = nearest_rows(view.space().values, row, count)
    return dict(zip(rows.tolist(), distances.tolist(), strict=True))
