"""The same pictures with other columns as their features."""

from dataclasses import replace

import pandas as pd

from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.pictures import FEATURE_NAMES, OWN_VECTOR, PIXEL_NAMES, pixels_of
from sta_explorer.tables.schema import Column, Kind, Role


def with_feature_set(dataset: Dataset, choice: str) -> Dataset:
    """Any other column that the user made a feature stays one."""
    features = dataset.features(None)
    # Look columns that the user turned off stay off, unless that leaves none.
    look = [name for name in features if name in FEATURE_NAMES] or FEATURE_NAMES
    own = dataset.blocks.get(OWN_VECTOR, ())
    wanted = dict.fromkeys(look, choice == "look" or (choice == "both" and not own))
    wanted |= dict.fromkeys(own, choice in ("vectors", "both"))
    if dataset.keywords_column is not None:
        wanted[dataset.keywords_column] = choice in ("keywords", "both")
    columns = tuple(_with_role(column, wanted.get(column.name)) for column in dataset.columns)
    chosen = replace(dataset, columns=columns, chosen_from=dataset)
    return _with_pixels(chosen) if choice == "pixels" else chosen


def _with_role(column: Column, is_feature: bool | None) -> Column:
    if is_feature is None or column.role is Role.label:
        return column
    if is_feature:
        return replace(column, role=Role.feature, reason="Among the chosen features")
    role = Role.ignored if column.kind is Kind.number else Role.shown
    return replace(column, role=role, reason="Not among the chosen features")


def _with_pixels(dataset: Dataset) -> Dataset:
    pixels = pixels_of(dataset.thumbnails or ()).set_index(dataset.table.index)
    kept = tuple(column for column in dataset.columns if column.name not in pixels)
    return replace(
        dataset,
        table=pd.concat([dataset.table[[column.name for column in kept]], pixels], axis=1),
        columns=(*kept, *(Column(n, Kind.number, Role.feature, "A pixel", 0) for n in PIXEL_NAMES)),
        shared_scale=True,
        blocks={"pixels": tuple(PIXEL_NAMES)},
    )
