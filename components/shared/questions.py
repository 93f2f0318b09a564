"""The one question beside a verdict, and the findings that need no answer."""

import json
from collections.abc import Sequence
from typing import Any

from dash import Input, callback, html
from dash.development.base_component import Component

from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.components.shared.widgets import hint, plain_table
from sta_explorer.service.inputs.uploads import is_upload
from sta_explorer.service.results.findings import CrossTable, Finding
from sta_explorer.service.setting_fields import columns_text
from sta_explorer.service.settings import RunSettings
from sta_explorer.tables.schema import Answer


def questions(settings: RunSettings, findings: Sequence[Finding] = ()) -> list[Component]:
    """How to read the table is asked first, since every finding depends on it."""
    of_the_table = current_runs().datasets.dataset(settings.data).questions
    shown = list({finding.text: finding for finding in findings}.values())
    asked = next((finding for finding in shown if finding.question), None)
    parts: list[Component] = []
    if of_the_table and is_upload(settings.data):
        first, asked = of_the_table[0], None
        parts = [html.P(first.text), _buttons(settings, first.answers)]
    elif asked and asked.question:
        words = html.P([f"{asked.text} ", html.B(asked.question.text)])
        parts = [words, _buttons(settings, asked.question.answers)]
        parts += [_cross_table(asked.cross_table)] if asked.cross_table else []
    folded = [_folded(settings, finding) for finding in shown if finding is not asked]
    return [*([html.Div(parts, className="verdict-question")] if parts else []), *folded]


def _folded(settings: RunSettings, finding: Finding) -> html.Details:
    parts = [html.Summary(finding.title), hint(finding.text)]
    if finding.cross_table:
        parts.append(_cross_table(finding.cross_table))
    answers = [finding.offer] if finding.offer else []
    return html.Details([*parts, _buttons(settings, answers)], className="finding")


def _buttons(settings: RunSettings, answers: Sequence[Answer]) -> html.Div:
    """Each opens the page again on another view. A bundled data set has no choices to change."""
    buttons = []
    for answer in answers:
        view: dict[str, Any]
        if answer.regress_out:
            names = [*settings.regress_out, *answer.regress_out]
            view = {"regress_out": [columns_text([name]) for name in names]}
        elif is_upload(settings.data):
            view = _view(settings.data, answer)
        else:
            continue
        opens: dict[str, Any] = {"data-reopens": json.dumps(view)}
        buttons.append(html.Button(answer.caption, className="text-button", **opens))
    return html.Div(buttons, className="answers")


def _view(data: str, answer: Answer) -> dict[str, Any]:
    datasets = current_runs().datasets
    layout = datasets.uploads.find(data)[1].answering(answer)
    label = {"label": None} if "labels" in answer.choices else {}
    return {"data": datasets.relayout(data, layout), "isReread": bool(answer.reading), **label}


@callback(Input("answered", "data"), prevent_initial_call=True)
def keep_answer(answered: dict[str, Any]) -> None:
    """So that the file opens with it from the person's list too, and not only from this link."""
    current_runs().datasets.uploads.add_to_list(current_person(), str(answered["data"]))


def _cross_table(table: CrossTable) -> html.Div:
    rows = ([level, *counts] for level, counts in zip(table.levels, table.counts, strict=True))
    return html.Div(plain_table(["", *table.classes], rows), className="cross-table")
