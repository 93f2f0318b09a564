"""The control that takes columns out of the map, and how much of them is left."""

import dash_mantine_components as dmc
from dash import Input, Output, callback, html
from dash.development.base_component import Component

from sta_explorer.components.explore.shown_frame import Watched
from sta_explorer.components.shared.browser import browser_event
from sta_explorer.components.shared.context import current_runs, remembered
from sta_explorer.components.shared.links import LinkedRun
from sta_explorer.components.shared.widgets import hint, term
from sta_explorer.service.results.leftovers import leftovers
from sta_explorer.service.setting_fields import columns_text
from sta_explorer.service.training.taking_out import offered_columns


def layout(linked: LinkedRun) -> list[Component]:
    chosen = linked.settings.regress_out
    offered = offered_columns(linked.dataset, linked.label) if linked.dataset else []
    names = list(dict.fromkeys([*offered, *chosen]))
    control = dmc.MultiSelect(
        id="regress_out",
        label=term("Take out"),
        # The browser joins the values with commas, which gives the link's form.
        data=[{"value": columns_text([name]), "label": name} for name in names],
        value=[columns_text([name]) for name in chosen],
        placeholder="A batch, a site…",
        searchable=True,
        hidePickedOptions=True,
        display="block" if names else "none",
    )
    return [control, html.Div(id="leftovers", role="status")]


@callback(Output("leftovers", "children"), Input("run", "data"), prevent_initial_call=True)
def say_what_is_left(run: Watched) -> list[html.P]:
    runs = current_runs()
    if not runs.settings_of(run["id"]).regress_out:
        return []
    if run["status"] != "done" or (view := runs.view(run["id"])) is None:
        return [hint("How much is left will show when the map is done.")]
    found = remembered(f"leftovers/{view.version}", lambda: [e.sentence for e in leftovers(view)])
    return [hint(sentence) for sentence in found]


browser_event("explore/take_out", "closeList", Input("regress_out", "value"))
