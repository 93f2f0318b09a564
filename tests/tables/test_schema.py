"""Each kind of column decision: its cases, its look-alikes, and how it is reversed."""

import numpy as np
import pandas as pd
import pytest

from sta_explorer.api import load_map, train
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.results.spreadsheets import write_table
from sta_explorer.tables.columns.split import held_out_rows
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Schema
from sta_explorer.tables.suggest import Choices, build_dataset, wide
from sta_explorer.tables.table import load_table, save_table

from commands import sta, sta_json

N = 60
ROWS, RANDOM = np.arange(N), np.random.default_rng(0)
X, Z = RANDOM.normal(size=(2, N)).round(4)
AGES = RANDOM.normal(45, 12, N).astype(int)
QUICK = {"grid": "4x4", "epochs": 2}


def cycle(*values):
    return [values[i % len(values)] for i in ROWS]


MESSY = {
    "x": X,
    "lead": [f"{v:.2f}" if v > 0 else "<0.05" for v in Z],
    "length": [f"{v} mm" for v in AGES],
    "depth": [-9999, -9999, *(X[2:] * 3).round(2)],
    "mass": ["lost", *(Z[1:] + 5).round(2)],
    "bus": cycle("Bus", None, None),
    "tree": cycle("oak", "Oak", "oak", "elm", "?"),
    "class": cycle(0, 1, 2, -1),
}


@pytest.fixture
def table_of(read):
    return lambda columns: read(pd.DataFrame(columns).to_csv(index=False))


def answered(table, answer):
    return Layout().answering(answer).dataset(table, "")


def test_a_stored_schema_and_table_give_the_same_data_set(table_of, tmp_path):
    suggested = build_dataset(table := table_of(MESSY))
    save_table(table, tmp_path / "stored")
    again = load_table(tmp_path / "stored").dataset(Schema.from_json(suggested.to_json()), "")
    assert again.decisions() == suggested.decisions()
    assert again.fingerprint == suggested.fingerprint
    assert again.as_written().equals(suggested.as_written())
    with pytest.raises(InputError, match="newer"):
        Schema.from_json('{"version": 99}')


def test_exports_keep_the_cells_and_a_saved_map_reads_them_as_in_training(tmp_path):
    def cells(name):
        return pd.read_csv(tmp_path / name, dtype=str, keep_default_na=False)[list(MESSY)]

    pd.DataFrame(MESSY | {"depth": np.round(MESSY["depth"]).astype(int)}).to_csv(
        tmp_path / "t.csv", index=False
    )
    result = train(tmp_path / "t.csv", **QUICK)
    result.save(tmp_path / "map.sta")
    applied = load_map(tmp_path / "map.sta").apply(tmp_path / "t.csv")
    assert np.allclose(applied["map_x"], result.rows()["map_x"], atol=1e-4)
    for rows in (result.rows(), applied):
        write_table(rows, tmp_path / "rows.csv")
        assert cells("rows.csv").equals(cells("t.csv"))


@pytest.mark.parametrize(
    ("values", "is_feature"),
    [
        (cycle("Bus", None), True),
        (cycle(None, None, 1), True),
        (["x"] * 3 + [None] * (N - 3), True),
        ([None, *[2012] * (N - 1)], False),
    ],
)
def test_ticked_or_blank_is_yes_or_no(build, values, is_feature):
    dataset = build({"x": X, "q": values})
    assert (dataset.default_label, "q" in dataset.features(None)) == (None, is_feature)
    assert dataset.table["q"].nunique() == 1 + is_feature


def test_limits_units_and_both_marks_in_one_column(read):
    cells = ["<0,6", "0.15 ppb", "3,52", "<0,6", "1,5"]
    table = read("pH;Pb\n" + "".join(f"6,{i};{cell}\n" for i, cell in enumerate(cells)))
    assert table.frame["Pb"].tolist() == [0.3, 0.15, 3.52, 0.3, 1.5]


def test_a_limit_can_be_named_as_missing(read):
    table = read("a,b\n<0.05,1\n0.025,2\n0.7,5\n", missing="<0.05")
    assert build_dataset(table).table["a"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize(
    "name", ["id", "index", "key", "No", "batch", "subject", "sample_id", "acid", "copy number"]
)
@pytest.mark.parametrize("values", [Z, AGES])
def test_a_name_alone_removes_no_measurement(build, name, values):
    assert name in build({"x": X, name: values}, group=False).features(None)


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        ("score", RANDOM.permutation(70)[:N] + 30, True),
        ("Reynolds number", RANDOM.permutation(90_000)[:N] + 2000, True),
        ("a", np.sort(RANDOM.permutation(2 * N)[:N]), False),
        ("a", RANDOM.integers(10**8, 10**9, N), False),
        ("Kundennummer", RANDOM.integers(10**5, 10**6, N), False),
        ("id", RANDOM.permutation(10**6)[:N], False),
        ("postcode", RANDOM.choice([1010, 4020, 8010, 5020], N), False),
        ("Metadata_Dose", Z, False),
    ],
)
def test_ids_are_told_from_measurements(build, name, values, is_feature):
    assert (name in build({"x": X, name: values}).features(None)) == is_feature


