import pytest

from sta_explorer.data.bundled.catalog import load_dataset
from sta_explorer.data.errors import InputError
from sta_explorer.service.jobs import Job
from sta_explorer.service.settings import RunSettings

IRIS = load_dataset("iris")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"kappa": 1.5}, "from 0 to 1, not 1.5"),
        ({"kappa": "nan"}, "from 0 to 1, not nan"),
        ({"kappa": "much"}, "from 0 to 1, not much"),
        ({"grid": "1x12"}, "grid must be a whole number from 2 to 64, not 1"),
        ({"grid": [12, 65]}, "from 2 to 64, not 65"),
        ({"grid": "12"}, "rows and columns"),
        ({"grid": [3, 3, 3]}, "rows and columns"),
        ({"seed": 1.5}, "seed must be a whole number"),
        ({"held_out": 1}, "held-out share must be a number from 0 to 0.9"),
        ({"kapa": 1}, "no setting called kapa"),
        ({"n0": 1, "n_inf": 3}, "must be at least N∞"),
        ({"label": "petals"}, "no label 'petals'"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(InputError, match=message):
        RunSettings.parse(values).resolve(IRIS)


def run_id(**values):
    return Job(RunSettings.parse(values).resolve(IRIS)).id(IRIS)


def test_spelling_out_the_defaults_gives_the_same_run():
    assert run_id() == run_id(kappa="0.50", grid="12x12", label="species", n0=20, sigma="1")
    assert run_id(kappa=0) == run_id(kappa=-0.0)


@pytest.mark.parametrize(
    "change", [{"kappa": 0.51}, {"grid": "12x13"}, {"seed": 1}, {"anchor": 0}, {"held_out": 0}]
)
def test_any_change_gives_another_run(change):
    assert run_id(**change) != run_id()


def test_the_short_form_reads_back_as_the_same_settings():
    settings = RunSettings.parse({"grid": "7x9", "sigma": 1 / 3, "n_inf": 30}).resolve(IRIS)
    assert RunSettings.parse(settings.differences(IRIS)).resolve(IRIS) == settings
    assert set(RunSettings().resolve(IRIS).differences(IRIS)) == {"data", "kappa", "grid"}
