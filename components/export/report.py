"""One HTML file that tells what a run was and what it found. It needs nothing else to open."""

import base64
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment

from sta_explorer.components.shared.glossary import GLOSSARY, MEASURE_TITLES
from sta_explorer.service.results.reproduction import Reproduction
from sta_explorer.service.results.result import Result

MOST_CLASSES_IN_A_MATRIX = 40
MOST_COLUMNS = 500


def report_html(
    result: Result, map_svg: bytes, chance: dict[str, float | None], recipe: Reproduction
) -> str:
    source = files("sta_explorer.components.export").joinpath("report.html").read_text("utf-8")
    has_held_out = bool(result.is_held_out.any())
    names = result.pipeline.class_names
    return (
        Environment(autoescape=True)
        .from_string(source)
        .render(
            result=result,
            dataset=result.dataset,
            settings=result.settings,
            map_address=f"data:image/svg+xml;base64,{base64.b64encode(map_svg).decode()}",
            titles={k: v for k, v in MEASURE_TITLES.items() if k != "r2"},
            glossary=GLOSSARY,
            chance=chance,
            scored_on="held-out" if has_held_out else "training",
            classes=list(zip(names, result.confusion(held_out=has_held_out).tolist(), strict=True)),
            shows_matrix=len(names) <= MOST_CLASSES_IN_A_MATRIX,
            columns=result.dataset.columns[:MOST_COLUMNS],
            notes=result.pipeline.preprocessor.notes(result.dataset.table),
            recipe=recipe,
            version=version("sta-explorer"),
        )
    )
