"""The state folder is a small file system that only the server has mounted."""

import json
import subprocess
from pathlib import Path

import pytest
import requests

from sta_explorer.api import train

from programs import do_without, program
from servers import GATED, STA, running, running_server, wait_until


def on_a_small_disk(folder):
    mount = f'mount -t tmpfs -o size=16m state "{folder}" && exec "$@"'
    command = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if subprocess.run([*command, "true"], check=False).returncode:
        do_without("This system does not let a process mount a file system of its own.")
    return [*command, STA]


def test_runs_wait_out_a_full_disk(tmp_path, plants):
    command = *on_a_small_disk(tmp_path)[:-1], *GATED
    with running_server(tmp_path, "--workers", "1", command=command) as server:
        finished = server.finish(server.start(epochs=5))
        server.hold_at(0)
        server.pass_to(0, run := server.start(data="wine", epochs=20))
        filler = Path(f"/proc/{server.process.pid}/root{tmp_path}/filler")

        def fill():
            with pytest.raises(OSError, match="No space"), filler.open("ab") as file:
                file.write(bytes(16 * 2**20))
            server.hold_at(0.9)
            return server.report(run).get("stall")

        assert "disk is full" in wait_until(fill)
        assert server.report(run)["status"] == "running"
        upload = requests.put(f"{server.url}api/uploads?name=a.csv", plants.read_bytes() * 200)
        assert (upload.status_code, "disk is full" in upload.json()["error"]) == (507, True)
        assert server.start(epochs=5) == finished["id"]
        assert server.get(finished["id"], "/files/rows.csv").ok

        filler.unlink()
        server.hold_at(1)
        assert server.finish(run)["train"] == train("wine", epochs=20).measures["train"]


def test_a_stopped_server_on_a_full_disk_starts_and_can_delete(tmp_path, plants):
    with running(*on_a_small_disk(tmp_path)[:-1], "sleep", "300") as holder:
        root = Path(f"/proc/{holder.pid}/root{tmp_path}")
        wait_until(root.is_mount)
        inside = [
            "nsenter",
            f"--target={holder.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
            STA,
        ]

        def fill():
            with pytest.raises(OSError, match="No space"), (root / "filler").open("ab") as file:
                file.write(bytes(16 * 2**20))

        with running_server(tmp_path, "--workers", "1", command=inside) as server:
            data = server.upload("a.csv", plants.read_bytes())
            run = server.finish(server.start(data=data, epochs=5))["id"]
        fill()
        with running_server(tmp_path, "--workers", "1", command=inside) as server:
            assert server.get(run, "/files/rows.csv").ok
        fill()
        storage = [*inside, "storage", "--state-dir", tmp_path, "--json", "--delete", data]
        assert json.loads(subprocess.check_output(storage))["size"] == 0
