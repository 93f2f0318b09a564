"""Which column is the label. Where that is not plain, the best guess comes with a question."""

import re
from collections.abc import Collection, Mapping
from enum import IntEnum

import pandas as pd

from sta_explorer.tables.encoders.categories import MAX_LEVELS
from sta_explorer.tables.encoders.words import wordiest
from sta_explorer.tables.limits import MAX_CLASSES
from sta_explorer.tables.schema import Kind, Question, Role
from sta_explorer.tables.suggest.choices import CHOSEN, label_answer
from sta_explorer.tables.suggest.draft import Draft
from sta_explorer.tables.suggest.roles import METADATA, is_counted, name_words
from sta_explorer.tables.table import FILE_COLUMN

_MOST_OFFERED, _FEW_CLASSES, _WIDE = 5, 10, 100


class Sign(IntEnum):
    """What speaks for a column, strongest first. A `rival` is only ever offered."""

    label_name = 0
    class_name = 1
    outcome_name = 2
    yes_or_no = 3
    kind_name = 4
    last = 5
    fewest_values = 6
    rival = 7


# These match `name_words`.
_NAMES = {
    Sign.label_name: re.compile(
        r"class(es)?|labels?|target|(class|label) (label|name|id|no|number|code)|y"
    ),
    Sign.class_name: re.compile(r"species|outcome|diagnosis|variety"),
    Sign.outcome_name: re.compile(
        r".* (class|label|target|outcome|diagnosis)|(label|target) .*"
        r"|(.* )?(survived|failure|churn|churned|died|death|fraud|disease|attrition)( .*)?"
    ),
    Sign.kind_name: re.compile(r"category|type|group|cluster"),
}
_REASONS = {
    Sign.yes_or_no: "The only column of two numbers, and at one end",
    Sign.last: "A category in the last column",
    Sign.fewest_values: "The category with the fewest values",
}


def suggest_labels(draft: Draft, declared: Mapping[str, str]) -> list[str]:
    """Give every column its final role, and return the labels in order.

    `declared` are those that the table itself names, each with the reason.
    """
    choices = draft.choices
    text = _text_to_map(draft)
    signs = {} if declared or draft.table.thumbnails is not None else _signs(draft, text)
    best = next((name for name in signs if signs[name] is not Sign.rival), None)
    guessed = dict(declared)
    if best is not None:
        guessed[best] = _REASONS.get(signs[best], "Named like a label")
    # A passenger's class is no plain label beside a column that says who survived.
    named = [name for name in signs if signs[name] <= Sign.outcome_name]
    is_evident = best is None or (signs[best] <= Sign.class_name and len(named) == 1)

    if choices.labels is None:
        labels = {name: why for name, why in guessed.items() if name not in choices.roles}
    else:
        labels = dict.fromkeys(choices.labels, CHOSEN)
    labels |= {name: CHOSEN for name, role in choices.roles.items() if role is Role.label}
    # A class among the features would draw itself on the map.
    if is_evident or (best in named and not labels):
        for name, reason in guessed.items():
            draft.give_role(name, Role.shown, f"{reason}, so it is kept out of the features")
    if choices.group:
        draft.give_role(choices.group, Role.shown, "Rows are held out by this column")
    for name, role in choices.roles.items():
        draft.give_role(name, role, CHOSEN)
    for name, reason in labels.items():
        draft.give_role(name, Role.label, reason)
    if text is not None and not draft.with_role(Role.feature):
        draft.give_role(text, Role.feature, "Free text, and the table has no other feature")

    offered = [name for name in signs if name not in choices.roles][:_MOST_OFFERED]
    # Words before or after all the measurements are a plain label too. A file may be a batch.
    used = [n for n in draft.with_role(Role.feature, Role.label) if n != FILE_COLUMN]
    ends = [n for n in (*used[:1], *used[-1:]) if draft.columns[n].kind is not Kind.number]
    stands_out = offered == [best] and (best in ends or is_label_name(offered[0]))
    is_plain = best is not None and (is_evident or stands_out)
    if choices.labels is None and CHOSEN not in labels.values() and offered and not is_plain:
        taken, so_far = (best, f"it is {best!r}") if best in labels else (None, "there is none")
        asked = f"Which column is the label? For now {so_far}."
        answers = tuple(map(label_answer, [*offered, None]))
        draft.questions.insert(0, Question("label", taken, asked, answers))
    return list(labels)


