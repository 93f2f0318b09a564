import json
import mimetypes
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlsplit

import pytest
import requests

from sta_explorer.components.shared.context import Invitation
from sta_explorer.components.shell.presenter import class_link
from sta_explorer.service.runs import Runs
from sta_explorer.tables.encoders.meaning import models
from sta_explorer.tables.limits import MAX_FILE_BYTES
from sta_explorer.web import addresses, peers
from sta_explorer.web.access import Access, stored_token
from sta_explorer.web.factory import create_app
from sta_explorer.web.server import ServerOptions, serving

from commands import sta
from servers import STA, is_listening, running, wait_until

OTHER_SITES = [
    {"Origin": "http://other.example"},
    {"Origin": "null"},
    {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
]


@pytest.mark.parametrize("headers", OTHER_SITES)
def test_other_sites_are_refused(server, headers):
    assert requests.post(f"{server.url}api/runs", json={}, headers=headers).status_code == 403
    assert requests.get(f"{server.url}healthz", headers=headers).status_code == 200


def test_a_link_on_another_site_opens_the_page(server):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert requests.get(server.url, headers=headers).ok


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with closing(Runs(tmp_path_factory.mktemp("state"))) as runs:
        yield create_app(runs, Access(Invitation("secret", "https://public.example/sta/")))


@pytest.mark.parametrize(
    ("address", "headers", "is_fetched"),
    [("127.0.0.1", {}, True), ("192.0.2.7", {}, False), ("127.0.0.1", {"Via": "proxy"}, False)],
)
def test_only_someone_at_the_machine_has_the_model_fetched(
    app, monkeypatch, address, headers, is_fetched
):
    fetched = []
    monkeypatch.setattr(models, "download_model", lambda: fetched.append(True))
    outputs = [("text-note", "children"), ("text-download", "display"), ("text-arrived", "data")]
    click = {
        "output": "..{}..".format("...".join(map(".".join, outputs))),
        "outputs": [{"id": element, "property": prop} for element, prop in outputs],
        "inputs": [
            {"id": "text", "property": "value", "value": "meaning"},
            {"id": "text-download", "property": "n_clicks", "value": 1},
        ],
        "changedPropIds": ["text-download.n_clicks"],
    }
    reply = app.test_client().post(
        "/_dash-update-component",
        json=click,
        headers=headers | {"Authorization": "Bearer secret"},
        environ_base={"REMOTE_ADDR": address},
    )
    assert (reply.status_code, bool(fetched)) == (200, is_fetched)


def without_a_body(server, request):
    """Sends a request's head alone, and gives the answer's status and text."""
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=20) as line:
        line.sendall("\r\n".join([*request, "Host: 127.0.0.1", "", ""]).encode())
        with closing(HTTPResponse(line)) as reply:
            reply.begin()
            return reply.status, reply.read().decode()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "lab.example"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"Forwarded": "for=192.0.2.1"},
        {"Origin": "https://lab.example", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_a_forwarded_request_needs_the_token(server, headers):
    address, token = f"{server.url}api/access", (server.state_dir / "token").read_text()
    assert requests.get(address).json()["needsToken"] is False
    assert requests.get(address, headers=headers).status_code == 401
    assert requests.get(address, {"token": token}, headers=headers).json()["needsToken"]


def test_a_bare_proxy_pass_needs_the_token(server):
    assert without_a_body(server, ["GET /api/access HTTP/1.0"])[0] == 401


@contextmanager
def as_another_user():
    """A socket belongs to whoever made it."""
    if os.geteuid():
        pytest.skip("Only root can act as another user.")
    os.seteuid(65534)
    try:
        yield
    finally:
        os.seteuid(0)


def status_of(port, line, query=""):
    with line, closing(HTTPConnection("127.0.0.1", port)) as connection:
        line.connect(("127.0.0.1", port))
        connection.sock = line
        connection.request("GET", f"/api/access{query}")
        return connection.getresponse().status


RELAY = """
import socket, sys
with socket.create_server(("127.0.0.1", 0)) as listener:
    print(listener.getsockname()[1], flush=True)
    while True:
        with listener.accept()[0] as guest, socket.create_connection(sys.argv[1:]) as server:
            server.sendall(guest.recv(9999))
            guest.sendall(server.recv(9999))
"""


def test_another_user_needs_the_token_even_through_the_owner_s_bare_proxy(server):
    own_port, token = urlsplit(server.url).port, (server.state_dir / "token").read_text()
    with running(
        sys.executable, "-c", RELAY, "127.0.0.1", own_port, stdout=subprocess.PIPE
    ) as relay:
        for port in (own_port, int(relay.stdout.readline())):
            with as_another_user():
                first, second = socket.socket(), socket.socket()
            assert status_of(port, first) == 401
            assert status_of(port, second, f"?token={token}") == 200
            assert status_of(port, socket.socket()) == 200


def test_only_an_open_connection_of_the_same_user_is_trusted(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(address := listener.getsockname()) as line:
            client = line.getsockname()
            assert peers.is_own_user(client, address)
            for name, other in (("os.geteuid", lambda: 54321), ("sys.platform", "darwin")):
                with monkeypatch.context() as patch:
                    patch.setattr(name, other)
                    assert not peers.is_own_user(client, address)
        assert not peers.is_own_user(client, address)


def test_the_printed_link_carries_the_token(tmp_path):
    options = "--port=0", "--workers=1", f"--state-dir={tmp_path}"
    with running(STA, "serve", *options, stdout=subprocess.PIPE) as process:
        greeting = process.stdout.readline()
        assert f"/?token={(tmp_path / 'token').read_text()} " in greeting


def test_an_upload_is_refused_before_its_body_is_sent(server):
    put = "PUT /api/uploads?name=a.csv HTTP/1.1"
    for length in ("Content-Length: 900000000", "Transfer-Encoding: chunked"):
        status, text = without_a_body(server, [put, length, "Via: proxy", "Expect: 100-continue"])
        assert (status, "token" in json.loads(text)["error"]) == (401, True)
    status, text = without_a_body(server, [put, f"Content-Length: {MAX_FILE_BYTES + 1}"])
    assert (status, json.loads(text)["error"]) == (413, "The file is over the limit of 1,000 MB.")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://hub.example", "Sec-Fetch-Site": "same-origin"},
        {"Origin": "http://hub.example", "X-Forwarded-Host": "hub.example"},
        {"Origin": "https://public.example"},
    ],
)
def test_a_proxy_may_rewrite_the_host(app, headers):
    sent = app.test_client().get("/api/access?token=secret", headers=headers | {"Host": "node7"})
    assert sent.status_code == 200


