"""One HTML file that explores a run with no server. `assets/offline/page.js` is its script."""

import base64
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment

from sta_explorer.components.shared import layers
from sta_explorer.components.shared.glossary import GLOSSARY, MEASURE_TITLES
from sta_explorer.components.shared.pictures import png_address
from sta_explorer.folders import ASSETS
from sta_explorer.service.results.headline import headline_of
from sta_explorer.service.results.reproduction import Reproduction
from sta_explorer.service.results.result import Result
from sta_explorer.service.results.sweeps import FEW_KAPPAS, KAPPAS
from sta_explorer.service.results.verdict import Verdict
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.frames import as_text, ground_message, pack, placed_arrays
from sta_explorer.service.training.training_data import LIVE_ROWS, drawn_rows
from sta_explorer.tables.cells import as_numbers, as_seconds, cell_text, listing
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Kind, Role

THUMBNAILS = "(pictures)"
MOST_FEATURES, MOST_FEATURE_CELLS, LEADING_FEATURES = 100, 1_000_000, 12
MOST_COLOUR_COLUMNS, MOST_CLASSES_IN_A_MATRIX = 30, 40
_IMPORT = re.compile(r'(?<=from ")\.[^"]+')


def slider_settings(result: Result) -> list[RunSettings]:
    """The other maps that the file's slider moves through."""
    kappas = KAPPAS if len(result.labels) <= LIVE_ROWS else FEW_KAPPAS
    others = sorted(set(kappas) - {result.settings.kappa}) if result.settings.label else []
    return [result.settings.model_copy(update={"kappa": kappa}) for kappa in others]


def private_columns(result: Result) -> list[str]:
    """Those that are only shown, such as names. The file holds one only if asked to."""
    return [column.name for column in result.dataset.columns if column.role is Role.shown]


def held_columns(
    result: Result, leave_out: Collection[str] = (), include: Collection[str] = ()
) -> list[str]:
    """What the file holds beside its label: other labels, and the features or their leaders."""
    dataset, label = result.dataset, result.settings.label
    own = label and dataset.label(label).column
    if own in leave_out:
        raise InputError(f"{own} is the label that the map shows, so it cannot be left out.")
    if unknown := [name for name in leave_out if name not in (*dataset.table, THUMBNAILS)]:
        raise InputError(f"There is no column {listing(unknown)} to leave out.")
    usable = {column.name for column in dataset.columns if column.role is not Role.ignored}
    if unknown := [name for name in include if name not in usable]:
        raise InputError(f"The column {listing(unknown)} is absent or ignored, so is not included.")
    features = dataset.features(label)
    if len(features) > MOST_FEATURES or len(features) * len(dataset.table) > MOST_FEATURE_CELLS:
        is_readable = not (dataset.image_shape or dataset.shared_scale or dataset.thumbnails)
        features = list(result.importance())[:LEADING_FEATURES] if is_readable else []
    labels = [column.name for column in dataset.columns if column.role is Role.label]
    names = dict.fromkeys(
        [*include, *labels, *features, *([THUMBNAILS] if dataset.thumbnails else [])]
    )
    return [name for name in names if name != own and name not in leave_out]


