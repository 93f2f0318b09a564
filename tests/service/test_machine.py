"""Limits and habits of machines other than this one."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from sta_explorer.service import machine
from sta_explorer.service.state.database import Database
from sta_explorer.tables.drafts import replacing
from sta_explorer.tables.errors import InputError

from servers import STA

GB = 2**30
VERSION_2 = {"job/cpu.max": "250000 100000", "job/memory.max": GB, "job/step/memory.max": "max"}
VERSION_1 = {
    "cpu/job/cpu.cfs_quota_us": "300000\n",
    "cpu/job/cpu.cfs_period_us": "100000\n",
    "cpu/cpu.cfs_quota_us": -1,
    "cpu/cpu.cfs_period_us": 100000,
    "memory/job/step/memory.limit_in_bytes": GB,
}


@pytest.mark.parametrize(
    ("own", "files", "variables"),
    [
        ("0::/job/step", VERSION_2, {}),
        ("4:cpu,cpuacct:/job/step\n3:memory:/job/step\n1:name=systemd:/", VERSION_1, {}),
        ("", {}, {"SLURM_CPUS_PER_TASK": "3", "SLURM_MEM_PER_NODE": "1024"}),
        (
            "",
            {},
            {"SLURM_CPUS_PER_TASK": "3", "SLURM_CPUS_ON_NODE": "4", "SLURM_MEM_PER_CPU": "256"},
        ),
    ],
)
def test_a_job_keeps_to_its_share(tmp_path, monkeypatch, own, files, variables):
    for name, text in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(machine, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "environ", variables)
    assert (machine.usual_workers(), machine.usable_memory()) == (3, GB)


def test_the_limit_on_open_files_is_raised_as_far_as_it_goes():
    script = (
        "import resource as r; from sta_explorer.service.machine import allow_open_files;"
        "r.setrlimit(r.RLIMIT_NOFILE, (256, 900));"
        "print(allow_open_files(1500), r.getrlimit(r.RLIMIT_NOFILE)[0])"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"900", b"900"]


def test_a_state_folder_that_moves_to_nfs_leaves_wal(tmp_path, monkeypatch):
    def journal():
        with closing(Database(tmp_path)) as database:
            return database.execute("PRAGMA journal_mode")[0][0]

    assert journal() == "wal"
    mounts = [("/", "ext4"), (str(tmp_path), "autofs"), (str(tmp_path), "nfs4")]
    found = [SimpleNamespace(mountpoint=place, fstype=kind) for place, kind in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda **_: found)
    assert journal() == "truncate"


def test_no_statement_needs_a_newer_sqlite_than_is_declared(tmp_path, monkeypatch):
    sources = Path(machine.__file__).parent.rglob("*.py")
    since_3_35 = re.compile(r"RETURNING|ON CONFLICT DO|DROP COLUMN|MATERIALIZED")
    assert [path.name for path in sources if since_3_35.search(path.read_text("utf-8"))] == []
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))
    with pytest.raises(InputError, match=r"needs 3\.25"):
        Database(tmp_path)


def test_output_survives_a_windows_code_page():
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "κ" in subprocess.check_output([STA, "--help"], env=variables).decode()


def test_a_rename_waits_for_a_reader_on_windows(tmp_path, monkeypatch):
    in_use, rename = PermissionError(), Path.replace
    in_use.winerror = 5
    refusals = [in_use, in_use]

    def refusing(draft, path):
        if refusals:
            raise refusals.pop()
        return rename(draft, path)

    monkeypatch.setattr(Path, "replace", refusing)
    with replacing(tmp_path / "map") as file:
        file.write(b"new")
    assert (tmp_path / "map").read_bytes() == b"new"
