"""What every figure for print shares: fonts, users' text, and the file."""

import io
import logging
import textwrap
import unicodedata
import warnings
from typing import Any

import matplotlib as mpl
import matplotlib_fontja  # noqa: F401  Registers IPAexGothic, for machines with no Japanese font.
import regex
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

DOTS_PER_INCH = 300
# Each letter comes from the first of these that has it.
_FONTS = (
    *("Arial", "Liberation Sans", "DejaVu Sans", "IPAexGothic", "Noto Sans CJK JP"),
    *("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"),
)

STYLE: Any = {
    "font.family": [name for name in _FONTS if name in fontManager.get_font_names()],
    "font.size": 9,
    "text.parse_math": False,  # A name with two dollar signs is not a formula.
    "svg.fonttype": "none",  # Text stays editable, and journals refuse Type 3 fonts.
    "pdf.fonttype": 42,
}
mpl.rcParams.update(STYLE)
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # A fallback has no bold.
warnings.filterwarnings("ignore", "Glyph .* missing from")


def printable(text: str, width: int = 60, lines: int = 1) -> str:
    """Without the characters that XML forbids, wrapped to `width` Latin letters and cut short."""
    text = " ".join(regex.sub(r"[\p{Cc}\p{Cs}\uFFFE\uFFFF]", " ", text).split())
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    width = max(2, round(width / (1 + wide / max(len(text), 1))))
    wrapped = textwrap.wrap(text, width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [" ".join(wrapped[lines - 1 :])[: width - 1].rstrip() + "…"]
    return "\n".join(wrapped)


def image_bytes(figure: Figure, kind: str) -> bytes:
    """`kind` is `png`, `svg` or `pdf`."""
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=DOTS_PER_INCH, bbox_inches="tight", facecolor="white")
    return file.getvalue()