def test_a_high_code_is_asked_about_and_its_rows_stay_apart_either_way(table_of):
    table = table_of({"gain": [99999] * 6 + [*RANDOM.integers(0, 20_000, N - 6)], "x": X})
    (question,) = (asked := build_dataset(table)).questions
    datasets = [asked, *(answered(table, answer) for answer in question.answers)]
    assert [d.column("gain").missing for d in datasets] == [0, 0, 6]
    assert not any(d.questions for d in datasets[1:])
    for dataset in datasets:
        rows = Preprocessor.fit(dataset, ["gain"], ROWS >= 0).transform(dataset.table)
        assert np.linalg.norm(rows[0] - np.median(rows, axis=0)) > 0.3


def test_one_decision_holds_for_a_code_in_every_column(table_of):
    gaps = {"oral": 400 + AGES, "share": (AGES / 100), "visits": AGES % 9}
    columns = {name: np.where(j == ROWS % 7, -1, v) for j, (name, v) in enumerate(gaps.items())}
    table = table_of(columns | {"change": AGES % 5 - 2, "sign": cycle(-1, 0, 1)})
    dataset = build_dataset(table)
    assert [column.missing for column in dataset.columns] == [9, 9, 9, 0, 0]
    (undo,) = dataset.undos.values()
    assert answered(table, undo).table.notna().all(axis=None)


FLAG, PORT, SEX = cycle(0, 1, 1), cycle(*"SCQS"), cycle(*"fm")


@pytest.mark.parametrize(
    ("columns", "label", "offered"),
    [
        ({"id": ROWS, "überlebt": FLAG, "sex": SEX, "x": X, "port": PORT}, "überlebt", 3),
        ({"Type": PORT, "x": X, "Machine failure": FLAG, "TWF": cycle(0, 1)}, "Machine failure", 3),
        ({"sex": SEX, "x": X, "port": PORT}, "port", 2),
        ({"x": X, "z": Z, "krank": FLAG}, None, 1),
        ({"nut_label": cycle(1, 2, 3, 4), "x": X}, "nut_label", 0),
        ({"species": PORT, "x": X, "sex": SEX}, "species", 0),
        ({"x": X, "Sorte": PORT}, "Sorte", 0),
        ({"x": X, "death rate": Z}, None, 0),
    ],
)
def test_a_label_that_is_not_plain_is_asked_about(table_of, columns, label, offered):
    dataset = build_dataset(table := table_of(columns))
    answers = [answer for question in dataset.questions for answer in question.answers[:-1]]
    assert (dataset.default_label, len(answers)) == (label, offered)
    for answer in answers:
        chosen = answered(table, answer)
        assert (chosen.default_label, chosen.questions) == (answer.caption, ())
        assert len(chosen.features(None)) == len(set(columns) - {"id"}) - 1


def test_a_command_goes_on_and_names_the_rivals(tmp_path):
    pd.DataFrame({"sex": SEX, "x": X, "port": PORT}).to_csv(path := tmp_path / "t.csv", index=False)
    assert "--label sex" in sta("train", path, "--grid=4x4", "--epochs=2").stderr
    assert sta_json("inspect", path)["questions"][0]["column"] == "port"
    assert sta_json("inspect", path, "--label=port")["questions"] == []
    with pytest.warns(UserWarning, match="Which column is the label"):
        train(path, **QUICK)


@pytest.mark.parametrize(
    ("values", "classes", "asks"),
    [
        ((-1, 0, 1, 2), ("0", "1", "2"), False),
        ((-1, "oak", "elm"), ("elm", "oak"), False),
        ((-1, 1), ("-1", "1"), False),
        ((-2, -1, 0, 1), ("-2", "-1", "0", "1"), False),
        ((-1, 0, 1), ("-1", "0", "1"), True),
    ],
)
def test_minus_one_in_a_label(table_of, values, classes, asks):
    dataset = build_dataset(table := table_of({"x": X, "class": cycle(*values)}))
    assert (dataset.classes("class").names, bool(dataset.questions)) == (classes, asks)
    if asks:
        assert answered(table, dataset.questions[0].answers[1]).classes("class").names == ("0", "1")
    for undo in dataset.undos.values():
        assert "-1" in answered(table, undo).classes("class").names


