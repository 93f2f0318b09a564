"""From a CSV file to a finished map, beside `pandas.read_csv` on the same file.

uv run python -m benchmarks.own_data
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

COLUMNS = 200
MOST_BYTES = 1.5e9


def write_table(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    classes = random.integers(5, size=rows)
    values = random.normal(size=(5, COLUMNS))[classes] + random.normal(size=(rows, COLUMNS))
    table = pd.DataFrame(values.round(5)).add_prefix("feature ")
    table.assign(label=np.array(list("abcde"))[classes]).to_csv(path, index=False)


def train(path: Path) -> tuple[float, int]:
    """The seconds and peak bytes of a whole `sta train`, start-up included."""
    began = time.perf_counter()
    command = [Path(sys.executable).with_name("sta"), "train", path]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("sta train failed.")
    return time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        write_table(small, 5_000)
        write_table(large, 50_000)
        small_seconds, _ = train(small)
        seconds, peak = train(large)
        began = time.perf_counter()
        pd.read_csv(large)
        reading = time.perf_counter() - began
    checks = [
        (f"50,000 x {COLUMNS}, seconds (read_csv: {reading:.1f})", seconds, 10 * reading + 10),
        ("Peak memory, GB", peak / 1e9, MOST_BYTES / 1e9),
        ("Time against 5,000 rows", seconds / small_seconds, 12),
    ]
    for name, figure, limit in checks:
        print(
            f"{name:45} {figure:6.2f}  limit {limit:6.2f}  {'ok' if figure <= limit else 'MISSED'}"
        )
    sys.exit(any(figure > limit for _, figure, limit in checks))


if __name__ == "__main__":
    main()
