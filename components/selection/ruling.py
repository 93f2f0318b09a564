"""A selection's rule, and the kinds within its class. One click selects by either."""

from typing import Any

import numpy as np
from dash import ALL, Input, Output, State, callback, dcc, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sta_explorer.components.selection.selected import Selected
from sta_explorer.components.shared.context import current_runs, pressed, remembered
from sta_explorer.components.shared.widgets import hint
from sta_explorer.service.results.kinds import ClassKind, kinds_of
from sta_explorer.service.results.result import Result
from sta_explorer.service.results.rules import NO_RULE, commonest_class, matching, rule_for
from sta_explorer.service.results.run_view import RunView
from sta_explorer.tables.cells import counted

MEANINGS = (
    "Precision: of the held-out rows that the rule matches, those that are selected. "
    "Coverage: of the selected held-out rows, those that it matches."
)


def rule_card(selected: Selected, followed: list[str] | None) -> html.Div:
    """`followed` has the run and the rule that last made a selection, which may be this one."""
    view, query = selected.view, None
    if followed and view.version.startswith(followed[0]):
        query = followed[1] if (matching(view, followed[1]) == selected.mask).all() else None
    if not (rule := rule_for(view, selected.mask, query)).fits:
        return html.Div(hint(NO_RULE), className="rule-card")
    if rule.is_exact:
        said: Component = html.P(rule.query, className="rule")
    else:
        said = html.Button(rule.query, id="rule", className="rule", title="Select by this rule")
    evidence = html.P(rule.evidence, className="hint", title=MEANINGS)
    return html.Div(
        [said, evidence, dcc.Store(id="rule-query", data=rule.query)], className="rule-card"
    )


def kinds(view: RunView, code: int) -> list[ClassKind]:
    if code < 0 or not isinstance(view, Result):
        return []
    return remembered(f"kinds/{view.version}/{code}", lambda: kinds_of(view, code))


def kinds_list(selected: Selected) -> list[Component]:
    view = selected.view
    if (code := commonest_class(view, selected.mask)) < 0:
        return [hint("None of these rows has a class.")]
    if not isinstance(view, Result):
        return [hint("The kinds are listed when the map has finished.")]
    name, found = view.pipeline.class_names[code], kinds(view, code)
    if not found:
        return [hint(f"{name} has no region to itself, and no short rule finds a part of it.")]
    buttons = [
        html.Button(
            [
                html.Span(kind.query or "No short rule fits it.", className="rule"),
                _facts(kind, name),
            ],
            id={"kind": place, "of": code},
            className="current" * np.array_equal(kind.rows, selected.mask),
        )
        for place, kind in enumerate(found)
    ]
    about = hint(f"{counted(len(found), 'kind')} of {name}. Shares are of held-out rows.")
    return [html.Div([about, *buttons], className="kinds")]


def _facts(kind: ClassKind, name: str) -> html.Span:
    facts = ["A region of " * kind.is_region + counted(int(kind.rows.sum()), "row")]
    if kind.purity is None or kind.coverage is None:
        facts.append("none held out")
    else:
        facts += [f"{kind.purity:.0%} {name} (of {kind.held_out:,})"]
        facts += [f"covers {kind.coverage:.0%}"]
    return html.Span(" · ".join(facts), className="hint")


@callback(
    Output("selection", "data", allow_duplicate=True),
    Output("followed-rule", "data"),
    Input("rule", "n_clicks", allow_optional=True),
    Input({"kind": ALL, "of": ALL}, "n_clicks"),
    State("rule-query", "data", allow_optional=True),
    State("inspected", "data"),
    State("search", "id", allow_optional=True),
    prevent_initial_call=True,
)
def select_by_rule(
    _rule: object, _kinds: object, query: str | None, run: str, search_box: str | None
) -> tuple[Any, ...]:
    if not (clicked := pressed()) or (view := current_runs().view(run)) is None:
        raise PreventUpdate
    if clicked == "rule":
        rows = matching(view, query or "")
    elif found := kinds(view, clicked["of"])[clicked["kind"] :]:
        rows, query = found[0].rows, found[0].query
    else:  # The map has changed under the list.
        raise PreventUpdate
    if search_box and query:  # Where its thresholds can be changed.
        set_props(search_box, {"value": query})
    return np.flatnonzero(rows).tolist(), query and [run, query]
