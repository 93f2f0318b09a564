"""What an edit of a person's labels costs after a long history, over what it cost at first.

python -m benchmarks.label_edits
"""

import io
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from sta_explorer.service.runs import Runs
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.state.label_states import Change

ROWS, EDITS, SELECTIONS, TIMED = 20_000, 5_000, 200, 200
TARGET = 1.5


def main() -> None:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(ROWS, 5)).round(3), columns=list("abcde"))
    with tempfile.TemporaryDirectory() as folder, closing(Runs(Path(folder))) as runs:
        content = io.BytesIO(table.to_csv(index=False).encode())
        settings = RunSettings(data=runs.datasets.uploads.receive("me", "a.csv", content).id)

        def edit(person: str, size: int) -> float:
            """The CPU time of all that a key press asks: to store it, report it and train on it."""
            change = Change(f"class {random.integers(8)}", random.choice(ROWS, size).tolist())
            began = time.thread_time()
            runs.labelling.assign(person, settings, [change])
            runs.labelling.summary(person, settings)
            runs.resolve(settings, person)
            return time.thread_time() - began

        for number in range(EDITS + SELECTIONS):
            edit("old hand", 1 if number % (1 + EDITS // SELECTIONS) else ROWS // 4)
        # The newcomer has as many rows labelled, in a few edits. They take turns.
        for _ in range(8):
            edit("newcomer", ROWS // 2)
        first, later = np.mean(
            [(edit("newcomer", 1), edit("old hand", 1)) for _ in range(TIMED)], 0
        )
        size = sum(path.stat().st_size for path in Path(folder).glob("state.sqlite*"))
    print(f"An edit on {ROWS:,} rows: {1000 * first:.1f} ms at first, and {1000 * later:.1f} ms")
    print(f"after {EDITS:,} edits and {SELECTIONS} large selections, kept in {size / 1e6:.0f} MB.")
    print(f"Ratio {later / first:.2f}; the target is at most {TARGET}.")
    raise SystemExit(int(later > TARGET * first))


if __name__ == "__main__":
    main()
