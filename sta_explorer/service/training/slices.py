"""What a worker does: take a state a fraction of a second further.

Workers hold no truth. They keep only a cache of training data, and say when it lacks something.
"""

import threading
import time
from dataclasses import dataclass, field

from cachetools import LRUCache

from sta_core.fitting.recipe import Recipe
from sta_core.fitting.training import DivergedError, TrainingState, advance, start, train
from sta_explorer.service.training.frames import frame_message, frame_steps
from sta_explorer.service.training.training_data import Outcome, TrainingData
from sta_explorer.tables.errors import InputError

STEPS_BETWEEN_CLOCK_CHECKS = 10
CACHE_BYTES = 512 * 2**20


# Data that is larger than the whole cache still gets to be there alone.
_data_cache: LRUCache[str, TrainingData] = LRUCache(
    CACHE_BYTES, getsizeof=lambda data: min(data.nbytes, CACHE_BYTES)
)
_cache_lock = threading.Lock()  # A Dask worker may have several threads.


@dataclass(frozen=True)
class SliceRequest:
    data_key: str
    recipe: Recipe
    state: TrainingState | None
    seconds: float
    is_live: bool = True


@dataclass
class SliceResult:
    state: TrainingState
    frames: dict[int, bytes] = field(default_factory=dict)
    latest: Outcome | None = None
    """Of the last frame: measured on every row when `finished`, and on the sample before."""
    finished: bool = False


def empty_cache() -> None:
    with _cache_lock:
        _data_cache.clear()


def train_slice(request: SliceRequest, data: TrainingData | None = None) -> SliceResult | None:
    """Train until the time is up. `None` means: ask again, with the data."""
    with _cache_lock:
        if data is not None:
            _data_cache[request.data_key] = data
        elif (data := _data_cache.get(request.data_key)) is None:
            return None

    deadline = time.monotonic() + request.seconds
    total = request.recipe.total_steps(len(data.train))
    stops = frame_steps(data, request.recipe) if request.is_live else [total]
    result = SliceResult(request.state or start(data.train, request.recipe))
    if request.state is None and request.is_live:
        _take_frame(result, data, stops)
    while not result.finished:
        to_next_frame = next(s for s in stops if s > result.state.step) - result.state.step
        # A slice that is late already takes one step, since a run must move.
        steps = min(to_next_frame, STEPS_BETWEEN_CLOCK_CHECKS if time.monotonic() < deadline else 1)
        result.state = advance(result.state, data.train, request.recipe, steps)
        if steps == to_next_frame:
            _take_frame(result, data, stops)
        if time.monotonic() >= deadline:
            break
    return result


def train_whole(data: TrainingData, recipe: Recipe) -> Outcome:
    try:
        return data.outcome(train(data.train, recipe))
    except DivergedError as error:
        raise InputError(str(error)) from None


def _take_frame(result: SliceResult, data: TrainingData, stops: list[int]) -> None:
    step = result.state.step
    result.finished = step == stops[-1]
    measured = data if result.finished else data.sample
    result.latest = measured.outcome(result.state)
    result.frames[stops.index(step) + 1] = frame_message(step, result.latest, measured.drawn)
