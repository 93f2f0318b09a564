"""Refuses a run that cannot fit in memory, before it starts."""

from sta_core.model.projection import MAX_UNPROJECTED_FEATURES, N_COMPONENTS
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.sizes import as_size
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.registry import encoder_for
from sta_explorer.tables.errors import InputError

CHUNK_BYTES = 100_000_000


def needed_bytes(dataset: Dataset, settings: RunSettings) -> int:
    """A little over a run's peak in the server and its worker, beyond the table itself."""
    rows, features = len(dataset.table), dataset.features(settings.label)
    width = sum(_width(dataset, name, settings) for name in features)
    kept = width if width <= MAX_UNPROJECTED_FEATURES else 2 * N_COMPONENTS  # With a focus.
    units = settings.recipe().grid.n_units
    splitting = 8 * rows * len(features)
    scaled = 4 * rows * width
    # The server's copy, the message to the worker at both ends, and the worker's copy.
    training = 4 * 4 * rows * (kept + 16)
    neighbourhoods = 4 * 4 * units**2
    return splitting + 2 * scaled + training + neighbourhoods + CHUNK_BYTES


def check_fits(dataset: Dataset, settings: RunSettings, allowance: int) -> None:
    if (needed := needed_bytes(dataset, settings)) > allowance:
        raise InputError(
            f"This run needs about {as_size(needed)} of memory, and the server allows one run "
            f"{as_size(allowance)}. Use fewer rows, fewer features or a smaller grid."
        )


def _width(dataset: Dataset, name: str, settings: RunSettings) -> int:
    encoder = encoder_for(dataset.column(name).kind, settings.text)
    return encoder.cells_a_row(dataset, name, settings.terms)
