"""The binary messages that a browser plays. `assets/state/stream.js` reads them.

A message is a little-endian uint32 (the header's size), a JSON header, then the arrays that the
header lists. Each part is padded to four bytes, so that a browser can view it without a copy.
Message 0 of a run is its scene: what no frame changes. Frames follow from 1.
"""

import base64
import json
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.grid import Grid
from sta_core.measures import chance
from sta_core.recipe import Recipe
from sta_explorer.service.results.geometry import cells_arrays, cells_header
from sta_explorer.service.training.training_data import Outcome, TrainingData

# A stored, unfinished run counts on these when it goes on.
FRAMES_PER_RUN = 60
# Past this many rows × units, that many cost as much as the training, and a browser skips most.
MOST_CHEAP_FRAME_WORK = 100_000
COSTLY_FRAMES_PER_RUN = 30
DRAWABLE_FEATURES = 3


def frame_steps(data: TrainingData, recipe: Recipe) -> list[int]:
    """The steps after which frames are taken, from the start to the finished map."""
    is_cheap = len(data.is_held_out) * recipe.grid.n_units <= MOST_CHEAP_FRAME_WORK
    count = FRAMES_PER_RUN if is_cheap else COSTLY_FRAMES_PER_RUN
    total = recipe.total_steps(len(data.train))
    # A long run can afford more, and must show that it is moving.
    count = min(max(count, total // 50), FRAMES_PER_RUN)
    return sorted({total * index // count for index in range(count + 1)})


def pack(header: Mapping[str, object], **arrays: NDArray[Any]) -> bytes:
    listing = [[name, array.dtype.name, array.size] for name, array in arrays.items()]
    text = json.dumps({**header, "arrays": listing}, allow_nan=False).encode()
    parts = [_padded(text), *(_padded(array.tobytes()) for array in arrays.values())]
    return struct.pack("<I", len(parts[0])) + b"".join(parts)


def as_text(*messages: bytes) -> str:
    """For messages that travel inside a page."""
    return base64.b64encode(b"".join(messages)).decode()


def unpack(stream: bytes) -> list[dict[str, Any]]:
    messages, offset = [], 0
    while offset < len(stream):
        (size,) = struct.unpack_from("<I", stream, offset)
        message = json.loads(stream[offset + 4 : offset + 4 + size])
        offset += 4 + size
        for name, dtype, length in message.pop("arrays"):
            message[name] = np.frombuffer(stream, dtype, length, offset)
            offset += message[name].nbytes + -message[name].nbytes % 4
        messages.append(message)
    return messages


def scene_message(
    data: TrainingData, recipe: Recipe, class_names: Sequence[str], labels: NDArray[np.int32]
) -> bytes:
    n_train = len(data.train)
    steps = recipe.total_steps(n_train)
    header = {
        **cells_header(recipe.grid),
        "kappa": recipe.kappa,
        "class_names": list(class_names),
        "row_count": len(data.is_held_out),
        "held_out_count": len(data.held_out),
        "steps": steps,
        "epochs": steps * recipe.batch_size(n_train) / n_train,
        "frame_count": len(frame_steps(data, recipe)),
        "chance": chance(data.train, data.held_out),
    }
    return pack(
        header,
        rows=data.drawn.astype(np.uint32),
        is_held_out=data.is_held_out[data.drawn].astype(np.uint8),
        labels=labels[data.drawn].astype(np.int16),
        **cells_arrays(recipe.grid),
        **(_space(data, recipe.grid) if data.train.values.shape[1] == DRAWABLE_FEATURES else {}),
    )


def frame_message(step: int, outcome: Outcome, drawn: NDArray[np.int64]) -> bytes:
    grid, prototypes, placement = outcome.map.grid, outcome.map.prototypes, outcome.placement
    return pack(
        {"step": step, "measured_rows": len(placement.unit), **outcome.measures},
        units=placement.unit[drawn].astype(np.uint16),
        positions=placement.position[drawn],
        predicted=placement.predicted[drawn].astype(np.int16),
        hits=np.bincount(placement.unit, minlength=grid.n_units).astype(np.uint32),
        u_matrix=outcome.map.u_matrix().astype(np.float32),
        unit_classes=outcome.map.unit_classes().astype(np.int16),
        **({"prototypes": prototypes} if prototypes.shape[1] == DRAWABLE_FEATURES else {}),
    )


def _space(data: TrainingData, grid: Grid) -> dict[str, NDArray[Any]]:
    """The live rows' values, and the pairs of units to join, for drawing the grid among them."""
    sample = data.sample
    return {
        "values": sample.in_table_order(sample.train.values, sample.held_out.values),
        "links": np.column_stack(grid.side_pairs()).astype(np.uint16),
    }


def _padded(part: bytes) -> bytes:
    return part + b" " * (-len(part) % 4)
