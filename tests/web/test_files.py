import io
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
import requests
from PIL import Image

from servers import wait_until


@pytest.fixture(scope="module")
def data(server, plants):
    with plants.open("rb") as file:
        return requests.put(f"{server.url}api/uploads?name=plants.csv", data=file).json()["data"]


@pytest.fixture(scope="module")
def files(server, data):
    run = requests.post(f"{server.url}api/runs", json={"data": data, "grid": [6, 9]}).json()["id"]
    wait_until(lambda: requests.get(f"{server.url}api/runs/{run}").json()["status"] == "done")
    return f"{server.url}api/runs/{run}/files"


def test_a_selection_is_exported_alone(files):
    content = requests.post(f"{files}/rows.csv", json={"rows": [9, 7], "k": 5}).content
    rows = pd.read_csv(io.BytesIO(content), dtype={"id": str})
    assert rows["id"].tolist() == ["007", "009"]
    assert {"map_row", "cluster", "predicted", "confidence", "reconstruction_error"} < set(rows)
    assert requests.post(f"{files}/rows.csv", json={"rows": [120]}).status_code == 400
    assert (
        len(
            pd.read_excel(io.BytesIO(requests.get(f"{files}/rows.xlsx").content), engine="openpyxl")
        )
        == 120
    )


@pytest.mark.parametrize(
    ("view", "words"),
    [
        ({"background": "u-matrix"}, {"<i>fern</i>", "$a$ moss", "U-matrix", "held-out"}),
        (
            {"colour": "column:<b>x</b>", "background": "clusters", "k": 2},
            {"<b>x</b>", "cluster 2"},
        ),
        ({"colour": "correct", "background": "feature:soil"}, {"wrong", "clay"}),
    ],
)
def test_the_figure_follows_the_view_and_keeps_text_as_text(files, view, words):
    picture = ElementTree.fromstring(requests.get(f"{files}/map.svg", params=view).content)
    assert words <= {text.text for text in picture.findall(".//{*}text")}


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_a_figure_takes_a_title_a_zoom_and_the_names_of_clusters(files):
    view = {
        "title": "庭の\x07植物",
        "colour": "cluster",
        "names": {"0": "mine"},
        "background": "none",
    }
    whole = requests.post(f"{files}/map.svg", json=view).content
    assert {"庭の 植物", "mine"} <= set(texts(whole))
    corner = requests.post(f"{files}/map.svg", json=view | {"zoom": [0, 3, 3, 0]}).content
    assert 0 < corner.count(b"<use") < whole.count(b"<use") / 2
    assert requests.get(f"{files}/map.svg?zoom=3_0_3_0").status_code == 400


def test_a_figure_has_a_full_key_its_score_and_says_when_it_is_unfinished(files):
    def words(**view):
        return texts(requests.get(f"{files}/map.svg", view | {"background": "none"}).content)

    finished = words(frame=1000)
    assert finished.count("<i>fern</i>") >= 2  # On the map, and in the key.
    assert re.search(r"Map accuracy [\d.]+% on \d+ held-out rows", " ".join(finished))
    assert "Unfinished" not in " ".join(finished)
    assert "Unfinished map: epoch 0 of " in " ".join(words(frame=0))


def test_print_formats_and_a_strip(files):
    view = {"title": "庭", "background": "none"}
    assert Image.open(io.BytesIO(requests.get(f"{files}/map.png", view).content)).width > 1400
    pdf = requests.get(f"{files}/map.pdf", view).content
    assert b"IPAexGothic" in pdf
    assert b"/Type3" not in pdf
    strip = requests.get(f"{files}/strip.svg", view | {"kappas": [0.5, 1]}).content
    assert [text for text in texts(strip) if "κ" in text] == ["κ = 0.5", "κ = 1"]
    assert sum(text.startswith("Map accuracy") for text in texts(strip)) == 2


def test_the_report_holds_no_feature_and_no_key_to_the_upload(files, data):
    report = requests.get(f"{files}/report.html").text
    assert "&lt;i&gt;fern&lt;/i&gt;" in report
    assert "sta train plants.csv" in report
    for unwanted in ("<i>", "clay", "http://", "https://", data):
        assert unwanted not in report
    assert requests.get(f"{files}/explore.html?leave_out=siol").status_code == 400


def test_a_saved_map_can_be_uploaded_and_applied(server, files, data):
    saved = requests.get(f"{files}/map.sta").content
    name = requests.put(f"{server.url}api/uploads?name=m.sta", data=saved).json()["data"]
    applied = requests.get(f"{server.url}api/maps/{name}/applied/{data}/rows.csv").content
    trained = requests.get(f"{files}/rows.csv").content
    places = [
        pd.read_csv(io.BytesIO(rows))[["map_row", "map_column"]] for rows in (applied, trained)
    ]
    assert places[0].equals(places[1])


def test_an_empty_upload_is_refused(server):
    response = requests.put(f"{server.url}api/uploads?name=a.csv", data=b"")
    assert (response.status_code, response.json()["error"]) == (400, "The file is empty.")