@pytest.mark.parametrize(
    ("headers", "is_secure"),
    [({}, False), ({"X-Forwarded-Proto": "https"}, True), ({"Host": "public.example"}, True)],
)
def test_cookies_are_secure_over_https(app, headers, is_secure):
    cookie = app.test_client().get("/?token=secret", headers=headers).headers["Set-Cookie"]
    assert ("; Secure" in cookie) == is_secure


def test_a_stranger_is_asked_for_the_token_and_keeps_the_view(app):
    reply = app.test_client().get('/compare?label="><b>')
    assert reply.status_code == 401
    assert 'name="label" value="&#34;&gt;&lt;b&gt;"' in reply.text


def test_an_emptied_token_file_gets_a_new_private_token(tmp_path):
    (tmp_path / "token").touch()
    assert len(stored_token(tmp_path)) == 32
    assert (tmp_path / "token").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("own", "public", "network", "root"),
    [
        ("http://localhost:9/", "https://lab.example/sta/", None, "https://lab.example/sta/"),
        ("http://127.0.0.1:9/", None, "http://192.0.2.1:8050/", "http://192.0.2.1:8050/"),
        ("http://lab.example/a/", None, "http://192.0.2.1:8050/", "http://lab.example/a/"),
    ],
)
def test_a_class_joins_at_the_best_known_address(own, public, network, root):
    link = class_link(f"{own}learn?step=2&present=kappa", Invitation("t", public, network))
    assert link == f"{root}learn?step=2&token=t"


def test_no_network_address_is_guessed_on_loopback_or_in_a_container(monkeypatch, tmp_path):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    monkeypatch.setattr(addresses, "CONTAINER_MARKS", [tmp_path / "mark"])
    monkeypatch.setattr(addresses, "_network_address", lambda: "192.0.2.1")
    assert addresses.network_url("0.0.0.0", 80, "/sta") == "http://192.0.2.1:80/sta/"
    assert addresses.network_url("127.0.0.1", 80, "") is None
    (tmp_path / "mark").touch()
    assert addresses.network_url("0.0.0.0", 80, "") is None


