from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Barrier

import pytest
import requests
from flask import Flask

from sta_explorer.web.listener import answering, listen
from sta_explorer.web.routes import REPEAT_SECONDS

from servers import ENDLESS, wait_until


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


def test_a_request_waits_for_a_change(server):
    run = server.start(**ENDLESS, seed=1)
    asked = [server.get(run, "?wait=50").json()["progress"] for _ in range(3)]
    polled = [server.get(run) for _ in range(3)]
    requests.post(f"{server.url}api/runs/{run}/cancel")
    # A slow reply may already show the slice whose end the next one waits for.
    assert asked[0] <= asked[1] <= asked[2] > asked[0]
    for before, reply in pairwise(polled):
        has_news = reply.json()["progress"] > before.json()["progress"]
        assert has_news or reply.elapsed.total_seconds() >= REPEAT_SECONDS
    assert server.get(run, "?wait=50").json()["status"] == "cancelled"


def test_waiting_requests_hold_nobody_up():
    app, everyone = Flask(__name__), Barrier(60)
    app.get("/")(lambda: str(everyone.wait(30)))
    with listen("127.0.0.1", 0) as listener, answering(app, listener, "", lambda _: None):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        with ThreadPoolExecutor(60) as people:
            assert all(reply.ok for reply in people.map(requests.get, [address] * 60))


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


def test_a_script_maps_a_large_upload_by_its_ticket_and_deletes_it(server):
    rows = "".join(f"{n % 97},{n % 89},{'ab'[n % 2]},{n:_>2000}\n" for n in range(3000))
    data = server.upload("large.csv", f"x,y,class,note\n{rows}")
    ticket = server.start(data=data, epochs=1)
    assert ticket.startswith("ticket-")
    assert server.finish(ticket)["status"] == "done"
    assert len(server.get(ticket, "/files/rows.csv").text.splitlines()) == 3001
    address = f"{server.url}api/uploads/{data}"
    assert requests.delete(address, cookies={"sta_person": "0" * 32}).status_code == 400
    assert requests.delete(address).ok
    assert server.get(ticket).status_code == 404
