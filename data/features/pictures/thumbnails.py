"""From a picture file of any mode and size to a small upright RGBA picture."""

import io
import struct
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from sta_explorer.data import limits
from sta_explorer.data.errors import InputError

SIDE = 64
_FORMATS = ("PNG", "JPEG", "WEBP")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, struct.error)
_TOO_LARGE = f"The picture has more than the limit of {limits.MAX_PICTURE_PIXELS:,} pixels."


def small_picture(content: bytes) -> tuple[Image.Image, bytes]:
    """The picture within `SIDE` × `SIDE`, and that as a PNG with none of the file's metadata."""
    limits.check_picture_size(len(content))
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as source:
            if source.width * source.height > limits.MAX_PICTURE_PIXELS:
                raise InputError(_TOO_LARGE)
            picture = _shrunk(source)
    except InputError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise InputError("The file is not a PNG, JPEG or WebP picture.") from error
    except _DAMAGE as error:
        raise InputError("The picture is damaged or cut short.") from error
    picture.info.clear()
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3)
    return picture, file.getvalue()


def on_white(picture: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def colour_grids(thumbnails: Sequence[bytes], side: int) -> NDArray[np.uint8]:
    """Each thumbnail on white, stretched to a square: shape (pictures, side × side × 3)."""
    grids = np.empty((len(thumbnails), side * side * 3), np.uint8)
    for grid, thumbnail in zip(grids, thumbnails, strict=True):
        picture = on_white(Image.open(io.BytesIO(thumbnail), formats=["PNG"]))
        grid[:] = np.asarray(picture.resize((side, side), Image.Resampling.BOX)).ravel()
    return grids


def _shrunk(source: Image.Image) -> Image.Image:
    source.draft(None, (2 * SIDE, 2 * SIDE))  # a JPEG then decodes at up to an eighth of its size
    source.load()
    picture = _as_rgba(source)
    picture.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS)
    picture.info = source.info
    with suppress(*_DAMAGE):  # damaged camera data does not spoil the picture
        ImageOps.exif_transpose(picture, in_place=True)
    return picture


def _as_rgba(source: Image.Image) -> Image.Image:
    if not source.mode.startswith("I"):
        return source.convert("RGBA")
    # Pillow would clip 16-bit grey at 255, which turns nearly all of it white.
    levels = np.asarray(source)
    picture = Image.fromarray((levels >> 8).astype(np.uint8)).convert("RGBA")
    if "transparency" in source.info:
        picture.putalpha(Image.fromarray(levels != source.info["transparency"]))
    return picture