def offline_html(
    result: Result,
    others: Sequence[Result],
    verdict: Verdict | None,
    recipe: Reproduction,
    columns: Sequence[str],
    view: Mapping[str, Any],
) -> str:
    """`view` may give the `title`, the `colour`, `k` and the clusters' `names`."""
    dataset, label = result.dataset, result.settings.label
    maps = sorted([result, *others], key=lambda each: each.settings.kappa)
    own = [dataset.label(label).column] if label and not result.settings.shuffled else []
    own = [name for name in own if name in dataset.table]
    sources = result.label_sources() if result.settings.edits else {}
    in_table = [name for name in columns if name != THUMBNAILS]
    pixels = dataset.features(None) if dataset.image_shape else []
    coloured = [n for n in in_table if n not in pixels and dataset.column(n).kind is not Kind.text]
    wanted = {layers.COLUMN + name for name in coloured[:MOST_COLOUR_COLUMNS]}
    offered = layers.choices(dataset, label)[0].items()
    colours = {name: title for name, title in offered if name in layers.COLOURS or name in wanted}
    has_texts = set(dataset.text_features(label)) <= set(columns)
    content = {
        "messages": as_text(*(_message(each) for each in maps)),
        "kappa": result.settings.kappa,
        "colour": layers.kept_or_first(view.get("colour"), colours),
        "colours": {name: _layers(name, maps, view.get("k"), has_texts) for name in colours},
        "clusterNames": list(view.get("names", {}).items()),
        "columns": [
            *(
                coded(pd.Series(cells, name=name), Kind.category, needs_naming=True)
                for name, cells in sources.items()
            ),
            *(
                coded(dataset.table[name], dataset.column(name).kind, needs_naming=name in pixels)
                for name in [*own, *in_table]
            ),
        ],
        "image": {"shape": dataset.image_shape, "columns": pixels} if pixels else None,
        "thumbnails": [
            png_address(png) for png in dataset.thumbnails or () if THUMBNAILS in columns
        ],
        "scene": as_text(
            ground_message(result.map.grid, result.shown_labels, result.is_held_out, result.numbers)
        ),
        "classNames": result.pipeline.class_names,
    }
    names, has_held_out = result.pipeline.class_names, bool(result.is_held_out.any())
    folder = files("sta_explorer.components.export")
    template, style = (
        folder.joinpath(f"offline.{kind}").read_text("utf-8") for kind in ("html", "css")
    )
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            result=result,
            title=view.get("title") or dataset.title,
            verdict=verdict,
            kappas=[each.settings.kappa for each in maps],
            colours=colours,
            held=[*sources, *own, *columns],
            measures={n: t for n, t in MEASURE_TITLES.items() if _is_served(n, result)},
            glossary=GLOSSARY,
            scored_on="held-out" if has_held_out else "training",
            classes=list(zip(names, result.confusion(held_out=has_held_out).tolist(), strict=True)),
            shows_matrix=len(names) <= MOST_CLASSES_IN_A_MATRIX,
            recipe=recipe,
            version=version("sta-explorer"),
            content=content,
            modules={"imports": _modules("offline/page.js")},
            style=_asset("css/_theme.css") + _asset("css/map.css") + style,
        )
    )


def _is_served(measure: str, result: Result) -> bool:
    network = result.map.network
    trained = {
        "classification_error": network.classifier_trained,
        "reconstruction_error": network.decoder_trained,
    }
    return result.measures["train"].get(measure) is not None and trained.get(measure, True)


def _message(result: Result) -> bytes:
    placed = placed_arrays(result.placement, drawn_rows(len(result.labels)))
    score = headline.sentence if (headline := headline_of(result)) else ""
    return pack({"kappa": result.settings.kappa, "score": score, **result.measures}, **placed)


def _layers(
    colour: str, maps: Sequence[Result], k: int | None, has_texts: bool
) -> list[layers.Layer]:
    """One for each map, or one for all if it does not come from the weights."""
    subjects = [replace(layers.Subject.of(each, k), quotes_texts=has_texts) for each in maps]
    first = layers.colour_layer(colour, subjects[0])
    rest = subjects[1:] if first.get("usesWeights") else []
    return [first, *(layers.colour_layer(colour, subject) for subject in rest)]


def coded(values: pd.Series, kind: Kind, *, needs_naming: bool = False) -> dict[str, Any]:
    """`Column` of `assets/offline/search.js`."""
    codes, found = pd.factorize(values, sort=True)
    distinct = pd.Series(found)
    is_number = pd.api.types.is_numeric_dtype(values) and values.dtype.kind != "b"
    column: dict[str, Any] = {
        "name": values.name,
        "kind": kind.name,
        "texts": [cell_text(value) for value in (distinct.to_numpy() if is_number else distinct)],
        "codes": codes.tolist(),
        "isNumber": is_number,
        "needsNaming": needs_naming,
    }
    if not is_number:
        with suppress(InputError):
            numbers = as_seconds(distinct) if kind is Kind.date else as_numbers(distinct)
            column["numbers"] = [None if pd.isna(number) else number for number in numbers.tolist()]
    return column


def _asset(path: str) -> str:
    return (ASSETS / path).read_text("utf-8")


@cache
def _modules(path: str) -> dict[str, str]:
    """A module and all that it imports, as `data:` addresses for an import map."""
    imported: dict[str, str] = {}

    def by_name(relative: re.Match[str]) -> str:
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative[0]))
        imported.update(_modules(name))
        return name

    source = re.sub(r"/\*\*.*?\*/", "", _asset(path), flags=re.DOTALL)
    script = base64.b64encode(_IMPORT.sub(by_name, source).encode()).decode()
    return imported | {path: f"data:text/javascript;base64,{script}"}
