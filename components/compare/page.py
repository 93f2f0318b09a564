"""The Compare page. Each tab is a study: some background jobs, and what they show so far."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update

from sta_explorer.components import gallery, subject
from sta_explorer.components.batch_controls import batch_controls, batch_outputs, steer_batch
from sta_explorer.components.browser import browser_callback
from sta_explorer.components.compare.concepts import CONCEPTS
from sta_explorer.components.compare.methods import OTHER_METHODS
from sta_explorer.components.compare.row_lists import MOVED, SUSPECTS
from sta_explorer.components.compare.study import Question, Study
from sta_explorer.components.compare.sweep import SWEEP
from sta_explorer.components.context import current_person, current_runs
from sta_explorer.components.links import read_link
from sta_explorer.components.verdict import verdict_card
from sta_explorer.components.widgets import hint, problem, term, while_polling
from sta_explorer.data.errors import InputError
from sta_explorer.service.batches import BatchState
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.sweeps import DEFAULT_SEEDS, KAPPAS, SEED_COUNT, Sweep

STUDIES = {
    "sweep": SWEEP,
    "moved": MOVED,
    "suspects": SUSPECTS,
    "concepts": CONCEPTS,
    "methods": OTHER_METHODS,
}
KAPPA_CHOICES = [f"{kappa:g}" for kappa in KAPPAS]
FIELDS = ("study", "seeds", "from", "to", "beside")


def layout(query: Mapping[str, str]) -> html.Div:
    linked = read_link(query)
    studies, seeds = list(STUDIES), [str(n) for n in range(1, int(SEED_COUNT.high) + 1)]
    study = linked.choice(query, "study", studies)

    def picker(name: str, label: Any, options: list[str], usual: str) -> Any:
        value = linked.choice(query, name, options, usual)
        return dmc.Select(id=name, label=label, data=options, value=value, allowDeselect=False)

    kappas = [
        picker("from", "From κ", KAPPA_CHOICES, "0"),
        picker("to", "To κ", KAPPA_CHOICES, "1"),
    ]
    sweep_options = [
        picker("seeds", term("Seeds"), seeds, str(DEFAULT_SEEDS)),
        dmc.Switch(id="beside", label="Shuffled labels beside", checked="beside" in query, mt="sm"),
    ]
    controls = [
        *subject.pickers(linked),
        html.Div(sweep_options, className="for-sweep"),
        html.Div(kappas, className="pair for-two-kappas"),
        *batch_controls(),
        html.Div(id="compare-verdict", className="stack", role="status"),
    ]
    tabs = [dmc.TabsTab(found.title, value=name) for name, found in STUDIES.items()]
    stage = [
        html.Div(linked.notice()),
        dmc.Tabs(dmc.TabsList(tabs), id="study", value=study),
        html.Div(id="introduction"),
        html.Div([gallery.layout(), html.Div(id="findings", className="stack")], className="fill"),
    ]
    return html.Div(
        [
            dcc.Store(id="compared", data=linked.settings.as_text()),
            dcc.Store(id="studied"),
            html.Aside(controls, className="panel stack"),
            html.Section(stage, className="panel stack"),
        ],
        id="compare",
        className="workbench",
    )


@callback(
    output={
        "batch": batch_outputs(),
        "study": Output("compare", "data-study"),
        "introduction": Output("introduction", "children"),
        "studied": Output("studied", "data"),
        "gallery": Output("gallery-content", "data"),
        "marks": Output("gallery-marks", "data"),
        "findings": Output("findings", "children"),
        "verdict": Output("compare-verdict", "children"),
    },
    inputs={
        "form": {name: Input(name, "checked" if name == "beside" else "value") for name in FIELDS},
        "_events": [Input("batch-button", "n_clicks"), Input("batch-poll", "n_intervals")],
        "settings": State("compared", "data"),
        "studied": State("studied", "data"),
    },
    running=while_polling("batch-poll"),
)
def run_study(
    form: dict[str, Any], _events: object, settings: dict[str, str], studied: object
) -> dict[str, Any]:
    study = STUDIES[form["study"]]
    shown = dict.fromkeys(("studied", "gallery", "marks", "findings", "verdict"))
    try:
        question, complaint = _question(study, form, settings), None
    except InputError as error:
        question, complaint = None, problem(str(error))
    state, controls = steer_batch(
        f"compare/{form['study']}",
        study.jobs(question) if question else [],
        study.button,
        at_once=study.starts_at_once and ctx.triggered_id != "batch-poll",
    )
    if question:
        version = [*form.values(), state.is_running, len(state.done), len(state.errors)]
        is_same = version == studied
        shown = dict.fromkeys(shown, no_update) if is_same else _show(study, question, state)
        shown["studied"] = version
    introduction = complaint or hint(study.introduction)
    return shown | {"batch": controls, "study": form["study"], "introduction": introduction}


def _question(study: Study, form: dict[str, Any], settings: dict[str, str]) -> Question:
    dataset, resolved = current_runs().resolve(RunSettings.parse(settings))
    if study.needs_label and resolved.label is None:
        raise InputError("This needs a label. Choose one on the Data page.")
    sweep = Sweep(resolved, seeds=SEED_COUNT.whole_number(form["seeds"]))
    return Question(dataset, sweep, (float(form["from"]), float(form["to"])), form["beside"])


def _show(study: Study, question: Question, state: BatchState) -> dict[str, Any]:
    found, label = study.findings(question, state), question.sweep.settings.label
    names = question.dataset.classes(label).names
    return {
        "gallery": gallery.content(found.panels, names, found.columns),
        "marks": found.marked,
        "findings": found.details,
        "verdict": _verdict(question.sweep) if label else None,
    }


def _verdict(sweep: Sweep) -> list[Any]:
    runs = current_runs()
    state = runs.batches.state(current_person(), "compare/sweep", sweep.jobs())
    parts: list[Any] = [verdict_card(sweep, state)]
    measured = {job: record.measures for job, record in state.done.items() if record.measures}
    if all(sweep.job(k, n) in measured for k in sweep.kappas for n in range(sweep.seeds)):
        share = runs.library.prepared(sweep.settings).data.is_held_out.mean()
        parts.append(html.P(sweep.advice(sweep.suggestion(measured, share)), id="advice"))
    return parts


browser_callback(
    "compare",
    "keepInLink",
    *(Input(name, "checked" if name == "beside" else "value") for name in FIELDS),
    prevent_initial_call=True,
)
