"""Offers the sentence encoder's download, where a person asks for text by meaning."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, ctx, dcc, html, no_update

from sta_explorer.components.shared.context import is_at_the_machine
from sta_explorer.components.shared.widgets import hint, problem
from sta_explorer.tables.encoders.meaning import models
from sta_explorer.tables.encoders.registry import TEXT_WAYS, encoder_for
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Kind

ASK_THE_OPERATOR = "Its model is not on this server, which has to be started with --download."


class ModelOffer:
    """Goes with the control `choice`. The store `arrived` changes once the model is there."""

    def __init__(self, choice: str) -> None:
        self._note, self._button = f"{choice}-note", f"{choice}-download"
        self.arrived = f"{choice}-arrived"
        callback(
            Output(self._note, "children"),
            Output(self._button, "display"),
            Output(self.arrived, "data"),
            Input(choice, "value"),
            Input(self._button, "n_clicks"),
            running=[(Output(self._button, "loading"), True, False)],
        )(self._offer)

    def layout(self) -> list[Any]:
        title = f"Download the model, {models.USUAL_MEGABYTES} MB"
        return [
            html.Div(id=self._note, className="model-note", role="status"),
            dmc.Button(title, id=self._button, size="xs", display="none"),
            dcc.Store(id=self.arrived),
        ]

    def _offer(self, text: str | None, clicks: int | None) -> tuple[Any, str, Any]:
        if text not in TEXT_WAYS or not encoder_for(Kind.text, text).uses_model:
            return None, "none", no_update
        # Visitors spend neither the server's disk nor its network.
        may_fetch = is_at_the_machine() and models.chosen_model() == models.USUAL_MODEL
        is_asked = may_fetch and ctx.triggered_id == self._button
        try:
            if is_asked:
                models.download_model()
            models.locate_model()
        except models.NeedsModel:
            if not may_fetch:
                return problem(ASK_THE_OPERATOR), "none", no_update
            about = f"It needs {models.USUAL_MODEL}, from Hugging Face. Your texts stay here."
            return hint(about), "block", no_update
        except InputError as error:
            return problem(str(error)), "block" if is_asked else "none", no_update
        return None, "none", clicks if is_asked else no_update
