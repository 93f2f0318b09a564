"""The example notebook in a real JupyterLab, from the first cell to a killed kernel."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import psutil
from playwright.sync_api import expect

from explore_page import ExplorePage, pick
from servers import free_port, is_listening, running, wait_until

EXAMPLE = Path(__file__).parents[2] / "examples" / "explore.ipynb"
BASE = "/user/ann/"
QUIET = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {
        "codeCellConfig": {"autoClosingBrackets": False},
    },
}


def jupyter_lab(folder, port):
    for plugin, settings in QUIET.items():
        path = folder / "lab" / "user-settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    names = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR", "TMPDIR"
    return running(
        *(sys.executable, "-m", "jupyterlab", "--allow-root", "--no-browser", "--log-level=ERROR"),
        *("--ip=127.0.0.1", f"--port={port}", f"--ServerApp.base_url={BASE}"),
        *("--expose-app-in-browser", "--LabApp.extension_manager=readonly"),
        # Without Node on its path, JupyterLab spends no time on whether to rebuild itself.
        env=os.environ
        | dict.fromkeys(names, str(folder))
        | {
            "JUPYTER_TOKEN": "jupyter",
            "LOKY_MAX_CPU_COUNT": "1",
            "PATH": str(Path(sys.executable).parent),
        },
        cwd=folder,
    )


def command(page, name, arguments=None):
    page.evaluate(
        "async (call) => void await jupyterapp.commands.execute(...call)", [name, arguments or {}]
    )


def run_cell(page, code):
    """Adds a cell below the active one, and gives its output."""
    command(page, "notebook:insert-cell-below")
    command(page, "notebook:replace-selection", {"text": code})
    command(page, "notebook:run-cell")
    return page.locator(".jp-Cell.jp-mod-active .jp-OutputArea")


def inline(output):
    frame = output.locator("iframe")
    frame.scroll_into_view_if_needed()
    return ExplorePage(frame.element_handle().content_frame()).wait_for_rest()


def test_the_round_trip(tmp_path, new_person, cells_file):
    shutil.copy(EXAMPLE, tmp_path)
    port, page = free_port(), new_person(viewport={"width": 1500, "height": 1000}).new_page()
    with jupyter_lab(tmp_path, port):
        wait_until(lambda: is_listening(port))
        page.goto(f"http://127.0.0.1:{port}{BASE}lab/tree/{EXAMPLE.name}?token=jupyter")
        expect(page.get_by_role("button", name="(ipykernel) | Idle")).to_be_visible()
        command(page, "notebook:run-all-cells")
        outputs = page.locator(".jp-CodeCell .jp-OutputArea")
        expect(outputs.nth(2)).to_contain_text("178 rows × 5 columns")
        expect(outputs.nth(3).locator("img")).to_be_visible()
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

        tab = inline(outputs.first)
        tab.move_kappa("End")
        corner = outputs.first.locator("iframe").bounding_box()
        box = tab.wait_for_rest().box()
        left, top = corner["x"] + box["x"], corner["y"] + box["y"]
        page.mouse.move(left + 2, top + 2)
        page.mouse.down()
        for x, y in ((0.5, 0.01), (0.5, 0.6), (0.01, 0.6)):
            page.mouse.move(left + x * box["width"], top + y * box["height"], steps=4)
        with page.expect_response(
            lambda r: r.url.endswith("api/shown") and r.request.post_data_json["selection"]
        ):
            page.mouse.up()
        expect(tab.page.locator("#selected h2")).to_contain_text("rows of 178")
        rows = zip(
            tab.map.evaluate("(view) => [...view.picture.scene.rows]"), tab.points(), strict=True
        )
        drawn = [f"bottle {row}" for row in sorted(r for r, point in rows if point["selected"])]
        assert 10 < len(drawn) < 170
        expect(run_cell(page, "print(list(view.selection.index))")).to_contain_text(str(drawn))
        same = "view.rows().equals(train(wine, label='target', kappa=1).rows())"
        expect(run_cell(page, same)).to_contain_text("True")

        on_a_hub = f"%env JUPYTERHUB_SERVICE_PREFIX={BASE}\nimport anndata\n"
        on_a_hub += f"explore(anndata.read_h5ad({str(cells_file)!r}), epochs=5)"
        tab = inline(run_cell(page, on_a_hub))
        assert f"{port}{BASE}proxy/" in tab.page.url
        tab.page.locator("#colour").fill("NKG")
        tab.page.get_by_role("option", name="NKG7").click()
        expect(tab.page.locator("#legend")).to_contain_text("NKG7")
        tab.page.locator("#search").fill("NK")
        expect(tab.page.locator("#differences")).to_contain_text("NKG7")
        tab.page.get_by_role("link", name="Data", exact=True).click()
        expect(tab.page.locator("#matrix")).to_have_value("obsm/X_pca")
        pick(tab.page, "#matrix", "layers/log")
        expect(tab.page.locator("#table-summary")).to_contain_text("The features are layers/log")

        (state,) = tmp_path.glob("sta-notebook-*")
        assert not list(state.glob("uploads/*"))
        output = run_cell(page, "import os; print(os.getpid(), view.url)")
        expect(output).to_contain_text("http")
        kernel, own_port = map(
            int, re.search(r"(\d+) http://.*:(\d+)", output.inner_text()).groups()
        )
        page.close()
        family = psutil.Process(kernel).children(recursive=True)
        os.killpg(kernel, 9)
        wait_until(lambda: not state.exists() and not any(map(is_running, family)))
        assert not is_listening(own_port)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
