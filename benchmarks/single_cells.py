"""Peak memory for 100,000 cells × 20,000 sparse genes, beside the AnnData's own size.

uv run python -m benchmarks.single_cells [CELLS]

The peak is the proportional set size of all the processes, with the object and Python itself.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl

import psutil

GENES, COUNTED_GENES, COMPONENTS, TYPES = 20_000, 1_500, 50, 12
MOST_RATIO = 2


def write_cells(path: str, count: str) -> None:
    import anndata
    import numpy as np
    import pandas as pd
    from scipy import sparse

    random, cells, gap = np.random.default_rng(0), int(count), GENES // COUNTED_GENES
    types = random.integers(TYPES, size=cells)
    columns = random.integers(gap, size=(cells, COUNTED_GENES), dtype=np.int32)
    columns[:, 0] = types
    columns += gap * np.arange(COUNTED_GENES, dtype=np.int32)
    starts = COUNTED_GENES * np.arange(cells + 1, dtype=np.int32)
    parts = random.random(columns.size, np.float32), columns.ravel(), starts
    centres = random.normal(size=(TYPES, COMPONENTS))

    def names(stem: str, count: int) -> pd.Index:
        return pd.Index([f"{stem}{number}" for number in range(count)], dtype=object)

    adata = anndata.AnnData(
        sparse.csr_matrix(parts, (cells, GENES)),
        pd.DataFrame(
            {"cell_type": pd.Categorical.from_codes(types, names("type", TYPES))},
            names("cell", cells),
        ),
        pd.DataFrame(index=names("gene", GENES)),
        obsm={"X_pca": random.normal(centres[types]).astype(np.float32)},
    )
    adata.write_h5ad(path)


def in_a_notebook(path: str) -> None:
    import anndata
    import requests

    from sta_explorer.api import explore

    adata = anndata.read_h5ad(path)
    view = explore(adata)
    view.write_to(adata)
    root, _, query = view.url.partition("?")
    run = requests.post(f"{root}api/watch?tab=a", json=dict(parse_qsl(query))).json()["id"]
    requests.get(f"{root}api/runs/{run}/files/map.png?colour=gene:gene3").raise_for_status()


def from_the_file(path: str) -> None:
    from sta_explorer.api import train

    result = train(path)
    index, is_first = result.rows().index, result.labels == 0
    columns = result.compare(index[is_first], index[~is_first])["column"]
    assert columns[columns.str.startswith("gene")].iloc[0] == "gene0"


def measured(step: str, *arguments: str) -> tuple[float, int]:
    """The seconds and peak bytes of one of this module's functions, in a process of its own."""
    code = f"from benchmarks.single_cells import *; {step}(*{arguments!r})"
    began, peak = time.perf_counter(), 0
    process = subprocess.Popen([sys.executable, "-c", code])
    while process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            uses = [each.memory_full_info() for each in (parent, *parent.children(recursive=True))]
            peak = max(peak, sum(getattr(use, "pss", use.rss) for use in uses))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{step} failed.")
    return time.perf_counter() - began, peak


def main(cells: str = "100000") -> None:
    size, ratios = int(cells) * (COUNTED_GENES * 8 + COMPONENTS * 4), []
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "cells.h5ad"))
        measured("write_cells", path, cells)
        for step in ("in_a_notebook", "from_the_file"):
            seconds, peak = measured(step, path)
            ratios.append(peak / size)
            print(
                f"{step:14} {seconds:4.0f} s  {peak / 1e9:.2f} GB for {size / 1e9:.2f} GB: "
                f"{ratios[-1]:.2f}, limit {MOST_RATIO}"
            )
    sys.exit(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    main(*sys.argv[1:])
