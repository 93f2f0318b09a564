import json
import re

import pytest

from commands import sta, sta_json

MEASURES = {
    "csi",
    "reconstruction_error",
    "classification_error",
    "quantization_error",
    "topographic_error",
}


def test_json_has_both_sets_of_measures():
    result = sta_json("train", "penguins", "--grid", "6x9", "--kappa", "1")
    assert result["settings"]["grid"] == [6, 9]
    assert set(result["train"]) == set(result["held_out"]) >= MEASURES
    assert result["held_out"]["classification_error"] < 0.1


def test_an_untrained_head_is_marked():
    assert "classifier is untrained" in sta("train", "iris", "--kappa", "0").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["iris", "--kappa", "3"], "from 0 to 1"),
        (["iris", "--grid", "big"], "grid"),
        (["iris", "--label", "colour"], "no label 'colour'"),
        (["irises"], "irises"),
        (["iris", "--sheet", "two"], "do not apply"),
        (["iris", "--out", "/no/such/folder/map.sta"], "Cannot write"),
    ],
)
def test_bad_input_exits_2_with_one_line(arguments, message):
    result = sta("train", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_downloads_are_looked_for_in_the_state_folder_that_is_set(tmp_path, monkeypatch):
    monkeypatch.setenv("STA_STATE_DIR", str(tmp_path))
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "activity.npz").write_text("cut short")
    assert f"{tmp_path / 'data' / 'activity.npz'} is not" in sta("inspect", "activity").output


def test_a_bad_reading_option_is_named(plants):
    result = sta("inspect", plants, "--samples-in", "cells")
    assert result.exit_code == 2
    assert "'rows' or 'columns'" in result.output


def test_the_offline_page_holds_no_ignored_or_left_out_column(plants, tmp_path):
    page = tmp_path / "page.html"
    options = "--epochs=2", "--role=yield=ignored", "--leave-out=soil", "--html", page
    sta("train", plants, *options)
    text = page.read_text("utf-8")
    content = json.loads(re.search('id="content">(.*?)</script>', text)[1])
    assert "clay" not in text
    held = {column["name"] for column in content["columns"]}
    assert "<b>x</b>" in held
    assert not held & {"yield", "soil"}
    assert "id" not in held
    sta("train", plants, *options, "--include=id")
    assert '"name": "id"' in page.read_text("utf-8")
