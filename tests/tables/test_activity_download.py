"""The download, against a local server that answers as OpenML does."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from sta_explorer.tables.bundled import activity
from sta_explorer.tables.bundled.activity import download_activity
from sta_explorer.tables.bundled.catalog import load_dataset, needs_download
from sta_explorer.tables.errors import InputError, NeedsDownload

DESCRIPTION, FILE = "/api/v1/json/data/1478", "/data/v1/download/1589271/har.arff"


def arff(classes):
    head = "@relation har\n\n@attribute V1 numeric\n@attribute V2 numeric\n"
    rows = "".join(f"{i / 1e4},-0.5,{name}\n" for i, name in enumerate(classes))
    return f"{head}@attribute Class {{1,2,3,4,5,6}}\n\n@data\n{rows}".encode()


@pytest.fixture
def openml(monkeypatch):
    site = SimpleNamespace(content=arff("654321"), fault=None, asked=[])
    is_over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            about = {"url": root + FILE, "md5_checksum": hashlib.md5(site.content).hexdigest()}
            body = json.dumps({"data_set_description": about}).encode()
            fault = site.fault if self.path == FILE else None
            if self.path == FILE:
                body = site.content.replace(b"0.5", b"0.6") if fault == "altered" else site.content
            self.send_response(503 if fault == "down" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:20] if fault in ("cut", "stalled") else body)
            if fault == "stalled":
                is_over.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        root = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(activity, "OPENML_URL", root + DESCRIPTION)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        is_over.set()
        server.shutdown()


def test_the_data_is_downloaded_only_on_request(tmp_path, openml):
    assert needs_download("activity", tmp_path)
    with pytest.raises(NeedsDownload):
        load_dataset("activity", tmp_path)
    assert openml.asked == []

    download_activity(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["activity.npz"]
    dataset = load_dataset("activity", tmp_path)
    assert dataset.table["activity"].iloc[[0, -1]].tolist() == ["laying", "walking"]
    assert dataset.table["V2"].tolist() == [-0.5] * 6
    assert dataset.own_test_rows is None


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("down", "503"), ("cut", "IncompleteRead"), ("altered", "checksum"), ("stalled", "timed out")],
)
def test_a_failed_download_says_why_and_leaves_nothing(tmp_path, openml, monkeypatch, fault, cause):
    openml.fault = fault
    if fault == "stalled":
        monkeypatch.setattr(activity, "TIMEOUT_SECONDS", 0.3)
    with pytest.raises(InputError, match=cause):
        download_activity(tmp_path)
    assert list(tmp_path.iterdir()) == []
