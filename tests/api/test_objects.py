"""`train` on what a notebook holds, and .h5ad files."""

import io
import json

import anndata
import h5py
import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import sparse

from sta_core.contrast import contrast
from sta_explorer.api import InputError, load_map, train
from sta_explorer.tables import genes
from sta_explorer.tables.formats import Reading, frames, read_table
from sta_explorer.tables.table import load_table, save_table

from commands import sta

QUICK = {"grid": (4, 5), "epochs": 10}
KIND = np.arange(60) % 3
VALUES = np.random.default_rng(0).normal(3 * KIND, size=(3, 60)).T
FRAME = pd.DataFrame(VALUES, columns=["a", "b", "c"]).assign(kind=np.array(list("xyz"))[KIND])


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(60),
        pd.Index(np.arange(60)[::-1] // 2, name="cluster"),
        pd.date_range("2020", periods=60, tz="UTC", name="a"),
        pd.MultiIndex.from_product([range(20), ["p", "q", None]]),
    ],
)
def test_the_index_is_kept_and_is_no_feature(index):
    result = train(FRAME.set_axis(index), label="kind", **QUICK)
    rows = result.rows()
    pd.testing.assert_index_equal(rows.index, index)
    assert_array_equal(rows[FRAME.columns], FRAME)
    assert rows.columns[4] == "map_row"
    assert result.rows(selection=[7, 2]).index.equals(index[[2, 7]])
    assert result.pipeline.preprocessor.features == ["a", "b", "c"]


def test_every_container_gives_the_map_that_the_file_gives(tmp_path):
    FRAME.to_parquet(tmp_path / "rows.parquet")
    wanted = train(tmp_path / "rows.parquet", label="kind", **QUICK).rows()["map_x"]
    for data in (
        FRAME,
        VALUES,
        VALUES.astype(object),
        sparse.coo_array(VALUES),
        anndata.AnnData(VALUES),
    ):
        label = FRAME["kind"] if data is FRAME else FRAME["kind"].tolist()
        assert_array_equal(train(data, label=label, **QUICK).rows()["map_x"], wanted)


def test_pandas_types_lose_nothing():
    frame = FRAME.assign(
        id=2**60 + np.arange(60),
        flag=pd.array([True, False, None] * 20),
        dose=pd.Categorical([1, 2] * 30),
        wait=pd.to_timedelta(np.arange(60) % 7, unit="min"),
        vector=list(VALUES),
    ).rename(columns={"kind": 0})
    rows = train(frame, label=0, **QUICK).rows()
    assert rows["id"][1] == str(2**60 + 1)
    assert (rows["flag"].isna().sum(), rows["wait"][2], rows["dose"][1]) == (20, 120, "2")
    assert_array_equal(rows["vector 3"], VALUES[:, 2])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"a": [1]}, {}, "Cannot map a dict"),
        (FRAME[:0], {}, "no rows"),
        (FRAME, {"label": KIND[1:]}, "60 values"),
        (FRAME, {"label": FRAME["kind"][::-1]}, "index is not"),
        (FRAME, {"reading": {"samples_in": "columns"}}, "does not apply"),
        (anndata.AnnData(VALUES), {"reading": {"matrix": "X_umap"}}, "Choose 'X'"),
    ],
)
def test_what_cannot_be_mapped_is_named(data, options, message):
    with pytest.raises(InputError, match=message):
        train(data, **options)


@pytest.mark.parametrize("labels", [["kind"], []])
def test_a_result_displays_as_its_map_and_leaves_matplotlib_alone(labels):
    with mpl.rc_context({"font.size": 31}):
        png, _ = train(FRAME, choices={"labels": labels}, **QUICK)._repr_png_()
        assert mpl.rcParams["font.size"] == 31
    assert len(Image.open(io.BytesIO(png)).getcolors(2**24)) > 50


def test_genes_describe_rows_and_results_go_back(cells, tmp_path):
    result = train(cells, **QUICK)
    assert result.settings.label == "cell_type"
    assert result.pipeline.preprocessor.features == [f"X_pca {j}" for j in range(1, 6)]
    killers, others = (result.search(f"cell_type {sign} NK") for sign in ("=", "!="))
    columns = result.compare(killers, others)["column"]
    assert columns[~columns.str.startswith("X_pca")].iloc[0] == "NKG7"

    for target in (cells.copy(), cells[::-2].copy()):
        result.write_to(target)
        rows = result.rows().loc[target.obs_names]
        assert_array_equal(target.obsm["X_sta"], rows[["map_x", "map_y"]])
        assert list(target.obs["sta_predicted"]) == list(rows["predicted"])
        target.write_h5ad(tmp_path / "back.h5ad")
    whole = cells.copy()
    train(cells[:60], **QUICK).write_to(whole, "part")
    assert whole.obs["part_cluster"].isna().sum() == 30
    whole.write_h5ad(tmp_path / "back.h5ad")
    with pytest.raises(InputError, match="obs_names"):
        result.write_to(anndata.AnnData(np.ones((90, 2))))


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_stored_genes_give_what_dense_columns_would(form, monkeypatch, tmp_path):
    monkeypatch.setattr(genes, "_BLOCK_VALUES", 40)
    dense = np.random.default_rng(0).poisson(0.5 + KIND[:, None], (60, 7)).astype("f4")
    dense[:, 0], dense[:, 1], dense[3, 2] = 0, 0.1, np.nan
    genes.save_genes(genes.GeneMatrix(list("abcdefg"), lambda: form(dense)), tmp_path)
    stored = genes.load_genes(tmp_path)
    effects, inside, _ = stored.contrast(KIND == 0)
    assert_allclose(effects, contrast(dense, KIND == 0), rtol=1e-4)
    assert_allclose(inside, np.nanmean(dense[KIND == 0], axis=0), rtol=1e-5)
    assert_array_equal(stored.values("c"), dense[:, 2])


