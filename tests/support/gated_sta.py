"""`sta`, whose runs wait at the progress that `Server.hold_at` names, however slow a test is."""

import sys
import time
from pathlib import Path

from sta_explorer.cli import main
from sta_explorer.service.scheduling import turns as slicing
from sta_explorer.service.scheduling.turns import Turns

from servers import gate_of

USUAL_SECONDS = slicing.SLICE_SECONDS


def train_up_to_the_gate(turns, run, worker, train=Turns.train, **options):
    gate = gate_of(Path(sys.argv[sys.argv.index("--state-dir") + 1]))
    limit = float(gate.read_text()) if gate.exists() else 1
    if turns.store.record(run).progress > limit:
        return time.sleep(0.05)
    # Step by step, so that even a short run on a quick machine cannot jump the gate.
    slicing.SLICE_SECONDS = slicing.CROWDED_SLICE_SECONDS = 0 if limit < 1 else USUAL_SECONDS
    return train(turns, run, worker, **options)


if __name__ == "__main__":
    Turns.train = train_up_to_the_gate
    main()
