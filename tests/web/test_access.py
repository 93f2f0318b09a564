import json
import os
import re
import subprocess
from contextlib import closing

import pytest
import requests

from sta_explorer.service.runs import Runs
from sta_explorer.web.factory import create_app

from servers import STA, running

OTHER_SITES = [
    {"Host": "other.example"},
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


def test_every_route_but_healthz_needs_the_token(tmp_path):
    with closing(Runs(tmp_path)) as runs:
        app = create_app(runs, token="secret")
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
