"""How much each column counts, so that no kind of column swamps another."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.encodings import CategoryEncoding, NumberEncoding
from sta_explorer.tables.encoders.meaning.encoding import MeaningEncoding
from sta_explorer.tables.encoders.text_encoding import TextEncoding

Encoding = NumberEncoding | CategoryEncoding | TextEncoding | MeaningEncoding
Spread = Callable[[list[Encoding]], float]

# At full weight a 0/1 column has several times the variance of a measurement scaled to [0, 1].
CATEGORY_WEIGHT = 0.25
# Beside a vector, another column varies at most this share as much as the whole vector.
SHARE_BESIDE_A_BLOCK = 0.1


def with_weights(
    texts: list[Encoding], others: list[Encoding], dataset: Dataset, spread: Spread
) -> list[Encoding]:
    if blocks := _blocks(others, dataset.blocks.values()):
        others = _around_blocks(blocks, others, spread)
    else:
        others = _weighted(_on_one_scale(others) if dataset.shared_scale else others)
    return _balanced([texts, others], spread)


def _on_one_scale(encodings: list[Encoding]) -> list[Encoding]:
    """Divide every number by the widest range, which keeps the distances between vectors."""
    widest = max((e.high - e.low for e in encodings if e.kind == "number"), default=0.0)
    shared = {"span": widest or 1.0, "two_valued": False}
    return [e.model_copy(update=shared) if e.kind == "number" else e for e in encodings]


def _weighted(encodings: list[Encoding]) -> list[Encoding]:
    """Turn down categories and 0/1 columns, if there are measurements for them to swamp."""
    discrete = [not isinstance(e, NumberEncoding) or e.two_valued for e in encodings]
    if all(discrete):
        return encodings
    return [
        encoding.model_copy(update={"weight": CATEGORY_WEIGHT}) if is_discrete else encoding
        for encoding, is_discrete in zip(encodings, discrete, strict=True)
    ]


def _blocks(encodings: list[Encoding], declared: Iterable[Sequence[str]]) -> list[list[Encoding]]:
    numbers: dict[str, Encoding] = {e.name: e for e in encodings if e.kind == "number"}
    found = ([numbers[name] for name in names if name in numbers] for names in declared)
    return [block for block in found if len(block) > 1]


def _around_blocks(
    blocks: list[list[Encoding]], encodings: list[Encoding], spread: Spread
) -> list[Encoding]:
    """Each vector on a scale of its own, and the other columns turned down if they outweigh one."""
    inside = {encoding.name for block in blocks for encoding in block}
    rest = _weighted([encoding for encoding in encodings if encoding.name not in inside])
    vectors = _balanced([_on_one_scale(block) for block in blocks], spread)
    if not rest:
        return vectors
    most = spread(vectors) * np.sqrt(min(1, SHARE_BESIDE_A_BLOCK * len(rest)) / len(blocks))
    found = spread(rest)
    return [*vectors, *(_turned_down(rest, most / found) if found > most > 0 else rest)]


def _balanced(sides: list[list[Encoding]], spread: Spread) -> list[Encoding]:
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


def _turned_down(encodings: list[Encoding], factor: float) -> list[Encoding]:
    return [e.model_copy(update={"weight": e.weight * float(factor)}) for e in encodings]
