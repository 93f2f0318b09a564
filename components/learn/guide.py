"""A step's words, beside its map. `assets/learn/question.js` asks its question."""

from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import Input, Output, dcc, html

from sta_explorer.components.learn import editor
from sta_explorer.components.shared.browser import browser_callback
from sta_explorer.components.shared.context import current_runs
from sta_explorer.components.shared.widgets import aria, hint
from sta_explorer.service.inputs.uploads import upload_of
from sta_explorer.service.teaching.lesson import Step
from sta_explorer.service.teaching.lessons import BUILT_IN, Source

FIRST_STEP = "Choose data and set up a view, then add it as a step."


def address(lesson: str, **view: object) -> str:
    return f"./learn?{urlencode({'lesson': lesson, **view})}"


def guide(source: Source, index: int, is_lecturer: bool) -> html.Section:
    lesson = source.lesson
    tools = editor.tools(source, is_lecturer)
    marks: dict[str, Any] = {"data-version": lesson.version, **aria("Lesson")}
    if not lesson.steps:
        words = FIRST_STEP if is_lecturer else "This lesson has no steps yet."
        opening = html.Div([html.H2(lesson.title), html.P(words)], className="guide-text")
        return html.Section([opening, *tools], className="guide", **marks)
    step = lesson.steps[index]
    text = [
        hint(f"{lesson.title} · {index + 1} of {len(lesson.steps)}"),
        html.H2(step.title),
        html.P(step.text),
    ]
    below = [*_question(source, step, is_lecturer), _way_on(source, index)]
    marks["data-panel"] = step.view.get("panel")
    return html.Section(
        [html.Div(text, className="guide-text"), html.Div(below, className="guide-task"), *tools],
        className="guide",
        **marks,
    )


def _question(source: Source, step: Step, is_lecturer: bool) -> list[Any]:
    """The solution is no part of the page: the server gives it out with `QuestionState`."""
    if not step.question:
        return []
    data = current_runs().datasets.locate(step.view["data"])
    asked = {
        "lesson": source.name,
        "id": step.question_id,
        "choices": step.choices,
        "data": upload_of(data) or data,  # A change of label may change the rest of the name.
        "isLecturer": is_lecturer,
        "hasClass": source.owner is not None,
    }
    return [
        dcc.Store(id="asked", data=asked),
        html.P(html.B(step.question), id="question"),
        html.Div(id="answering", role="group", **aria("Answer")),
    ]


def _way_on(source: Source, index: int) -> html.Div:
    def button(text: str, number: int, **props: Any) -> Any:
        props["data-href"] = address(source.name, step=number)
        return dmc.Button(text, id=f"lesson-{text.lower()}", **props)

    following = dict(zip(BUILT_IN, [*BUILT_IN][1:], strict=False)).get(source.name)
    title, target = ("Next lesson", address(following)) if following else ("Finish", "./learn")
    ending: dict[str, Any] = {} if following else {"data-finishes": True}
    onward = (
        button("Next", index + 2)
        if index + 1 < len(source.lesson.steps)
        else html.A(title, href=target, id="lesson-next", className="main-button", **ending)
    )
    back = button("Back", index, variant="default", disabled=index == 0)
    return html.Div([back, onward], className="pair")


browser_callback("learn/question", "ask", Output("answering", "data-ready"), Input("asked", "data"))
