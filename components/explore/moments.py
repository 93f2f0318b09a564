"""What the browser says is on show. `assets/explore/moments.js` fills these stores."""

from typing import TypedDict

from dash import dcc
from dash.development.base_component import Component

from sta_explorer.components.shared.context import current_runs
from sta_explorer.service.results.run_view import RunView

NO_WEIGHTS = "The prototypes of this frame cannot be worked out again. Go to the last frame."


class Watched(TypedDict):
    id: str
    status: str


class Moment(TypedDict):
    run: str
    frame: int | None
    isLive: bool


def stores() -> list[Component]:
    return [dcc.Store(id="run"), dcc.Store(id="moment")]


def view_at(moment: Moment | None) -> RunView | None:
    """The run with the weights of the frame on show, if it has any."""
    if moment is None:
        return None
    if moment["isLive"] or moment["frame"] is None:
        return current_runs().view(moment["run"])
    return current_runs().view_at(moment["run"], moment["frame"])


def absence(moment: Moment | None) -> str:
    """Why `view_at` gave nothing."""
    return NO_WEIGHTS if moment and not moment["isLive"] else "The map has yet to start forming."