def test_a_large_sparse_matrix_is_mapped_by_components_of_its_own(cells, monkeypatch):
    monkeypatch.setattr(frames, "MOST_DENSIFIED_CELLS", 1000)
    result = train(cells.X, label=cells.obs["cell_type"], grid=(4, 5))
    assert len(result.pipeline.preprocessor.features) == 64
    assert result.measures["held_out"]["balanced_accuracy"] > 0.9
    with pytest.raises(InputError, match="PC"):
        result.saved_map().apply(train(cells.X[10:], **QUICK).rows())


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_array, np.asarray])
def test_the_components_of_cells_do_not_show_their_depth(cells, form, monkeypatch):
    monkeypatch.setattr(frames, "MOST_DENSIFIED_CELLS", 1000)
    monkeypatch.setattr(frames.limits, "MAX_CELLS", 20_000)
    counts = np.tile(cells.X.toarray(), (2, 1)) * np.repeat([1, 8], 90)[:, None]
    given = anndata.AnnData(form(counts.astype(np.float32)))
    logged, raw = (train(given, reading={"matrix": m}, **QUICK) for m in (None, "X"))
    assert_allclose(*np.split(logged.placement.position, 2), atol=1e-2)
    assert not np.allclose(*np.split(raw.placement.position, 2), atol=1)
    assert given.X.sum() == counts.sum()
    for result in (logged, raw):
        placed = result.saved_map().apply(given)
        assert_allclose(placed["map_x"], result.rows()["map_x"], atol=1e-2)


@pytest.mark.parametrize(
    "data",
    [
        VALUES,
        sparse.csr_matrix(VALUES),
        pd.DataFrame({"v": list(VALUES), "mass": [f"{x:.2f}%" for x in VALUES[:, 0]]}),
    ],
)
def test_a_saved_map_takes_what_train_took(data):
    result = train(data, label=KIND, **QUICK)
    assert_allclose(result.saved_map().apply(data[50:])["map_x"], result.rows()["map_x"][50:], 1e-4)


@pytest.mark.parametrize("label", [FRAME["kind"].to_numpy(), KIND + 5])
def test_the_column_that_a_label_came_from_is_no_feature(label):
    assert train(FRAME, label=label, **QUICK).pipeline.preprocessor.features == [*"abc"]


def test_masked_values_are_missing():
    table = train(np.ma.masked_less(VALUES, 0), **QUICK).dataset.table
    assert_array_equal(table.isna(), VALUES < 0)


def test_a_wider_array_is_refused_and_a_column_of_no_use_is_passed_over():
    with pytest.raises(InputError, match="4 columns with no names, and the map was made on 3"):
        train(VALUES, **QUICK).saved_map().apply(np.c_[KIND, VALUES])
    placed = train(FRAME, **QUICK).saved_map().apply(FRAME.assign(unclear="1,234"))
    assert placed["unclear"].tolist() == ["1,234"] * 60


def test_a_saved_map_takes_the_layer_that_it_was_made_on(cells, cells_file, tmp_path):
    result = train(cells, reading={"matrix": "log"}, **QUICK)
    result.save(tmp_path / "log.sta")
    for data in (cells, cells_file):
        placed = load_map(tmp_path / "log.sta").apply(data)
        assert_allclose(placed["map_x"], result.rows()["map_x"], 1e-4)
    assert result.saved_map().apply(cells[5:]).index.equals(cells.obs_names[5:])


def test_the_command_line_picks_a_matrix(cells_file, tmp_path):
    for options, first in (
        ((), "X_pca 1"),
        (("--matrix", "X"), "CD19"),
        (("--matrix=log",), "CD19"),
    ):
        found = json.loads(sta("train", cells_file, "--epochs=1", "--json", *options).stdout)
        assert first in found["importance"]
    assert train(cells_file, **QUICK).rows().index[3] == "c3"
    save_table(read_table(cells_file), tmp_path)
    assert load_table(tmp_path).genes.names[0] == "CD19"


def test_an_h5ad_file_from_before_anndata_0_7(tmp_path):
    with h5py.File(tmp_path / "old.h5ad", "w") as file:
        file["X"] = VALUES
        file["obs"] = np.rec.fromarrays([np.arange(60).astype("S2"), KIND], names="index,cell_type")
        file["var"] = np.rec.fromarrays([np.array([*"abc"], "S1")], names="index")
        file["uns/cell_type_categories"] = np.array([*"xyz"], "S1")
    frame = read_table(tmp_path / "old.h5ad").frame
    assert_array_equal(frame[[*"abc"]], VALUES)
    assert frame["cell_type"].tolist() == FRAME["kind"].tolist()


def test_a_bad_h5ad_file_is_refused(cells_file, tmp_path, monkeypatch):
    def refused(message, spoil):
        path = tmp_path / "bad.h5ad"
        path.write_bytes(cells_file.read_bytes())
        with h5py.File(path, "r+") as file:
            spoil(file)
        with pytest.raises(InputError, match=message):
            read_table(path, Reading())

    refused("damaged", lambda file: file["X/indices"].write_direct(np.array([10**6]), None, 0))
    refused("elsewhere", lambda file: file.update({"obsm/a": h5py.ExternalLink(cells_file, "X")}))
    refused("limit", lambda file: file.create_dataset("obsm/a", (90, 10**9), "f4", chunks=True))
    monkeypatch.setattr("sta_explorer.tables.errors.find_spec", lambda _: None)
    refused(r"\.\[anndata\]", len)
