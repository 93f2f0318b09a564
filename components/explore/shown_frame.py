"""What the browser says is on show. `assets/explore/shown_frame.js` fills these stores."""

from typing import TypedDict

from dash import dcc
from dash.development.base_component import Component

from sta_explorer.components.shared.context import current_runs
from sta_explorer.service.results.run_view import RunView

NO_WEIGHTS = "The prototypes of this frame cannot be worked out again. Go to the last frame."


class Watched(TypedDict):
    id: str
    status: str


class ShownFrame(TypedDict):
    run: str
    frame: int | None
    isLive: bool


def stores() -> list[Component]:
    return [dcc.Store(id="run"), dcc.Store(id="shown-frame")]


def view_at(shown: ShownFrame | None) -> RunView | None:
    """The run with the weights of the frame on show, if it has any."""
    if shown is None:
        return None
    if shown["isLive"] or shown["frame"] is None:
        return current_runs().view(shown["run"])
    return current_runs().view_at(shown["run"], shown["frame"])


def absence(shown: ShownFrame | None) -> str:
    """Why `view_at` gave nothing."""
    return NO_WEIGHTS if shown and not shown["isLive"] else "The map has yet to start forming."
