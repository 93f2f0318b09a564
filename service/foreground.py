"""A run in the calling process, with no store and no frames. It gives the dashboard's map."""

from threadpoolctl import threadpool_limits

from sta_core.training import DivergedError, train
from sta_explorer.data.dataset import Dataset
from sta_explorer.data.errors import InputError
from sta_explorer.service.preparation import prepare
from sta_explorer.service.result import Result
from sta_explorer.service.settings import RunSettings


def train_here(dataset: Dataset, settings: RunSettings) -> Result:
    """Train on one thread, as a worker does."""
    settings = settings.resolve(dataset)
    with threadpool_limits(1):
        prepared = prepare(dataset, settings)
        try:
            outcome = prepared.data.outcome(train(prepared.data.train, settings.recipe()))
        except DivergedError as error:
            raise InputError(str(error)) from None
    return Result(
        version=settings.run_id(dataset),
        settings=settings,
        dataset=dataset,
        pipeline=prepared.pipeline,
        is_held_out=prepared.data.is_held_out,
        labels=prepared.classes.codes,
        map=outcome.map,
        placement=outcome.placement,
        measures=outcome.measures,
    )
