"""The row under the pointer, or the pinned one, beside what the map makes of it."""

from typing import Any

from dash import ALL, Input, Output, callback, dcc, html
from dash.development.base_component import Component

from sta_explorer.components.explore.shown_frame import ShownFrame, absence, view_at
from sta_explorer.components.shared.browser import browser_event
from sta_explorer.components.shared.pictures import captioned_pictures, png_address
from sta_explorer.components.shared.widgets import aria, hint, icon_button, plain_table
from sta_explorer.service.results.run_view import RowDetail, RunView
from sta_explorer.tables.cells import readable
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.schema import Role

VALUES_SHOWN = 100
INVITATION = "Point at a row to read it. Click to pin it and see how it activates the map."


def layout(pinned: int | None) -> html.Section:
    # A store that is given None reports a change as the page opens.
    start: dict[str, Any] = {} if pinned is None else {"data": pinned}
    return html.Section(
        [
            dcc.Store(id="hovered"),
            dcc.Store(id="pinned", **start),
            icon_button("close", "Unpin the row", id="unpin"),
            html.Div(hint(INVITATION), id="row", tabIndex=0),
        ],
        className="row-panel",
        **aria("Row"),
    )


@callback(
    Output("row", "children"),
    Input("hovered", "data"),
    Input("pinned", "data"),
    Input("shown-frame", "data"),
    prevent_initial_call=True,
)
def show_row(hovered: int | None, pinned: int | None, shown: ShownFrame | None) -> list[Component]:
    if (row := pinned if hovered is None else hovered) is None:
        return [hint(INVITATION)]
    if (view := view_at(shown)) is None:
        return [hint(absence(shown))]
    detail = view.detail(row)
    body = _pictures if view.dataset.image_shape else _values
    nearest = [_nearest(view, row)] if row == pinned else []
    thumbnails = view.dataset.thumbnails
    photo = (
        [html.Img(src=png_address(thumbnails[row]), alt="", className="thumbnail")]
        if thumbnails
        else []
    )
    return [*photo, *_heading(detail), *nearest, *body(detail, view.dataset)]


def _nearest(view: RunView, row: int) -> html.Div:
    buttons = [
        html.Button(
            " · ".join(filter(None, [f"{other + 1:,}", view.label_text(other)])),
            id={"neighbour": other},
            className="tag",
        )
        for other in view.nearest(row)
    ]
    more = html.Button("Rows like this one", id={"action": "alike"}, className="text-button")
    return html.Div([html.Span("Nearest rows"), *buttons, more], className="nearest")


def _heading(detail: RowDetail) -> list[Component]:
    part = "held-out" if detail.is_held_out else "training"
    title = html.H2([f"Row {detail.row + 1:,} ", html.Span(part, className="tag")])
    if detail.predicted is None:
        return [title]
    label = html.B("no label" if detail.label is None else detail.label)
    if detail.residual is None:
        is_wrong = detail.label not in (None, detail.predicted)
        guess = html.B(
            f"{detail.predicted} ({detail.confidence:.0%})", className="wrong" * is_wrong
        )
        verdict = [html.Span("Class"), label, html.Span("Prediction"), guess]
    else:
        verdict = [html.Span("Label"), label, html.Span("Prediction"), html.B(detail.predicted)]
        if detail.label is not None:
            verdict += [html.Span("Residual"), html.B(readable(detail.residual, 3))]
    return [title, html.Div(verdict, className="verdict")]


def _pictures(detail: RowDetail, dataset: Dataset) -> list[Component]:
    rebuilt = detail.reconstruction
    sides = {"Picture": detail.values[rebuilt.index], "Reconstruction": rebuilt}
    shape = dataset.image_shape or -1
    return [
        captioned_pictures({t: v.to_numpy(dtype=float).reshape(shape) for t, v in sides.items()})
    ]


def _values(detail: RowDetail, dataset: Dataset) -> list[Component]:
    rebuilt = detail.reconstruction
    others = [c.name for c in dataset.columns if c.role != Role.ignored and c.name not in rebuilt]
    parts_of_table = [list(rebuilt.index[:VALUES_SHOWN]), others[:VALUES_SHOWN]]
    # A picture's name and keywords say more than its 67 measurements.
    names = [name for part in parts_of_table[:: -1 if dataset.thumbnails else 1] for name in part]
    rows = [
        (
            html.Span(name, title=name),
            readable(detail.values[name]),
            readable(rebuilt[name], 3) if name in rebuilt else "",
        )
        for name in names
    ]
    parts: list[Component] = [plain_table(("Column", "Value", "Reconstruction"), rows)]
    if len(rebuilt) > VALUES_SHOWN:
        parts.append(hint(f"The first {VALUES_SHOWN} of {len(rebuilt):,} features."))
    return parts


browser_event("explore/page", "unpin", Input("unpin", "n_clicks"))
browser_event("explore/page", "pinNeighbour", Input({"neighbour": ALL}, "n_clicks"))
