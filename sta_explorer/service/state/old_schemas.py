"""The migration that gives a table stored by version 1 or 2 the schema that it was used under.

Those versions stored no decisions, and guessed again at each opening. These are their guesses, and
never change. Where today's are borrowed, tests/test_stored_schemas.py fails once they differ.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from sta_explorer.tables.cells import as_numbers, distinct_texts, spells_missing
from sta_explorer.tables.encoders.words import wordiest
from sta_explorer.tables.schema import Column, Kind, Label, Role, Schema, Split
from sta_explorer.tables.suggest.choices import CHOSEN, Choices
from sta_explorer.tables.suggest.kinds import typed_column
from sta_explorer.tables.suggest.label_values import make_label
from sta_explorer.tables.suggest.roles import name_words
from sta_explorer.tables.suggest.shapes import spellings_of, vectors_of
from sta_explorer.tables.table import Table
from sta_explorer.tables.written_numbers import looks_numeric

_THING = r"(sample|case|row|record|serial|patient|subject|order|customer|account|invoice|phone)"
_ID = (
    rf"(.* )?(id|uuid|guid)|id .*|({_THING} ?)?(id|no|nr|#)|{_THING} (number|num|code)"
    r"|index|idx|key|row|rownames|unnamed \d+|(zip|post|postal) ?code|zip"
)
_LABELS = (
    r"class(es)?|labels?|target|class (label|name)|y",
    r"species|outcome|diagnosis|category|variety|type|group|cluster",
)
_NAMED = r"({0})|(.* )?({0}) ?(id|no|nr|num|number|code|name|#)"
_SUBJECT = "u?subj|subject|patient|participant|donor|individual|volunteer|respondent"
_BEING = "animal|mouse|rat|person|speaker|user|customer|student|athlete|player|specimen"
_SET = "batch|site|center|centre|plate|session|cage|litter|household|sample|case"

Values = dict[str, pd.Series]


def old_schema(table: Table, choices: Choices, version: int) -> Schema:
    choices = choices.with_exact_names(list(table.frame.columns))
    typed = {name: _typed(name, table, choices, version) for name in table.frame.columns}
    values = {name: read for name, (_, read) in typed.items()}
    guessed = {name: _with_role(column, read, table) for name, (column, read) in typed.items()}
    columns, names = _assigned(table, choices, values, guessed, version)
    spoken_for = {*table.roles, *choices.roles, *(choices.labels or ()), choices.group}
    texts = [n for n, c in guessed.items() if c.kind is Kind.text and c.role is Role.shown]
    if text := wordiest({name: values[name] for name in texts if name not in spoken_for}):
        guessed[text] = replace(guessed[text], role=Role.feature, reason="The only text")
        promoted = _assigned(table, choices, values, guessed, version)
        columns, names = promoted if _features(promoted[0]) == [text] else (columns, names)
    kinds = [columns[name].kind for name in _features(columns)]
    is_image = set(kinds) == {Kind.number} and len(kinds) == np.prod(table.image_shape or 0)
    schema = Schema(
        columns=tuple(columns.values()),
        labels=tuple(_label(columns[name], values[name], choices, version) for name in names),
        split=None if choices.group else _split(table),
        group=choices.group or None,
        plain_split=version == 1,
        blocks=vectors_of(columns.values(), table.blocks) if version > 1 else {},
        image_shape=table.image_shape if is_image else None,
        shared_scale=table.shared_scale,
        matrix=table.matrix,
        index_columns=table.index_columns,
        keywords_column=table.keywords_column,
    )
    return schema if choices.group is not None else _with_group(schema, table, choices)


def _named(pattern: str, name: str) -> bool:
    return re.fullmatch(pattern, name_words(name)) is not None


def _features(columns: dict[str, Column]) -> list[str]:
    return [name for name, column in columns.items() if column.role is Role.feature]


def _typed(name: str, table: Table, choices: Choices, version: int) -> tuple[Column, pd.Series]:
    cells = table.frame[name]
    column, values = typed_column(name, cells, table, choices)
    words = column.missing_words
    if column.kind is Kind.number and cells.dtype.kind not in "iuf":
        texts = pd.Series(distinct_texts(cells)[1], dtype=object)
        unread = texts[pd.to_numeric(texts, errors="coerce").isna()]
        lost = (t for t in unread if version == 1 or t in words or _was_no_lab_value(t))
        column = replace(column, missing_words=tuple(lost))
    elif version == 1 and "NA" in words and name not in choices.na_is_missing:
        is_common = (cells == "NA").mean() >= 0.1 and not cells.dropna().map(spells_missing).all()
        if is_common and "NA" not in table.missing_spellings:
            others = tuple(word for word in words if word != "NA")
            column = replace(column, missing_words=others, kept_words=(*column.kept_words, "NA"))
    elif version > 1 and column.kind is Kind.category and name not in choices.kinds:
        column = replace(column, respelt=spellings_of(values)[1])
    values = column.read(cells).rename(name)
    if values.dtype.kind == "i" and values.hasnans and cells.dtype.kind not in "iuf":
        values = values.astype(float)  # So such a column was never taken for ids.
    return replace(column, missing=int(values.isna().sum())), values


def _was_no_lab_value(text: str) -> bool:
    return looks_numeric(text) or bool(
        re.match(r"(?i)< ?(?!l?lo[dq]|[mr]?dl|d\.l|rl)[^\W\d]", text)
    )


def _with_role(column: Column, values: pd.Series, table: Table) -> Column:
    declared, known = table.roles.get(column.name), values.dropna()
    if declared in (Role.shown, Role.ignored):
        return replace(column, role=Role(declared), reason="Declared in the file")
    if table.image_shape is not None and declared is None:
        return replace(column, reason="A pixel")
    if known.empty or (len(values) > 1 and known.nunique() == 1):
        return replace(column, role=Role.ignored, reason="Has at most one value")
    if reason := _why_shown(column, known, len(values)):
        return replace(column, role=Role.shown, reason=reason)
    return replace(column, reason="Numbers" if column.kind is Kind.number else "A category")


def _why_shown(column: Column, known: pd.Series, rows: int) -> str | None:
    name, count, distinct = column.name, len(known), known.nunique()
    is_number = column.kind is Kind.number
    is_whole = is_number and known.dtype.kind in "iu"
    is_code = is_whole or not is_number
    is_dense = is_whole and 5 <= count <= int(known.max() - known.min()) + 1 <= 1.5 * count
    signs = {
        "Dates or times": column.kind is Kind.date,
        "Names, ids or free text: most values differ": column.kind is Kind.text,
        "Row numbers": is_dense
        and ((known.diff()[1:] == 1).all() if count < 20 else distinct == count),
        "Named like an id": is_code and distinct > 2 and _named(_ID, name),
        "Named like a group of rows": is_code
        and _named("subject|patient|participant|batch|fold|split", name),
        "Dates written as numbers": is_number
        and _named("(.* )?(date|datetime|timestamp)|date .*", name)
        and known.min() > 10_000,
        "Named like free text": not is_number
        and _named("(.* )?(comments?|notes|remarks?|description)", name),
        "Names": not is_number and _named("(.* )?name", name) and distinct > count / 2,
        "A category with too many values": not is_number and distinct > 50,
        "Missing in most rows": rows - count > 0.8 * rows,
    }
    return next((reason for reason, holds in signs.items() if holds), None)


def _assigned(
    table: Table, choices: Choices, values: Values, columns: dict[str, Column], version: int
) -> tuple[dict[str, Column], list[str]]:
    guessed, is_evident = _guessed_labels(table, choices, values, columns, version)
    labels = [n for n in guessed if n not in choices.roles]
    labels = labels if choices.labels is None else choices.labels
    labels = [*dict.fromkeys(labels + [n for n, r in choices.roles.items() if r is Role.label])]
    roles = dict.fromkeys(guessed * (is_evident or not labels), (Role.shown, "Looks like a label"))
    if choices.group:
        roles[choices.group] = Role.shown, "Rows are held out by this column"
    roles |= {name: (role, CHOSEN) for name, role in choices.roles.items()}
    roles |= {n: (Role.label, "Looks like a label" if n in guessed else CHOSEN) for n in labels}
    changed = {n: replace(columns[n], role=role, reason=why) for n, (role, why) in roles.items()}
    return columns | changed, labels


def _guessed_labels(
    table: Table, choices: Choices, values: Values, columns: dict[str, Column], version: int
) -> tuple[list[str], bool]:
    usable = {name: values[name] for name, c in columns.items() if c.role is not Role.ignored}
    declared = [
        name
        for name in usable
        if table.roles.get(name) is Role.label
        and (columns[name].kind is Kind.number or values[name].nunique() <= 200)
    ]
    if declared or table.thumbnails is not None:
        return declared, True
    features = set(_features(columns))
    with_chosen = features | {name for name, role in choices.roles.items() if role is Role.feature}
    if (named := _label_by_name(usable, version)) and with_chosen - {named}:
        return [named], True
    found = [
        name
        for name in usable
        if columns[name].kind is Kind.category and (name in features or name in table.roles)
        if name not in (table.test_column, *choices.kinds)
    ]
    if version > 1 and len(found) > 1:
        found = [name for name in found if not _is_individual(name, values[name])]
    found = [n for n in found if 2 <= values[n].nunique() <= min(50, values[n].count() - 1)]
    found = [name for name in list(usable)[-1:] if name in found] or found
    return found if len(found) == 1 and with_chosen - set(found) else [], False


def _label_by_name(usable: Values, version: int) -> str | None:
    words = {name_words(name) for name in usable}
    for pattern in _LABELS:
        for name in (name for name in usable if _named(pattern, name)):
            values, distinct = usable[name], usable[name].nunique()
            is_numeric = values.dtype.kind in "iuf"
            if is_numeric and name_words(name) == "y":
                is_coded = distinct <= 10 and not (values % 1).any()
                is_counted = values.min() in (0, 1) and values.max() - values.min() + 1 == distinct
                has_rival = any(_named("|".join(_LABELS), n) for n in usable if n != name)
                is_measured = version > 1 and not (is_coded or is_counted or "x1" in words)
                if "x" in words or (is_measured and (name.isupper() or has_rival)):
                    continue
            is_target = is_numeric and pattern == _LABELS[0]
            if distinct >= 2 and (is_target or distinct <= min(200, values.count() - 1)):
                return name
    return None


def _label(column: Column, values: pd.Series, choices: Choices, version: int) -> Label:
    name, bands, distinct = column.name, choices.bands.get(column.name), values.nunique()
    is_number = version > 1 and choices.kinds.get(name) is Kind.number
    if version == 1 and bands is None and column.kind is Kind.number and distinct > 4:
        is_counted = values.min() in (0, 1) and values.max() - values.min() + 1 == distinct
        is_named = _named("|".join(_LABELS), name) and name.lower() not in (
            "y",
            "target",
            "outcome",
        )
        are_codes = distinct <= 20 or (not (values % 1).any() and (is_counted or is_named))
        if are_codes and distinct <= min(200, values.count() / 2):
            return Label(name, name)
        bands = 4
    return make_label(name, values, column.kind, bands, is_said_to_be_number=is_number)


def _split(table: Table) -> Split | None:
    if (name := table.test_column) is None:
        return None
    is_test = as_numbers(table.frame[name]) > 0
    marks = tuple(distinct_texts(table.frame[name][is_test])[1])
    return Split(name, marks) if marks and not is_test.all() else None


def _is_individual(name: str, values: pd.Series) -> bool:
    if not _named(_NAMED.format(_BEING), name):
        return _named(_NAMED.format(_SUBJECT) + "|ptid|mrn", name)
    distinct = pd.Series(values.dropna().unique()).astype("str")
    return len(distinct) >= 10 or bool(distinct.str.contains(r"\d").all())


def _with_group(schema: Schema, table: Table, choices: Choices) -> Schema:
    dataset = table.dataset(schema, "")
    classes, features = dataset.classes(dataset.default_label).codes, dataset.features(None)
    found = [
        (rank, dataset.table[c.name].nunique(), place, c.name)
        for place, c in enumerate(schema.columns)
        if c.role is not Role.label and c.kind is not Kind.date and [c.name] != features
        if (rank := _group_rank(dataset.table[c.name], classes, c.name in table.roles)) is not None
    ]
    if not found:
        return schema
    name = min(found)[-1]
    if schema.plain_split:
        return replace(schema, unsplit_group=name)
    role, why = choices.roles.get(name, Role.shown), "Rows are held out by this column"
    columns = (replace(c, role=role, reason=why) if c.name == name else c for c in schema.columns)
    own, groups = dataset.own_test_rows, dataset.table[name]
    is_crossed = own is not None and groups[own].dropna().isin(groups[~own]).any()
    split = None if is_crossed else schema.split
    return replace(schema, group=name, columns=tuple(columns), split=split)


def _group_rank(values: pd.Series, classes: np.ndarray, is_declared: bool) -> int | None:
    """The first of the rules that makes the column a group."""
    name, known, count = str(values.name), values.dropna(), values.nunique()
    is_measured = known.dtype.kind == "f" and (known % 1).any()
    if is_measured or not 3 <= count <= len(known) - 0.05 * len(values):
        return None
    codes, base = pd.factorize(values)[0], max(int(classes.max()) + 1, 1)
    codes = pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]
    groups, of = np.divmod(np.unique((codes * base + classes)[classes >= 0]), base)
    if len(groups) and not len(np.setdiff1d(groups, groups[np.bincount(of)[of] == 1])):
        return None
    is_pure = len(np.unique(of)) > 1 and len(np.unique(groups)) == len(groups)
    counts_up = (
        values.dtype.kind in "iu"
        and values.is_monotonic_increasing
        and (
            np.count_nonzero(np.diff(of)) > 2 * len(np.unique(of))
            or values.iloc[-1] - values.iloc[0] + 1 == count
        )
    )
    has_serials = False
    if values.dtype.kind == "O" and count >= 15:
        stems = pd.Series(known.unique()[:200]).astype("str").str.extract(r"^(\D+)\d+$")[0]
        has_serials = not stems.hasnans and stems.nunique() == 1
    is_set = _named(_NAMED.format(_SET) + "|(.* )?(id|uuid|guid)|id .*|pid", name)
    rules = [
        _is_individual(name, values),
        is_set and (count >= 10 or is_pure),
        has_serials,
        (values.dtype == "category" or counts_up) and not is_declared and count >= 10 and is_pure,
    ]
    return next((rank for rank, holds in enumerate(rules) if holds), None)
