"""The 21 colour, 19 edge, 7 shape and 20 texture features, in the order of their names."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.feature import canny, graycomatrix, graycoprops, local_binary_pattern
from skimage.measure import perimeter

from sta_explorer.tables.encoders.pictures import CO_OCCURRENCE, EDGE_ANGLES, HUES
from sta_explorer.tables.encoders.pictures.thumbnails import SIDE, on_white

Mask = NDArray[np.bool_]
Pixels = NDArray[Any]

_SHORTEST_SIDE = 8
# Out of 255: how far a colour may be from the backdrop's and still belong to it.
_BACKDROP_TOLERANCE = 16
_PLAIN_BORDER_SHARE = 0.75
# Below this saturation or brightness, a pixel's hue is noise.
_LEAST_COLOUR = 0.2
_GREY_LEVELS = 16
_CO_OCCURRENCE_STEPS = (1, 4)


def features_of(picture: Image.Image) -> list[float]:
    """Measure an RGBA picture, scaled so that its longer side is `SIDE`."""
    width, height = (max(round(n * SIDE / max(picture.size)), _SHORTEST_SIDE) for n in picture.size)
    picture = picture.resize((width, height), Image.Resampling.BILINEAR)
    flat = on_white(picture)
    rgb, grey = np.asarray(flat), np.asarray(flat.convert("L"))
    subject = _subject(np.asarray(picture)[..., 3], rgb)
    features = [
        *_colour(np.asarray(flat.convert("HSV")) / 255, rgb, subject),
        *_edges(grey / 255),
        *_shape(subject),
        *_texture(grey, subject),
    ]
    rounded: list[float] = np.round(features, 5).tolist()
    return rounded


def _subject(alpha: Pixels, rgb: Pixels) -> Mask:
    """What is opaque; or else what a plain backdrop surrounds; or else the whole picture."""
    opaque: Mask = alpha >= 128
    if opaque.any() and not opaque.all():
        return opaque
    border = np.concatenate([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]])
    backdrop = np.median(border, axis=0)
    plain_share = np.mean(np.abs(border - backdrop).max(axis=1) <= _BACKDROP_TOLERANCE)
    differs = np.abs(rgb - backdrop).max(axis=2) > _BACKDROP_TOLERANCE
    if plain_share < _PLAIN_BORDER_SHARE or not differs.any():
        return np.ones_like(opaque)
    return np.asarray(ndimage.binary_fill_holes(differs))


def _colour(hsv: Pixels, rgb: Pixels, subject: Mask) -> list[float]:
    hue, saturation, brightness = hsv[subject].T
    hue_bins = np.rint(hue * len(HUES)).astype(int) % len(HUES)
    grey_bins = len(HUES) + np.digitize(brightness, [0.35, 0.8])
    is_coloured = np.minimum(saturation, brightness) >= _LEAST_COLOUR
    shares = _shares(np.where(is_coloured, hue_bins, grey_bins), len(HUES) + 3)
    palette = _shares((rgb[subject] // 64) @ np.array([16, 4, 1]), 64)
    palette = palette[palette > 0]
    # The subject's pixels are in reading order, so its top half comes first.
    top = brightness[: (len(brightness) + 1) // 2]
    return [
        *shares,
        *(saturation.mean(), saturation.std(), brightness.mean(), brightness.std()),
        float(palette @ np.log2(1 / palette)),
        top.mean() - brightness.mean(),
    ]


def _edges(grey: Pixels) -> list[float]:
    down, across = ndimage.sobel(grey, 0), ndimage.sobel(grey, 1)
    strength = np.hypot(down, across) / 4
    # An edge runs across its gradient. 0° is level, and angles turn anticlockwise.
    turns = np.arctan2(across, down) / np.pi
    directions = np.rint(turns * len(EDGE_ANGLES)).astype(int) % len(EDGE_ANGLES)
    edges = canny(grey, sigma=1, low_threshold=0.1, high_threshold=0.2, mode="nearest")
    regions = (cell for band in np.array_split(edges, 3) for cell in np.array_split(band, 3, 1))
    return [
        *_shares(directions.ravel(), len(EDGE_ANGLES), strength.ravel()),
        *(cell.mean() for cell in regions),
        edges.mean(),
        strength.mean(),
    ]


def _shape(subject: Mask) -> list[float]:
    box = subject[ndimage.find_objects(subject.view(np.uint8))[0]]
    (height, width), area = box.shape, box.sum()
    return [
        subject.mean(),
        width / (width + height),
        box.mean(),
        area / _hull_area(box),
        min(1.0, 4 * np.pi * area / max(perimeter(box), 1) ** 2),
        (box & box[:, ::-1]).sum() / area,
        (box & box[::-1]).sum() / area,
    ]


def _hull_area(box: Mask) -> float:
    """From the corners of each row's two end pixels: far quicker than drawing the hull."""
    rows = np.flatnonzero(box.any(axis=1))
    ends = box[rows].argmax(axis=1), box.shape[1] - box[rows, ::-1].argmax(axis=1)
    corners = [np.column_stack([rows + below, end]) for end in ends for below in (0, 1)]
    return float(ConvexHull(np.concatenate(corners)).volume)


def _texture(grey: Pixels, subject: Mask) -> list[float]:
    patterns = local_binary_pattern(grey, 8, 1, "uniform")[subject].astype(int)
    levels = grey // (256 // _GREY_LEVELS)
    pairs = graycomatrix(levels, _CO_OCCURRENCE_STEPS, [0, np.pi / 2], _GREY_LEVELS, symmetric=True)
    pairs = pairs.sum(axis=3, keepdims=True)
    figures = np.hstack([graycoprops(pairs, name) for name in CO_OCCURRENCE])
    return [*_shares(patterns, 10), *figures.ravel()]


def _shares(bins: Pixels, count: int, weights: Pixels | None = None) -> Pixels:
    totals = np.bincount(bins, weights, minlength=count)
    shares: Pixels = totals / max(totals.sum(), 1e-6)
    return shares