@pytest.mark.parametrize(
    "label", [np.array(cycle(-1, 0, 1, 2)), pd.Categorical(cycle("", "0", "1", "2"))]
)
def test_unlabelled_rows_given_in_python(label):
    result = train(np.column_stack([X, Z]), label=label, **QUICK)
    assert (result.pipeline.class_names, (result.labels < 0).sum()) == (("0", "1", "2"), N / 4)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Case", cycle("Train", "Train", "Test")),
        ("set", cycle("training", "validation", "test")),
        ("part", cycle("train", "train", "val")),
        ("Usage", cycle("Training", "unused", "PublicTest")),
        ("Set", cycle("Cal", "Cal", "Val")),
        ("train", cycle(True, True, False)),
        ("is_test", cycle(0, 0, 1)),
    ],
)
def test_a_train_and_test_column_is_the_split(table_of, name, values):
    dataset = build_dataset(table := table_of({"x": X, "Sorte": SEX, name: values}))
    assert (dataset.default_label, dataset.features(None)) == ("Sorte", ["x"])
    assert (held_out_rows(dataset, None, 0) == (ROWS % 3 == 2)).all()
    (undo,) = dataset.undos.values()
    assert answered(table, undo).own_test_rows is None


def test_other_columns_that_say_test_are_no_split(build):
    assert build({"x": X, "arm": cycle("test", "control")}).default_label == "arm"
    for phases in (("pretest", "training", "posttest"), ("baseline", "training", "test")):
        assert build({"x": X, "phase": cycle(*phases)}).default_label == "phase"
    unscored = build({"x": X, "part": cycle("train", "test"), "class": cycle("a", None, "b", None)})
    assert unscored.own_test_rows is None


def test_an_export_comes_back_with_its_features_and_label(table_of):
    own = {"x": X, "band": Z, "cluster": AGES, "sex": cycle("f", "m", None), "port": PORT}
    rows = train(pd.DataFrame(own), label="sex", **QUICK).rows()
    again = build_dataset(table_of(rows))
    assert again.features(None) == ["x", "band", "cluster (input)", "port"]
    assert (again.default_label, again.questions) == ("sex", ())

    rows.loc[[0, 2], ["final_label", "label_source"]] = ["odd", "assigned"]
    table = table_of(rows)
    for dataset in (build_dataset(table), build_dataset(table, Choices(labels=["final_label"]))):
        assert dataset.classes(dataset.default_label).counts() == {"f": 19, "m": 20, "odd": 2}
        assert dataset.features(None) == again.features(None)


def test_the_short_cut_for_wide_tables_changes_no_decision(table_of, monkeypatch):
    odd = {"gaps": [None] * 55 + [*X[:5]], "same": ROWS * 0, "a": ROWS, "b": np.argsort(X)}
    odd |= {"ids": AGES + ROWS * 100 + 10**9, "flag": FLAG, "batch": ROWS % 3, "target": AGES}
    plain = [(f"g{j}", X * j if j % 2 else AGES + j) for j in range(1, 121)]
    table = table_of(dict(plain[:60]) | odd | MESSY | dict(plain[60:]))
    assert 10 < len(wide.plain_measurements(table, Choices())) < 30
    quick = build_dataset(table)
    monkeypatch.setattr(wide, "_ENDS", 1000)
    assert build_dataset(table).decisions() == quick.decisions()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("revenue", RANDOM.integers(10**8, 10**9, N)),
        ("cell_number", RANDOM.integers(10**5, 10**6, N)),
        ("dose", ROWS + 1),
    ],
)
def test_numbers_that_only_may_be_ids_are_asked_about(table_of, name, values):
    (question,) = build_dataset(table := table_of({"x": X, name: values})).questions
    assert answered(table, question.answers[1]).features(None) == ["x", name]


def test_a_high_code_is_asked_about_however_far_it_lies(build):
    dataset = build({"gain": [99999] * 6 + [*RANDOM.integers(0, 9_000, N - 6)], "x": X})
    assert (dataset.column("gain").missing, len(dataset.questions)) == (6, 1)


@pytest.mark.parametrize("bands", [{}, {"yield": 3}])
def test_an_export_of_a_number_comes_back_with_it_as_the_label(table_of, bands):
    own = pd.DataFrame({"no": ROWS + 1, "x": X, "yield": np.sort(Z), "age": AGES})
    rows = train(own, label="yield", choices={"bands": bands}, **QUICK).rows()
    again = build_dataset(table_of(rows))
    assert (again.default_label, again.features(None)) == ("yield", ["x", "age"])
    twice = train(rows.assign(sex=SEX), label="sex", **QUICK).rows()
    assert build_dataset(table_of(twice)).default_label == "sex"


def test_the_last_zeros_of_a_dotted_id_are_kept(read):
    table = read("sample_id,x\n3100.40200,1.5\n3100.40211,2.5\n3107.40230,0.5\n")
    assert build_dataset(table).as_written()["sample_id"][0] == "3100.40200"
