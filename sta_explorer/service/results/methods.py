"""A run as a paragraph for a paper: data, preparation, settings, split, score and citation."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version

import numpy as np

from sta_core.analysis.gain import neighbour_count
from sta_explorer.service.results.headline import headline_of
from sta_explorer.service.results.leftovers import leftovers
from sta_explorer.service.results.run_view import RunView
from sta_explorer.service.settings import SETTINGS
from sta_explorer.tables.cells import counted, listing
from sta_explorer.tables.columns.split import split_notes
from sta_explorer.tables.parts import part_title

CITATION = (
    'P. Hartono, "Mixing Autoencoder With Classifier: Conceptual Data Visualization", '
    "IEEE Access, 2020, doi:10.1109/ACCESS.2020.2999155"
)
MOST_NOTES, MOST_NAMED = 8, 3
# Such as "2 missing values filled with the median, 44.9".
_CELLS_CHANGED = re.compile(r"(?P<count>[\d,]+) (?P<values>[a-z ]*value)s? (?P<deed>[a-z ]+)")

PREPARATION: dict[str, Callable[[RunView], str]] = {
    "features": lambda view: f"The pictures' features were: {view.settings.features}.",
    "only": lambda view: (
        f"Only {part_title(view.settings.only or '')} were mapped, picked by hand."
    ),
    "partitioned": lambda _: "Terms were grouped by their rank in each class of the training rows.",
    "regress_out": lambda view: _taken_out(view),
    "shuffled": lambda _: "The labels were shuffled, as a control.",
    "edits": lambda view: _assigned(view),
}
"""A sentence for each of these settings that is not at its default."""

# Any setting that is in neither collection is listed by its title, so none can go unreported.
_ALWAYS_TOLD = {"data", "label", "kappa", "grid", "hexagonal", "epochs", "seed", "held_out"}
_ALWAYS_TOLD |= {"n0", "n_inf", "text"}


def methods_paragraph(view: RunView) -> str:
    parts = _data, _preparation, _training, _split, _score
    sentences = [sentence for part in parts for sentence in part(view) if sentence]
    return " ".join([*sentences, f"The method is that of {CITATION}."])


def _data(view: RunView) -> Iterator[str]:
    dataset, label = view.dataset, view.settings.label
    credit = f" ({dataset.credit})" if dataset.credit else ""
    features = counted(len(view.pipeline.preprocessor.features), "feature")
    rows = counted(len(view.labels), "row")
    yield f"The data were {dataset.title}{credit}: {rows} of {features}."
    if label is None:
        yield "No label was used."
        return
    classes = len(np.unique(view.labels[view.labels >= 0]))
    missing = int(np.count_nonzero(view.labels < 0))
    gaps = f"; {counted(missing, 'row')} had none" * bool(missing)
    yield f"The label was {label!r}, {view.target.described(classes)}{gaps}."


def _preparation(view: RunView) -> Iterator[str]:
    pipeline = view.pipeline
    yield "Features were encoded and scaled with statistics from the training rows alone."
    yield from _column_notes(pipeline.preprocessor.notes(view.dataset.table))
    changed = view.settings.as_text()
    yield from (sentence(view) for name, sentence in PREPARATION.items() if name in changed)
    if not pipeline.projection.is_identity:
        kept, width = pipeline.projection.components.shape
        yield f"The {width:,} encoded columns were projected onto {kept} components."
    if pipeline.projection.relevance is not None:
        yield "The training rows' labels weighed those columns, and chose any beyond the principal."


def _column_notes(notes: Mapping[str, str]) -> Iterator[str]:
    """Each thing that was done is told once, with the columns that it was done to."""
    columns: dict[str, list[str]] = defaultdict(list)
    cells = Counter[str]()
    for name, note in notes.items():
        for clause in note.split("; "):
            if found := _CELLS_CHANGED.match(clause):
                deed = f"{found['values']}s were {found['deed'].strip()}"
                cells[deed] += int(found["count"].replace(",", ""))
            else:
                deed = "values were " * clause.split()[0].endswith("ed") + clause
            columns[deed].append(name)
    commonest = sorted(columns.items(), key=lambda item: -len(item[1]))
    for deed, names in commonest[:MOST_NOTES]:
        where = listing(names) if len(names) <= MOST_NAMED else counted(len(names), "column")
        count = f" ({cells[deed]:,} in all)" * (deed in cells)
        yield f"In {where}{',' if ' were ' in deed else ':'} {deed}{count}."
    if rest := {name for _, names in commonest[MOST_NOTES:] for name in names}:
        yield f"Further steps of this kind concerned {counted(len(rest), 'column')}."


def _taken_out(view: RunView) -> str:
    names = view.settings.regress_out
    return (
        f"{listing(names)} {'was' if len(names) == 1 else 'were'} taken out of the features, "
        "without the label: fitted effects were subtracted, and each feature was narrowed to its "
        f"least spread within a level. {' '.join(left.sentence for left in leftovers(view))}"
    ).strip()


def _assigned(view: RunView) -> str:
    count = int(view.dataset.is_assigned(view.settings.label).sum())
    return f"Labels were assigned on the map to {counted(count, 'row')}, and used only to train."


def _training(view: RunView) -> Iterator[str]:
    settings, recipe = view.settings, view.settings.recipe()
    n_train = int(np.count_nonzero(~view.is_held_out))
    grid = " × ".join(map(str, recipe.grid.shape)) + " hexagonal" * settings.hexagonal
    additions = {"a learned metric": recipe.lens and recipe.kappa, "an anchor": recipe.anchor}
    added = " and ".join(name for name, is_used in additions.items() if is_used)
    yield (
        f"A Soft-supervised Topological Autoencoder{f', with {added} added,' * bool(added)} was "
        f"trained in STA Explorer {version('sta-explorer')} at κ = {settings.kappa:g} on a grid of "
        f"{grid} units, for {counted(recipe.total_steps(n_train), 'step')} "
        f"({round(recipe.rows_seen(n_train) / n_train, 2):g} epochs) with seed {settings.seed}, "
        f"while the neighbourhood narrowed from {settings.n0:g} to {settings.n_inf:g}."
    )
    others = [
        f"{SETTINGS[name].title} = {text}"
        for name, text in settings.as_text().items()
        if name not in _ALWAYS_TOLD | PREPARATION.keys()
    ]
    yield f"Other settings were the defaults{', except ' * bool(others)}{'; '.join(others)}."


def _split(view: RunView) -> Iterator[str]:
    held = int(view.is_held_out.sum())
    if not held:
        yield "No rows were held out, so the map was not tested."
        return
    how = "the data set's own test rows" if view.settings.held_out is None else "chosen at random"
    how = "which were held out before they were picked" if view.settings.only else how
    yield f"Training did not see {counted(held, 'row')} ({view.is_held_out.mean():.0%}), {how}."
    yield from split_notes(view.dataset)


def _score(view: RunView) -> Iterator[str]:
    if (headline := headline_of(view)) is None:
        return
    target, voters = view.target, np.count_nonzero(~view.is_held_out & (view.labels >= 0))
    yield (
        f"Each held-out row was predicted from its {neighbour_count(int(voters))} nearest "
        f"training rows on the map, and the predictions were scored by {target.name}."
    )
    yield (
        f"{target.headline} was {target.text(headline.value)}"
        f"{target.interval_text(headline.interval)} on {headline.scored}, "
        f"against {target.text(headline.chance)} by chance."
    )
    yield headline.note
