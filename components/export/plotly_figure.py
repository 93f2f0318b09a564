"""A map as a Plotly figure for a notebook, in the look of the live one."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image
from scipy.spatial import KDTree

from sta_core.arrays import Floats, Ints
from sta_explorer.components.export.picture import INK, Picture
from sta_explorer.components.export.strokes import strokes
from sta_explorer.components.shared.figures import plain
from sta_explorer.tables.cells import readable, shortened

MAP_PIXELS, MOST_SVG_POINTS, LONGEST_NAME = 560, 1000, 26
MOST_TRACED = 4000  # Of a density, so that pointing at it still finds rows.
CELL_PIXELS = 700
Trace = dict[str, Any]


def plotly_figure(picture: Picture, title: str, row_names: Any) -> go.Figure:
    """`row_names` are what hovering calls the rows, in the table's order."""
    (left, top), (right, bottom) = picture.box
    caption, key = plain(" · ".join(picture.caption())), {"text": plain(picture.key_title)}
    layout = {
        "title": {"text": plain(title), "subtitle": {"text": caption}},
        "template": "none",
        "height": MAP_PIXELS + 90,
        "margin": {"l": 10, "r": 10, "t": 80, "b": 10},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "font": {"color": INK},
        "xaxis": {"visible": False, "range": [left, right]},
        "yaxis": {"visible": False, "range": [bottom, top], "scaleanchor": "x"},
        "legend": {"title": key, "itemsizing": "constant", "tracegroupgap": 0},
        "images": _images(picture),
        "annotations": _names(picture),
    }
    return go.Figure([*_paths(picture), *_rows(picture, row_names), *_keys(picture)], layout)


def _rows(picture: Picture, row_names: Any) -> list[Trace]:
    layer, view = picture.points, picture.view
    count = len(picture.rows) if picture.shows_points else MOST_TRACED
    codes, is_held_out = picture.codes[:count], view.is_held_out[picture.rows[:count]]
    size = float(np.clip(0.92 * (MAP_PIXELS / len(picture.rows) ** 0.5) ** 0.72, 2.2, 12))
    texts = _hover_texts(picture, picture.rows[:count], row_names)
    groups = dict(enumerate(layer["groups"])) | {-1: layer["missing"]}
    traces, listed = [], set()
    for held, symbol, edge in ((False, "circle", "white"), (True, "diamond", INK)):
        for code in np.unique(codes[is_held_out == held]).tolist():
            members = np.flatnonzero((codes == code) & (is_held_out == held))
            line = {"color": edge, "width": 0.5 * (size > 5)}
            trace = _markers(picture.places[members], count, symbol=symbol, size=size, line=line)
            trace["marker"]["color"] = groups[code]["colour"]
            trace |= {"name": plain(groups[code]["name"]), "legendgroup": str(code)}
            trace |= {"hovertext": texts[members], "hoverinfo": "text", "legendrank": code % 1000}
            trace["showlegend"] = code not in listed and ("ends" not in layer or code < 0)
            traces.append(trace)
            listed.add(code)
    return traces


def _hover_texts(picture: Picture, rows: Ints, row_names: Any) -> Any:
    view = picture.view
    labels = view.label_values(view.shown_labels)
    predicted = view.predictions()["predicted"].to_numpy()
    steps = picture.paths or {"rows": [], "captions": []}
    of_path = {
        row: caption
        for path, captions in zip(steps["rows"], steps["captions"], strict=True)
        for row, caption in zip(path, captions, strict=True)
    }

    def text(row: int) -> str:
        parts = [f"Row {row_names[row]}"]
        if view.settings.label:
            parts += [readable(labels[row]), f"predicted {readable(predicted[row], 4)}"]
        parts += ["held-out" * bool(view.is_held_out[row]), of_path.get(row, "")]
        return plain(" · ".join(filter(None, parts)))

    return np.array([text(row) for row in rows.tolist()], dtype=object)


def _markers(places: Floats, among: int = 0, **marker: Any) -> Trace:
    kind = "scattergl" if among > MOST_SVG_POINTS else "scatter"
    x, y = places.T
    return {"type": kind, "mode": "markers", "x": x, "y": y, "marker": marker, "hoverinfo": "skip"}


