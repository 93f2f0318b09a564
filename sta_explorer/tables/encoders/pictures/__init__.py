"""What a picture looks like, in numbers. Pillow and scikit-image load with the first picture."""

from collections.abc import Sequence

import pandas as pd

from sta_core.imports import one_at_a_time
from sta_explorer.tables.encoders.pictures.names import FEATURE_NAMES, PIXEL_NAMES, PIXEL_SIDE

__all__ = ["FEATURE_NAMES", "describe_picture", "measure_picture", "pixels_of"]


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
