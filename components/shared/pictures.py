"""Small pictures, as `data:` addresses."""

import base64
import io
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from dash import html
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageOps

from sta_core.arrays import Floats, Ints
from sta_core.imports import one_at_a_time
from sta_core.model.grid import Grid
from sta_explorer.components.shared.palette import SHADES
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.parts import Part

PLANE_PIXELS = 256
MOSAIC_PIXELS = 1600


def picture_address(pixels: NDArray[Any], brightest: float) -> str:
    """A grey picture, dark ink on white."""
    return _address(_grey(pixels, brightest))


def thumbnails_address(data: str, dataset: Dataset, run: str | None) -> str | None:
    """Followed by a row's number, it is that row's thumbnail. Only a run names a part's rows."""
    source = (run and f"runs/{run}") if isinstance(dataset, Part) else f"data/{data}"
    has_pictures = dataset.thumbnails or dataset.image_shape
    return f"api/{source}/thumbnails/" if source and has_pictures else None


def thumbnail(dataset: Dataset, row: int) -> bytes | None:
    """A PNG of a row that is a picture, or whose features are its pixels."""
    if row >= len(dataset.table):
        return None
    if dataset.thumbnails:
        return dataset.thumbnails[row]
    if not dataset.image_shape:
        return None
    pixels = dataset.table.iloc[row][dataset.features(None)].to_numpy(float, na_value=0)
    return _png(_grey(pixels.reshape(dataset.image_shape), pixels.max()))


def png_address(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def mosaic_address(grid: Grid, thumbnails: Mapping[int, bytes]) -> str:
    """A tile for each unit that has a thumbnail, laid out as the grid is."""
    tile = min(64, MOSAIC_PIXELS // max(grid.shape))
    sheet = Image.new("RGBA", (tile * grid.columns, tile * grid.rows))
    for unit, png in thumbnails.items():
        row, column = divmod(unit, grid.columns)
        picture = ImageOps.pad(Image.open(io.BytesIO(png)).convert("RGBA"), (tile, tile))
        sheet.paste(picture, (tile * column, tile * row))
    return _address(np.asarray(sheet))


def ink_address(ink: Floats) -> str:
    """Ink from 0 to 1 as opacity, for the browser to colour."""
    opacity = (255 * np.clip(ink, 0, 1)).astype(np.uint8)
    return _address(np.dstack([np.zeros_like(opacity), opacity]))


def captioned_pictures(pictures: Mapping[str, NDArray[Any]]) -> html.Div:
    """Side by side, on one scale of grey."""
    brightest = max(float(np.nanmax(pixels)) for pixels in pictures.values())
    figures = [
        html.Figure([html.Img(src=picture_address(p, brightest), alt=text), html.Figcaption(text)])
        for text, p in pictures.items()
    ]
    return html.Div(figures, className="pictures")


def plane_address(grid: Grid, values: Floats) -> str:
    """One value a unit, from clear to full colour, so that it suits either theme."""
    shares = (values - values.min()) / (np.ptp(values) or 1)
    units = _unit_at_each_pixel(grid)
    pixels = np.empty((*units.shape, 4), np.uint8)
    pixels[..., :3] = ImageColor.getrgb(SHADES["accent"])
    pixels[..., 3] = np.append(255 * shares, 0)[units]
    return _address(pixels)


@lru_cache(maxsize=16)
def _unit_at_each_pixel(grid: Grid) -> Ints:
    """`n_units` marks a pixel outside every cell."""
    with one_at_a_time:
        from scipy.spatial import KDTree

    low, high = grid.extent
    step = (high - low).max() / PLANE_PIXELS
    axes = (np.arange(start + step / 2, stop, step) for start, stop in zip(low, high, strict=True))
    reach = np.linalg.norm(grid.cell_outline, axis=1).max()
    tree = KDTree(grid.positions)
    units: Ints = tree.query(np.dstack(np.meshgrid(*axes)), distance_upper_bound=reach)[1]
    return units


def _grey(pixels: NDArray[Any], brightest: float) -> NDArray[np.uint8]:
    ink = np.clip(np.nan_to_num(pixels) / (brightest or 1), 0, 1)
    return np.asarray(255 * (1 - ink), np.uint8)


def _png(pixels: NDArray[np.uint8]) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=3)
    return file.getvalue()


def _address(pixels: NDArray[np.uint8]) -> str:
    return png_address(_png(pixels))
