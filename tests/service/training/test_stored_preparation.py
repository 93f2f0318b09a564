import numpy as np

from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.preparation import StoredPreparation, prepare
from sta_explorer.service.training.slices import train_whole
from sta_explorer.tables.bundled.catalog import load_dataset


def test_a_stored_setup_trains_the_same_map_as_its_preparation():
    penguins = load_dataset("penguins")
    settings = RunSettings(label="sex", grid=(4, 7), epochs=5, shuffled=True).resolve(penguins)
    fresh = prepare(penguins, settings)
    restored = StoredPreparation(
        fresh.pipeline, fresh.data.is_held_out, fresh.classes.codes
    ).restore(penguins)
    first, second = (train_whole(one.data, settings.recipe()) for one in (fresh, restored))
    np.testing.assert_array_equal(first.map.prototypes, second.map.prototypes)
    assert first.measures == second.measures
