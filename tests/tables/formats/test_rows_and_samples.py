"""Which rows are data, and which columns are samples."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, read_table
from sta_explorer.tables.suggest.summary_rows import summary_rows

INPUTS = Path(__file__).with_name("inputs")


def case(name, **options):
    return read_table(INPUTS / name, Reading(**options), INPUTS)


@pytest.mark.parametrize(
    ("name", "options", "rows", "listed"),
    [
        ("axis-row-with-nan.csv", {}, 20, "shift"),
        ("block-averages.csv", {}, 36, "'STDEV, 13.2"),
        ("block-averages.csv", {"all_rows": True}, 42, ""),
        ("dilution-series.csv", {}, 12, ""),
        ("gene-counts.txt", {"samples_in": "columns"}, 6, "'Length'"),
        ("gene-counts.txt", {"samples": ["Length", "*.bam"]}, 7, "'Start'"),
        ("protein-groups.txt", {"samples": "lfq intensity"}, 6, "'Score'"),
        ("dotted-ids.tsv", {"metadata": "dotted-ids-samples.tsv"}, 39, "88B"),
    ],
)
def test_the_rows_and_what_was_left_out(name, options, rows, listed):
    table = case(name, **options)
    assert len(table.frame) == rows
    assert listed in " ".join(table.notes)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("protein-groups.txt", {"samples_in": "columns"}, r"each sample: .*'LFQ intensity \*'"),
        ("protein-groups.txt", {"samples": "iBAQ"}, "No column is named like 'iBAQ'"),
        ("intensities.tsv", {"metadata": "intensities-samples.xlsx"}, "'00_a'.* do not match"),
    ],
)
def test_samples_in_doubt_are_asked_about(name, options, cause):
    with pytest.raises(InputError, match=cause):
        case(name, **options)


@pytest.mark.parametrize("captions", [("平均", "標準偏差"), ("Moyenne", "Écart type"), ("", "")])
def test_block_averages_in_any_language(read, captions):
    text = (INPUTS / "block-averages.csv").read_text()
    assert len(read(text.replace("AVE", captions[0]).replace("STDEV", captions[1])).frame) == 36


def look_alikes():
    random = np.random.default_rng(0)
    for steps in range(6, 30):
        series = pd.DataFrame({"a": 1000 / 2 ** np.arange(steps), "b": 64 / 2 ** np.arange(steps)})
        yield from (series.round(2), series[::-1].round(2))
    corners = [(a, b, c) for a in (100, 200) for b in (10, 30) for c in (1.5, 2.5)]
    yield pd.DataFrame([*corners, (150, 20, 2)]).assign(run=[*["corner"] * 8, "centre"])
    for _ in range(60):
        shape = (random.integers(5, 200), random.integers(1, 9))
        values = random.normal(3, random.choice([1, 10]), shape).round(random.integers(3))
        grades = random.choice(["good", "average", "poor"], len(values))
        yield pd.DataFrame(values).mask(random.random(shape) < 0.05).assign(grade=grades)


def test_ordinary_rows_are_never_taken_for_summaries():
    assert not any(summary_rows(frame.reset_index(drop=True)) for frame in look_alikes())


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        (["7.1", "7.10", "7.2", "7.3"], None),
        (["7.1", "7.30", "7.2", "7.40"], None),
        ([f"LFQ intensity {name}" for name in "abcd"], [*"abcd"]),
        ([f"bam/{name}.bam" for name in "abcd"], [*"abcd"]),
        ([f"LFQ intensity {name}_1" for name in "abcd"], [f"LFQ intensity {n}_1" for n in "abcd"]),
    ],
)
def test_a_sheet_finds_its_samples(read, tmp_path, columns, names):
    sheet = pd.DataFrame({"id": names or columns, "arm": [*"uvwx"]})
    sheet[::-1].to_csv(tmp_path / "s.csv", index=False)
    counts = pd.DataFrame([[5, 9, 2, 7], [8, 1, 6, 3], [4, 4, 9, 1]], ["g1", "g2", "g3"], columns)
    frame = read(counts.to_csv(index_label="gene"), metadata=tmp_path / "s.csv").frame
    assert (frame["sample"].tolist(), frame["arm"].tolist()) == (columns, [*"uvwx"])


def test_a_failed_library_and_a_lone_tumour_are_samples(read):
    counts = np.random.default_rng(0).poisson(np.outer(np.arange(1, 40) * 20, [0.001, 1, 1, 1, 2]))
    frame = pd.DataFrame(counts, columns=["lib1", "lib2", "lib3", "lib4", "tumour"])
    assert len(read(frame.rename(index="g{}".format).to_csv(), samples_in="columns").frame) == 5


def test_a_table_with_no_names_for_its_features_keeps_its_first_sample(read):
    frame = read("S1, S2, S3\n5,9,2\n8,1,6\n", samples_in="columns").frame
    assert frame.to_numpy().tolist() == [["S1", 5, 8], ["S2", 9, 1], ["S3", 2, 6]]


def test_a_length_of_the_size_of_the_counts_is_no_sample(read):
    random = np.random.default_rng(0)
    counts = random.poisson(random.lognormal(7, 1, 50), (4, 50))
    columns = dict(zip(["wild", "heat", "mock", "delta"], counts, strict=True))
    frame = pd.DataFrame({"Length": random.integers(500, 3000, 50)} | columns)
    text = frame.rename(index="g{}".format).to_csv(index_label="gene")
    assert read(text, samples_in="columns").frame["sample"].tolist() == list(columns)