def test_one_process_starts_and_stops_several_servers(tmp_path):
    shared = [{"data_dir": tmp_path}, {"url_prefix": "/user/ann.l%C3%A9e@lab.example"}]
    callbacks = []
    for options in shared:
        with serving(ServerOptions(state_dir=tmp_path, workers=1, **options)) as server:
            root, _, query = server.url.partition("?")
            assert requests.get(f"{root}api/access").status_code == 401
            assert requests.get(f"{root}api/access?{query}").json()["needsToken"]
            browser = requests.Session()
            browser.get(server.url)
            for slip, meant in ((root[:-1], root), (f"{root}data/", f"{root}data")):
                assert browser.get(f"{slip}?data=wine&{query}").url == f"{meant}?data=wine"
            assert browser.get(f"{root}api/uploads").status_code == 404
            callbacks.append(len(browser.get(f"{root}_dash-dependencies").json()))
        assert not is_listening(server.port)
    assert callbacks[0] == callbacks[1] > 20


def test_a_stopping_server_first_answers_those_who_wait(tmp_path, monkeypatch, caplog):
    reads = []

    def slow_link(_name):
        reads.append(None)
        time.sleep(0.3 * (len(reads) == 3))  # The read that follows the wait.

    with ThreadPoolExecutor(1) as threads:
        with serving(ServerOptions(state_dir=tmp_path, workers=1)) as server:
            monkeypatch.setattr(server.runs.presentations, "link", slow_link)
            address = f"{server.url}api/presentations/a"
            seen = requests.get(address).json()["version"]
            waiting = threads.submit(requests.get, f"{address}?seen={seen}")
            wait_until(lambda: len(reads) == 2)
        assert waiting.result().json()["version"] == seen
    assert "Traceback" not in caplog.text


@pytest.mark.parametrize(
    "option", ["--url-prefix=/a/../b", "--url-prefix=/a?b", "--public-url=lab"]
)
def test_an_address_that_cannot_work_is_refused(option):
    assert "such as" in sta("serve", option).output


def test_every_route_but_healthz_needs_the_token(app):
    answers = {
        (rule.rule, method): app.test_client()
        .open(re.sub(r"<any\((\w+).*?>|<.*?>", lambda m: m[1] or "1", rule.rule), method=method)
        .status_code
        for rule in app.url_map.iter_rules()
        for method in rule.methods
    }
    assert len(answers) > 40
    assert {path for (path, _), status in answers.items() if status != 401} == {"/healthz"}


def test_variables_set_up_a_server_on_every_address_with_a_lasting_token(tmp_path):
    variables = {"STA_HOST": "0.0.0.0", "STA_PORT": "0", "STA_STATE_DIR": str(tmp_path)}
    variables |= {"STA_WORKERS": "1", "STA_MEMORY": "200MB", "STA_SCHEDULER": ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with running(STA, "serve", "--json", env=os.environ | variables, **pipes) as process:
        link = json.loads(process.stdout.readline())["url"]
        root, _, token = link.partition("?token=")
        assert token == (tmp_path / "token").read_text()
        assert "Workers: 1" in process.stderr.readline()
        assert requests.get(f"{root}?token=wrong").status_code == 401
        bearer = {"Authorization": f"Bearer {token}"}
        assert requests.post(f"{root}api/runs", json={}, headers=bearer).ok
        refusal = requests.post(f"{root}api/runs", json={"data": "mnist"}, headers=bearer)
        assert "allows one run 200.0 MB" in refusal.json()["error"]
        browser = requests.Session()
        assert browser.get(link).url == root
        assert browser.get(f"{link}&data=wine").url == f"{root}?data=wine"
        assert browser.get(f"{root}_dash-layout").ok


def test_compose_passes_on_every_documented_variable(request):
    manual, compose, image = (
        set(re.findall(r"STA_[A-Z_]+", (request.config.rootpath / name).read_text("utf-8")))
        for name in ("docs/deployment.md", "compose.yaml", "Dockerfile")
    )
    assert manual - image <= compose


def test_the_registry_cannot_change_a_media_type(app):
    mimetypes.add_type("text/plain", ".css")
    client = create_app(app.extensions["runs"], Access(Invitation("a"))).test_client()
    with client.get("/assets/css/base.css?token=a", follow_redirects=True) as sheet:
        assert sheet.mimetype == "text/css"
