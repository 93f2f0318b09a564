"""What a person should know about a table before mapping it."""

from dataclasses import dataclass

from sta_explorer.tables.cells import readable
from sta_explorer.tables.columns.split import held_out_rows, split_notes
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.schema import Column, Kind

EXAMPLES = 4
_ROWS_SEARCHED, _CELLS_SEARCHED = 200, 400_000


@dataclass(frozen=True)
class ColumnPreview:
    name: str
    role: str
    type: str
    missing: int
    reason: str
    """Why it has its role, and what is filled or clipped under the default split."""
    examples: str
    na: str | None
    """What words such as "NA" or codes such as -9999 are taken for, in a column that has some."""
    transform: str | None


def dataset_notes(dataset: Dataset) -> list[str]:
    """What was made of the table, beyond what the reader says of the file."""
    return [*dataset.notes, *split_notes(dataset)]


def preview_columns(dataset: Dataset, label: str | None) -> list[ColumnPreview]:
    features, notes = dataset.features(label), {}
    if features:
        notes = Preprocessor.fit(dataset, features, ~held_out_rows(dataset, None, seed=0)).notes(
            dataset.table
        )
    notes |= {n: f"by its words, {notes[n]}" for n in dataset.text_features(label)}
    head = dataset.as_written().head(min(_ROWS_SEARCHED, _CELLS_SEARCHED // len(dataset.columns)))
    cells, is_known = head.to_numpy(dtype=object).T, head.notna().to_numpy().T
    return [
        ColumnPreview(
            name=column.name,
            role=column.role,
            type=column.kind,
            missing=int(column.missing),
            reason="; ".join(filter(None, [column.reason, notes.get(column.name)])),
            examples=", ".join(
                readable(v)[:60] for v in [*dict.fromkeys(values[known])][:EXAMPLES]
            ),
            na=_meaning_of_na(column),
            transform=column.transform if column.kind is Kind.number else None,
        )
        for column, values, known in zip(dataset.columns, cells, is_known, strict=True)
    ]


def _meaning_of_na(column: Column) -> str | None:
    if column.kept_words:
        return "a value"
    words = column.missing_words and column.kind is not Kind.number
    return "missing" if words or column.missing_codes else None
