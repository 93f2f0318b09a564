"""Plotly figures that several pages use. The style sheet colours their text for light and dark."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
from dash import dcc

from sta_core.arrays import Floats, Ints
from sta_explorer.tables.cells import shortened

Figure = dict[str, Any]

CLEAR = "rgba(0,0,0,0)"
CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "showTips": False}
MOST_PRINTED_CELLS = 24
LONGEST_TICK = 24


def plain(text: str) -> str:
    """Plotly draws tags and links that it finds in text, so users' text passes through here."""
    return html.escape(text, quote=False)


def figure(traces: Sequence[dict[str, Any]], **layout: Any) -> Figure:
    usual = {
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "showlegend": False,
    }
    return {"data": list(traces), "layout": usual | layout}


def graph(content: Figure, **props: Any) -> dcc.Graph:
    return dcc.Graph(figure=content, config=CONFIG, responsive=True, **props)


def table_heatmap(
    values: Ints | Floats,
    down: tuple[str, Sequence[str]],
    across: tuple[str, Sequence[str]],
    shades: Floats | None = None,
) -> Figure:
    """A table of numbers with a title and names for each axis, shaded by each row's shares."""
    if shades is None:
        shades = values / np.maximum(values.sum(axis=1, keepdims=True), 1)
    rows, columns = (
        [f"{title} {plain(name)}" for name in names] for title, names in (down, across)
    )
    trace = {
        "type": "heatmap",
        "z": shades.round(3).tolist(),
        "zmin": 0,
        "zmax": 1,
        "text": [[f"{value:,.0f}" if value else "" for value in row] for row in values.tolist()],
        "texttemplate": "%{text}" if max(values.shape) <= MOST_PRINTED_CELLS else "",
        "hovertext": [
            [f"{row}, {column}: {value:,.0f}" for column, value in zip(columns, line, strict=True)]
            for row, line in zip(rows, values.tolist(), strict=True)
        ],
        "hoverinfo": "text",
        "colorscale": [[0, "rgba(92,124,250,0.06)"], [1, "rgba(92,124,250,0.75)"]],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
    }
    return figure(
        [trace],
        xaxis=_named_axis(*across) | {"side": "top"},
        yaxis=_named_axis(*down) | {"autorange": "reversed"},
    )


def _named_axis(title: str, names: Sequence[str]) -> dict[str, Any]:
    ticks = range(0, len(names), 1 + len(names) // 40)
    texts = [plain(shortened(name, LONGEST_TICK)) for name in names]
    return {
        "title": {"text": title, "standoff": 6},
        "tickvals": list(ticks),
        "ticktext": [texts[tick] for tick in ticks],
        "ticks": "",
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }
