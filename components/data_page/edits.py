"""What each control of the Data page does to a table's layout."""

from typing import Any

from sta_explorer.components.shared.context import current_person, current_runs
from sta_explorer.data.dataset import Dataset, Role
from sta_explorer.data.errors import InputError
from sta_explorer.data.readers import Reading
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.preview import preview_columns

READING_OPTIONS = ("sheet", "separator", "decimal", "header", "encoding")
LABELLING = ("labels", "bands", "group")


def edited(data: str | None, control: str, value: Any) -> str | None:
    """The table's data name after a control has changed. A choice that cannot work raises."""
    datasets = current_runs().datasets
    if control in ("dropped-table", "dropped-metadata"):
        return str(value)
    if control == "table-picker":
        is_another = value and not (data or "").startswith(value)
        return datasets.as_held(current_person(), value) if is_another else data
    if data is None:
        return None
    layout = datasets.uploads.find(data)[1]
    if _is_shown_already(data, layout, control, value):
        return data
    if control in READING_OPTIONS:
        value = value == "yes" if control == "header" and value else value or None
        # Another reading may give other columns, which the old choices would not fit.
        return datasets.relayout(
            data, Layout.parse(layout.reading.model_dump() | {control: value}, {})
        )
    revised = datasets.relayout(data, _chosen(layout, datasets.dataset(data), control, value))
    dataset = datasets.dataset(revised)
    preview_columns(dataset, dataset.default_label)
    return revised


def as_form(reading: Reading) -> dict[str, Any]:
    header = {None: None, True: "yes", False: "no"}[reading.header]
    return {name: getattr(reading, name) for name in READING_OPTIONS} | {"header": header}


def _is_shown_already(data: str, layout: Layout, control: str, value: Any) -> bool:
    datasets = current_runs().datasets
    if control == "sheet":
        return value is None or value in (layout.reading.sheet, datasets.table(data).sheet)
    if control == "labels":
        return bool(value == [label.column for label in datasets.dataset(data).labels])
    if control == "group":
        return bool(value == datasets.dataset(data).group)
    shown = as_form(layout.reading)
    return control in shown and value == shown[control]


def _chosen(layout: Layout, dataset: Dataset, control: str, value: Any) -> Layout:
    if control == "labels":
        return layout.choosing(labels=value)
    if control == "group":
        return layout.choosing(group=value or False)
    if control == "bands":
        bands = {k: v for k, v in layout.choices.bands.items() if k != dataset.default_label}
        if value not in ("", None) and not isinstance(value, int):
            raise InputError(f"The number of bands must be a whole number, not {value}.")
        return layout.choosing(
            bands=bands | ({dataset.default_label: value} if value != "" else {})
        )
    for change in value:
        layout = _column_chosen(
            layout, dataset, change["data"]["name"], change["colId"], change["value"]
        )
    return layout


def _column_chosen(layout: Layout, dataset: Dataset, column: str, field: str, value: str) -> Layout:
    choices = layout.choices
    if field == "type":
        bands = {name: count for name, count in choices.bands.items() if name != column}
        return layout.choosing(kinds=choices.kinds | {column: value}, bands=bands)
    if field == "na":
        return layout.choosing(na_is_missing=choices.na_is_missing | {column: value == "missing"})
    labels = [label.column for label in dataset.labels if label.column != column]
    roles = {name: role for name, role in choices.roles.items() if name != column}
    if value == Role.label:
        return layout.choosing(labels=[*labels, column], roles=roles)
    return layout.choosing(labels=labels, roles=roles | {column: value})
