"""The files of cytometry, R, MATLAB, Arrow and 10x, and several files as one table."""

import gzip
import io
import json
import shutil
from pathlib import Path

import anndata
import flowio
import h5py
import numpy as np
import pandas as pd
import pytest
import rdata
import scipy.io
from scipy import sparse

from sta_explorer.api import train
from sta_explorer.tables import errors, limits
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, packages, r_data, read_table
from sta_explorer.tables.formats.objects import InMemory
from sta_explorer.tables.suggest import Choices, build_dataset

INPUTS = Path(__file__).with_name("inputs")
TREES = pd.DataFrame({"size": [1.5, 2.5, 0.5], "code": ["007", "012", "340"], "kind": [*"aba"]})
COUNTS = np.array([[1, 0, 3], [3, 5, 0]])


def saved(write, *args, **kwargs):
    write(file := io.BytesIO(), *args, **kwargs)
    return file.getvalue()


def fcs(events, spillover=None, markers=("", "", "CD4", "CD8")):
    about = {"SPILLOVER": spillover} if spillover else {}
    channels = ["Time", "FSC-A", "FITC-A", "PE-A"]
    return saved(flowio.create_fcs, np.ravel(events).tolist(), channels, list(markers), about)


@pytest.mark.parametrize("spillover", ["2,FITC-A,PE-A,1,0.25,0.1,1", "2,4,3,1,0.1,0.25,1"])
def test_each_dye_is_taken_out_of_the_other_channels(read, spillover):
    table = read(fcs([[0, 90, 100, 25], [1, 55, 20, 200], [2, 70, 120, 225]], spillover), "t.fcs")
    assert list(table.frame.columns) == ["Time", "FSC-A", "CD4", "CD8"]
    np.testing.assert_allclose(
        table.frame[["CD4", "CD8"]], [[100, 0], [0, 200], [100, 200]], atol=1e-4
    )
    dataset = build_dataset(table)
    assert dataset.features(None) == ["FSC-A", "CD4", "CD8"]
    assert [column.transform for column in dataset.columns[1:]] == ["none", "arcsinh", "arcsinh"]


def test_compensation_is_undone_by_one_answer_and_a_saved_map_keeps_the_choice(read, tmp_path):
    events = np.random.default_rng(0).integers(30, 900, (40, 4))
    content = fcs(events, "2,FITC-A,PE-A,1,0.25,0.1,1")
    (undo,) = read(content, "t.fcs").undos.values()
    assert read(content, "t.fcs", **undo.reading).frame.to_numpy().tolist() == events.tolist()
    result = train(tmp_path / "t.fcs", reading=undo.reading, grid="4x4", epochs=2)
    assert result.saved_map().apply(tmp_path / "t.fcs")["CD8"].tolist() == events[:, 3].tolist()


def test_compensated_channels_are_left_alone_and_a_repeated_marker_names_its_channel(read):
    table = read(fcs([[0, 9, 100, 25]], "2,A,B,1,0.25,0.1,1", ["", "", "CD4", "CD4"]), "t.fcs")
    assert table.frame.iloc[0, 2:].to_dict() == {"CD4 (FITC-A)": 100, "CD4 (PE-A)": 25}
    assert "as stored" in table.notes[0]


def test_a_spillover_with_no_shares_changes_nothing(read):
    assert read(fcs([[0, 9, 100, 25]], "2,FITC-A,PE-A"), "t.fcs").frame["CD8"].tolist() == [25]


def test_a_matrix_in_a_column_of_r_is_spread_out():
    spread = r_data._spread({"octane": np.array([85.0, 88.0]), "NIR": COUNTS})
    assert [name for name, _ in spread] == ["octane", "NIR 1", "NIR 2", "NIR 3"]


def test_r_gives_its_largest_frame_or_the_one_named(tmp_path):
    plain = TREES.astype({"code": object, "kind": object}).set_axis([1, 2, 3])
    kinds = pd.CategoricalDtype(pd.Index(["a", "b"], object))
    named = plain.astype({"kind": kinds}).set_axis(pd.Index(["x", "y", "z"], object))
    rdata.write_rda(tmp_path / "t.RData", {"small": plain[["size"]], "trees": named, "n": 3})
    assert read_table(tmp_path / "t.RData").frame.to_dict("list") == {
        "row": ["x", "y", "z"],
        **TREES.to_dict("list"),
    }
    assert "size" in read_table(tmp_path / "t.RData", Reading(sheet="small")).frame
    rdata.write_rds(tmp_path / "t.rds", plain, compression="xz")
    assert read_table(tmp_path / "t.rds").frame.to_dict("list") == TREES.to_dict("list")
    rdata.write_rds(tmp_path / "t.rds", "words")
    with pytest.raises(InputError, match="no data frame"):
        read_table(tmp_path / "t.rds")


