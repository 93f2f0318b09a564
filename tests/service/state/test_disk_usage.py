import io
import tracemalloc
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from sta_explorer.service.errors import NoRoomError, NotFoundError
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.sources import open_source
from sta_explorer.service.runs import Runs
from sta_explorer.service.scheduling.memory import needed_bytes
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.array_files import folder_size
from sta_explorer.service.training.foreground import train_here
from sta_explorer.tables.errors import InputError

from commands import sta, sta_json
from servers import wait_until


def trained(runs, **values):
    run = runs.join("ann", RunSettings(epochs=50, **values)).id
    wait_until(lambda: runs.report("ann", run)["status"] == "done")
    return run


def kept(runs):
    return {record.id for _, record in runs.history.runs("ann")}


def test_the_quota_evicts_only_the_oldest_unnamed_runs(tmp_path, plants):
    quota = 2_000_000
    with closing(Runs(tmp_path, quota=quota)) as runs:
        uploads = runs.datasets.uploads
        data = uploads.receive("ann", "plants.csv", io.BytesIO(plants.read_bytes())).id
        named, old_method, revisited = (trained(runs, data=data, seed=n) for n in range(3))
        runs.history.name_run("ann", named, "Keeper")
        runs.disk_usage.database.execute("UPDATE runs SET method = 0 WHERE id = ?", old_method)
        others = []
        for seed in range(8):
            others.append(trained(runs, seed=seed))
            assert runs.join("ann", RunSettings(epochs=50, data=data, seed=2)).seen_before
        wait_until(lambda: runs.disk_usage.used() <= quota)
        assert {named, old_method, revisited, others[-1]} <= kept(runs)
        assert others[0] not in kept(runs)
        assert not (tmp_path / "runs" / others[0]).exists()
        assert len(runs.result(named).rows()) == 120

        before = kept(runs), folder_size(tmp_path / "uploads")
        with pytest.raises(NoRoomError, match=r"quota of 2\.0 MB"):
            uploads.receive("ann", "large.csv", io.BytesIO(bytes(quota - 1000)))
        assert (kept(runs), folder_size(tmp_path / "uploads")) == before


def test_the_operator_sees_and_clears_storage_beside_a_running_server(tmp_path, plants):
    with closing(Runs(tmp_path)) as runs:
        data = runs.datasets.uploads.receive("ann", "a.csv", io.BytesIO(plants.read_bytes())).id
        named, _ = trained(runs, data=data), trained(runs)
        runs.history.name_run("ann", named, "Keeper")
        found = sta_json("storage", "--state-dir", tmp_path)
        assert [upload["size"] for upload in found["uploads"]] == [
            folder_size(tmp_path / "uploads")
        ]
        assert found["unnamed_runs"]["count"] == 1
        assert "'Keeper'" in sta("storage", "--state-dir", tmp_path, "--clear-unnamed").output
        assert kept(runs) == {named}
        assert sta_json("storage", "--state-dir", tmp_path, "--delete", data)["size"] == 0
        with pytest.raises(NotFoundError):
            runs.result(named)
        assert sta("storage", "--state-dir", tmp_path, "--delete", "..").exit_code == 2
    assert sta("storage", "--state-dir", tmp_path / "elsewhere").exit_code == 2


def test_a_run_too_big_for_memory_is_refused_before_it_is_recorded(tmp_path):
    with closing(Runs(tmp_path, memory=150_000_000)) as runs:
        with pytest.raises(InputError, match="needs about"):
            runs.join("ann", RunSettings(grid=(64, 64)))
        assert kept(runs) == set()
        assert trained(runs)


def test_the_memory_estimate_covers_a_real_run(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({f"c{n}": random.integers(40, size=60_000) for n in range(12)})
    table.astype(str).radd("level ").astype("category").to_parquet(path := tmp_path / "a.parquet")
    dataset = open_source(str(path), Layout(), {})[0].dataset
    settings = RunSettings(epochs=0.05).resolve(dataset)
    tracemalloc.start()
    train_here(dataset, settings)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < needed_bytes(dataset, settings) < 4 * peak
