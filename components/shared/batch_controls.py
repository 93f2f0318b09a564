"""The button, progress bar and polling of a page that waits for a batch of background jobs."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, ctx, html
from dash.development.base_component import Component

from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.widgets import aria, hint, poll, problem
from sta_explorer.service.jobs import Job
from sta_explorer.service.scheduling.batches import BatchState, WaitEstimate
from sta_explorer.service.scheduling.claims import Priority

INPUTS = [
    *(Input(button, "n_clicks") for button in ("batch-button", "batch-cancel")),
    Input("batch-poll", "n_intervals"),
]
OUTPUTS = [
    *(Output("batch-button", name) for name in ("children", "disabled", "display")),
    Output("batch-cancel", "hidden"),
    Output("batch-progress", "children"),
    Output("batch-poll", "max_intervals"),
]
ABSENT = ["", True, "none", True, None, 0]


def layout() -> list[Component]:
    """Cancel is a button of its own, so that a double click cannot undo its first half."""
    cancel = html.Button("Cancel", id="batch-cancel", className="text-button", hidden=True)
    return [
        dmc.Button("Start", id="batch-button", disabled=True),
        html.Div([html.Div(id="batch-progress"), cancel], className="batch-progress"),
        poll("batch-poll"),
    ]


def steer(
    title: str, jobs: Sequence[Job], button: str, *, at_once: bool
) -> tuple[BatchState, list[Any]]:
    """Act on the buttons, and give the batch's state with the values for `OUTPUTS`."""
    batches, person = current_runs().batches, current_person()
    causes = list(ctx.triggered_prop_ids.values())
    # A running batch follows its fields, or it would go on with what nobody can see.
    is_refitted = any(isinstance(c, dict) for c in causes) and title in batches.running(person)
    if "batch-cancel" in causes:
        batches.cancel(person, title)
    elif causes != ["batch-poll"]:
        if at_once or is_refitted or "batch-button" in causes:
            batches.start(person, title, jobs, Priority.ASKED_FOR)
        batches.put_first(person, title)
    state = batches.state(person, title, jobs)
    others = [name for name in batches.running(person) if name != title or not state.is_running]
    is_done = len(state.done) == len(set(jobs))
    text = "Running…" if state.is_running else "Done" if is_done else button
    return state, [
        *(text, state.is_running or is_done, "none" if is_done else "block"),
        not state.is_running,
        _progress(state, others),
        -1 if state.is_running or others else 0,
    ]


def _progress(state: BatchState, others: list[str]) -> list[Any]:
    parts: list[Any] = [problem(f"A run failed. {error}") for error in state.errors[:2]]
    done, total, wait = len(state.done), len(set(state.jobs)), ""
    if state.is_running:
        parts.append(dmc.Progress(value=100 * state.progress, **aria("Progress")))
        wait = _wait_text(current_runs().batches.wait_estimate(current_person(), state))
    if done < total:
        parts.append(hint(f"{done} of {total} runs are done. {wait}"))
    if others:
        parts.append(hint(f"Runs can cancel your background work ({'; '.join(others)})."))
    return parts


def _wait_text(wait: WaitEstimate) -> str:
    seconds, sentences = wait.seconds_left, []
    if wait.is_behind_watched_runs:
        sentences.append("Maps started on Explore go first.")
    if wait.place > 1:
        sentences.append(f"You are number {wait.place} in line.")
    if seconds is not None:
        left = f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
        sentences.append(f"About {left} left.")
    return wait.stall or " ".join(sentences)