def test_a_missing_extra_gives_its_command(read, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r'pip install "\.\[r\]"'):
        read("x", "t.rds")


def test_matlab_strings_and_tables_are_named_and_the_rest_is_read():
    table = read_table(INPUTS / "strings_and_table.mat")
    assert table.frame["y"].tolist() == [0, 1] * 3
    assert table.frame.shape == (6, 6)
    assert "'names', 'T', 'q'" in table.notes[0]


def test_an_empty_cell_of_matlab_is_a_row_with_no_label(read):
    labels = np.array(["a", "", "b"], object)
    frame = read(saved(scipy.io.savemat, {"X": COUNTS.T, "y": labels}), "t.mat").frame
    assert frame["y"].fillna("none").tolist() == ["a", "none", "b"]


def test_no_variable_of_matlab_is_lost_in_silence(read):
    others = {"z": np.ones(3) * 1j, "rate": 50, "runs": [{"a": 1}, {"a": 2}], "old": {"X": COUNTS}}
    table = read(saved(scipy.io.savemat, {"X": COUNTS.T, **others}), "t.mat")
    assert table.frame.shape == (3, 2)
    assert all(repr(name) in " ".join(table.notes) for name in ("z", "rate", "runs", "old.X"))


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"X": COUNTS * 1j, "y": [0, 1]}, "complex"),
        ({"X": np.array([np.ones(2), np.ones(3)], object), "y": [0, 1]}, "no matrix.*'X'"),
        ({"study": {"A": sparse.csc_array((30_000, 20_000))}}, "100,000,000 cells"),
        ({"study": {"A": np.zeros((3_000, 2_200))}}, "expands"),
    ],
)
def test_a_matrix_of_matlab_that_cannot_be_mapped_is_refused(read, variables, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(scipy.io.savemat, variables, do_compression=True), "t.mat")


@pytest.mark.parametrize(
    ("limit", "parsed"), [("MAX_ROWS", 0), ("MAX_COLUMNS", 11), ("MAX_CELLS", 0)]
)
def test_json_lines_are_counted_before_they_are_parsed(read, monkeypatch, limit, parsed):
    lines, parse = [], packages._record
    monkeypatch.setattr(limits, limit, 10)
    monkeypatch.setattr(packages, "_record", lambda *line: lines.append(1) or parse(*line))
    with pytest.raises(InputError, match="limit of 10"):
        read("\n".join(json.dumps({f"key {i}": i}) for i in range(50)), "t.jsonl")
    assert len(lines) == parsed


