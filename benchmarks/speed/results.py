"""What a benchmark reports, and the clock that it uses."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

HEADER = "| Work | Ours | Beside | Ratio | Target | Result |\n" + "|---" * 6 + "|"


@dataclass(frozen=True)
class Result:
    """One line of the table. `ours` and `beside` give the figures that `ratio` comes from."""

    work: str
    ours: str
    beside: str
    ratio: float
    target: str
    met: bool

    def line(self) -> str:
        verdict = "met" if self.met else "**missed**"
        cells = self.work, self.ours, self.beside, f"{self.ratio:.3f}", self.target, verdict
        return f"| {' | '.join(cells)} |"


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The median wall-clock seconds of `repeats` calls, and what the last one returned."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        value = work()
        seconds.append(time.perf_counter() - began)
    return sorted(seconds)[repeats // 2], value
