"""A run's link opens that run again, whatever its settings."""

from urllib.parse import parse_qsl, urlencode

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from sta_explorer.service.settings import SETTINGS, RunSettings
from sta_explorer.tables.bundled.catalog import load_dataset

PENGUINS = load_dataset("penguins")


def values_of(setting):
    if setting.kind == "number":
        numbers = st.integers if setting.whole else st.floats
        return numbers(setting.low, setting.high)
    return st.sampled_from(setting.choices) if setting.choices else st.booleans()


CHOSEN = {name: values_of(s) for name, s in SETTINGS.items() if s.advanced or name == "kappa"}
CHOSEN["grid"] = st.tuples(values_of(SETTINGS["grid"]), values_of(SETTINGS["grid"]))
CHOSEN["label"] = st.sampled_from([label.name for label in PENGUINS.labels])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.fixed_dictionaries({"data": st.just("penguins")}, optional=CHOSEN))
def test_settings_survive_their_link(chosen):
    assume(chosen.get("n0", float("inf")) >= chosen.get("n_inf", 100))
    run = RunSettings.parse(chosen).resolve(PENGUINS)
    link = urlencode(run.differences(PENGUINS))
    assert RunSettings.parse(dict(parse_qsl(link))).resolve(PENGUINS) == run
