"""The names of the 67 features, which people read in tables and descriptions."""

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
