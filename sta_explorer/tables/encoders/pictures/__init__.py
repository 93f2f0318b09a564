"""What a picture looks like, in numbers. Pillow and scikit-image load with the first picture."""

from collections.abc import Sequence

import pandas as pd

from sta_core.imports import one_at_a_time

# Raise this with any change to the features or thumbnails: it is part of their cache's key.
FEATURES_VERSION = 1

HUES = (
    *("red", "orange", "yellow", "lime", "green", "teal"),
    *("cyan", "azure", "blue", "violet", "magenta", "pink"),
)
EDGE_ANGLES = ("0", "22", "45", "67", "90", "112", "135", "157")
REGIONS = (
    *("top left", "top", "top right", "left", "centre", "right"),
    *("bottom left", "bottom", "bottom right"),
)
CO_OCCURRENCE = ("contrast", "homogeneity", "energy", "correlation", "entropy")

COLOUR = (
    *(f"{name} share" for name in (*HUES, "black", "grey", "white")),
    *("saturation", "saturation spread", "brightness", "brightness spread"),
    *("colour variety", "top brightness"),
)
EDGE = (
    *(f"edges at {angle}°" for angle in EDGE_ANGLES),
    *(f"edges {region}" for region in REGIONS),
    *("edge density", "edge strength"),
)
SHAPE = (
    *("area", "wideness", "box filling", "solidity", "roundness"),
    *("left-right symmetry", "top-bottom symmetry"),
)
TEXTURE = (
    *(f"pattern {brighter} of 8" for brighter in range(9)),
    "pattern mixed",
    *(f"{scale} {name}" for scale in ("fine", "coarse") for name in CO_OCCURRENCE),
)
FEATURE_NAMES = (*COLOUR, *EDGE, *SHAPE, *TEXTURE)

PIXEL_SIDE = 12
PIXEL_NAMES = tuple(
    f"pixel_{row}_{column}_{colour}"
    for row in range(PIXEL_SIDE)
    for column in range(PIXEL_SIDE)
    for colour in ("red", "green", "blue")
)

# The block that holds a user's own vector for each picture.
OWN_VECTOR = "picture vector"


def describe_picture(content: bytes) -> tuple[pd.DataFrame, bytes]:
    """The 67 features of a PNG, JPEG or WebP file as one row, and its thumbnail as a PNG."""
    features, thumbnail = measure_picture(content)
    return pd.DataFrame([features], columns=list(FEATURE_NAMES)), thumbnail


def measure_picture(content: bytes, bits: int | None = None) -> tuple[list[float], bytes]:
    """`describe_picture` with the features as a list, in the order of `FEATURE_NAMES`."""
    with one_at_a_time:
        from sta_explorer.tables.encoders.pictures.features import features_of
        from sta_explorer.tables.encoders.pictures.thumbnails import small_picture

    picture, thumbnail = small_picture(content, bits)
    return features_of(picture), thumbnail


def pixels_of(thumbnails: Sequence[bytes]) -> pd.DataFrame:
    from sta_explorer.tables.encoders.pictures.thumbnails import colour_grids

    return pd.DataFrame(colour_grids(thumbnails, PIXEL_SIDE), columns=list(PIXEL_NAMES))
