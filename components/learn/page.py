"""The list of lessons, and a lesson: the Explore page on a step's view, with a guide."""

import logging
from collections.abc import Mapping
from typing import Any

from dash import html

from sta_explorer.components.explore import page as explore
from sta_explorer.components.learn import editor
from sta_explorer.components.learn.guide import address, guide
from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.widgets import hint, problem
from sta_explorer.service.jobs import Job
from sta_explorer.service.results.sweeps import KAPPAS, Sweep
from sta_explorer.service.runs import Runs
from sta_explorer.service.teaching.lesson_file import read_lesson
from sta_explorer.service.teaching.lessons import BUILT_IN
from sta_explorer.tables.errors import InputError

logger = logging.getLogger(__name__)


def layout(query: Mapping[str, str]) -> html.Div:
    if "lesson" not in query:
        return _index(None)
    try:
        source = current_runs().lessons.find(query["lesson"])
        is_foreign = source.owner is None and source.name not in BUILT_IN
        lesson = read_lesson(source.text, editor.mistakes) if is_foreign else source.lesson
    except InputError as error:
        return _index(problem(str(error)))
    numbers = [str(number + 1) for number in range(len(lesson.steps))]
    index = numbers.index(query["step"]) if query.get("step") in numbers else 0
    step = lesson.steps[index] if lesson.steps else None
    # A link that names its data holds a whole view, which may have moved on from the step's.
    view = {**(step.view if step and "data" not in query else {}), **query}
    is_lecturer = source.owner == current_person()
    shown = None if is_lecturer else (*lesson.controls, "readings")
    return explore.layout(
        view, guide(source, index, is_lecturer), shown, replays=bool(step and step.replay)
    )


def prepare_lessons(runs: Runs) -> None:
    """Train every step's run, then its verdict and the maps to scrub, when workers are idle."""
    sweeps = []
    for name in runs.lessons.files():
        try:
            steps = runs.lessons.find(name).lesson.steps
            sweeps += [Sweep(runs.resolve(step.settings())[1]) for step in steps]
        except InputError as error:
            logger.warning("The lesson %s is not prepared. %s", name, error)
    jobs = [Job(sweep.settings) for sweep in sweeps]
    labelled = [sweep for sweep in sweeps if sweep.settings.label]
    jobs += [job for sweep in labelled for job in sweep.verdict_jobs()]
    jobs += [sweep.job(kappa) for sweep in labelled for kappa in KAPPAS]
    runs.batches.start_idle("the server", "lessons", list(dict.fromkeys(jobs)))


def _index(notice: html.Div | None) -> html.Div:
    lessons = current_runs().lessons
    own = [source.name for source in lessons.owned_by(current_person())]
    return html.Div(
        [
            notice,
            html.H2("Lessons"),
            hint("Each takes a few minutes, on real runs whose controls you can take over."),
            html.Div([_card(name) for name in lessons.files()], className="cards"),
            html.H2("Teach a class"),
            hint("Build a lesson from your own views, or press Teach this in a built-in one."),
            *editor.starters(),
            html.Div([_card(name) for name in own], className="cards"),
        ],
        className="learn",
    )


def _card(name: str) -> Any:
    try:
        lesson = current_runs().lessons.find(name).lesson
    except InputError as error:
        return html.Div([html.H3(name), problem(str(error))], className="panel")
    number = f"{[*BUILT_IN].index(name) + 1}. " if name in BUILT_IN else ""
    about = lesson.summary or ", ".join(step.title for step in lesson.steps[:5])
    content = [html.H3(number + lesson.title), hint(about)]
    return html.A(content, href=address(name), className="panel")
