"""Figures of a result, for a notebook or a script. Their libraries load on first use."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypedDict

import pandas as pd

from sta_explorer.service.results.result import Result
from sta_explorer.tables.cells import listing
from sta_explorer.tables.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from sta_explorer.components.export.files import ExportOptions


class Look(TypedDict, total=False):
    colour: str
    """A column, a gene, or class, prediction, correct, confidence, residual or cluster."""
    background: str
    """A feature, or islands, u-matrix, hits, clusters, predicted, p-matrix, u-star or none."""
    k: int
    paths: str
    """The column that names subjects, whose rows are then joined."""
    order: str
    """The column that orders a subject's rows. By default its time, or else the table's order."""
    title: str


def draw_plotly(result: Result, index: pd.Index, look: Look) -> Any:
    from sta_explorer.components.export import files, plotly_figure

    options = _options(result, look)
    picture, title = files.picture_of(result, options), files.title_of(result, options)
    return plotly_figure.plotly_figure(picture, title, index)


def draw_matplotlib(result: Result, axes: "Axes | None", look: Look) -> "Axes":
    from matplotlib import pyplot

    options = _options(result, look)
    # Outside the style's context, which would undo the choice of a backend that this makes.
    axes = axes or pyplot.subplots(figsize=(6.4, 5.2), layout="constrained")[1]
    with _paper_style():
        from sta_explorer.components.export import files, map_figure, paper

        map_figure.plot_on(axes, files.picture_of(result, options))
        if options.title or result.settings.shuffled:
            title = paper.printable(files.title_of(result, options))
            axes.set_title(f"{title}\n{axes.get_title('left')}".strip(), size=9, loc="left")
    return axes


def png(result: Result) -> bytes:
    with _paper_style():
        from sta_explorer.components.export import files

        return files.figure_bytes([result], _options(result, {}), "png")


@contextmanager
def _paper_style() -> Iterator[None]:
    """The notebook's own figures keep their style."""
    import matplotlib as mpl

    with mpl.rc_context():
        from sta_explorer.components.export import paper

        mpl.rcParams.update(paper.STYLE)
        yield


def _options(result: Result, look: Look) -> "ExportOptions":
    from sta_explorer.components.export.files import ExportOptions
    from sta_explorer.components.shared import layers

    if unknown := look.keys() - Look.__optional_keys__:
        raise TypeError(
            f"There is no option {min(unknown)!r}. Use {listing([*Look.__annotations__])}."
        )
    colours, backgrounds = layers.choices(result.dataset, result.settings.label)
    chosen = {
        "colour": _choice("colour", look.get("colour"), colours),
        "background": _choice("background", look.get("background"), backgrounds),
    }
    return ExportOptions.model_validate({**look, **chosen, "names": result.cluster_names})


def _choice(option: str, wanted: str | None, choices: Mapping[str, str]) -> str | None:
    """A column goes by its bare name, or as in a link."""
    if wanted is None or wanted in choices:
        return wanted
    bare = {name.partition(":")[2] or name: name for name in choices}
    if wanted not in bare:
        raise InputError(f"There is no {option} called {wanted!r}. Choose from {listing([*bare])}.")
    return bare[wanted]
