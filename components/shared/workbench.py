"""The frame of the Compare and Clusters pages: fields on the left, and a study in each tab."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from sta_explorer.components.clusters import page as clusters
from sta_explorer.components.compare import page as compare
from sta_explorer.components.selection import panel as selection_panel
from sta_explorer.components.shared import (
    batch_controls,
    data_picker,
    gallery,
    label_bar,
)
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_person, current_runs, pressed
from sta_explorer.components.shared.links import LinkedRun, read_link
from sta_explorer.components.shared.study import Field, Question, Study
from sta_explorer.components.shared.widgets import (
    aria,
    as_items,
    hint,
    problem,
    term,
    while_polling,
)
from sta_explorer.service.results.saved_map import with_columns
from sta_explorer.service.results.spreadsheets import SHUFFLED_COLUMN, csv_chunks
from sta_explorer.service.results.sweeps import KAPPAS
from sta_explorer.service.scheduling.batches import BatchState
from sta_explorer.service.settings import RunSettings
from sta_explorer.tables.errors import InputError

STUDIES = compare.STUDIES | clusters.STUDIES
FIELDS = compare.FIELDS | clusters.FIELDS
SHOWN = {
    "gallery": Output("gallery-content", "data"),
    "marks": Output("gallery-marks", "data"),
    "findings": Output("findings", "children"),
    "aside": Output("study-aside", "children"),
    "files": Output("study-files", "children"),
    "inspected": Output("inspected", "data"),
    "version": Output("studied", "data"),
}


def layout(studies: Mapping[str, Study], query: Mapping[str, str]) -> html.Div:
    linked = read_link(query)
    chosen, remark = linked.choice(query, "study", studies), None
    unsuited = studies[chosen].title
    studies = {name: study for name, study in studies.items() if study.suits(linked.dataset)}
    if chosen not in studies:
        chosen, remark = next(iter(studies)), hint(f"“{unsuited}” is for other kinds of data.")
    names = dict.fromkeys(name for study in studies.values() for name in study.fields)
    if linked.label is None:
        names.pop("kappa", None)  # With no label it is always 0.
    controls = [
        *data_picker.pickers(linked),
        html.Div([_picker(name, linked, query) for name in names], className="fields"),
        *batch_controls.layout(),
        html.Div(id="study-aside", className="stack", role="status"),
        label_bar.layout(linked),
        html.Div(id="study-files"),
        dcc.Download(id="study-download"),
    ]
    tabs = [dmc.TabsTab(study.title, value=name) for name, study in studies.items()]
    stage = [
        html.Div(linked.notice() or remark),
        # Each tab must name a panel, though all draw in the one below.
        dmc.Tabs(
            [dmc.TabsList(tabs), *(dmc.TabsPanel([], value=name) for name in studies)],
            id="study",
            value=chosen,
        ),
        html.Div(id="introduction"),
        html.Div([gallery.layout(), html.Div(id="findings", className="stack")], className="fill"),
    ]
    return html.Div(
        [
            dcc.Store(id="linked-settings", data=linked.settings.as_text()),
            dcc.Store(id="studied"),
            dcc.Store(id="relabelled"),
            html.Aside(controls, className="panel stack", **aria("Settings")),
            html.Section(stage, className="panel stack"),
            html.Aside(
                selection_panel.layout(), className="panel selected-rows", **aria("Selected rows")
            ),
        ],
        id="workbench",
    )


def _picker(name: str, linked: LinkedRun, query: Mapping[str, str]) -> Any:
    if name == "kappa":  # A setting of the run: the link may hold any value.
        kappas = [f"{kappa:g}" for kappa in sorted({*KAPPAS, linked.settings.kappa})]
        field = Field(term("κ"), dict(zip(kappas, kappas, strict=True)), "")
        value = f"{linked.settings.kappa:g}"
    else:
        field = FIELDS[name]
        value = linked.choice(query, name, field.options, field.usual)
    return dmc.Select(
        id={"field": name},
        label=field.label,
        data=as_items(field.options),
        value=value,
        allowDeselect=False,
    )


@callback(
    output={
        "batch": batch_controls.OUTPUTS,
        "study": Output("workbench", "data-study"),
        "displays": Output({"field": ALL}, "display"),
        "introduction": Output("introduction", "children"),
        **SHOWN,
    },
    inputs={
        "name": Input("study", "value"),
        "values": Input({"field": ALL}, "value"),
        "_events": [*batch_controls.INPUTS, Input("relabelled", "data")],
        "settings": State("linked-settings", "data"),
        "studied": State("studied", "data"),
    },
    running=while_polling("batch-poll"),
)
def run_study(
    name: str, values: list[str], _events: object, settings: dict[str, str], studied: object
) -> dict[str, Any]:
    study = STUDIES[name]
    form = _form(ctx.args_grouping["values"])
    shown, controls, fields = dict.fromkeys(SHOWN), batch_controls.ABSENT, study.fields
    introduction: Any = hint(study.introduction)
    try:
        question = _question(form, settings)
        if study.needs_label and question.settings.label is None:
            fields = ()
            raise InputError("This needs a label. Choose one on the Data page.")
        state, controls = batch_controls.steer(
            study.batch(question), study.jobs(question), study.button, at_once=study.starts_at_once
        )
        version = [name, values, state.is_running, len(state.done), len(state.errors)]
        version.append(question.settings.edits)
        is_same = version == studied
        shown = dict.fromkeys(SHOWN, no_update) if is_same else _show(study, question, state)
        shown["version"] = version
    except InputError as error:
        introduction = problem(str(error))
    displays = ["block" if field in fields else "none" for field in form]
    return shown | {
        "batch": controls,
        "study": name,
        "displays": displays,
        "introduction": introduction,
    }


def _form(fields: Any) -> dict[str, str]:
    return {field["id"]["field"]: field["value"] for field in fields}


def _question(form: dict[str, str], settings: dict[str, str]) -> Question:
    chosen = {"kappa": form["kappa"]} if "kappa" in form else {}
    dataset, resolved = current_runs().resolve(
        RunSettings.parse(settings | chosen), current_person()
    )
    return Question(dataset, resolved, form)


def _show(study: Study, question: Question, state: BatchState) -> dict[str, Any]:
    found = study.findings(question, state)
    return {
        "gallery": gallery.content(
            found.panels, found.columns, question.dataset, question.settings
        ),
        "marks": found.marked,
        "findings": found.details,
        "aside": study.aside(question, state),
        "files": [
            html.Button(kind.upper(), id={"study-file": kind}, className="text-button")
            for kind in found.files
        ],
        "inspected": found.inspected,
    }


@callback(
    Output("study-download", "data"),
    Input({"study-file": ALL}, "n_clicks"),
    State("study", "value"),
    State({"field": ALL}, "value"),
    State("linked-settings", "data"),
    prevent_initial_call=True,
)
def download(_clicks: object, name: str, _values: object, settings: dict[str, str]) -> Any:
    if not (button := pressed()):
        raise PreventUpdate
    study, kind = STUDIES[name], button["study-file"]
    question = _question(_form(ctx.states_list[1]), settings)
    jobs = study.jobs(question)
    state = current_runs().batches.state(current_person(), study.batch(question), jobs)
    if (make := study.findings(question, state).files.get(kind)) is None:
        raise PreventUpdate
    content, shuffled = make(), question.settings.shuffled
    if not isinstance(content, bytes):
        content = b"".join(csv_chunks(with_columns(content, SHUFFLED_COLUMN if shuffled else {})))
    name = f"{Path(question.dataset.title).stem} {'shuffled ' * shuffled}{study.title.lower()}"
    return {"filename": f"{name}.{kind}", "content": b64encode(content).decode(), "base64": True}


browser_callback(
    "shared/workbench",
    "keepInView",
    Output("workbench", "data-tab"),
    Input("study", "value"),
    Input({"field": ALL}, "value"),
)
