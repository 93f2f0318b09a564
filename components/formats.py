"""Values and pictures as people read them."""

import base64
import io
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image


def readable(value: Any, digits: int = 6) -> str:
    if pd.isna(value):
        return "missing"
    if isinstance(value, Real) and not isinstance(value, Integral):
        whole_digits = len(f"{abs(float(value)):.0f}")
        return f"{float(value):.{min(max(digits, whole_digits), 15)}g}"
    return str(value)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def picture_address(pixels: NDArray[Any], brightest: float) -> str:
    """A grey picture, dark ink on white, as a `data:` address."""
    ink = np.clip(pixels / brightest, 0, 1)
    file = io.BytesIO()
    Image.fromarray((255 * (1 - ink)).astype(np.uint8)).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
