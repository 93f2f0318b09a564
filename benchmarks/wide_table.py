"""A table of 200 rows and 20,000 columns, beside `pandas.read_csv`. Exits 1 on a missed target.

uv run python -m benchmarks.wide_table
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from tests.support.servers import running_server

ROWS, COLUMNS = 200, 20_000
MOST_MEGABYTES, MOST_TIMES_READ_CSV = 700, 4


def write_table(path: Path) -> None:
    random = np.random.default_rng(0)
    classes = random.integers(3, size=ROWS)
    values = random.normal(size=(3, COLUMNS))[classes] + random.normal(size=(ROWS, COLUMNS))
    table = pd.DataFrame(values.round(3)).add_prefix("gene ")
    pd.concat(
        [table, pd.Series(list("abc"), name="label")[classes].reset_index(drop=True)], axis=1
    ).to_csv(path, index=False)


def cpu_seconds(*command: object) -> float:
    """Of a whole process, start-up included."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return usage.ru_utime + usage.ru_stime


def peak_megabytes(process: psutil.Process) -> float:
    """Linux only."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def server_megabytes(path: Path) -> float:
    """Its peak, from the upload to the finished map."""
    with running_server(path.with_name("state"), "--log-level", "warning") as server:
        server.finish(server.start(data=server.upload(path.name, path.read_bytes())))
        return peak_megabytes(psutil.Process(server.process.pid))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "wide.csv"))
        pandas = cpu_seconds(sys.executable, "-c", f"import pandas; pandas.read_csv({str(path)!r})")
        inspect = cpu_seconds(Path(sys.executable).with_name("sta"), "inspect", path)
        checks = [
            (
                f"sta inspect, times read_csv ({pandas:.1f} s)",
                inspect / pandas,
                MOST_TIMES_READ_CSV,
            ),
            ("The server's peak, MB", server_megabytes(path), MOST_MEGABYTES),
        ]
    for name, figure, limit in checks:
        print(f"{name:40} {figure:7.1f}  limit {limit:4}  {'ok' if figure <= limit else 'MISSED'}")
    sys.exit(any(figure > limit for _, figure, limit in checks))


if __name__ == "__main__":
    main()
