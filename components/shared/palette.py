"""Colours that mean the same on every page, light or dark."""

from collections.abc import Sequence

import numpy as np
from plotly.colors import sample_colorscale, unlabel_rgb

# Okabe and Ito's colour-blind-safe set leads. The rest differ from it in lightness as well as hue.
CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9b800"),
    *("#7b4fd1", "#a3245c", "#7c6a2b", "#9fe0c9", "#f6b8a0", "#3f5fd0", "#b7a6f0"),
    *("#2f8a3c", "#8fae1b", "#f0507e", "#a8552a", "#0fc4c4", "#d9c48f"),
)
RIGHT, WRONG, NEUTRAL = "#56b4e9", "#d55e00", "#8b9099"
SHADES = {"grey": "#9aa1ad", "accent": "#8f7bea", "relief": "#d5d9e0"}
LEVELS = 16


def _sampled(scale: str | list[str], shares: Sequence[float]) -> list[str]:
    colours = sample_colorscale(scale, list(shares))
    return ["#" + bytes(map(round, unlabel_rgb(colour))).hex() for colour in colours]


def ordered_colours(count: int) -> list[str]:
    """Viridis, short of the ends that a dark or a white page would swallow."""
    return _sampled("Viridis", np.linspace(0.16, 0.95, count).tolist())


# Grey in the middle, where white would hide the rows that are predicted well.
DIVERGING_COLOURS = _sampled(
    ["rgb(20,90,190)", "rgb(200,202,207)", "rgb(200,50,20)"], np.linspace(0, 1, LEVELS).tolist()
)


def class_colour(index: int) -> str:
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]
