import re
import subprocess
import sys
from dataclasses import make_dataclass
from typing import Annotated

import click
import pytest
from click.testing import CliRunner

from sta_core.fitting.recipe import Recipe
from sta_explorer.cli.common import Commands, setting_options
from sta_explorer.service.jobs import Job
from sta_explorer.service.setting_fields import Setting, describe
from sta_explorer.service.settings import SETTINGS, RunSettings
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.errors import InputError

IRIS = load_dataset("iris")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"kappa": 1.5}, "from 0 to 1, not 1.5"),
        ({"kappa": "nan"}, "from 0 to 1, not nan"),
        ({"kappa": "much"}, "from 0 to 1, not much"),
        ({"grid": "1x12"}, "Grid must be a whole number from 2 to 64, not 1"),
        ({"grid": [12, 65]}, "from 2 to 64, not 65"),
        ({"grid": "12"}, "rows and columns"),
        ({"grid": [3, 3, 3]}, "rows and columns"),
        ({"seed": 1.5}, "Seed must be a whole number"),
        ({"held_out": 1}, "Held-out share must be a number from 0 to 0.9"),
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
    assert run_id() == run_id(held_out=0.2)
    assert run_id(kappa=1) == Job(RunSettings().resolve(IRIS)).varied(kappa=1).id(IRIS)
    assert run_id(kappa=0) == run_id(kappa=-0.0)


@pytest.mark.parametrize(
    "change", [{"kappa": 0.51}, {"grid": "12x13"}, {"seed": 1}, {"anchor": 0}, {"held_out": 0}]
)
def test_any_change_gives_another_run(change):
    assert run_id(**change) != run_id()


def test_a_changed_default_does_not_take_over_a_stored_run():
    class NextRelease(RunSettings):
        sigma: Annotated[float, SETTINGS["sigma"]] = 2.0

    assert Job(NextRelease().resolve(IRIS)).id(IRIS) == run_id(sigma=2) != run_id()


def test_the_short_form_reads_back_as_the_same_settings():
    settings = RunSettings.parse({"grid": "7x9", "sigma": 1 / 3, "n_inf": 30}).resolve(IRIS)
    assert RunSettings.parse(settings.differences(IRIS)).resolve(IRIS) == settings
    assert set(RunSettings().resolve(IRIS).differences(IRIS)) == {"data", "kappa", "grid"}


def test_a_new_setting_takes_its_field_and_its_use(monkeypatch):
    class Extended(RunSettings):
        drag: Annotated[float, Setting("Drag", 0, 4, step=0.5, formerly=0)] = 1.0
        """Slows it."""

    used = make_dataclass("Used", [("drag", float, 1.0)], bases=(Recipe,), frozen=True)
    monkeypatch.setattr("sta_explorer.service.settings.Recipe", used)
    monkeypatch.setitem(SETTINGS, "drag", describe(Extended, "drag"))

    @click.command()
    @setting_options()
    def show(**options):
        settings = Extended.parse(options).resolve(IRIS)
        click.echo(f"{settings.recipe().drag} {settings.differences(IRIS)['drag']}")

    def sta(*words):
        return CliRunner().invoke(Commands(commands=[show]), ["show", *words]).output

    assert re.search(r"--drag 0..4 +Slows it. Default: 1.0", sta("--help"))
    assert sta("--drag", "2.5") == "2.5 2.5\n"
    assert "Drag must be a number from 0 to 4, not 5." in sta("--drag", "5")
    control = SETTINGS["drag"]
    assert (control.kind, control.step, control.advanced) == ("number", 0.5, True)
    assert Job(Extended(drag=2)).id(IRIS) != Job(Extended()).id(IRIS)
    assert Extended.stored(RunSettings().model_dump()).drag == 0


def test_help_imports_no_model():
    script = (
        "from sta_explorer.cli import main; import sys; main(['--help'], standalone_mode=False)"
    )
    check = "assert not {'numpy', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", f"{script}; {check}"], check=True, capture_output=True)
