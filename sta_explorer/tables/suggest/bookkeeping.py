"""Columns that record an earlier analysis: a split into Train and Test, and our own export's."""

import re

import numpy as np

from sta_explorer.tables.cells import counted, distinct_texts, listing
from sta_explorer.tables.schema import Kind, Role, Split
from sta_explorer.tables.suggest.choices import role_answer
from sta_explorer.tables.suggest.draft import Draft

# An export renames the user's own columns of these names, so a bare one is ours wherever it is.
_SIGNATURE = re.compile(
    r"map_(row|column|x|y)|reconstruction_error|final_label|label_source|unfamiliar_because"
)
_ALWAYS_ADDED = ("cluster", "predicted", "confidence", "held_out")
_ADDED = re.compile(
    rf"({_SIGNATURE.pattern}|{'|'.join(_ALWAYS_ADDED)}|residual|band|shuffled_label|unfamiliar"
    r"|cluster_name|labels_shuffled|probability_.+?)( \(input\))*"
)
_LABEL, _SOURCE = "final_label", "label_source"
_TAUGHT = "The label of the exported map"

_PARTS = re.compile(
    r"(?i)((?P<train>train(ing)?|learn(ing)?|cal(ibration)?|apprentissage|entrenamiento|treino)"
    r"|(?P<test>(public|private)?_?test(ing|e)?|hold[-_ ]?out|prueba)"
    r"|(?P<check>val(id|idation|idate)?|dev|eval)|unused)"
    r"([-_ ]?(set|data))?"
)
_FLAG = re.compile(r"(?i)(is|in)[-_. ]?(?P<part>train|test)(ing)?([-_. ]?set)?|(?P<bare>train)")
_YES, _NO = ("1", "true", "t", "yes"), ("0", "false", "f", "no")


def set_export_aside(draft: Draft) -> dict[str, str]:
    """Returns the label that the exported map had, with the reason."""
    names = list(draft.columns)
    plain = [name.partition(" (in")[0] for name in names]
    marks = [j for j, name in enumerate(plain) if _SIGNATURE.fullmatch(name)]
    # People trim an export, and others have a map_x and a map_y, or a cluster and a confidence.
    is_signed = len(marks) > 1 and {names[j] for j in marks} != {"map_x", "map_y"}
    usual = {name for name in plain if name in _ALWAYS_ADDED or name.startswith("probability_")}
    if not is_signed and len(marks) + len(usual) * bool(marks or "predicted" in usual) < 3:
        return {}
    first = marks[0] if marks else plain.index("predicted")
    added = [
        name
        for j, name in enumerate(names)
        if _ADDED.fullmatch(name) and (j >= first or name in _ALWAYS_ADDED)
    ]
    for name in added:
        draft.set_aside(name, "Added by an export of a map")
    has_classes = _LABEL in added and _SOURCE in added
    return (_classes_taught(draft, added) if has_classes else {}) or _number_taught(draft, added)


def _classes_taught(draft: Draft, added: list[str]) -> dict[str, str]:
    # A prediction that came back as a label would vouch for itself.
    draft.reread(_LABEL, kind=Kind.category, empty_where=(_SOURCE, "predicted"))
    source = draft.table.frame[_SOURCE]
    given = (source == "given").to_numpy(dtype=bool, na_value=False)
    taught = _texts(draft, _LABEL, given)
    origins = {
        name: _TAUGHT
        for name in draft.columns
        if given.any() and name not in added and draft.values[name].dtype.kind != "f"
        if np.array_equal(_texts(draft, name, given), taught)
    }
    if not (source == "assigned").any():
        return origins
    for name in origins:
        draft.set_aside(name, f"The label before some rows were assigned theirs in {_LABEL!r}")
    return {_LABEL: "The labels that were given or assigned, without the predicted ones"}


def _number_taught(draft: Draft, added: list[str]) -> dict[str, str]:
    """The column that the prediction and its residual add up to, or that the bands are cut from."""
    values = draft.values
    numbers = [name for name, column in draft.columns.items() if column.kind is Kind.number]
    for name in (name for name in numbers if draft.columns[name].role is Role.feature):
        if {"predicted", "residual"} <= {*added} & {*numbers}:
            misses = (values[name] - values["predicted"] - values["residual"]).abs()
            if (misses.dropna() <= 1e-3 * values[name].std()).mean() > 0.9:
                return {name: _TAUGHT}
        elif "band" in added:
            ranges = values[name].groupby(values["band"]).agg(["min", "max"]).sort_values("min")
            if len(ranges) > 1 and (ranges["min"] - ranges["max"].shift()).iloc[1:].gt(0).all():
                return {name: _TAUGHT}
    return {}


def _texts(draft: Draft, name: str, rows: np.ndarray) -> np.ndarray:
    codes, texts = distinct_texts(draft.values[name][rows])
    return np.array([*map(str.casefold, texts), ""], dtype=object)[codes]


def find_split(draft: Draft) -> Split | None:
    choices = draft.choices
    for name in draft.with_role(Role.feature, Role.shown):
        is_possible = draft.columns[name].kind is Kind.category or _FLAG.fullmatch(name)
        if not is_possible or draft.columns[name].is_bookkeeping or name in (choices.labels or ()):
            continue
        tests = _test_values(name, distinct_texts(draft.table.frame[name])[1])
        if tests and choices.roles.get(name, Role.shown) is Role.shown:
            draft.set_aside(name, "Divides the rows into training and test")
            return Split(name, tests)
    return None


def _test_values(name: str, texts: list[str]) -> tuple[str, ...]:
    """Validation rows are the test rows only where there are no others."""
    if flag := _FLAG.fullmatch(name):
        sides = [tuple(t for t in texts if t.lower() in side) for side in (_YES, _NO)]
        if all(sides) and sum(map(len, sides)) == len(texts):
            return sides[(flag["part"] or flag["bare"]).lower() == "train"]
    parts = {text: part for text in texts if (part := _PARTS.fullmatch(text))}
    if len(parts) < len(texts) or not any(part["train"] for part in parts.values()):
        return ()
    tests, checks = (tuple(t for t in parts if parts[t][side]) for side in ("test", "check"))
    return tests or checks


def usable_split(draft: Draft, split: Split | None, labels: list[str]) -> Split | None:
    """A split is of no use if it leaves a side empty, or the test rows without a label."""
    if split is None or draft.choices.group:
        return None
    is_test, name = split.test_rows(draft.table.frame), split.column
    if is_test.all() or not is_test.any():
        return None
    if labels and not draft.values[labels[0]][is_test].count():
        draft.notes[f"The test rows of {name!r} have no label, so other rows are held out."] = None
        return None
    rows, marks = counted(int(is_test.sum()), "row"), listing(split.test_values)
    undo = role_answer("Split at random", name, Role.ignored)
    draft.notes[f"{name!r} is the split: it holds out the {rows} marked {marks}."] = undo
    return split
