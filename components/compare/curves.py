"""A measure over κ, described once for the page, for print and for a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sta_core.imports import one_at_a_time
from sta_explorer.components.shared import figures

Point = tuple[float, float, float, float]
"""κ, the value, and the ends of its ribbon."""


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    points: Sequence[Point]
    is_shuffled: bool = False

    @property
    def columns(self) -> list[list[float]]:
        return [[point[place] for point in self.points] for place in range(4)]

    @property
    def fill_opacity(self) -> float:
        return 0.08 if self.is_shuffled else 0.2


@dataclass(frozen=True)
class Curve:
    title: str
    lines: Sequence[Line]
    is_share: bool = False


def curves_table(curves: Sequence[Curve]) -> pd.DataFrame:
    rows = [(c.title, line.name, *p) for c in curves for line in c.lines for p in line.points]
    return pd.DataFrame(rows, columns=["measure", "rows", "kappa", "value", "low", "high"])


def on_screen(curve: Curve) -> figures.Figure:
    return figures.figure(
        [trace for line in curve.lines for trace in _traces(line)],
        xaxis={"range": [-0.04, 1.04], "tickprefix": "κ ", "dtick": 0.5, "fixedrange": True}
        | {"showgrid": False, "zeroline": False},
        yaxis={"tickformat": ".2~%" if curve.is_share else ".3~r", "fixedrange": True, "nticks": 5},
        margin={"l": 44, "r": 16, "t": 4, "b": 22},
        hovermode="closest",
    )


def _traces(line: Line) -> list[dict[str, Any]]:
    kappas, values, lows, highs = line.columns
    ribbon = {"x": kappas + kappas[::-1], "y": lows + highs[::-1], "mode": "none", "fill": "toself"}
    ribbon |= {"fillcolor": line.colour, "hoverinfo": "skip"}
    drawn = {
        "x": kappas,
        "y": values,
        "mode": "lines" if line.is_shuffled else "lines+markers",
        "line": {"color": line.colour, "dash": "dot" if line.is_shuffled else "solid"},
        "hovertemplate": f"{line.name}, %{{x}}: %{{y}}<extra></extra>",
    }
    return [{**ribbon, "opacity": line.fill_opacity}, drawn]


def in_print(curves: Sequence[Curve], note: str, kind: str) -> bytes:
    """`kind` is `png`, `svg` or `pdf`."""
    with one_at_a_time:
        from matplotlib.figure import Figure
        from matplotlib.ticker import PercentFormatter

        from sta_explorer.components.export.paper import image_bytes

    figure = Figure((2.5 * len(curves), 2.8), layout="constrained")
    handles = {}
    for place, curve in enumerate(curves, start=1):
        axes = figure.add_subplot(1, len(curves), place, title=curve.title, xlabel="κ")
        axes.set_xlim(-0.04, 1.04)
        axes.spines[["top", "right"]].set_visible(False)
        if curve.is_share:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        for line in curve.lines:
            kappas, values, lows, highs = line.columns
            axes.fill_between(kappas, lows, highs, color=line.colour, alpha=line.fill_opacity, lw=0)
            style = ":" if line.is_shuffled else ".-"
            handles[line.name] = axes.plot(kappas, values, style, color=line.colour)[0]
    figure.legend(
        handles.values(), handles, loc="outside lower center", ncols=4, frameon=False, title=note
    )
    return image_bytes(figure, kind)
