"""The list of lessons, and a lesson: the Explore page with a guide that works its controls."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, set_props

from sta_explorer.components.explore import page as explore
from sta_explorer.components.learn.lessons import LESSONS, Step
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.widgets import aria, hint, problem
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.sweeps import KAPPAS, Sweep
from sta_explorer.service.runs import Runs

TOOLS = {
    "One step, explained": (
        "Pick a row, and see its winner, its neighbourhood, and which prototypes it attracts and "
        "repels.",
        "./?data=four-clusters&panel=step&row=1",
    ),
    "The grid in three dimensions": (
        "Watch the prototypes fold through the rows, beside the map.",
        "./?data=four-clusters&panel=fold",
    ),
    "Presenter mode": (
        "Large type, few controls, keys, and a QR code for the class. Present, above any map, "
        "lets you choose the controls.",
        "./?data=bupa&kappa=0&present=kappa,verdict,readings",
    ),
}


def layout(query: Mapping[str, str]) -> html.Div:
    name = query.get("lesson")
    if name not in LESSONS:
        return _index(problem(f"There is no lesson called {name[:40]}.") if name else None)
    lesson = LESSONS[name]
    numbers = [str(number + 1) for number in range(len(lesson.steps))]
    index = numbers.index(query["step"]) if query.get("step") in numbers else 0
    view = {**lesson.link(lesson.steps[index]), **query, "data": lesson.data}
    return explore.layout(view, _guide(name, index), (*lesson.controls, "readings"))


def prepare_lessons(runs: Runs) -> None:
    """Train every step's run, then its verdict and the maps to scrub, when workers are idle."""
    steps = [lesson.settings(step) for lesson in LESSONS.values() for step in lesson.steps]
    sweeps = [Sweep(runs.resolve(settings)[1]) for settings in steps]
    jobs = [Job(sweep.settings) for sweep in sweeps]
    jobs += [job for sweep in sweeps for job in sweep.verdict_jobs()]
    jobs += [sweep.job(kappa) for sweep in sweeps for kappa in KAPPAS]
    runs.batches.start_idle("the server", "lessons", list(dict.fromkeys(jobs)))


def _index(notice: html.Div | None) -> html.Div:
    def card(title: str, text: str, address: str) -> html.A:
        return html.A([html.H3(title), hint(text)], href=address, className="panel")

    lessons = [
        card(f"{number}. {lesson.title}", lesson.summary, f"./learn?lesson={name}")
        for number, (name, lesson) in enumerate(LESSONS.items(), start=1)
    ]
    return html.Div(
        [
            notice,
            html.H2("Lessons"),
            hint("Each takes a few minutes, on real runs whose controls you can take over."),
            html.Div(lessons, className="cards"),
            html.H2("For a closer look, or a lecture"),
            html.Div([card(title, *tool) for title, tool in TOOLS.items()], className="cards"),
        ],
        className="learn",
    )


def _guide(name: str, index: int) -> html.Section:
    following = dict(zip(LESSONS, [*LESSONS][1:], strict=False)).get(name)
    onward = ("Next lesson", f"./learn?lesson={following}") if following else ("Finish", "./learn")
    back, forward, is_hidden = _buttons(name, index)
    buttons = [
        dmc.Button("Back", id="lesson-back", variant="default", disabled=back),
        dmc.Button("Next", id="lesson-next", display=forward),
        html.A(onward[0], href=onward[1], id="onward", className="main-button", hidden=is_hidden),
    ]
    return html.Section(
        [
            dcc.Store(id="lesson-place", data=_place(name, index)),
            html.Div(_words(name, index), id="lesson-words", role="status"),
            html.Div(buttons, className="pair"),
        ],
        className="guide",
        **aria("Lesson"),
    )


def _words(name: str, index: int) -> list[Any]:
    lesson = LESSONS[name]
    step = lesson.steps[index]
    answer = [html.Summary("Show the answer"), html.P(step.answer)]
    return [
        hint(f"{lesson.title} · {index + 1} of {len(lesson.steps)}"),
        html.H2(step.title),
        html.P(step.look),
        html.P(html.B(step.question)),
        # With an id of its own, each step's answer starts closed.
        html.Details(answer, id=f"answer-{index}"),
    ]


def _buttons(name: str, index: int) -> tuple[bool, str, bool]:
    is_last = index == len(LESSONS[name].steps) - 1
    return index == 0, "none" if is_last else "block", not is_last


def _place(name: str, index: int) -> dict[str, Any]:
    step = LESSONS[name].steps[index]
    return {"lesson": name, "index": index, "playback": step.playback, "row": step.row}


def _set_controls(step: Step) -> None:
    values = {"kappa": step.kappa, "colour": step.colour, "background": step.background}
    values |= {"k": step.k or "", "readings": step.panel}
    for element, value in (values | ({"label": step.label} if step.label else {})).items():
        set_props(element, {"value": value})
    set_props("shuffled", {"checked": step.shuffled})


@callback(
    Output("lesson-place", "data"),
    Output("lesson-words", "children"),
    Output("lesson-back", "disabled"),
    Output("lesson-next", "display"),
    Output("onward", "hidden"),
    Input("lesson-back", "n_clicks"),
    Input("lesson-next", "n_clicks"),
    State("lesson-place", "data"),
    prevent_initial_call=True,
)
def turn_page(_back: int, _next: int, place: dict[str, Any]) -> tuple[Any, ...]:
    name, steps = place["lesson"], LESSONS[place["lesson"]].steps
    wanted = place["index"] + (1 if ctx.triggered_id == "lesson-next" else -1)
    index = min(max(wanted, 0), len(steps) - 1)
    _set_controls(steps[index])
    return _place(name, index), _words(name, index), *_buttons(name, index)


browser_callback(
    "explore/page",
    "followLesson",
    Output("lesson-words", "data-step"),
    Input("lesson-place", "data"),
    State("pinned", "data"),
)
