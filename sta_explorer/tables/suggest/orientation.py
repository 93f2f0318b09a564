"""Tables with a sample in each column, as omics and spectroscopy write them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import chain, islice
from statistics import median

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sta_explorer.tables import limits
from sta_explorer.tables.cells import listing
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats.options import Reading, reading_answer
from sta_explorer.tables.schema import Question
from sta_explorer.tables.suggest.header import is_word
from sta_explorer.tables.table import Table
from sta_explorer.tables.text_table import Row, TextTable, chunk_of, is_lone, top_rows
from sta_explorer.tables.written_numbers import is_unit, looks_numeric, parse_numbers

CLASS_NAME = re.compile(
    r"(?i)[#!]?(sample[ _.]?)?(class(es)?|labels?|groups?|condition|treatment|status|diagnosis"
    r"|phenotype|disease|outcome|(cell[ _.]?|sub)?type|tissue|species|target|category)"
)
_FEATURE_HEADING = re.compile(
    r"(?i)#?(gene|probe(set)?|protein|transcript|metabolite|otu|asv)[ _.]?(id|name|symbol)?s?"
    r"|id_ref"
)
_ABOUT_COLUMNS = re.compile(
    r"(?i)units?|einheit|unité|int(eger)?\d*|float\d*|double|real|num(ber|eric)|str(ing)?"
    r"|continuous|discrete|min|max|mean|sd|count|percent"
)
BY_ROWS = reading_answer("Each row is a sample", "samples_in", "rows")
TOP_ROWS = 60
_DEEPEST_CLASS_ROW = 8
_EDGE_COLUMNS = 500
_FEWEST_SAMPLES, _FEWEST_WITHOUT_A_NAME = 4, 8
# On a log scale: a sample is seldom five times from the others, nor a whole set of them ten times.
_FAR, _ANOTHER_MEASURE = 1.5, 2.3
_TIMES_THE_USUAL = 3
# One less a correlation. Genes rank alike in every sample, and otherwise by their length.
_UNRELATED = 0.4
_MOST_COMPARED = 2_000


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


def turned(rows: Iterable[Row], options: Reading) -> tuple[TextTable, bool, list[str]]:
    """A row for each column; whether the first cell of each names it; and the columns left out."""
    rest = (row for row in rows if not is_lone(row[1]))
    if not (head := top_rows(rest, TOP_ROWS)):
        raise InputError("The file has no columns of samples.")
    ids, *below = _full_rows([cells for _, cells in head])
    start = next((i for i, (_, cells) in enumerate(head) if cells[-len(ids) + 1 :] == ids[1:]), 0)
    ids = [name.strip() for name in ids]
    lines = chain([(head[start][0], ids)], head[start + 1 :], islice(rest, limits.MAX_COLUMNS))
    given = TextTable.of(["cell"] * len(ids), lines)
    if len(given) > limits.MAX_COLUMNS:
        raise InputError(
            f"With samples in columns, the table has more than the limit of "
            f"{limits.MAX_COLUMNS:,} features. Keep those that vary most."
        )
    has_ids = not looks_numeric(ids[0]) and not (ids[0] and _is_numbers(ids[1:], ids=False))
    has_ids |= ids[0].startswith("#") or bool(_FEATURE_HEADING.fullmatch(ids[0]))
    # Names such as S1 and S2 show that the first column is a sample too.
    is_sample = len({re.sub(r"\d+", "0", name) for name in ids[:3]}) == 1 < len(set(ids[:3]))
    is_sample &= _is_numbers([row[0] for row in below])
    has_names = (
        not (looks_numeric(ids[0]) or is_sample) if options.header is None else options.header
    )
    names = given.column(0).to_pylist() if has_names else [""] * len(given)
    if has_ids and (not names[0] or _FEATURE_HEADING.fullmatch(names[0])):
        names[0] = "sample"

    columns = {j: ids[j] for j in range(has_names, len(ids))}
    body = [row for row in below if _is_numbers(row[1:])]
    worded = set(_word_columns(body))
    samples = [
        j
        for j in (_named_samples(columns, options.samples) if options.samples else columns)
        if j not in worded and _is_measured(given.column(j)[int(has_ids) :], bool(body))
    ]
    if has_ids and not (options.samples or options.metadata):
        samples = _measured_samples({j: columns[j] for j in samples}, body)
    if not samples:
        raise InputError("The file has no columns of samples.")
    others = [columns[j] for j in sorted(columns.keys() - samples) if columns[j]]
    cells = pa.concat_arrays([given.column(j) for j in samples])
    return (
        TextTable.of(names, [chunk_of(cells, len(given), np.arange(len(samples)))]),
        has_ids,
        others,
    )


def asking_for_samples(table: Table) -> Table:
    """Where each row is a gene or the like, the samples are probably the columns."""
    first = str(table.frame.columns[0])
    if not _FEATURE_HEADING.fullmatch(first) or table.frame[first].dtype.kind == "f":
        return table
    measures = _several_measures(table.frame[:TOP_ROWS].select_dtypes("number"))
    answers = [reading_answer(f"The columns {each}", "samples", each) for each in measures] or [
        reading_answer("Each column is a sample", "samples_in", "columns")
    ]
    text = f"The first column is {first!r}. Are the samples the columns? For now they are the rows."
    return replace(table, questions=(Question("samples", first, text, (*answers, BY_ROWS)),))


def _is_measured(cells: pa.Array, among_numbers: bool) -> bool:
    """An empty column is no sample, nor is one of rare marks such as "+"."""
    return bool(pc.match_substring_regex(cells, r"\d" if among_numbers else r"\S").true_count)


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
    cells = cells[:: len(cells) // 30 + 1]
    if not ids and all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells):
        return False
    return 2 * sum(map(is_word, cells)) < len(cells)


def _word_columns(body: list[list[str]]) -> list[int]:
    """Among the first and last columns, those of words. The very first is not counted."""
    width = len(body[0]) if body else 0
    edges = sorted(
        {*range(1, min(width, _EDGE_COLUMNS)), *range(max(1, width - _EDGE_COLUMNS), width)}
    )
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


def _named_samples(columns: dict[int, str], patterns: Sequence[str]) -> list[int]:
    """A pattern is a name, or the start of names, or has * for any text."""
    chosen = set()
    for pattern in patterns:
        wanted = (pattern if "*" in pattern else f"{pattern}*").replace("[", "[[]").casefold()
        found = [j for j, name in columns.items() if name == pattern] or [
            j for j, name in columns.items() if fnmatchcase(name.casefold(), wanted)
        ]
        if not found:
            known = listing(list(columns.values()))
            raise InputError(f"No column is named like {pattern!r}. The columns are {known}.")
        chosen.update(found)
    return sorted(chosen)


def _measured_samples(columns: dict[int, str], body: list[list[str]]) -> list[int]:
    """Without the outer columns that are unlike the rest in name and values, such as a length."""
    if not body or not 2 < len(columns) < _MOST_COMPARED:
        return list(columns)
    numbers = parse_numbers([row[j] for row in body for j in columns]).reshape(len(body), -1)
    values = pd.DataFrame(np.arcsinh(numbers), columns=list(columns))
    if measures := _several_measures(pd.DataFrame(numbers, columns=list(columns.values()))):
        raise InputError(
            f"The columns hold several measures of each sample: {listing(measures)}. Set Sample "
            "columns (--samples) to one of these, or to '*' if every column is a sample."
        )
    stems = {j: re.sub(r"\d+", "0", name.casefold()) for j, name in columns.items()}
    ends = {j: (f"{stem[:3]}*", f"*{stem[-3:]}") for j, stem in stems.items()}
    uses = Counter(end for pair in ends.values() for end in pair)
    alike = [j for j in columns if max(map(uses.__getitem__, ends[j])) >= max(2, len(columns) / 3)]
    usual = values[alike or list(columns)]
    distance = values.sub(typical := usual.median(axis=1), axis=0).abs().mean()
    far = max(_FAR, _TIMES_THE_USUAL * distance[usual.columns].median())
    with np.errstate(all="ignore"):
        unlike = 1 - values.corrwith(typical)
    is_odd = (distance > far) | (unlike > max(_UNRELATED, _TIMES_THE_USUAL * unlike.median()))
    inner = [j for j in columns if j in alike or not is_odd[j]]
    return [j for j in columns if inner[0] <= j <= inner[-1]]


def _several_measures(numbers: pd.DataFrame) -> list[str]:
    """As "Peptides *" and "Intensity *" are: of the same samples, on quite different scales."""
    members: dict[str, dict[str, int]] = defaultdict(dict)
    for j, name in enumerate(numbers.columns if numbers.shape[1] < _MOST_COMPARED else ()):
        for gap in re.finditer(r"[\W_]+", name):
            start, end = name[: gap.start()], name[gap.end() :]
            members[f"{start}{gap[0]}*"][end] = members[f"*{gap[0]}{end}"][start] = j
    measures = defaultdict(list)
    for pattern, samples in members.items():
        measures[frozenset(samples)].append(pattern)
    for names, patterns in sorted(measures.items(), key=lambda item: -len(item[0])):
        if min(len(names), len(patterns)) > 1 and 2 * len(names) * len(patterns) > numbers.shape[1]:
            sets = (numbers.iloc[:, list(members[p].values())].astype(float) for p in patterns)
            levels = pd.Series([each.where(each != 0).median().median() for each in sets])
            if np.arcsinh(levels.max()) - np.arcsinh(levels.min()) > _ANOTHER_MEASURE:
                return patterns
    return []
