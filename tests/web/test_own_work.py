"""Whose labels and names a request reaches, and what the exports say of them."""

import io
from contextlib import closing

import pandas as pd
import pytest

from sta_explorer.components.shared.context import Invitation
from sta_explorer.service.runs import Runs
from sta_explorer.web.access import Access
from sta_explorer.web.factory import create_app

from servers import wait_until

EDIT = {"data": "iris", "assign": [["odd", [0, 5]]]}


@pytest.fixture(scope="module")
def client_of(tmp_path_factory):
    with closing(Runs(tmp_path_factory.mktemp("state"))) as runs:
        app = create_app(runs, Access(Invitation("t")))

        def client(person=None):
            made = app.test_client()
            made.environ_base["HTTP_AUTHORIZATION"] = "Bearer t"
            if person:
                made.set_cookie("sta_person", person * 32)
            return made

        yield client


def finished(client, **settings):
    run = client.post("/api/runs", json={"data": "iris", "epochs": 5, **settings}).json["id"]
    wait_until(lambda: client.get(f"/api/runs/{run}").json["status"] == "done")
    return run


def test_a_script_with_the_token_must_say_whose_labels_it_edits(client_of):
    assert "sta_person" in client_of().post("/api/labels/assign", json=EDIT).json["error"]
    assert client_of("1").post("/api/labels/assign", json=EDIT).json["assigned"] == 2
    assert client_of().post("/api/labels/read", json=EDIT).json["assigned"] == 0


def test_a_code_carries_a_person_and_their_labels_are_theirs_alone(client_of):
    client_of("2").post("/api/labels/assign", json=EDIT)
    other = client_of("3")
    files = [f"/api/labels/labels-{number}.csv" for number in (1, 2)]
    assert not any(other.get(file).status_code == 200 for file in files)
    assert other.post("/person", data="4" * 32).status_code == 404
    assert other.post("/person", data=f" {'2' * 32}\n").status_code == 200
    assert other.post("/api/labels/read", json=EDIT).json["assigned"] == 2
    assert sum(other.get(file).status_code == 200 for file in files) == 1


def test_exported_rows_have_the_askers_names_for_clusters(client_of):
    me = client_of("5")
    for names in ({"3": "small", "149": "Large"}, {"3": "Small", "149": None}):
        stored = me.post("/api/cluster-names", json={"data": "iris", "names": names}).json
    assert stored == {"3": "Small"}
    address = f"/api/runs/{finished(me)}/files/rows.csv"
    rows = pd.read_csv(io.BytesIO(me.get(address).data))
    assert (rows["cluster_name"].eq("Small") == rows["cluster"].eq(rows["cluster"][3])).all()
    assert b"Small" not in client_of("6").get(address).data


def test_every_export_of_shuffled_labels_says_so(client_of):
    me = client_of("7")
    run = finished(me, shuffled=True)
    files = [
        f"runs/{run}/files/{name}" for name in ("rows.csv", "map.svg?title=Mine", "report.html")
    ]
    data = me.put("/api/uploads?name=new.csv", data=me.get(f"/api/{files[0]}").data).json["data"]
    replies = [me.get(f"/api/{file}") for file in [*files, f"maps/{run}/applied/{data}/rows.csv"]]
    assert all("shuffled" in reply.headers["Content-Disposition"] for reply in replies)
    assert all(b"shuffled" in reply.data for reply in replies)
