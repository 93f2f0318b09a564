"""What every method gives back."""

from collections.abc import Callable
from dataclasses import dataclass

from sta_core.arrays import Floats
from sta_core.fitting.recipe import Recipe
from sta_core.model.rows import Rows


@dataclass(frozen=True, eq=False)
class Fitted:
    """`place` turns values into (x, y). `positions` are the fitted rows', if fitting gave them."""

    place: Callable[[Floats], Floats] | None = None
    positions: Floats | None = None


Fit = Callable[[Rows, Recipe], Fitted]
