"""Score text by meaning on a table of short texts, and time the encoder beside its bare runtime.

    python -m benchmarks.text TABLE [--seeds N]

The targets are for 481 queries of 12 intents from Banking77, in the columns text and category.
It downloads the model if that is absent, and exits 1 if a target is missed.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
from loky import cpu_count

from sta_explorer.api import train
from sta_explorer.tables.encoders.meaning.columns import Meanings
from sta_explorer.tables.encoders.meaning.encoder import current_encoder
from sta_explorer.tables.encoders.meaning.models import download_model, locate_model
from sta_explorer.tables.encoders.words import texts_of

LEAST_ACCURACY, LEAST_THROUGHPUT = 0.92, 0.8
FIRST_SEED, BATCH, REPEATS = 100, 32, 5


def bare_runtime(texts: list[str]) -> Callable[[], None]:
    """Only the network's runs, on as many threads, over batches that are sorted by length."""
    import onnxruntime
    from tokenizers import Padding, Tokenizer

    folder, options = locate_model()[0], onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or cpu_count())
    session = onnxruntime.InferenceSession(folder / "onnx/model.onnx", options)
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
    texts, batches = sorted(texts, key=lambda text: len(tokenizer.encode(text, padding=None))), []
    for start in range(0, len(texts), BATCH):
        rows = tokenizer.encode_batch(texts[start : start + BATCH], padding=Padding())
        ids, mask = np.array([r.ids for r in rows]), np.array([r.attention_mask for r in rows])
        batches.append({"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})

    def run() -> None:
        for batch in batches:
            session.run(None, batch)

    return run


def texts_a_second(texts: list[str]) -> tuple[float, float]:
    """Ours and the bare runtime's: in turns, and the best of each."""
    encoder = current_encoder()
    works = lambda: Meanings(encoder, texts).complete(), bare_runtime(texts)
    seconds = np.empty((REPEATS, 2))
    for repeat, side in np.ndindex(seconds.shape):
        began = time.perf_counter()
        works[side]()
        seconds[repeat, side] = time.perf_counter() - began
    ours, bare = len(texts) / seconds.min(axis=0)
    return ours, bare


@click.command(help=__doc__)
@click.argument("table", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", type=click.IntRange(min=1), default=10, show_default=True)
def main(table: Path, seeds: int) -> None:
    download_model()
    accuracy = {}
    for text in ("words", "meaning"):
        results = [train(table, text=text, seed=FIRST_SEED + seed) for seed in range(seeds)]
        found = np.array([result.measures["held_out"]["balanced_accuracy"] for result in results])
        click.echo(f"By {text}: held-out balanced accuracy {found.mean():.3f} ± {found.std():.3f}")
        accuracy[text] = found.mean()
    dataset = results[0].dataset
    column = dataset.table[dataset.text_features(dataset.default_label)[0]]
    ours, bare = texts_a_second(sorted(set(texts_of(column)) - {""}))
    click.echo(f"Texts a second: {ours:,.0f}, and {bare:,.0f} bare; ratio {ours / bare:.2f}")
    met = accuracy["meaning"] >= LEAST_ACCURACY and ours >= LEAST_THROUGHPUT * bare
    if not met:
        click.echo(f"MISSED {LEAST_ACCURACY} or the ratio {LEAST_THROUGHPUT}", err=True)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
