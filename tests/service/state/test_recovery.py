import io
import shutil
import tarfile
from contextlib import closing

import pytest

from sta_explorer.api import train
from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state import backup
from sta_explorer.service.training.frames import unpack
from sta_explorer.tables.errors import InputError

from commands import sta
from servers import wait_until


def finished(runs, run):
    wait_until(lambda: runs.report("ann", run)["status"] in ("done", "failed"))
    return runs.result(run)


def test_a_backup_of_a_busy_server_restores(tmp_path, plants, monkeypatch):
    state, restored, copy = tmp_path / "state", tmp_path / "restored", tmp_path / "state.tar"
    with closing(Runs(state)) as runs:
        uploads = runs.datasets.uploads
        doomed, kept = (  # On the disk they are links to one file.
            uploads.receive("ann", name, io.BytesIO(plants.read_bytes())).id
            for name in ("a.csv", "b.csv")
        )
        done = runs.join("ann", RunSettings(data=kept, epochs=5)).id
        rows = finished(runs, done).rows()
        busy = runs.join("ann", RunSettings(data="wine", epochs=400)).id
        wait_until(lambda: runs.report("ann", busy)["progress"])
        list_files = backup._files

        def while_things_change(folder):
            if folder.name == doomed:
                runs.history.delete_upload("ann", doomed)
                finished(runs, busy)
            return list_files(folder)

        monkeypatch.setattr(backup, "_files", while_things_change)
        assert sta("storage", "--state-dir", state, "--backup", copy).exit_code == 0
        assert sta("storage", "--state-dir", state, "--backup", state / "a.tar").exit_code == 2
        frames = len(unpack(runs.frames(busy, 0)))
    with tarfile.open(copy) as archive:
        archive.extractall(restored, filter="tar")
    assert [path.stat().st_mode & 0o077 for path in (copy, restored)] == [0, 0]
    with closing(Runs(restored)) as runs:
        assert [listed.data for listed in runs.datasets.uploads.listed_for("ann")] == [kept]
        assert (restored / "uploads" / kept / "source/b.csv").read_bytes() == plants.read_bytes()
        assert runs.result(done).rows().equals(rows)
        assert finished(runs, busy).measures == train("wine", epochs=400).measures
        assert len(unpack(runs.frames(busy, 0))) == frames


@pytest.fixture
def released(tmp_path, request):
    return shutil.copytree(request.config.rootpath / "tests/stored/v1/state", tmp_path / "state")


@pytest.mark.parametrize(
    "lose", [lambda p: p.write_bytes(b""), lambda p: p.write_bytes(b"spoilt"), lambda p: p.unlink()]
)
def test_a_lost_database_is_refused(released, lose):
    lose(released / "state.sqlite")
    with pytest.raises(InputError, match="Restore a backup"):
        Runs(released)
    assert sta("storage", "--state-dir", released).exit_code == 2


def test_a_damaged_table_is_read_again_under_its_own_rules(released):
    (source,) = released.glob("uploads/*/source/notes.csv")
    home = source.parents[1]
    with closing(Runs(released)) as runs:
        before = runs.datasets.dataset(home.name)
    (stored,) = home.glob("tables/*/table.parquet")
    stored.write_bytes(b"spoilt")
    with closing(Runs(released)) as runs:
        after = runs.datasets.dataset(home.name)
    assert (after.fingerprint, after.plain_split) == (before.fingerprint, True)
    assert stored.read_bytes().startswith(b"PAR1")
