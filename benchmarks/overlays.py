"""Changing the overlay or k on a 50x50 map of MNIST, beside scikit-learn's k-means.

uv run python -m benchmarks.overlays
"""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from sklearn.cluster import KMeans

from sta_explorer.components.shared import layers
from sta_explorer.components.shared.context import Invitation
from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings
from sta_explorer.web.access import Access
from sta_explorer.web.factory import create_app

ALLOWANCE_SECONDS = 0.5


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Runs(Path(folder))) as runs:
        run = runs.join("benchmark", RunSettings(data="mnist", grid=(50, 50), epochs=1)).id
        while runs.report("benchmark", run)["status"] in ("queued", "running"):
            time.sleep(0.5)
        result, missed = runs.result(run), False
        changes = [("p-matrix", 10), ("u-star", 10), ("feature:pixel_14_14", 10)]
        print(f"{'':24} k-means  first  repeat")
        with create_app(runs, Access(Invitation("unused"))).app_context():
            for background, k in [*changes, ("clusters", 10), ("clusters", 25), ("clusters", 50)]:
                subject = layers.Subject(result.dataset, "digit", k, lambda: result)
                change = partial(layers.background_layer, background, subject)
                peer = seconds(partial(KMeans(k, random_state=0).fit, result.map.prototypes))
                first, repeat = seconds(change), seconds(change)
                missed |= first > peer + ALLOWANCE_SECONDS
                print(f"{f'{background}, k={k}':24} {peer:7.3f} {first:6.3f} {repeat:7.3f}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
