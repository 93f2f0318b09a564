"""What Explore works out once its run is done: the verdict, the gain, and maps to scrub."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sta_explorer.components.explore import changes_panel
from sta_explorer.components.explore.shown_frame import Watched
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.questions import questions
from sta_explorer.components.shared.verdict import verdict_card
from sta_explorer.components.shared.widgets import poll, while_polling
from sta_explorer.service.results.sweeps import SWEPT_KAPPAS, unasked_sweep
from sta_explorer.service.training.frames import frame_steps

BATCH = "follow-up"


def layout() -> list[Component]:
    return [
        html.Div(id="verdict", role="status"),
        dcc.Store(id="sweep"),
        poll("follow-up-poll"),
    ]


@callback(
    Output("verdict", "children"),
    Output("changed", "children"),
    Output("sweep", "data"),
    Output("follow-up-poll", "max_intervals"),
    Input("run", "data"),
    Input("follow-up-poll", "n_intervals"),
    State("sweep", "data"),
    running=while_polling("follow-up-poll"),
    prevent_initial_call=True,
)
def follow_up(run: Watched | None, _polls: object, shown: object) -> tuple[Any, ...]:
    if not run:
        raise PreventUpdate
    runs, person = current_runs(), current_person()
    settings = runs.settings_of(run["id"])
    if settings.label is None:
        runs.batches.cancel(person, BATCH)
        asked = questions(settings)
        return html.Div(asked, className="verdict-card") if asked else None, None, None, 0
    report = runs.report(person, run["id"])
    data = runs.datasets.prepared(settings).data
    sweep, frame_count = unasked_sweep(settings, data), len(frame_steps(data, settings.recipe()))
    wanted = [*sweep.verdict_jobs(), *changes_panel.jobs(sweep), *sweep.true_jobs()]
    is_unscored = runs.datasets.dataset(settings.data).is_own(settings.label)
    has_gain = not is_unscored and (not settings.only or (data.train.class_counts() > 0).sum() > 1)
    wanted = sweep.true_jobs() if is_unscored else list(dict.fromkeys(wanted))
    # Until the watched run is done it has the machine to itself.
    runs.batches.start_idle(person, BATCH, wanted * (report["status"] == "done"))
    # Compare's sweep leaves enough maps to scrub through larger data too.
    maps = [sweep.job(kappa) for kappa in max(sweep.kappas, SWEPT_KAPPAS, key=len)]
    state = runs.batches.state(person, BATCH, [*wanted, *maps])
    done = state.done
    stops = [[job.settings.kappa, done[job].id] for job in maps if job in done]
    ready = {"run": run["id"], "stops": stops, "lastFrame": frame_count}
    scrubbing = ready if len(stops) == len(maps) else None
    is_coming = report["status"] in ("queued", "running")
    finished = run["id"] if report["status"] == "done" else None
    waiting = "Training maps to compare…" if state.is_running else "Waiting for this map to finish."
    if report["status"] == "done" and not state.is_running:
        waiting = next(iter(state.errors), "The server has no room for the maps to compare.")
    return (
        verdict_card(sweep, state, is_coming=is_coming, shown=finished),
        changes_panel.content(sweep, state, waiting) if has_gain else None,
        no_update if scrubbing == shown else scrubbing,
        -1 if state.is_running else 0,
    )


browser_callback(
    "explore/page",
    "setSweep",
    Input("sweep", "data"),
    prevent_initial_call=True,
)