def _keys(picture: Picture) -> list[Trace]:
    """Traces with no points, for the legend and the colour bars."""
    points, units, nowhere = picture.points, picture.units, np.full((1, 2), np.nan)
    hollow: Trace = {"color": "white", "line": {"color": INK, "width": 1}}
    keys = []
    if picture.view.is_held_out.any():
        for name, symbol in (("training", "circle"), ("held-out", "diamond")):
            keys.append(_markers(nowhere, symbol=symbol, **hollow) | {"name": name})
    for group in units.get("groups", []) if units.get("groups") != points["groups"] else []:
        patch = _markers(nowhere, symbol="square", color=group["colour"], opacity=0.3)
        keys.append(patch | {"name": plain(group["name"])})
    for place, (title, colours, ends) in enumerate(picture.scales()):
        heading = {"text": plain(shortened(title, LONGEST_NAME)), "side": "right"}
        bar: Trace = {"title": heading, "tickvals": [0, 1], "ticktext": ends}
        bar |= {"len": 0.28, "y": 0.32 * place, "yanchor": "bottom", "thickness": 12}
        scale: Trace = {"color": [0], "cmin": 0, "cmax": 1, "colorscale": colours, "colorbar": bar}
        keys.append(_markers(nowhere, **scale) | {"showlegend": False})
    return keys


def _paths(picture: Picture) -> list[Trace]:
    traces, gap = [], np.full((1, 2), np.nan)
    for stroke in strokes(picture):
        joined = _markers(np.concatenate([part for line in stroke.lines for part in (line, gap)]))
        joined |= {"mode": "lines", "line": {"color": stroke.colour, "width": stroke.weight}}
        middles, steps = stroke.arrows(picture.box)
        angles = np.degrees(np.arctan2(steps[:, 0], -steps[:, 1]))
        head: Trace = {"symbol": "arrow", "size": 8 * stroke.weight, "color": stroke.colour}
        arrows = _markers(middles, angle=angles, **head) | {"showlegend": False}
        shared = {"opacity": stroke.opacity, "legendgroup": stroke.name, "name": plain(stroke.name)}
        traces += [joined | shared, arrows | shared]
    return traces


def _images(picture: Picture) -> list[dict[str, Any]]:
    layers = [ground] if (ground := picture.ground()) else []
    if not layers and picture.units["source"]:
        layers.append((_cells(picture), picture.view.map.grid.extent))
    if not picture.shows_points:
        layers.append((picture.density(picture.in_sight), picture.box))
    return [
        {"source": Image.fromarray((255 * pixels).round().astype(np.uint8)), "x": x, "y": y}
        | {"sizex": right - x, "sizey": bottom - y, "xref": "x", "yref": "y"}
        | {"sizing": "stretch", "layer": "below"}
        for pixels, ((x, y), (right, bottom)) in layers
    ]


def _cells(picture: Picture) -> Floats:
    """Each pixel takes its nearest unit's colour, which draws squares and hexagons alike."""
    grid = picture.view.map.grid
    across, down = np.linspace(grid.extent[0], grid.extent[1], CELL_PIXELS).T
    pixels = np.dstack(np.meshgrid(across, down))
    return np.asarray(picture.unit_colours()[KDTree(grid.positions).query(pixels)[1]])


def _names(picture: Picture) -> list[dict[str, Any]]:
    found = picture.named_regions()
    size = round(float(np.clip(60 / max(len(found), 1) ** 0.5, 11, 18)))
    return [
        {
            "x": float(region.place[0]),
            "y": float(region.place[1]),
            "text": plain(shortened(picture.named["groups"][region.code]["name"], LONGEST_NAME)),
            "font": {"size": size, "weight": 700, "color": _hex(picture.name_colour(region.code))},
            "bgcolor": "rgba(255,255,255,0.88)",
            "showarrow": False,
        }
        for region in found
    ]


def _hex(colour: Floats) -> str:
    return "#" + bytes(round(255 * channel) for channel in colour).hex()
