import signal

import psutil
import pytest
import requests

from servers import ENDLESS, running_server, wait_until


def test_a_script_starts_a_run_and_reads_its_measures(server):
    body = {"data": "iris", "kappa": 1, "grid": [6, 9], "seed": 3}
    address = (
        f"{server.url}api/runs/{requests.post(f'{server.url}api/runs', json=body).json()['id']}"
    )
    wait_until(lambda: requests.get(address).json()["status"] == "done")
    report = requests.get(address).json()
    assert report["progress"] == 1
    assert report["train"]["csi"] > 0.85
    assert report["held_out"]["classification_error"] < 0.2


def test_pause_resume_and_cancel(server):
    run = requests.post(f"{server.url}api/runs", json=ENDLESS).json()["id"]

    def steer(action):
        return requests.post(f"{server.url}api/runs/{run}/{action}").json()["status"]

    assert steer("pause") == "paused"
    assert steer("resume") in ("queued", "running")
    assert steer("cancel") == "cancelled"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('{"kappa": 2}', "from 0 to 1"),
        ('{"data": "nothing"}', "no data set"),
        ('{"data": "activity"}', "not bundled"),
        ('{"data": 4}', "must be a name"),
        ("[]", "JSON object"),
        ("{", "JSON object"),
    ],
)
def test_a_bad_request_is_explained(server, body, message):
    response = requests.post(f"{server.url}api/runs", data=body)
    assert response.status_code == 400
    assert message in response.json()["error"]


@pytest.mark.parametrize("path", ["", "/frames"])
def test_an_unknown_run_is_not_found(server, path):
    assert requests.get(f"{server.url}api/runs/unknown{path}").status_code == 404


@pytest.mark.parametrize("header", [{"Host": "other.example"}, {"Origin": "http://other.example"}])
def test_other_sites_are_refused(server, header):
    assert requests.post(f"{server.url}api/runs", json={}, headers=header).status_code == 403
    assert requests.get(f"{server.url}healthz", headers=header).status_code == 200


def test_a_server_on_every_address_needs_its_token(tmp_path):
    with running_server(tmp_path, "--host", "0.0.0.0", "--workers", "1") as server:
        root, _, token = server.url.partition("?token=")
        assert root.startswith("http://127.0.0.1:")
        for path in ("", "_dash-layout", "api/runs/x", "assets/base.css", "?token=wrong"):
            assert requests.get(root + path).status_code == 401
        assert requests.get(f"{root}healthz").status_code == 200
        bearer = {"Authorization": f"Bearer {token}"}
        assert requests.post(f"{root}api/runs", json={}, headers=bearer).ok
        browser = requests.Session()
        assert browser.get(f"{server.url}&data=wine").url == f"{root}?data=wine"
        assert browser.get(f"{root}_dash-layout").ok


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_server_leaves_no_process(tmp_path, stop):
    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    with running_server(tmp_path, "--workers", "1") as server:
        run = requests.post(f"{server.url}api/runs", json=ENDLESS).json()["id"]
        wait_until(lambda: requests.get(f"{server.url}api/runs/{run}").json()["progress"])
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert children
        server.process.send_signal(stop)
        assert server.process.wait(30) == (-stop if stop == signal.SIGKILL else 0)
        wait_until(lambda: not any(map(is_alive, children)))
