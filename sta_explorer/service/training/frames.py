"""The binary messages that a browser plays. `assets/state/stream.js` reads them.

A message is a little-endian uint32 (the header's size), a JSON header, then the arrays that the
header lists. Each part is padded to four bytes, so that a browser can view it without a copy.
Message 0 of a run is its scene: what no frame changes. Frames follow from 1.
"""

import base64
import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sta_core.fitting.recipe import Recipe
from sta_core.measures.quality import chance
from sta_core.model.grid import Grid
from sta_core.model.trained_map import Placement
from sta_explorer.service.training.training_data import Outcome, TrainingData, drawn_rows
from sta_explorer.tables.dataset import Classes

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


def ground_message(
    grid: Grid,
    labels: NDArray[Any],
    is_held_out: NDArray[np.bool_],
    numbers: NDArray[Any] | None,
    header: Mapping[str, object] | None = None,
    **more: NDArray[Any],
) -> bytes:
    """`Ground` of `assets/types.d.ts`, from values in table order."""
    rows = drawn_rows(len(labels))
    return pack(
        {"grid": grid.shape, "hexagonal": grid.hexagonal, "extent": grid.extent.tolist()}
        | dict(header or {}),
        centres=grid.positions,
        outline=grid.cell_outline.astype(np.float32),
        rows=rows.astype(np.uint32),
        labels=labels[rows].astype(np.int16),
        is_held_out=is_held_out[rows].astype(np.uint8),
        **({} if numbers is None else {"numbers": numbers[rows].astype(np.float32)}),
        **more,
    )


def placed_arrays(placement: Placement, rows: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """`Placed` of `assets/types.d.ts`."""
    number = placement.number
    return {
        "units": placement.unit[rows].astype(np.uint16),
        "positions": placement.position[rows],
        "predicted": placement.predicted[rows].astype(np.int16),
        **({} if number is None else {"predicted_numbers": number[rows].astype(np.float32)}),
    }


def scene_message(
    data: TrainingData, recipe: Recipe, classes: Classes, labels: NDArray[np.int32]
) -> bytes:
    n_train = len(data.train)
    steps = recipe.total_steps(n_train)
    header = {
        "kappa": recipe.kappa,
        "class_names": list(classes.names),
        "row_count": len(data.is_held_out),
        "held_out_count": len(data.held_out),
        "steps": steps,
        "epochs": steps * recipe.batch_size(n_train) / n_train,
        "frame_count": len(frame_steps(data, recipe)),
        "chance": chance(data.train, data.held_out),
    }
    space = _space(data, recipe.grid) if data.train.values.shape[1] == DRAWABLE_FEATURES else {}
    return ground_message(recipe.grid, labels, data.is_held_out, classes.numbers, header, **space)


def frame_message(step: int, outcome: Outcome, drawn: NDArray[np.int64]) -> bytes:
    grid, prototypes, placement = outcome.map.grid, outcome.map.prototypes, outcome.placement
    return pack(
        {"step": step, "measured_rows": len(placement.unit), **outcome.measures},
        **placed_arrays(placement, drawn),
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
