"""`sta`, whose runs wait at the progress that `Server.hold_at` names, however slow a test is."""

import sys
import time
from pathlib import Path

from sta_explorer.cli import main
from sta_explorer.service.scheduling.turns import Turns

from servers import gate_of


def train_up_to_the_gate(turns, run, worker, train=Turns.train, **options):
    gate = gate_of(Path(sys.argv[sys.argv.index("--state-dir") + 1]))
    if gate.exists() and turns.store.record(run).progress > float(gate.read_text()):
        return time.sleep(0.05)
    return train(turns, run, worker, **options)


if __name__ == "__main__":
    Turns.train = train_up_to_the_gate
    main()
