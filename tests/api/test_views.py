"""A kernel's server, without a browser."""

import gc
import os
import sys
import weakref
from types import SimpleNamespace
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
import requests
from threadpoolctl import threadpool_info

from sta_explorer.api import InputError, explore, kernel
from sta_explorer.service.state.folders import usual_state_dir

from servers import wait_until

QUICK = {"grid": (4, 5), "epochs": 5}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """The folder for temporary files, which holds what a killed server left."""
    folder = tmp_path_factory.mktemp("scratch")
    (folder / "sta-notebook-old").mkdir()
    (folder / "sta-notebook-old" / "state.sqlite").touch()
    for earlier in kernel._started.values():
        earlier.stop()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(folder))
        yield folder
    kernel.kernel_server().stop()
    assert not list(folder.glob("sta-*"))


def show(view, selection=(), **changes):
    """As the page does."""
    root, _, query = view.url.partition("?")
    shown = {"view": dict(parse_qsl(query)) | changes, "selection": selection}
    assert requests.put(f"{root}api/shown", json=shown).ok


def test_a_view_follows_its_page_and_leaves_the_kernel_alone(scratch, cells):
    before = dict(os.environ), threadpool_info()
    frame = cells.to_df().iloc[:, :3].set_axis(np.arange(90) // 2)
    view, other = explore(frame, cells.obs["cell_type"].array, **QUICK), explore(cells.X, **QUICK)
    assert view.url.partition("?")[0] == other.url.partition("?")[0]
    kept, frame["CD19"] = frame.copy(), 0
    assert view.selection.empty
    show(view, [5, 4], k="6")
    show(other, [7])
    pd.testing.assert_frame_equal(view.selection, kept.iloc[4:6])
    assert list(other.selection.index) == [7]
    rows = view.rows()
    assert rows.index.equals(frame.index)
    assert (rows["cluster"].max(), rows["CD19"].sum()) == (6, kept["CD19"].sum())
    assert (dict(os.environ), threadpool_info()[: len(before[1])]) == before

    show(view, [1], data="iris")
    with pytest.raises(InputError, match="other data"):
        view.rows()
    view.close()
    assert not list(scratch.glob("*/runs/*/*"))
    with pytest.raises(InputError, match="closed"):
        view.rows()
    with pytest.raises(InputError, match="no column 'kind'"):
        explore(frame, "kind")


def test_a_cell_that_runs_again_keeps_the_labels_and_frees_the_old_view(
    scratch, cells, monkeypatch
):
    shell = SimpleNamespace(kernel=None, execution_count=0)
    ipython = SimpleNamespace(get_ipython=lambda: shell, display=lambda *_, **__: None)

    def run_cell(name, adata):
        shell.execution_count += 1
        shell.parent_header = {"metadata": {"cellId": name}}
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "IPython", ipython)
            patch.setitem(sys.modules, "IPython.display", ipython)
            return explore(adata, **QUICK)

    def labels(url, action="read", **more):
        root, _, query = url.partition("?")
        asked = {"data": dict(parse_qsl(query))["data"], **more}
        return requests.post(f"{root}api/labels/{action}", json=asked).json().get("assigned")

    adata = cells.copy()
    first, elsewhere = run_cell("a", adata).url, run_cell("b", adata[::-1].copy()).url
    assert labels(first, "assign", assign=[["odd", [0, 5]]]) == 2
    adata.obs["note"] = "added since"
    held = run_cell("a", adata)
    wait_until(lambda: labels(first) is None)
    latest = run_cell("a", adata).url
    assert [labels(url) for url in (held.url, latest, elsewhere)] == [2, 2, 2]

    kernel.kernel_server().stop()
    assert labels(run_cell("a", adata[:50].copy()).url) == 2
    kept = usual_state_dir() / "notebooks"
    assert not [path for path in kept.rglob("*") if path.suffix in (".parquet", ".npz")]


def test_a_closed_view_lets_go_of_its_data(scratch):
    array = np.random.default_rng(0).random((40, 3))
    view, alive = explore(array, **QUICK), weakref.ref(array)
    view.close()
    del array
    gc.collect()
    assert alive() is None
    with pytest.raises(InputError, match="closed"):
        view.rows()


def test_files_and_data_sets_open_too(scratch, cells, cells_file):
    assert len(explore("iris", **QUICK).rows()) == 150
    view, target = explore(cells_file, **QUICK), cells[::-1].copy()
    show(view, [3])
    assert list(view.selection.index) == ["c3"]
    view.write_to(target)
    assert (target.obs["sta_predicted"].astype(str) == target.obs["cell_type"]).mean() > 0.9


def test_only_the_address_lets_anyone_in(scratch):
    view = explore("iris")
    person, (root, token, _) = requests.Session(), view.url.rsplit("/", 2)
    page = person.get(view.url, headers={"Sec-Fetch-Site": "cross-site"})
    assert page.ok
    assert "frame-ancestors" not in page.headers["Content-Security-Policy"]
    for path in ("", "api/access", f"?token={token}", f"{token}x/"):
        assert person.get(f"{root}/{path}").status_code == 403
