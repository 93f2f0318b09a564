"""The multi-net: a map of pictures and a map of their keywords, each able to recall the other."""

import base64
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import ALL, Input, Output, State, callback, ctx, dcc, html
from dash.exceptions import PreventUpdate

from sta_core.imports import one_at_a_time
from sta_explorer.components.shared.browser import browser_callback, browser_event
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.pictures import png_address
from sta_explorer.components.shared.study import Findings, Question, Study, as_csv
from sta_explorer.components.shared.widgets import file_button, hint, plain_table, problem, term
from sta_explorer.service.jobs import Job
from sta_explorer.service.runs import Runs
from sta_explorer.service.scheduling.batches import BatchState
from sta_explorer.tables.cells import listing
from sta_explorer.tables.errors import InputError

if TYPE_CHECKING:
    from sta_explorer.service.results.multinet import MultiNet, Recall

SIDES = ("Pictures", "Their keywords")
NO_ANSWER = "The answer appears here, and both maps light up."
EXAMPLES = 6


def jobs(question: Question) -> list[Job]:
    with one_at_a_time:
        from sta_explorer.service.results.multinet import paired_settings

    pair = paired_settings(question.dataset, question.settings)
    return [Job(current_runs().resolve(settings)[1]) for settings in pair]


@lru_cache(maxsize=2)
def _multinet(runs: Runs, look: str, words: str) -> "MultiNet":
    with one_at_a_time:
        from sta_explorer.service.results.multinet import MultiNet

    return MultiNet(runs.result(look), runs.result(words))


def findings(question: Question, state: BatchState) -> Findings:
    panels = [
        question.panel(title, job, state) for title, job in zip(SIDES, state.jobs, strict=True)
    ]
    if len(state.done) < len(SIDES):
        return Findings(panels, columns=2)
    ids = [state.done[job].id for job in state.jobs]
    net = _multinet(current_runs(), *ids)
    held_out = np.random.default_rng(0).permutation(np.flatnonzero(net.look.is_held_out))
    has_own_vectors = "vectors" in question.dataset.feature_choices
    asking = [
        dmc.TextInput(id="words", label="Type words, to get pictures", debounce=400),
        hint("Or pick a picture, here or on a map, to get words."),
        _thumbnails(net, held_out[:EXAMPLES].tolist(), "example"),
        # Only its owner could give a new picture its vector.
        file_button("own-picture", "Use a picture of yours", "image/*", hidden=has_own_vectors),
    ]
    parts = [
        dcc.Store(id="multinet-runs", data=ids),
        dcc.Store(id="activations"),
        html.Div(asking, className="stack"),
        html.Div(
            hint(NO_ANSWER),
            id="recalled",
            className="stack",
            role="status",
        ),
    ]
    scores, files = _scores(net)
    return Findings(
        panels, 2, [html.Div([*parts, html.Div(scores)], className="multinet")], files=files
    )


def _scores(net: "MultiNet") -> tuple[Any, Mapping[str, Callable[[], bytes | pd.DataFrame]]]:
    try:
        scores = net.scores()
    except InputError as error:
        return hint(str(error)), {}
    rows = [
        [method, *(f"{task[method]:.0%}" for task in scores.values())]
        for method in scores["annotation"]
    ]
    files = as_csv(lambda: pd.DataFrame(scores).reset_index(names="method"))
    return plain_table([term("Precision at 5"), "To words", "To pictures"], rows), files


def _thumbnails(net: "MultiNet", rows: Sequence[int], place: str) -> html.Div:
    pictures = net.look.dataset.thumbnails or ()
    buttons = [
        html.Button(
            html.Img(src=png_address(pictures[row]), alt=f"Row {row + 1}"),
            id={"picture": row, "place": place},
        )
        for row in rows
    ]
    return html.Div(buttons, className="thumbnails")


@callback(
    Output("recalled", "children"),
    Output("activations", "data"),
    Output("own-picture", "contents"),
    Input("words", "value"),
    Input("words", "n_submit"),
    Input("own-picture", "contents"),
    Input({"picture": ALL, "place": ALL}, "n_clicks"),
    Input("selection", "data"),
    State("multinet-runs", "data"),
    prevent_initial_call=True,
)
def recall(
    words: str | None,
    _enters: object,
    own: str | None,
    _clicks: object,
    rows: list[int] | None,
    ids: list[str],
) -> tuple[Any, ...]:
    """The file is cleared, so that the same one can be given again."""
    asked = ctx.triggered_id
    if not asked or not (ctx.triggered[0]["value"] or asked == "words"):
        raise PreventUpdate
    if (asked == "words" and not (words or "").strip()) or (
        asked == "selection" and len(rows or ()) > 1
    ):
        return hint(NO_ANSWER), None, None
    net, ringed = _multinet(current_runs(), *ids), list[int]()
    try:
        if asked == "words":
            found = net.illustrate(words or "")
            answer = _pictures(net, found)
        elif asked == "own-picture":
            found = net.annotate_picture(base64.b64decode((own or "").partition(",")[2]))
            answer = _keywords(found, "Your picture")
        else:
            row = rows[0] if rows and asked == "selection" else asked["picture"]
            found = net.annotate(row)
            part = "held out" if net.look.is_held_out[row] else "seen in training"
            answer, ringed = _keywords(found, f"Row {row + 1}, {part}"), [row]
    except InputError as error:
        return problem(str(error)), None, None
    shades = [lit.round(3).tolist() for lit in (found.look_activation, found.words_activation)]
    return answer, {"shades": shades, "ringed": ringed}, None


def _pictures(net: "MultiNet", found: "Recall") -> list[Any]:
    used = listing([word for word, _ in found.keywords])
    unknown = f"Left out {listing(found.unknown_words)}, which the map has not learnt."
    return [
        html.H2(f"Pictures for {used}"),
        hint(unknown) if found.unknown_words else None,
        _thumbnails(net, found.pictures, "answer"),
    ]


def _keywords(found: "Recall", title: str) -> list[Any]:
    tags = [html.Span(word, className="tag") for word, _ in found.keywords]
    picture = html.Img(src=png_address(found.thumbnail or b""), alt="", className="thumbnail")
    return [html.H2(title), html.Div([picture, html.Div(tags, className="keywords")])]


MULTI_NET = Study(
    "Pictures and words",
    "Two maps of the same pictures, joined by Hebbian links learnt from the training rows.",
    jobs,
    findings,
    suits=lambda dataset: dataset is not None and "keywords" in dataset.feature_choices,
    fields=("kappa",),
    needs_label=False,
)

browser_callback("map/gallery", "shade", Input("activations", "data"), prevent_initial_call=True)
browser_event("shared/workbench", "forgetFile", Input("own-picture", "contents"))