def _text_to_map(draft: Draft) -> str | None:
    """The free text that becomes the feature if there would be no other."""
    choices = draft.choices
    spoken_for = {*draft.table.roles, *choices.roles, *(choices.labels or ()), choices.group}
    texts = (n for n in draft.with_role(Role.shown) if draft.columns[n].kind is Kind.text)
    return wordiest({name: draft.values[name] for name in texts if name not in spoken_for})


def _signs(draft: Draft, text: str | None) -> dict[str, Sign]:
    chosen = [name for name, role in draft.choices.roles.items() if role is Role.feature]
    features = {*draft.with_role(Role.feature), *chosen, *filter(None, [text])}
    usable = {
        name: draft.values[name]
        for name, column in draft.columns.items()
        if column.role is not Role.ignored
        and not column.is_bookkeeping
        and name != draft.choices.group
    }
    described = {*draft.table.roles, *(name for name in usable if name.startswith(METADATA))}
    ticks = {name for name in usable if draft.columns[name].blank}
    signs = label_signs(usable, (features | described) - {*draft.choices.kinds, *ticks})
    # A label needs some other feature.
    return {name: sign for name, sign in signs.items() if len(features) > (name in features)}


def label_signs(columns: Mapping[str, pd.Series], placed: Collection[str]) -> dict[str, Sign]:
    """The columns that could be the label, best first. Those `placed` need no telling name."""
    words = {name: name_words(name) for name in columns}
    signs, categories, spans = {}, {}, {}
    for name, values in columns.items():
        sign = next((sign for sign, p in _NAMES.items() if p.fullmatch(words[name])), None)
        if sign is not None and _fits_its_name(name, values, sign, words):
            signs[name] = sign
        if name not in placed or values.dtype.kind in "fM":
            continue
        if values.dtype.kind in "iu":
            spans[name] = int(values.array.max() - values.array.min())
        elif 2 <= (count := values.nunique()) <= min(MAX_LEVELS, values.count() - 1):
            categories[name] = count
    pairs = [name for name, span in spans.items() if span == 1]
    ends = [name for name in columns if name in placed or name in signs]
    first, last = ends[:1], list(columns)[-1:]
    fewest = min(categories.values(), default=0) if len(categories) <= 3 else 0
    few = [name for name in categories if categories[name] == fewest]
    found = {
        Sign.yes_or_no: [n for n in (*last, *first) if pairs == [n] and categories],
        Sign.last: [name for name in last if name in categories],
        Sign.fewest_values: [n for n in few if few == [n] and columns[n].isna().mean() < 0.5],
        Sign.rival: [n for n in (*last, *first) if 0 < spans.get(n, 0) < _FEW_CLASSES]
        + [*reversed(categories)]
        # More are a set of yes/no features, and amid a wide table one is a rare gene or species.
        + pairs * (len(pairs) <= _FEW_CLASSES and len(columns) < _WIDE),
    }
    for sign, names in found.items():
        signs |= {name: min(sign, signs.get(name, sign)) for name in names}
    return dict(sorted(signs.items(), key=lambda item: item[1]))


def _fits_its_name(name: str, values: pd.Series, sign: Sign, words: Mapping[str, str]) -> bool:
    distinct, is_numeric = values.nunique(), values.dtype.kind in "iuf"
    if is_numeric and words[name] == "y" and _is_measured_y(name, values, words):
        return False
    if is_numeric and sign is Sign.label_name:
        return distinct >= 2
    if is_numeric and sign is Sign.outcome_name:  # A "death rate" is a measurement.
        return 2 <= distinct <= min(_FEW_CLASSES, values.count() / 2) and not (values % 1).any()
    return 2 <= distinct <= MAX_CLASSES and distinct < values.count()


def _is_measured_y(name: str, values: pd.Series, words: Mapping[str, str]) -> bool:
    """Y may be a height or yttrium. It is a target beside X1, and y is unless outranked."""
    if "x" in words.values():
        return True
    is_coded = values.nunique() <= _FEW_CLASSES and not (values % 1).any()
    if is_coded or is_counted(values) or "x1" in words.values():
        return False
    return name.isupper() or any(is_label_name(other) for other in words if other != name)


def is_label_name(name: str) -> bool:
    words = name_words(name)
    return any(pattern.fullmatch(words) for pattern in _NAMES.values())
