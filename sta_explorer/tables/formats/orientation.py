"""Tables with a sample in each column, as omics and spectroscopy write them."""

import re
from collections import Counter
from collections.abc import Iterable
from statistics import median

from sta_explorer.tables import limits
from sta_explorer.tables.cells import listing
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.grid import Grid, grid_of
from sta_explorer.tables.formats.header import Row, is_lone, is_word
from sta_explorer.tables.formats.numbers import looks_numeric
from sta_explorer.tables.lab_values import is_unit

CLASS_NAME = re.compile(
    r"(?i)[#!]?(sample[ _.]?)?(class(es)?|labels?|groups?|condition|treatment|status|diagnosis"
    r"|phenotype|disease|outcome|(cell[ _.]?|sub)?type|tissue|species|target|category)"
)
FEATURE_HEADING = re.compile(
    r"(?i)(gene|probe(set)?|protein|transcript|metabolite|otu|asv)[ _.]?(id|name|symbol)?|id_ref"
)
_ABOUT_COLUMNS = re.compile(
    r"(?i)units?|einheit|unité|int(eger)?\d*|float\d*|double|real|num(ber|eric)|str(ing)?"
    r"|continuous|discrete|min|max|mean|sd|count|percent"
)
_DEEPEST_CLASS_ROW = 8
_FEWEST_SAMPLES, _FEWEST_WITHOUT_A_NAME = 4, 8


def class_row(top: list[list[str]]) -> str | None:
    """The name of a row that gives each column a class, above rows that are named numbers."""
    rows = _full_rows(top)
    if len(rows) < 4:
        return None
    body = [row for row in rows[1:] if _is_numbers(row[1:])]
    if 2 * len(body) < len(rows) or 1.1 * len({row[0] for row in body}) < len(body):
        return None
    described = {0, *_word_columns(body)}
    samples = [j for j in range(len(rows[0])) if j not in described]
    if len(samples) < max(_FEWEST_SAMPLES, len(described)):
        return None
    ids, *_ = candidates = [[row[j] for j in samples] for row in rows[:_DEEPEST_CLASS_ROW]]
    later = [[row[j] for j in samples] for row in body[len(body) // 2 :][:10]]
    found = [
        row[0].strip()
        for row, cells in zip(rows, candidates, strict=False)
        if _gives_classes(row[0].strip(), cells, ids, later)
    ]
    return next(filter(CLASS_NAME.fullmatch, found), found[0] if found else None)


def turned(rows: Iterable[Row], header: bool | None, notes: list[str]) -> tuple[Grid, bool]:
    """The grid with a row for each column, and whether its first column names the samples."""
    kept: list[Row] = []
    for row in rows:
        if not is_lone(row[1]):
            kept.append(row)
            if len(kept) > limits.MAX_COLUMNS:
                raise InputError(
                    f"With samples in columns, the table has more than the limit of "
                    f"{limits.MAX_COLUMNS:,} features. Keep those that vary most."
                )
            limits.check_shape(len(row[1]), len(kept))
    if not kept:
        raise InputError("The file has no columns of samples.")
    top = _full_rows([cells for _, cells in kept[:60]])
    start = next(
        (i for i, (_, cells) in enumerate(kept) if cells[-len(top[0]) + 1 :] == top[0][1:]), 0
    )
    # Packing checks each row's length.
    grid = grid_of(["cell"] * len(top[0]), [(kept[start][0], top[0]), *kept[start + 1 :]])
    columns = [column.to_pylist() for column in grid.columns()]
    has_ids = not looks_numeric(top[0][0]) and not (
        top[0][0] and _is_numbers(top[0][1:], ids=False)
    )
    has_names = not looks_numeric(top[0][0]) if header is None else header
    names = columns[0] if has_names else [""] * len(columns[0])
    if has_ids and (not names[0].strip() or FEATURE_HEADING.fullmatch(names[0])):
        names[0] = "sample"
    described = _word_columns([row for row in top[1:] if _is_numbers(row[1:])])
    samples = [cells for j, cells in enumerate(columns) if j >= has_names and j not in described]
    samples = [cells for cells in samples if any(cells)]
    notes.append(f"Took each of {len(samples):,} columns as a sample, and each row as a feature.")
    if described:
        notes.append(
            f"Left out the columns of words: {listing([top[0][j] for j in described], 5)}."
        )
    return grid_of(names, enumerate(samples, start=1)), has_ids


def _full_rows(top: list[list[str]]) -> list[list[str]]:
    """The rows as wide as the table. R leaves the corner out of the first one."""
    rows = [row for row in top if not is_lone(row)]
    if not rows:
        return []
    width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    rows = [
        row for row in rows if len(row) >= width - 1 and 2 * sum(map(bool, row)) >= width
    ] or rows
    first = ["", *rows[0]] if len(rows[0]) == width - 1 else rows[0]
    return [row[:width] for row in (first, *rows[1:]) if len(row) >= width] or [first]


def _is_numbers(cells: list[str], *, ids: bool = True) -> bool:
    """With `ids=False`, whole numbers that all differ are taken for names."""
    cells = cells[:30]
    if not ids and all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells):
        return False
    return 2 * sum(map(is_word, cells)) < len(cells)


def _word_columns(body: list[list[str]]) -> list[int]:
    """Among the first and last columns, those of words. The very first is not counted."""
    width = len(body[0]) if body else 0
    edges = sorted({*range(1, min(width, 20)), *range(max(1, width - 20), width)})
    return [j for j in edges if 2 * sum(is_word(row[j]) for row in body[:10]) > len(body[:10])]


def _gives_classes(name: str, cells: list[str], ids: list[str], later: list[list[str]]) -> bool:
    """A few values that repeat, where a row of units, types or subheadings is not likelier."""
    counts = Counter(cell.strip() for cell in cells if cell.strip())
    if not 2 <= len(counts) <= counts.total() / 2 or counts.total() < 0.75 * len(cells):
        return False
    are_words = all(map(is_word, counts))
    if any(map(_ABOUT_COLUMNS.fullmatch, counts)):
        return False
    variety = median(len(set(row)) for row in later)
    if CLASS_NAME.fullmatch(name):
        return are_words or variety > 1.5 * len(counts)
    is_named = is_word(name) and not _ABOUT_COLUMNS.fullmatch(name)
    has_units = any(is_unit(cell.strip("([])")) and cell not in ("M", "S", "W") for cell in counts)
    has_ids = len(set(ids)) == len(ids) >= _FEWEST_WITHOUT_A_NAME
    # Small codes above measurements that all differ cannot be one more sample.
    are_measured = variety > 0.8 * len(cells) and not any("".join(r).isdecimal() for r in later)
    are_codes = set(counts) <= set("0123") and min(counts.values()) > len(cells) / 8
    are_classes = (are_words and not has_units) or (are_codes and are_measured)
    return are_classes and is_named and has_ids and median(counts.values()) >= 3
