"""Taking a column out, beside Harmony on the same rows.

    uv run --with harmonypy python -m benchmarks.taking_out --scanners CSV --gut CSV

The scanners' table has `digit` and `scanner`, and the gut samples (phyloseq's enterotype) have
`Enterotype` and `SeqTech`. Harmony corrects all rows at once, the held-out ones too, and the same
map is then trained on its output. Every figure is the headline score, as a mean over the seeds.
"""

import argparse
import sys
import time

import harmonypy
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from sta_core import STA
from sta_core.analysis.gain import mark_map
from sta_explorer.api import train

HARMONY_COMPONENTS = 30


def read_off(run, positions, column):
    codes = pd.factorize(run.dataset.table[column])[0]
    return mark_map(positions, codes, None, run.dataset.groups, run.is_held_out).score


def by_harmony(plain, nuisance):
    table = plain.dataset.table
    values = plain.space().values
    values = PCA(min(HARMONY_COMPONENTS, values.shape[1]), random_state=0).fit_transform(values)
    fitted = harmonypy.run_harmony(values, table[[nuisance]].astype(str), nuisance, verbose=False)
    corrected = np.asarray(fitted.Z_corr)
    corrected = corrected if len(corrected) == len(table) else corrected.T
    corrected = (corrected - corrected.min()) / np.ptp(corrected)
    model = STA(kappa=0, grid=plain.settings.grid, scale=False)
    return model.fit(corrected[~plain.is_held_out]).embed(corrected)


def compare(source, label, nuisance, kappa, seeds, **options):
    """Mean scores of the label and the nuisance, by way of correcting; and the ratio of times."""
    scores, seconds = {}, np.zeros(2)
    for seed in range(seeds):
        runs = []
        for place, taken_out in enumerate(([], [nuisance])):
            began = time.process_time()
            settings = {"label": label, "kappa": kappa, "seed": seed, "regress_out": taken_out}
            runs.append(train(source, **settings, **options))
            seconds[place] += (time.process_time() - began) * (seed > 0)  # The first one imports.
        plain, corrected = runs
        pictures = {"plain": plain.placement.position, "ours": corrected.placement.position}
        if kappa == 0:
            pictures["Harmony"] = by_harmony(plain, nuisance)
        for way, positions in pictures.items():
            found = [read_off(plain, positions, column) for column in (label, nuisance)]
            scores.setdefault(way, []).append(found)
    means = {way: np.mean(found, axis=0) for way, found in scores.items()}
    cells = "; ".join(f"{way} {kept:.3f}, {left:.3f}" for way, (kept, left) in means.items())
    ratio = seconds[1] / seconds[0]
    print(f"{label} less {nuisance}, κ={kappa}: {cells}; {ratio:.2f} times as long", flush=True)
    return means, ratio


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scanners")
    parser.add_argument("--gut")
    parser.add_argument("--seeds", type=int, default=20)
    asked = parser.parse_args()
    means, ratio = compare("penguins", "sex", "species", 0, asked.seeds)
    met = {"Penguins": means["ours"][0] >= 0.90 and means["ours"][1] <= 0.45}
    ratios = [ratio]
    by_rows = {"choices": {"group": False}}
    if asked.scanners:
        means, ratio = compare(asked.scanners, "digit", "scanner", 0, asked.seeds, **by_rows)
        met["Scanners"] = means["ours"][0] >= 0.92 and means["ours"][1] <= 0.40
        ratios.append(ratio)
    if asked.gut:
        means, ratio = compare(asked.gut, "Enterotype", "SeqTech", 0, asked.seeds, **by_rows)
        met["Gut at κ=0"] = means["ours"][1] <= 0.60
        ratios.append(ratio)
        means, _ = compare(asked.gut, "Enterotype", "SeqTech", 1, asked.seeds, **by_rows)
        met["Gut at κ=1"] = means["ours"][0] >= means["plain"][0] - 0.03
    met["Time"] = max(ratios) <= 1.3
    print("; ".join(f"{name}: {'met' if is_met else 'MISSED'}" for name, is_met in met.items()))
    return int(not all(met.values()))


if __name__ == "__main__":
    sys.exit(main())
