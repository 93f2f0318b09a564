import pytest

from commands import sta, sta_json


def test_a_sweep_reports_each_kappa_beside_shuffled_labels():
    found = sta_json("sweep", "wine", "--kappas", "1,0", "--seeds", "2", "--epochs", "60")
    low, high = found["points"]
    assert (low["kappa"], high["kappa"]) == (0, 1)
    assert high["held_out"]["classification_error"] < 0.15
    assert high["shuffled"]["held_out"]["classification_error"] > 0.45
    assert high["shuffled"]["train"]["csi"] > high["shuffled"]["held_out"]["csi"]
    assert found["verdict"]["kind"] == "real"
    assert found["verdict"]["logistic_score"] > 0.9
    gain = found["gain"]
    assert gain["low"] < gain["value"] < gain["high"]
    assert (gain, low["gain"]) == (high["gain"], None)


def test_shuffled_labels_are_called_memorised():
    output = sta("sweep", "bupa", "--shuffled", "true", "--kappas", "1", "--seeds", "1").stdout
    assert "only memorised" in output


@pytest.mark.parametrize("option", ["--kappas=0,2", "--kappas=0,,1", "--seeds=0"])
def test_bad_options_exit_2(option):
    result = sta("sweep", "iris", option)
    assert (result.exit_code, "must be" in result.stderr) == (2, True)
