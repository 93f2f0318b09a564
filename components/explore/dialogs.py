"""Two dialogs on a finished run: its exports, and its predictions class by class."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, dcc, html
from dash.development.base_component import Component

from sta_explorer.components.explore.reliability import rare_class_sentence
from sta_explorer.components.explore.shown_frame import Watched
from sta_explorer.components.export.files import short_name, usual_title
from sta_explorer.components.export.offline import held_columns, private_columns
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.figures import graph, table_heatmap
from sta_explorer.components.shared.widgets import aria, dialog, download_button
from sta_explorer.service.inputs.label_files import label_file_name
from sta_explorer.service.results.headline import count_relabelled, relabelled_note
from sta_explorer.service.results.methods import methods_paragraph
from sta_explorer.service.results.result import Result
from sta_explorer.service.results.sweeps import FEW_KAPPAS
from sta_explorer.tables.cells import counted, listing
from sta_explorer.tables.errors import InputError


def layout() -> list[Component]:
    return [
        dialog("export-dialog", "Export", size="lg"),
        dialog("classes-dialog", "Predictions by class", size="xl"),
    ]


def _finished(run: Watched | None) -> Result:
    if not run:
        raise InputError("There is no map yet.")
    return current_runs().result(run["id"])


@callback(
    Output("export-dialog", "opened"),
    Output("export-dialog", "children"),
    Input("export", "n_clicks"),
    State("run", "data"),
    State("selection", "data"),
    prevent_initial_call=True,
)
def offer_exports(
    _clicks: int, run: Watched, selection: list[int] | None
) -> tuple[bool, list[Any]]:
    result = _finished(run)
    recipe = current_runs().reproduction(run["id"])

    def offer(title: str, *files: tuple[str, str], selected: bool = False) -> html.Div:
        buttons = [
            download_button(text, {"export": name, "selected": selected}) for text, name in files
        ]
        return html.Div([html.Span(title), *buttons], className="offer")

    columns = held_columns(result)
    tables = ("CSV", "rows.csv"), ("Excel", "rows.xlsx")
    name = short_name(result)
    subject = {
        "run": run["id"],
        "name": f"{name} kappa {result.settings.kappa:g}",
        "columns": columns,
    }
    label = result.settings.label
    strip = "Side by side at κ = " + ", ".join(f"{kappa:g}" for kappa in FEW_KAPPAS)

    def formats(stem: str) -> list[tuple[str, str]]:
        return [(kind.upper(), f"{stem}.{kind}") for kind in ("png", "svg", "pdf")]

    return True, [
        dcc.Store(id="exported", data=subject),
        dmc.TextInput(
            id="export-title",
            label="Title",
            value=usual_title(result),
            inputProps={"maxLength": 300},
        ),
        offer("A figure of the view on show", *formats("map"), selected=True),
        offer(strip, *formats("strip"), selected=True) if label else None,
        offer("A page to explore offline, and to pass on", ("HTML", "explore.html")),
        html.Details(
            [
                html.Summary(id="export-holds"),
                dmc.MultiSelect(
                    id="export-columns",
                    data=[*private_columns(result), *columns],
                    value=columns,
                    label="Add columns such as names, or remove any that should stay private",
                    searchable=True,
                    clearable=True,
                    clearButtonProps=aria("Remove all"),
                    size="xs",
                ),
            ],
            className="export-columns",
        ),
        offer(f"All {len(result.labels):,} rows, with unit, cluster and prediction", *tables),
        offer(f"The {counted(len(selection), 'selected row')}", *tables, selected=True)
        if selection
        else None,
        _assigned_labels(run["id"], result),
        offer("The trained map, to apply to new rows", (".sta", "map.sta")),
        html.A("Apply this map to a table now", href=f"./data?map={run['id']}"),
        html.H2("Run it again"),
        _code(recipe.command, "command"),
        _code(recipe.python, "Python"),
        html.H2("Methods, for a paper"),
        _code(methods_paragraph(result), "paragraph"),
    ]


@callback(Output("export-holds", "children"), Input("export-columns", "value"))
def say_what_the_page_holds(columns: list[str]) -> str:
    more = f", and {counted(len(columns), 'column')}: {listing(columns, 4)}" if columns else ""
    return f"It holds each row's place, label and prediction{more}"


def _assigned_labels(run: str, result: Result) -> html.Div | None:
    """Under the name that the command below has for them."""
    if not result.settings.edits or result.settings.shuffled:
        return None
    name = label_file_name(result.settings.edits)
    link = html.A(
        name, href=f"./api/runs/{run}/files/{name}", download=name, className="text-button"
    )
    return html.Div([html.Span("The labels that you assigned"), link], className="offer")


def _code(text: str, name: str) -> html.Div:
    copy = dcc.Clipboard(content=text, title=f"Copy the {name}")
    return html.Div([html.Pre(text, id=f"reproduce-{name.lower()}"), copy], className="code")


@callback(
    Output("classes-dialog", "opened"),
    Output("classes-dialog", "children"),
    Input("by-class", "n_clicks"),
    State("run", "data"),
    prevent_initial_call=True,
)
def show_classes(_clicks: int, run: Watched) -> tuple[bool, list[Any]]:
    result = _finished(run)
    names = result.pipeline.class_names
    if not names:
        raise InputError("This table has no label.")

    def panel(part: str) -> Component:
        counts = result.confusion(held_out=part == "held_out")
        balanced = result.measures[part]["balanced_accuracy"]
        summary = (
            f"The predictor's balanced accuracy is {balanced:.1%}, where guessing scores "
            f"{1 / counts.any(axis=1).sum():.1%}. {rare_class_sentence(result)}"
            if balanced is not None
            else "None of these rows has a label."
        )
        if part == "held_out":
            summary += f" {relabelled_note(count_relabelled(result))}"
        matrix = graph(table_heatmap(counts, ("Class", names), ("Prediction", names)))
        tab: Component = dmc.TabsPanel(
            [html.P(summary), html.Div(matrix, className="matrix")], value=part
        )
        return tab

    titles = {"held_out": "Held-out rows", "train": "Training rows"}
    tabs = dmc.TabsList([dmc.TabsTab(title, value=part) for part, title in titles.items()])
    first = "held_out" if result.is_held_out.any() else "train"
    return True, [dmc.Tabs([tabs, *map(panel, titles)], value=first, keepMounted=False)]


browser_callback(
    "shared/downloads",
    "exportRun",
    Input({"export": ALL, "selected": ALL}, "n_clicks"),
    State("exported", "data"),
    State("layers", "data"),
    State("selection", "data"),
    State("export-title", "value"),
    State("export-columns", "value"),
    prevent_initial_call=True,
)
