"""The button, progress bar and polling of a page that waits for a batch of background jobs."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Output, ctx, html
from dash.development.base_component import Component

from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.widgets import aria, hint, poll, problem
from sta_explorer.service.jobs import Job
from sta_explorer.service.scheduling.batches import BatchState, Outlook
from sta_explorer.service.scheduling.claims import Priority


def batch_controls() -> list[Component]:
    return [
        dmc.Button("Start", id="batch-button", disabled=True),
        html.Div(id="batch-progress"),
        poll("batch-poll"),
    ]


def batch_outputs() -> list[Output]:
    button = (Output("batch-button", name) for name in ("children", "variant", "disabled"))
    return [*button, Output("batch-progress", "children"), Output("batch-poll", "max_intervals")]


def steer_batch(
    name: str, jobs: Sequence[Job], button: str, *, at_once: bool
) -> tuple[BatchState, list[Any]]:
    """Act on the button, and give the batch's state with the values for `batch_outputs`."""
    batches, person = current_runs().batches, current_person()
    is_pressed = "batch-button.n_clicks" in ctx.triggered_prop_ids
    if is_pressed and batches.state(person, name, jobs).is_running:
        batches.cancel(person, name)
    elif is_pressed or at_once:
        batches.start(person, name, jobs, Priority.ASKED_FOR)
    state = batches.state(person, name, jobs)
    done, total = len(state.done), len(set(jobs))
    progress: list[Any] = [problem(f"A run failed. {error}") for error in state.errors[:2]]
    if state.is_running:
        progress.append(dmc.Progress(value=100 * state.progress, **aria("Progress")))
    if done < total:
        outlook = _outlook(batches.outlook(person, state)) if state.is_running else ""
        progress.append(hint(f"{done} of {total} runs are done. {outlook}"))
    text, variant = ("Cancel", "default") if state.is_running else (button, "filled")
    is_over = done == total
    return state, [
        "Done" if is_over and jobs else text,
        variant,
        is_over,
        progress,
        -state.is_running,
    ]


def _outlook(outlook: Outlook) -> str:
    place = f"You are number {outlook.place} in line. " if outlook.place > 1 else ""
    seconds = outlook.seconds_left
    if seconds is None:
        return outlook.stall or place
    left = f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
    return outlook.stall or f"{place}About {left} left."
