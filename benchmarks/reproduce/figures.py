"""Figs. 2-15 of Hartono (2020). Maps are those of seed 0."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.reproduce.drawing import add_legend, colours, draw_map, draw_scatter, panels
from benchmarks.reproduce.study import KAPPAS, NETWORKS, SETS, Study
from sta_core.baselines import METHODS, embed
from sta_explorer.components.shared.palette import class_colour

MAP_KAPPAS = (0.0, 0.5, 0.75, 1.0)
BASELINES = ("som", "tsne", "mlp-encoder", "mlp-classifier")


def clusters(study: Study, title: str, name: str) -> Figure:
    """Figs. 2 and 3: the rows in space, then the maps at κ=0 and κ=1."""
    figure, rows = panels(title, len(NETWORKS), 3)
    _draw_maps(study, name, [row[1:] for row in rows], (0.0, 1.0))
    for row in rows:
        row[0].remove()
    train = study.split(name).data.train
    space = figure.add_subplot(rows[0][1].get_gridspec()[:, 0], projection="3d")
    space.scatter(*train.values.T, c=colours(train.labels).tolist(), s=6)
    space.set(title="The rows", xticklabels=[], yticklabels=[], zticklabels=[])
    add_legend(figure, study.split(name).classes.names)
    return figure


def across_kappa(study: Study, title: str, name: str) -> Figure:
    """Figs. 5, 7, 9 and 11."""
    figure, rows = panels(title, len(NETWORKS), len(MAP_KAPPAS))
    _draw_maps(study, name, rows, MAP_KAPPAS)
    add_legend(figure, study.split(name).classes.names)
    return figure


def baselines(study: Study, title: str, name: str) -> Figure:
    """Figs. 4, 6, 8 and 10."""
    figure, (row,) = panels(title, 1, len(BASELINES))
    data = study.split(name).data
    for axes, method in zip(row, BASELINES, strict=True):
        drawn = embed(method, data.train, data.held_out, study.recipe(name))
        positions = drawn.positions[: len(data.train)]
        draw_scatter(axes, positions, data.train.labels)
        axes.set(title=METHODS[method].title, xlabel=f"trustworthiness {drawn.trustworthiness:.2f}")
        axes.invert_yaxis()
    add_legend(figure, study.split(name).classes.names)
    return figure


def generalisation(study: Study, title: str, name: str) -> Figure:
    """Fig. 12: the test rows."""
    figure, rows = panels(title, 2, len(NETWORKS))
    cases = [(words, network, kappa) for kappa in (0, 1) for words, network in NETWORKS.items()]
    for axes, (words, network, kappa) in zip([*rows[0], *rows[1]], cases, strict=True):
        run = study.run(name, kappa=kappa, **network)
        labels = study.split(name).data.held_out.labels
        draw_map(axes, run.map.grid, run.held_out_placement.position, labels)
        head, vote = run.held_out["classification_error"], run.held_out["unit_vote_error"]
        axes.set(title=f"κ={kappa}, {words}", xlabel=f"error: head {head:.1%}, vote {vote:.1%}")
    add_legend(figure, study.split(name).classes.names)
    return figure


def over_kappa(study: Study, title: str, measure: str) -> Figure:
    """Figs. 13-15: means over the seeds, with the training rows' range shaded."""
    figure, (row,) = panels(f"{title} (solid: training; dotted: held-out)", 1, len(NETWORKS))
    figure.set_size_inches(9.9, 3.6)
    for axes in row[1:]:
        axes.sharey(row[0])
    for axes, (words, network) in zip(row, NETWORKS.items(), strict=True):
        for code, name in enumerate(SETS):
            colour, curves = class_colour(code), study.curves(name, measure, network)
            held_out = study.curves(name, measure, network, "held_out")
            axes.fill_between(KAPPAS, curves.min(0), curves.max(0), color=colour, alpha=0.15, lw=0)
            axes.plot(KAPPAS, curves.mean(0), "o-", color=colour, markersize=3)
            axes.plot(KAPPAS, held_out.mean(0), ":", color=colour)
        axes.set(title=words.capitalize(), xlabel="κ")
    add_legend(figure, [study.dataset(name).title for name in SETS])
    return figure


def _draw_maps(
    study: Study, name: str, rows: Sequence[Sequence[Axes]], kappas: Sequence[float]
) -> None:
    labels = study.split(name).data.train.labels
    for row, (words, network) in zip(rows, NETWORKS.items(), strict=True):
        row[0].set_ylabel(words.capitalize())
        for axes, kappa in zip(row, kappas, strict=True):
            run = study.run(name, kappa=kappa, **network)
            draw_map(axes, run.map.grid, run.train_placement.position, labels)
            axes.set_title(f"κ={kappa:g}, CSI {run.train['csi']:.2f}")
