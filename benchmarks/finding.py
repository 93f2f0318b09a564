"""Rules, comparisons and drift against their targets.

uv run python -m benchmarks.finding [CHURN.csv]

CHURN.csv is `mlc_churn` of the R package modeldata, without `state` and with its class in `label`.
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from sta_explorer import api
from sta_explorer.service.results.drift import shifts, summaries_of
from sta_explorer.service.results.kinds import kinds_of
from sta_explorer.tables.schema import Kind

TREE_DEPTH, MOST_RATIO = 4, 2
LEAST_CHURNERS = 0.75
HALVES, MOST_ALARMS, LEAST_NAMED, SHIFTED_ROWS = 100, 5, 95, 1000
CHURNERS = {
    "heavy day use, no voicemail": [
        ("total_day_minutes >", "total_day_charge >"),
        ("voice_mail_plan = no", "number_vmail_messages <"),
    ],
    "many service calls, little use": [
        ("number_customer_service_calls >= 4", "number_customer_service_calls > 3"),
        ("total_day_minutes <", "total_day_charge <"),
    ],
}


def seconds(work: Callable[[], object]) -> float:
    """Of the processor, and the least of three."""

    def once() -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    return min(once() for _ in range(3))


def invented(rows: int, columns: int) -> pd.DataFrame:
    values = np.random.default_rng(0).lognormal(size=(rows, columns)).round(3)
    table = pd.DataFrame(values).add_prefix("x")
    return table.assign(label=np.where(values[:, 0] + values[:, 1] > 4, "high", "low"))


def speed(name: str, result: api.Result) -> Iterator[bool]:
    """The rows are the map's left third. `first` also reads the columns, as a map does once."""
    places, index = result.placement.position[:, 0], result.rows().index
    chosen = places < np.quantile(places, 1 / 3)
    features = result.dataset.table[result.pipeline.columns]

    def tree() -> None:
        learner = DecisionTreeClassifier(max_depth=TREE_DEPTH, random_state=0)
        learner.fit(pd.get_dummies(features), chosen)

    peer, sides = seconds(tree), (index[chosen], index[~chosen])
    ratios = [
        seconds(work) / peer
        for work in (
            partial(result.rule, sides[0]),
            lambda: replace(result).rule(sides[0]),
            partial(result.compare, *sides),
            lambda: replace(result).compare(*sides),
        )
    ]
    print(f"{name:16}{1000 * peer:8.1f}", *(f"{ratio:7.2f}" for ratio in ratios))
    yield max(ratios) <= MOST_RATIO


def churners(source: str) -> Iterator[bool]:
    for kappa, seed in ((kappa, seed) for kappa in (1, 0.5) for seed in range(5)):
        result = api.train(source, kappa=kappa, seed=seed)
        kinds = [k for k in kinds_of(result, result.pipeline.class_names.index("yes")) if k.query]
        for name, parts in CHURNERS.items():
            fitting = (k for k in kinds if all(any(w in str(k.query) for w in p) for p in parts))
            kind = next(fitting, None)  # The largest.
            found = kind and f"{kind.purity or 0:.0%} of {kind.held_out}: {kind.query}"
            print(f"κ={kappa:<4}seed {seed}  {name}: {found}")
            yield kind is not None and (kind.purity or 0) >= LEAST_CHURNERS


def drift(name: str, result: api.Result) -> Iterator[bool]:
    """Each half is set against the other. Then one column of 1,000 of its rows is moved."""
    table, random = result.dataset.table, np.random.default_rng(0)
    columns = [result.dataset.column(name) for name in result.pipeline.columns]
    numbers = [c.name for c in columns if c.kind is Kind.number and table[c.name].std() > 0]
    alarms = named = 0
    for _ in range(HALVES):
        old, new = (table.iloc[rows] for rows in np.array_split(random.permutation(len(table)), 2))
        before, column = summaries_of(old, columns), str(random.choice(numbers))
        alarms += bool(shifts(before, new))
        new, step = new.head(SHIFTED_ROWS), random.choice([-0.5, 0.5]) * table[column].std()
        moved = shifts(before, new.assign(**{column: new[column] + step}))
        named += column in [shift.column for shift in moved]
    is_large = len(table) >= 2 * SHIFTED_ROWS
    print(f"{name:16}{alarms:8}{named if is_large else '-':>8}")
    yield alarms <= MOST_ALARMS and (named >= LEAST_NAMED or not is_large)


def main() -> None:
    sources = {name: name for name in ("penguins", "vehicle", "digits")} | {
        "100 x 3,000": invented(100, 3000),
        "3,000 x 50": invented(3000, 50),
        "200,000 x 10": invented(200_000, 10),
    }
    sources |= dict(zip(["churn"], sys.argv[1:], strict=False))
    results = {name: api.train(s, epochs=1, grid=(8, 8)) for name, s in sources.items()}
    print(f"Times a tree's  tree, ms    rule   first compare   first (at most {MOST_RATIO})")
    met = [each for pair in results.items() for each in speed(*pair)]
    print(
        f"\nOf {HALVES} halves     alarms   named (at most {MOST_ALARMS}, at least {LEAST_NAMED})"
    )
    del results["100 x 3,000"], results["200,000 x 10"]
    met += [each for pair in results.items() for each in drift(*pair)]
    print()
    met += [each for path in sys.argv[1:2] for each in churners(path)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
