"""The list of lessons, and a lesson: the Explore page on a step's view, with a guide."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import html

from sta_explorer.components.explore import page as explore
from sta_explorer.components.learn.lessons import LESSONS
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
    step, shown = lesson.steps[index], (*lesson.controls, "readings")
    if query.get("data") == lesson.data:  # The link holds a whole view, which may have moved on.
        return explore.layout(query, _guide(name, index), shown)
    view = {**lesson.link(step), **query, "data": lesson.data}
    return explore.layout(view, _guide(name, index), shown, step.playback)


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
    lesson = LESSONS[name]
    step = lesson.steps[index]
    following = dict(zip(LESSONS, [*LESSONS][1:], strict=False)).get(name)
    title, address = (
        ("Next lesson", f"./learn?lesson={following}") if following else ("Finish", "./learn")
    )

    def button(text: str, number: int, **props: Any) -> Any:
        props["data-href"] = f"./learn?lesson={name}&step={number}"
        return dmc.Button(text, id=f"lesson-{text.lower()}", **props)

    onward = (
        button("Next", index + 2)
        if index + 1 < len(lesson.steps)
        else html.A(title, href=address, id="lesson-next", className="main-button")
    )
    back = button("Back", index, variant="default", disabled=index == 0)
    return html.Section(
        [
            hint(f"{lesson.title} · {index + 1} of {len(lesson.steps)}"),
            html.H2(step.title),
            html.P(step.look),
            html.P(html.B(step.question)),
            html.Details([html.Summary("Show the answer"), html.P(step.answer)]),
            html.Div([back, onward], className="pair"),
        ],
        className="guide",
        **aria("Lesson"),
    )
