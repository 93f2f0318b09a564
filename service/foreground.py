"""A run in the calling process, with no store and no frames. It gives the dashboard's map."""

from threadpoolctl import threadpool_limits

from sta_core.training import train
from sta_explorer.data.dataset import Dataset
from sta_explorer.service.preparation import Prepared, prepare
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training_data import Outcome


def train_here(dataset: Dataset, settings: RunSettings) -> tuple[Prepared, Outcome]:
    """Train on resolved settings, on one thread as a worker does."""
    with threadpool_limits(1):
        prepared = prepare(dataset, settings)
        state = train(prepared.data.train, settings.recipe())
        return prepared, prepared.data.outcome(state)
