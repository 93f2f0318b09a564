import io
import shutil
from contextlib import closing

import pytest

from sta_explorer.service import jobs
from sta_explorer.service.runs import Runs
from sta_explorer.service.scheduling import claims
from sta_explorer.service.settings import RunSettings
from sta_explorer.tables.errors import InputError

from commands import sta
from servers import wait_until


def upload(runs, person, path, name="plants.csv"):
    return runs.datasets.uploads.receive(person, name, io.BytesIO(path.read_bytes())).id


def trained(runs, person, **values):
    run = runs.join(person, RunSettings(epochs=5, **values)).id
    wait_until(lambda: runs.report(person, run)["status"] == "done")
    return run


def test_named_runs_and_uploads_survive_a_restart_and_a_new_method(tmp_path, plants, monkeypatch):
    with closing(Runs(tmp_path)) as runs:
        data = upload(runs, "ann", plants)
        run = trained(runs, "ann", data=data, label="yield")
        runs.history.name_run("ann", run, " First try ")
        runs.history.name_upload("ann", data, "Plants")
        before = runs.result(run).rows()
    monkeypatch.setattr(jobs, "METHOD_VERSION", 999)
    with closing(Runs(tmp_path)) as runs:
        ((claim, record),) = runs.history.runs("ann")
        assert (claim.name, runs.datasets.uploads.listed_for("ann")[0].title) == (
            "First try",
            "Plants",
        )
        assert runs.join("ann", RunSettings.parse(record.settings.as_text())).id == run
        assert runs.result(run).rows().equals(before)
        assert runs.history.runs("bo") == runs.datasets.uploads.listed_for("bo") == []


def test_a_run_goes_with_its_last_claim(runs):
    run = trained(runs, "ann", seed=11)
    trained(runs, "bo", seed=11)
    runs.history.delete_run("stranger", run)
    runs.history.delete_run("ann", run)
    assert runs.report("bo", run)["status"] == "done"
    runs.history.delete_run("bo", run)
    with pytest.raises(InputError, match="no such run"):
        runs.report("bo", run)


def test_only_its_owner_deletes_an_upload_and_then_nothing_is_left(tmp_path, plants):
    with closing(Runs(tmp_path)) as runs:
        data = upload(runs, "ann", plants)
        run = trained(runs, "ann", data=data)
        runs.join("bo", RunSettings(data=data, epochs=10_000))
        runs.history.delete_upload("bo", data)
        assert len(runs.result(run).rows()) == 120
        runs.join("bo", RunSettings(data=data, epochs=10_000))
        runs.history.delete_upload("ann", data)
        with pytest.raises(InputError, match="not on this server"):
            runs.datasets.dataset(data)
        assert runs.history.runs("bo") == []
        assert [*(tmp_path / "runs").iterdir(), *(tmp_path / "uploads").iterdir()] == []


@pytest.mark.parametrize("name", ["../../plants.csv", "C:\\data\\plants.csv", "д" * 300 + ".csv"])
def test_an_upload_stays_in_its_folder_whatever_its_name(runs, plants, name):
    data = upload(runs, "ann", plants, name)
    path = runs.datasets.uploads.path(runs.datasets.uploads.find(data)[0])
    assert path.resolve().parent.parts[-2:] == (data, "source")
    assert len(runs.datasets.dataset(data).table) == 120


def test_the_data_folder_is_listed_and_cannot_be_left(tmp_path, plants):
    folder = tmp_path / "data"
    (folder / "lab").mkdir(parents=True)
    inside, outside = folder / "lab" / "plants.csv", tmp_path / "private.csv"
    shutil.copy(plants, inside)
    shutil.copy(plants, outside)
    (folder / "link.csv").symlink_to(outside)
    with closing(Runs(tmp_path / "state", data_dir=folder)) as runs:
        assert runs.datasets.files() == ["lab/plants.csv"]
        for name in ("../private.csv", str(outside), "link.csv"):
            with pytest.raises(InputError, match="no data set"):
                runs.join("ann", RunSettings(data=name))
        run = trained(runs, "ann", data="lab/plants.csv")
        assert trained(runs, "bo", data="lab/plants.csv") == run
        inside.write_text("".join(plants.read_text().splitlines(keepends=True)[:91]))
        assert len(runs.result(trained(runs, "ann", data="lab/plants.csv")).rows()) == 90
        assert len(runs.result(run).rows()) == 120


def test_deleting_an_upload_in_mid_run_is_no_fault(tmp_path, plants, caplog):
    with closing(Runs(tmp_path)) as runs:
        data = upload(runs, "ann", plants)
        run = runs.join("ann", RunSettings(data=data, epochs=10_000)).id
        wait_until(lambda: runs.report("ann", run)["progress"])
        assert sta("storage", "--state-dir", tmp_path, "--delete", data).exit_code == 0
        trained(runs, "ann")  # By then its last turn is over.
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []
    assert not (tmp_path / "runs" / run).exists()


def test_dropping_the_cookie_does_not_lift_the_cap(tmp_path, monkeypatch):
    monkeypatch.setitem(claims.MOST_IN_ALL, claims.Priority.WATCHED, 2)
    with closing(Runs(tmp_path)) as runs:
        for seed in range(2):
            runs.join(f"person {seed}", RunSettings(seed=seed, epochs=10_000))
        with pytest.raises(InputError, match="has 2 runs waiting"):
            runs.join("another", RunSettings(seed=2))
