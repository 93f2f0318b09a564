"""From a picture file of any mode and size to a small upright RGBA picture."""

import io
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from sta_explorer.tables import limits
from sta_explorer.tables.errors import InputError

SIDE = 64
_FORMATS = ("PNG", "JPEG", "WEBP")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, struct.error)
_TOO_LARGE = f"The picture has more than the limit of {limits.MAX_PICTURE_PIXELS:,} pixels."


def small_picture(content: bytes, bits: int | None = None) -> tuple[Image.Image, bytes]:
    """The picture within `SIDE` × `SIDE`, and that as a PNG with none of the file's metadata.

    `bits` is how many bits of a 16-bit PNG are in use. Left out, the picture itself tells.
    """
    unused = 16 - (bits or bits_for(deep_brightest(content))) if _is_deep(content) else 0
    with _opened(content) as source:
        picture = _shrunk(source, unused)
    picture.info.clear()
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3)
    return picture, file.getvalue()


def deep_brightest(content: bytes) -> int:
    """The highest level in a 16-bit PNG, and 0 for any other picture."""
    if not _is_deep(content):
        return 0
    with _opened(content) as source:
        if source.mode.startswith("I"):
            return int(np.asarray(source).max())
        # Of colours, Pillow keeps only the upper byte.
        return int(np.asarray(source.convert("RGB")).max()) << 8


def bits_for(brightest: int) -> int:
    return next(bits for bits in (8, 12, 16) if 0 < brightest < 2**bits or bits == 16)


def on_white(picture: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def colour_grids(thumbnails: Sequence[bytes], side: int) -> NDArray[np.uint8]:
    """Each thumbnail on white, stretched to a square: shape (pictures, side × side × 3)."""
    grids = np.empty((len(thumbnails), side * side * 3), np.uint8)
    for grid, thumbnail in zip(grids, thumbnails, strict=True):
        picture = on_white(Image.open(io.BytesIO(thumbnail), formats=["PNG"]))
        grid[:] = np.asarray(picture.resize((side, side), Image.Resampling.BOX)).ravel()
    return grids


def _is_deep(content: bytes) -> bool:
    return content[12:16] == b"IHDR" and content[24:25] == bytes([16])


@contextmanager
def _opened(content: bytes) -> Iterator[Image.Image]:
    limits.check_picture_size(len(content))
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as source:
            if source.width * source.height > limits.MAX_PICTURE_PIXELS:
                raise InputError(_TOO_LARGE)
            yield source
    except InputError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise InputError("The file is not a PNG, JPEG or WebP picture.") from error
    except _DAMAGE as error:
        raise InputError("The picture is damaged or cut short.") from error


def _shrunk(source: Image.Image, unused_bits: int) -> Image.Image:
    source.draft(None, (2 * SIDE, 2 * SIDE))  # a JPEG then decodes at up to an eighth of its size
    source.load()
    picture = _as_rgba(source, unused_bits)
    picture.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS)
    picture.info = source.info
    with suppress(*_DAMAGE):  # damaged camera data does not spoil the picture
        ImageOps.exif_transpose(picture, in_place=True)
    return picture


def _as_rgba(source: Image.Image, unused_bits: int) -> Image.Image:
    if not source.mode.startswith("I"):
        brighter = [min(255, level << unused_bits) for level in range(256)]
        picture = source.convert("RGBA")
        return picture.point([*brighter * 3, *range(256)]) if unused_bits else picture
    # Pillow would clip 16-bit grey at 255, which turns nearly all of it white.
    levels = np.asarray(source)
    picture = Image.fromarray((levels >> (8 - unused_bits)).astype(np.uint8)).convert("RGBA")
    if "transparency" in source.info:
        picture.putalpha(Image.fromarray(levels != source.info["transparency"]))
    return picture
