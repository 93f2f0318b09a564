"""How much each column counts, so that no kind of column swamps another."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from sta_core.model.scaling import discrete_weights
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.base import ColumnEncoding
from sta_explorer.tables.encoders.numbers import NumberEncoding
from sta_explorer.tables.schema import Kind

Encodings = list[ColumnEncoding]
Spread = Callable[[Encodings], float]

# Beside a vector, another column varies at most this share as much as the whole vector.
SHARE_BESIDE_A_BLOCK = 0.1


def with_weights(encodings: Encodings, dataset: Dataset, spread: Spread) -> Encodings:
    if dataset.image_shape is not None:
        return encodings
    texts = [e for e in encodings if Kind.text in e.reads]
    others = [e for e in encodings if Kind.text not in e.reads]
    if blocks := _blocks(others, dataset.blocks.values()):
        others = _around_blocks(blocks, others, spread)
    else:
        others = _weighted(_on_one_scale(others) if dataset.shared_scale else others)
    return _balanced([texts, others], spread)


def _numbers(encodings: Encodings) -> dict[str, NumberEncoding]:
    return {e.name: e for e in encodings if isinstance(e, NumberEncoding) and e.kind == "number"}


def _on_one_scale(encodings: Encodings) -> Encodings:
    """Divide every number by the widest range, which keeps the distances between vectors."""
    numbers = _numbers(encodings)
    widest = max((e.extent for e in numbers.values()), default=0.0)
    shared = {"span": widest or 1.0, "two_valued": False}
    return [e.model_copy(update=shared) if e.name in numbers else e for e in encodings]


def _weighted(encodings: Encodings) -> Encodings:
    discrete = [not isinstance(e, NumberEncoding) or e.two_valued for e in encodings]
    weights = discrete_weights(np.array(discrete, dtype=bool)).tolist()
    return [
        encoding if weight == 1 else encoding.model_copy(update={"weight": weight})
        for encoding, weight in zip(encodings, weights, strict=True)
    ]


def _blocks(encodings: Encodings, declared: Iterable[Sequence[str]]) -> list[Encodings]:
    numbers: dict[str, ColumnEncoding] = {**_numbers(encodings)}
    found = ([numbers[name] for name in names if name in numbers] for names in declared)
    return [block for block in found if len(block) > 1]


def _around_blocks(blocks: list[Encodings], encodings: Encodings, spread: Spread) -> Encodings:
    """Each vector on a scale of its own, and the other columns turned down if they outweigh one."""
    inside = {encoding.name for block in blocks for encoding in block}
    rest = _weighted([encoding for encoding in encodings if encoding.name not in inside])
    vectors = _balanced([_on_one_scale(block) for block in blocks], spread)
    if not rest:
        return vectors
    most = spread(vectors) * np.sqrt(min(1, SHARE_BESIDE_A_BLOCK * len(rest)) / len(blocks))
    found = spread(rest)
    return [*vectors, *(_turned_down(rest, most / found) if found > most > 0 else rest)]


def _balanced(sides: list[Encodings], spread: Spread) -> Encodings:
    """Turn down the sides that vary more, until all vary equally."""
    sides = [side for side in sides if side]
    if len(sides) == 1:
        return sides[0]
    spreads = [spread(side) for side in sides]
    least = min(filter(None, spreads), default=0.0)
    return [
        encoding
        for side, found in zip(sides, spreads, strict=True)
        for encoding in (_turned_down(side, least / found) if found else side)
    ]


def _turned_down(encodings: Encodings, factor: float) -> Encodings:
    return [e.model_copy(update={"weight": e.weight * float(factor)}) for e in encodings]