@pytest.mark.parametrize("name", ["survey.dta", "survey.sav"])
def test_a_header_that_declares_too_many_rows_is_enough(monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    monkeypatch.delattr(packages, "_with_labels")
    with pytest.raises(InputError, match="10 rows"):
        read_table(INPUTS / name)


def test_feather(read):
    frame = TREES.astype({"kind": "category"})
    assert read(saved(frame.to_feather), "t.feather").frame.to_dict("list") == TREES.to_dict("list")


@pytest.mark.parametrize("zipped", [False, True])
def test_the_folders_of_partitioned_parquet_give_a_column(tmp_path, zipped):
    TREES.to_parquet(folder := tmp_path / "a=b" / "trees", partition_cols=["kind"])
    (folder / "_SUCCESS").touch()
    frame = read_table(shutil.make_archive(folder, "zip", folder) if zipped else folder).frame
    assert frame.to_dict("list") == TREES.sort_values("kind").to_dict("list")


@pytest.fixture
def ten_x(tmp_path):
    files = {
        "matrix.mtx": saved(scipy.io.mmwrite, sparse.coo_array(COUNTS)),
        "features.tsv": b"ENSG1\tCD3E\tGene Expression\nENSG2\tNA\tGene Expression\n",
        "barcodes.tsv": b"AA-1\nAC-1\nAG-1\n",
    }
    (folder := tmp_path / "counts").mkdir()
    for name, content in files.items():
        (folder / f"GSM1_{name}.gz").write_bytes(gzip.compress(content))
    with h5py.File(tmp_path / "counts.h5", "w") as file:
        for part in ("data", "indices", "indptr"):
            file[f"matrix/{part}"] = getattr(sparse.csc_array(COUNTS), part)
        file["matrix/features/name"] = np.array([b"CD3E", b"NA"])
        file["matrix/barcodes"] = np.array(files["barcodes.tsv"].split())
    return folder


def test_10x_counts_are_scaled_however_they_are_given(ten_x):
    matrix, zipped = ten_x / "GSM1_matrix.mtx.gz", shutil.make_archive(ten_x, "zip", ten_x)
    for source in (ten_x, matrix, list(ten_x.iterdir()), zipped, ten_x.with_suffix(".h5")):
        frame = read_table(source).frame.set_index("cell")
        assert (list(frame.index), list(frame.columns)) == (
            ["AA-1", "AC-1", "AG-1"],
            ["CD3E", "NA"],
        )
        np.testing.assert_allclose(frame, np.log1p([[2500, 7500], [0, 1e4], [1e4, 0]]), rtol=1e-6)
    assert read_table(ten_x, Reading(matrix="counts")).frame["NA"].tolist() == [3, 5, 0]
    (ten_x / "GSM1_barcodes.tsv.gz").unlink()
    with pytest.raises(InputError, match=r"needs GSM1_barcodes\.tsv"):
        read_table(matrix)


def test_files_with_the_same_columns_are_one_table(tmp_path):
    (tmp_path / "a.csv").write_text("x,dose\n1.5,1\n2.5,2\n")
    (tmp_path / "b.csv").write_text("dose;x\nhigh;3,5\nlow;4,5\n")
    (tmp_path / "README.txt").write_text("Two days of work.\nBy Ann.\n")
    expected = {
        "file": ["a.csv", "a.csv", "b.csv", "b.csv"],
        "x": [1.5, 2.5, 3.5, 4.5],
        "dose": ["1", "2", "high", "low"],
    }
    for source in ([tmp_path / "a.csv", tmp_path / "b.csv"], tmp_path):
        table = read_table(source)
        assert (table.frame.to_dict("list"), table.roles["file"]) == (expected, "shown")
    assert "README.txt" in table.notes[1]
    assert "file" in [answer.caption for answer in build_dataset(table).questions[0].answers]
    assert build_dataset(table, Choices(group="file")).default_label != "file"
    (tmp_path / "c.csv").write_text("file,arm\nb,new\na,old\n")
    with pytest.raises(InputError, match=r"c\.csv and a\.csv must have the same columns"):
        read_table(tmp_path)
    described = read_table(tmp_path, Reading(metadata=tmp_path / "c.csv"))
    assert described.frame["arm"].tolist() == ["old", "old", "new", "new"]


def test_cells_keep_their_spelling_among_several_files(tmp_path):
    (tmp_path / "a.csv").write_text("zinc,n\n0.5,1\n0.7,2\n")
    (tmp_path / "b.csv").write_text("zinc,n\n<0.2,1\n0.4,2\n")
    table = read_table(tmp_path)
    assert table.frame["zinc"].tolist() == [0.5, 0.7, 0.1, 0.4]
    assert table.written["zinc"].tolist() == ["0.5", "0.7", "<0.2", "0.4"]


def cells():
    var = pd.DataFrame({"feature_name": ["CD3E", None]}, ["ENSG01", "ENSG02"]).astype("category")
    obs = pd.DataFrame(index=pd.Index([*"abc"], dtype=object))
    var.index = var.index.astype(object)
    var["feature_name"] = pd.Categorical(["CD3E", None], pd.Index(["CD3E"], dtype=object))
    return anndata.AnnData(
        sparse.csr_matrix(COUNTS.T * 1.0), obs, var, obsm={"X_pca": COUNTS.T / 2}
    )


def test_genes_go_by_their_symbols_and_a_backed_anndata_opens(tmp_path):
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells().write_h5ad(path := tmp_path / "t.h5ad")
    assert read_table(path).genes.names == ["CD3E", "ENSG02"]
    backed = InMemory.of(anndata.read_h5ad(path, backed="r"))
    assert backed.read(Reading()).frame["X_pca 2"].tolist() == [1.5, 2.5, 0]
    genes = backed.read(Reading(matrix="X"))
    assert (
        genes.frame["CD3E"].tolist() == genes.frame_for(["ENSG01"])["ENSG01"].tolist() == [1, 0, 3]
    )


def test_an_empty_category_is_a_missing_value(read):
    frame = pd.DataFrame({"kind": pd.Categorical(["oak", "", "elm"])})
    for table in (InMemory.of(frame).read(Reading()), read(frame.to_parquet(), "t.parquet")):
        assert table.frame["kind"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(("name", "way"), [("t.las", "lasio"), ("t.GCT.gz", "first two lines")])
def test_a_known_format_gets_its_way_to_convert(read, name, way):
    with pytest.raises(InputError, match=way):
        read("x", name)


@pytest.mark.parametrize("name", ["t.fcs", "t.rds", "t.feather", "t.h5", "t.zip"])
def test_a_misnamed_file_is_refused(read, name):
    with pytest.raises(InputError, match=f"^{name}: .*damaged"):
        read("a,b\n1,2\n" * 20, name)
