"""The page behind a real nginx and a real Jupyter, through a crash and a new token."""

import os
import re
import sys
from contextlib import ExitStack
from pathlib import Path

import requests
from playwright.sync_api import expect

from explore_page import ExplorePage, drop, toasting
from programs import program
from servers import free_port, is_listening, running, running_server, wait_until

MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"


def nginx(folder, port, server_port):
    """With the manual's own `location` block."""
    location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{
            access_log off; {"".join(f"{kind}_temp_path {folder};" for kind in kinds)}
            server {{ listen 127.0.0.1:{port}; {location.replace("8050", str(server_port))} }}
        }}"""
    )
    return running(program("nginx"), "-e", folder / "errors", "-c", folder / "nginx.conf")


def test_the_page_works_under_a_prefix_and_reconnects(tmp_path, new_person, plants):
    front, back = free_port(), free_port()
    options = tmp_path / "state", "--url-prefix", "/sta", "--workers", "1"
    person = new_person(expected_error="Failed to load resource")
    page, root = person.new_page(), f"http://127.0.0.1:{front}/sta/"
    with ExitStack() as stack:
        stack.enter_context(nginx(tmp_path, front, back))
        server = stack.enter_context(running_server(*options, port=back))
        wait_until(lambda: is_listening(front))
        assert person.request.get(root).status == 401
        for _ in range(3):  # A reset connection would reach the sender as a 502, most times.
            refusal = requests.put(f"{root}api/uploads?name=a.csv", bytes(30_000_000))
            assert (refusal.status_code, "token" in refusal.json()["error"]) == (401, True)
        page.goto(f"{root}data?{server.url.partition('?')[2]}")
        drop(page, "dropped-table", plants)
        page.get_by_role("link", name="Map it").click()
        tab = ExplorePage(page).wait_for_rest()
        assert page.url.startswith(f"{root}?data=upload-")

        server.process.kill()
        server.process.wait()
        before = tab.run
        page.get_by_role("slider", name="κ").press("End")
        expect(page.locator("#toast")).to_contain_text("Reconnecting")
        server = stack.enter_context(running_server(*options, port=back))
        expect(tab.playback).not_to_have_attribute("data-run", before)
        assert tab.wait_for_rest().link["kappa"] == "1"

        server.process.terminate()
        server.process.wait()
        (server.state_dir / "token").unlink()
        page.get_by_role("slider", name="κ").press("Home")
        server = stack.enter_context(running_server(*options, port=back))
        page.get_by_label("Token or link").fill(server.url)
        page.get_by_role("button", name="Join").click()
        assert tab.wait_for_rest().link["kappa"] == "0"


def test_the_page_works_under_jupyter_with_no_prefix_given(tmp_path, new_person, plants):
    port, base = free_port(), "/user/ann.lee@lab.example/"
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path) for kind in ("CONFIG", "DATA", "RUNTIME")}
    jupyter = running(
        *(sys.executable, "-m", "jupyter_server", "--allow-root", "--log-level=ERROR"),
        *("--ip=127.0.0.1", f"--port={port}", f"--ServerApp.base_url={base}"),
        env=os.environ | folders | {"JUPYTER_TOKEN": "jupyter"},
        cwd=tmp_path,
    )
    options = "--workers", "1", "--data-dir", plants.parent
    with jupyter, running_server(tmp_path / "state", *options) as server:
        own, _, token = server.url.partition("/?token=")
        root = f"http://127.0.0.1:{port}{base}proxy/{own.rpartition(':')[2]}/"
        person = new_person(permissions=["clipboard-read", "clipboard-write"])
        wait_until(lambda: is_listening(port))
        assert person.request.get(f"{root}healthz?token=jupyter").ok
        assert person.request.get(root).status == 401
        page = person.new_page()
        page.goto(f"{root}data?data={plants.name}&token={token}")
        page.get_by_role("link", name="Map it").click()
        ExplorePage(page).wait_for_rest()
        with toasting(page, "have this server's token"):
            page.get_by_role("button", name="Share").click()
        assert page.evaluate("navigator.clipboard.readText()").startswith(f"{root}?data=upload-")
        paths = {c["path"] for c in person.cookies() if c["name"].startswith("sta_")}
        assert paths == {root.partition(str(port))[2].rstrip("/")}
        page.close()


def test_an_upload_is_private_until_its_link_is_shared(server, person, new_person, plants):
    ann, bo = person.new_page(), new_person().new_page()
    ann.goto(f"{server.url}data")
    drop(ann, "dropped-table", plants)
    ann.get_by_role("link", name="Map it").click()
    run = ExplorePage(ann).wait_for_rest().run

    bo.goto(f"{server.url}data")
    bo.get_by_role("button", name="Runs").click()
    expect(bo.get_by_role("dialog")).to_contain_text("Add one on the Data page")
    assert "plants" not in bo.content()
    assert ExplorePage(bo, ann.url).wait_for_rest().run == run
