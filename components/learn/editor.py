"""Making a lesson: from views on the page, from a file, or as a copy of one."""

import base64
from collections.abc import Iterator
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html, set_props

from sta_explorer.components.explore import map_panel
from sta_explorer.components.explore.page import PANELS
from sta_explorer.components.shared.browser import browser_callback, browser_event
from sta_explorer.components.shared.context import current_runs, known_person
from sta_explorer.components.shared.links import read_link
from sta_explorer.components.shared.widgets import aria, dialog, file_button, hint, problem
from sta_explorer.components.shell.presenter import CONTROLS
from sta_explorer.service.settings import SETTINGS
from sta_explorer.service.teaching.lesson import LOOK, Lesson
from sta_explorer.service.teaching.lesson_file import Place, decode, new_lesson
from sta_explorer.service.teaching.lessons import BUILT_IN, Source
from sta_explorer.tables.errors import InputError

FIELDS = {
    "title": "Title",
    "text": "What to look at",
    "question": "Question, if any",
    "choices": "Choices, one on each line",
    "answer": "The answer, shown afterwards",
}
CHOOSING = "Put * before the correct one. With no choices, students point at the map."


def mistakes(lesson: Lesson) -> Iterator[tuple[Place, str]]:
    """What this server cannot show."""
    for number, name in enumerate(lesson.controls):
        if name not in CONTROLS:
            words = f"There is no control called {name[:40]}. There are {', '.join(CONTROLS)}."
            yield ("controls", number), words
    for number, step in enumerate(lesson.steps):
        place = "steps", number, "view"
        for name in step.view:
            if name not in SETTINGS and name not in LOOK:
                yield (*place, name), f"A view has nothing called {name[:40]}."
        linked = read_link(step.view)
        map_panel.read_view(step.view, linked)
        linked.choice(step.view, "panel", PANELS)
        yield from (((*place, name), words) for name, words in linked.complaints.items())


def starters() -> list[Any]:
    row = [
        dmc.TextInput(id="new-title", placeholder="A new lesson's title", **aria("Title")),
        dmc.Button("New lesson", id="new-lesson"),
        file_button("lesson-file", "Open a lesson file"),
    ]
    return [html.Div(row, className="starters"), html.Div(id="file-problem"), _destination()]


def tools(source: Source, is_lecturer: bool) -> list[Any]:
    name = dcc.Store(id="lesson-name", data=source.name)
    if source.name in BUILT_IN:
        teach = html.Button("Teach this", id="teach", className="text-button")
        return [name, _destination(), html.Div(teach, className="guide-tools")]
    if not is_lecturer:
        return []
    files = {"Download": "lesson.yaml", "Export answers": "answers.csv"}
    buttons = [
        html.Button("Add this view as a step", id="open-step", className="text-button"),
        html.Button("Edit", id="open-text", className="text-button"),
        *(
            html.A(
                text, href=f"api/lessons/{source.name}/{file}", download="", className="text-button"
            )
            for text, file in files.items()
        ),
    ]
    stores = [name, _destination(), dcc.Store(id="step-view"), dcc.Store(id="text-before")]
    return [*stores, html.Div(buttons, className="guide-tools"), _step_dialog(), _text_dialog()]


def _destination() -> dcc.Store:
    """The view to open next."""
    return dcc.Store(id="lesson-to-open")


def _step_dialog() -> Any:
    fields = [
        dmc.Textarea(
            id=f"step-{name}",
            label=title,
            description=CHOOSING if name == "choices" else None,
            autosize=True,
            value="",
        )
        for name, title in FIELDS.items()
    ]
    content = [*fields, html.Div(id="step-problem"), dmc.Button("Add the step", id="add-step")]
    return dialog(
        "step-dialog", "Add this view as a step", "lg", html.Div(content, className="stack")
    )


def _text_dialog() -> Any:
    delete = dcc.ConfirmDialogProvider(
        dmc.Button("Delete the lesson", variant="default", fullWidth=True),
        id="delete-lesson",
        message="Delete this lesson and all its answers?",
    )
    text = dmc.Textarea(id="lesson-text", autosize=True, spellCheck=False, **aria("Lesson file"))
    numbers = html.Pre("\n".join(map(str, range(1, 10_000))))
    content = [
        html.Div(html.Div([numbers, text]), className="numbered"),
        hint("A question whose wording, choices or view you change starts with no answers."),
        html.Div(id="text-problem"),
        html.Div([delete, dmc.Button("Save", id="save-lesson")], className="pair"),
    ]
    return dialog("text-dialog", "Edit the lesson", "xl", html.Div(content, className="stack"))


