"""An encoder that only the registry names."""

import subprocess
import sys
from pathlib import Path

import pandas as pd

PROGRAM = Path(__file__).parents[1] / "support" / "extended_sta.py"


def extended_sta(*arguments):
    command = [sys.executable, PROGRAM, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def test_it_reaches_the_option_and_a_saved_map(remarks, tmp_path):
    saved, trained, applied = (tmp_path / name for name in ("m.sta", "rows.csv", "applied.csv"))
    options = "--text", "length", "--grid", "4x5", "--epochs", "10"
    extended_sta("train", remarks, *options, "--out", saved, "--rows", trained)
    extended_sta("apply", saved, remarks, "--out", applied)
    rows, unit = pd.read_csv(applied), ["map_row", "map_column"]
    assert rows[unit].equals(pd.read_csv(trained)[unit])
    assert len(rows[unit].drop_duplicates()) > 1
    assert (rows.groupby(rows["text"].str.len())[unit].nunique() == 1).all(axis=None)


def test_it_reaches_the_pages_control():
    assert "by its length" in extended_sta().splitlines()