def _open(view: dict[str, Any], **options: bool) -> None:
    set_props("lesson-to-open", {"data": {"view": view, **options}})


@callback(
    Input("new-lesson", "n_clicks"),
    Input("new-title", "n_submit"),
    State("new-title", "value"),
    running=[(Output("new-lesson", "loading"), True, False)],
    prevent_initial_call=True,
)
def start(_clicks: int, _submits: int, title: str | None) -> None:
    text = new_lesson((title or "").strip() or "My lesson")
    _open({"lesson": current_runs().lessons.add(known_person(), text)}, keepsView=True)


@callback(
    Output("file-problem", "children"),
    Output("lesson-file", "contents"),
    Input("lesson-file", "contents"),
    prevent_initial_call=True,
)
def open_file(contents: str) -> tuple[html.Div | None, None]:
    """The contents are cleared, so that the same file can be opened again once it is mended."""
    try:
        text = decode(base64.b64decode(contents.partition(",")[2]))
        _open({"lesson": current_runs().lessons.add(known_person(), text, mistakes)})
    except InputError as error:
        return problem(str(error)), None
    return None, None


@callback(
    Input("teach", "n_clicks"),
    State("lesson-name", "data"),
    running=[(Output("teach", "disabled"), True, False)],
    prevent_initial_call=True,
)
def teach(_clicks: int, name: str) -> None:
    _open({"lesson": current_runs().lessons.copy(known_person(), name)})


@callback(
    Output("step-problem", "children"),
    Input("add-step", "n_clicks"),
    State("lesson-name", "data"),
    State("step-view", "data"),
    *(State(f"step-{name}", "value") for name in FIELDS),
    prevent_initial_call=True,
)
def add_step(_clicks: int, name: str, view: dict[str, str], *texts: str) -> html.Div | None:
    step: dict[str, Any] = dict(zip(FIELDS, texts, strict=True))
    lines = [line.strip() for line in step["choices"].splitlines() if line.strip()]
    starred = [line[1:].strip() for line in lines if line.startswith("*")]
    if len(starred) > 1:
        return problem("Put * before one choice only.")
    step["choices"] = [line.removeprefix("*") for line in lines]
    step["correct"] = "".join(starred)
    step["view"] = {key: view[key] for key in (*SETTINGS, *LOOK) if view.get(key)}
    try:
        lesson = current_runs().lessons.add_step(known_person(), name, step)
    except InputError as error:
        return problem(str(error))
    _open({"lesson": name, "step": len(lesson.steps)})
    return None


@callback(
    Output("text-dialog", "opened"),
    Output("lesson-text", "value"),
    Output("text-before", "data"),
    Input("open-text", "n_clicks"),
    State("lesson-name", "data"),
    State("lesson-text", "value"),
    State("text-before", "data"),
    prevent_initial_call=True,
)
def edit(_clicks: int, name: str, draft: str, before: str | None) -> tuple[bool, str, str]:
    """A draft outlasts a stray Esc."""
    source = current_runs().lessons.find(name)
    source.check_owner(known_person())
    return (True, draft, before) if before else (True, source.text, source.text)


@callback(
    Output("text-problem", "children"),
    Input("save-lesson", "n_clicks"),
    State("lesson-name", "data"),
    State("text-before", "data"),
    State("lesson-text", "value"),
    prevent_initial_call=True,
)
def save(_clicks: int, name: str, before: str, text: str) -> html.Div | None:
    try:
        current_runs().lessons.rewrite(known_person(), name, before, text, mistakes)
    except InputError as error:
        return problem(str(error))
    _open({"lesson": name}, keepsStep=True)
    return None


@callback(
    Input("delete-lesson", "submit_n_clicks"),
    State("lesson-name", "data"),
    prevent_initial_call=True,
)
def delete(_clicks: int, name: str) -> None:
    current_runs().lessons.delete(known_person(), name)
    _open({})


browser_event("learn/editor", "describeView", Input("open-step", "n_clicks"))
browser_callback("learn/editor", "open", Input("lesson-to-open", "data"), prevent_initial_call=True)
