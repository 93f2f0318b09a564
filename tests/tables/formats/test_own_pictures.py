import io
import zipfile
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from sta_explorer.tables import limits
from sta_explorer.tables.bundled import catalog
from sta_explorer.tables.encoders.pictures import FEATURE_NAMES
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import read_table
from sta_explorer.tables.progress import reporting_to
from sta_explorer.tables.suggest import build_dataset


def picture(colour, form="PNG"):
    file = io.BytesIO()
    Image.new("RGB", (12, 9), colour).save(file, form)
    return file.getvalue()


RED, BLUE = picture("red"), picture("blue")
THREE = {"a.png": RED, "b.JPG": picture("blue", "JPEG"), "ç.webp": picture("red", "WEBP")}
CAPTIONS = "file,keywords,class\nç.webp,rose|warm,hot\nb.JPG,sea|ice cream,cold\na.png,fire,hot\n"


def zipped(tmp_path, files):
    path = tmp_path / "photos.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def in_folder(tmp_path, files):
    for name, content in files.items():
        path = tmp_path / "photos" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / "photos"


@pytest.fixture(params=[zipped, in_folder])
def opened(request, tmp_path):
    return lambda files: read_table(request.param(tmp_path, files))


def classes_of(table):
    dataset = build_dataset(table)
    classes = dataset.classes(dataset.default_label)
    return [classes.names[code] if code >= 0 else None for code in classes.codes]


@pytest.mark.parametrize(
    "names",
    [
        ("cat/1.png", "dog/1.png", "dog/2.png"),
        ("pets/cat/1.png", "pets/dog/1.png", "pets/dog/2.png"),
        ("test/cat/1.png", "test/dog/1.png", "train/dog/1.png"),
    ],
)
def test_subfolders_are_classes(opened, names):
    table = opened(dict(zip(names, [RED, BLUE, BLUE], strict=True)))
    assert classes_of(table) == ["cat", "dog", "dog"]
    assert table.frame["red share"].tolist() == [1, 0, 0]


def test_a_table_gives_keywords_and_classes(opened):
    table = opened(THREE | {"about.csv": CAPTIONS})
    assert table.frame["keywords"].tolist() == ["fire", "sea|ice cream", "rose|warm"]
    assert classes_of(table) == ["hot", "cold", "hot"]
    dataset = build_dataset(table)
    assert dataset.feature_choices == ("look", "keywords", "both", "pixels")
    assert set(dataset.features("class")) <= set(FEATURE_NAMES)
    assert dataset.with_features("keywords").features("class") == ["keywords"]
    assert set(dataset.with_features("both").features("class")) == {
        "keywords",
        *dataset.features("class"),
    }
    pixels = dataset.with_features("pixels")
    assert pixels.table.loc[0, pixels.features("class")].tolist() == [255, 0, 0] * 144


@pytest.mark.parametrize("choice", ["look", "keywords", "both", "pixels"])
def test_pictures_read_again_have_the_features_of_any_map_of_them(tmp_path, choice):
    table = read_table(zipped(tmp_path, THREE | {"about.csv": CAPTIONS}))
    dataset = build_dataset(table).with_features(choice)
    fitted = Preprocessor.fit(dataset, dataset.features("class"), np.ones(3, bool))
    again = fitted.transform(table.frame_for(fitted.features))
    assert np.array_equal(again, fitted.transform(dataset.table))


@pytest.mark.parametrize(
    "captions",
    [
        "Image;Tags;Label\nA;fire;hot\nB;sea;cold\nÇ;rose;hot\n",
        "path,caption,class\nC:\\me\\a.png,fire,hot\n./b.jpg,sea,cold\nc\u0327.webp ,rose,hot\n",
        "file,Key_words,class\na.png,fire,hot\nb.JPG,sea,cold\nç.webp,rose,hot\n",
        "file,image tags,class\na.png,fire,hot\nb.JPG,sea,cold\nç.webp,rose,hot\n",
    ],
)
def test_files_and_columns_may_be_spelt_in_other_ways(opened, captions):
    table = opened(THREE | {"about.csv": captions})
    assert table.frame[table.keywords_column].tolist() == ["fire", "sea", "rose"]
    assert classes_of(table) == ["hot", "cold", "hot"]


def test_a_table_without_a_header_keeps_its_first_row(opened):
    table = opened(THREE | {"about.csv": CAPTIONS.partition("\n")[2]})
    assert table.frame[table.keywords_column].tolist() == ["fire", "sea|ice cream", "rose|warm"]
    assert classes_of(table) == ["hot", "cold", "hot"]


def test_the_wordiest_column_is_the_keywords_whatever_its_name(opened):
    captions = "Datei,Autor,Titel\na.png,Ann,ein Feuer\nb.jpg,Bo,das Meer\nç,Cy,das Feuer\n"
    assert opened(THREE | {"about.csv": captions}).keywords_column == "Titel"


def test_rows_and_pictures_that_do_not_pair_up_are_named(opened):
    captions = "file,class\na.png,hot\na.png,cold\ngone.png,hot\nb.jpg,cold\nd.png,hot\n"
    table = opened(THREE | {"d.png": RED, "about.csv": captions})
    assert classes_of(table) == ["hot", "cold", "hot", None]
    notes = " ".join(table.notes)
    assert "fitted no picture, or several: 'gone.png'" in notes
    assert "only its first row is used: 'a.png'" in notes
    assert "had no row in about.csv: 'ç.webp'" in notes


def test_an_unreadable_picture_is_named_and_skipped(opened):
    table = opened(THREE | {"b.JPG": b"oops", "about.csv": CAPTIONS, "d.heic": b"x"})
    assert table.frame["keywords"].tolist() == ["fire", "rose|warm"]
    assert len(table.thumbnails) == 2
    assert "Skipped 'b.JPG'. The file is not a PNG, JPEG or WebP picture." in table.notes
    assert "d.heic" in table.notes[-1]


def test_system_litter_is_ignored_without_a_word(opened):
    litter = ["__MACOSX/set/._a.png", "__MACOSX/b.png", "set/.DS_Store", "set/Thumbs.db", "._a.png"]
    table = opened({"set/a.png": RED, "set/b.png": BLUE} | dict.fromkeys(litter, b"junk"))
    assert table.frame["file"].tolist() == ["a.png", "b.png"]
    assert table.notes == ()


@pytest.mark.parametrize(
    ("files", "message"),
    [({"about.md": CAPTIONS}, "no PNG, JPEG or WebP"), ({"a.png": b"x"}, "None of.*a.png")],
)
def test_there_must_be_a_picture(opened, files, message):
    with pytest.raises(InputError, match=message):
        opened(files)


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_PICTURES", "limit of 2 pictures"), ("MAX_LISTED_FILES", "limit of 2 files")],
)
def test_the_count_is_limited(opened, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=message):
        opened(THREE)


def test_the_unpacked_size_is_limited(tmp_path):
    with pytest.raises(InputError, match="expands to more than 50 MB"):
        read_table(zipped(tmp_path, {"a.png": RED, "b.png": bytes(51_000_000)}))


def test_a_zip_writes_nothing_whatever_its_names(tmp_path, monkeypatch):
    inner = tmp_path / "one" / "two"
    inner.mkdir(parents=True)
    monkeypatch.chdir(inner)
    path = zipped(inner, {"../a.png": RED, "..\\..\\b.png": RED, f"{tmp_path}/c.png": BLUE})
    files = read_table(path).frame["file"]
    assert len(files) == 3
    assert not files.str.contains(r"^/|\.\.").any()
    assert [found for found in tmp_path.rglob("*") if found.is_file()] == [path]


def test_links_do_not_lead_out_of_a_folder(tmp_path):
    folder = in_folder(tmp_path, {"a.png": RED, "../private/b.png": BLUE, "../about.csv": CAPTIONS})
    links = {"b.png": "../private/b.png", "more": "../private", "about.csv": "../about.csv"}
    for name, target in (links | {"again.png": "a.png", "loop.png": "loop.png"}).items():
        (folder / name).symlink_to(target)
    table = read_table(folder)
    assert table.frame["file"].tolist() == ["a.png", "again.png"]
    assert table.keywords_column is None


def test_the_bundled_pictures_are_measured_once_with_progress(tmp_path, monkeypatch):
    # Measuring is tested elsewhere, and takes seconds for the whole set.
    random = np.random.default_rng(0)
    measure = Mock(side_effect=lambda content, bits: (random.random(67).tolist(), content))
    monkeypatch.setattr("sta_explorer.tables.formats.pictures.measure_picture", measure)
    progress = []
    with reporting_to(lambda _, done, total: progress.append((done, total))):
        first, second = (catalog.load_dataset("pictures", cache_dir=tmp_path) for _ in range(2))
    assert measure.call_count == 953
    assert progress == [(done, 953) for done in range(954)]
    assert (first.fingerprint, first.thumbnails) == (second.fingerprint, second.thumbnails)
    assert first.features("category") == list(FEATURE_NAMES)
    assert len(first.classes("category").names) == 10


@pytest.mark.parametrize(
    ("training", "testing"),
    [
        ("train/{}", "test/{}"),
        ("seg_train/seg_train/{}", "seg_test/seg_test/{}"),
        ("pets/Training_set/{}", "pets/val/{}"),
        ("{}/train", "{}/test"),
    ],
)
def test_train_and_test_folders_are_the_split(opened, training, testing):
    names = [f"{split.format(c)}/1.png" for split in (training, testing) for c in ("cat", "dog")]
    dataset = build_dataset(opened(dict.fromkeys(names, RED)))
    assert len(dataset.classes(dataset.default_label).names) == 2
    held_out = dataset.table["file"][dataset.own_test_rows]
    assert sorted(held_out) == sorted(name.removeprefix("pets/") for name in names[2:])
    assert dataset.column("is_test").role == "shown"


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["car/1.png", "train/1.png"], {"car", "train"}),
        (["blood_test/1.png", "skin_test/1.png"], {"blood_test", "skin_test"}),
        (["test/1.png", "train/cat/1.png", "train/dog/1.png"], {"cat", "dog"}),
    ],
)
def test_folders_that_make_no_split(opened, names, classes):
    dataset = build_dataset(opened(dict.fromkeys(names, RED)))
    assert set(dataset.classes(dataset.default_label).names) == classes
    assert dataset.own_test_rows is None


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("cp932", ["犬", "猫"]),
        ("cp932", ["りんご", "表"]),
        ("cp866", ["кот", "пёс"]),
        ("cp737", ["γάτα", "σκύλος"]),
        ("cp850", ["Birnen", "Äpfel"]),
        ("utf-8", ["chêne", "hêtre"]),
    ],
)
def test_names_in_a_zip_that_does_not_say_their_encoding(tmp_path, encoding, classes):
    written = [name.encode(encoding) for name in classes]
    stand_ins = [letter * len(name) for letter, name in zip("QZ", written, strict=True)]
    path = zipped(tmp_path, {f"{name}/{i}.png": RED for name in stand_ins for i in (1, 2)})
    content = path.read_bytes()
    for stand_in, name in zip(stand_ins, written, strict=True):
        content = content.replace(f"{stand_in}/".encode(), name + b"/")
    path.write_bytes(content)
    assert sorted(set(classes_of(read_table(path)))) == classes


@pytest.mark.parametrize("bits", [8, 12, 16])
def test_deep_pictures_share_the_depth_that_they_use(opened, bits):
    def grey(share):
        file = io.BytesIO()
        Image.fromarray(np.full((9, 9), int(share * 2**bits), np.uint16)).save(file, "PNG")
        return file.getvalue()

    table = opened({"bright.png": grey(3 / 4), "dark.png": grey(1 / 32)})
    levels = [Image.open(io.BytesIO(png)).getpixel((0, 0))[0] for png in table.thumbnails]
    assert levels == [192, 8]


# In the order of CAPTIONS, which is the reverse of the names'.
NAMES, VECTORS = ["ç.webp", "b.JPG", "a.png"], np.arange(24).reshape(3, 8) + 0.5
WIDE = pd.DataFrame(VECTORS, pd.Index(NAMES, name="file"))


def saved(save, *array, **arrays):
    save(file := io.BytesIO(), *array, **arrays)
    return file.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        {"about.csv": CAPTIONS, "clip.npy": saved(np.save, VECTORS)},
        {"clip.npy": saved(np.save, VECTORS[::-1])},
        {"about.csv": CAPTIONS, "clip.npz": saved(np.savez, X=VECTORS, files=NAMES)},
        {"about.csv": CAPTIONS, "a clip.csv": WIDE[::-1].to_csv()},
        {"clip.csv": WIDE.add_prefix("emb_").assign(label=["hot", "cold", "hot"]).to_csv()},
        {"clip.parquet": pd.DataFrame({"path": NAMES, "v": VECTORS.tolist()}).to_parquet()},
    ],
)
def test_own_vectors_take_the_place_of_the_look(tmp_path, files):
    dataset = build_dataset(read_table(zipped(tmp_path, THREE | files)))
    assert dataset.table[dataset.features(None)].to_numpy().tolist() == VECTORS[::-1].tolist()
    assert dataset.feature_choices[:2] == ("vectors", "look")
    assert ("keywords" in dataset.feature_choices) == ("about.csv" in files)
    assert set(dataset.with_features("look").features(None)) == set(FEATURE_NAMES)
    assert len(dataset.thumbnails) == 3


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"9.png": RED, "10.png": RED, "11.png": RED}, "sort in two ways"),
        ({"a.png": RED}, "3 vectors for 1 picture"),
        (THREE | {"about.csv": "file,class\na.png,hot\nb.JPG,cold\n"}, "about.csv 2 rows"),
        (THREE | {"more.csv": WIDE.to_csv()}, "all hold vectors"),
    ],
)
def test_vectors_that_could_go_to_the_wrong_pictures_are_refused(tmp_path, files, complaint):
    with pytest.raises(InputError, match=complaint):
        read_table(zipped(tmp_path, files | {"clip.npy": saved(np.save, VECTORS)}))


def test_vectors_keep_a_column_with_a_gap_and_need_names_that_fit(tmp_path):
    gappy = WIDE.to_csv().replace("23.5", "NA")
    assert len(read_table(zipped(tmp_path, THREE | {"v.csv": gappy})).blocks["picture vector"]) == 8
    with pytest.raises(InputError, match="fit none of the pictures"):
        read_table(zipped(tmp_path, THREE | {"v.csv": WIDE.add_prefix("x", axis=0).to_csv()}))


def test_vectors_whose_names_are_blank_are_not_paired_in_order(tmp_path):
    blank = WIDE.assign(file=None).to_csv(index=False)
    with pytest.raises(InputError, match="fit none of the pictures"):
        read_table(zipped(tmp_path, THREE | {"v.csv": blank}))


def test_a_table_for_each_split(opened):
    tables = {
        "train.csv": "file,label\na.png,hot\nb.png,cold\n",
        "test.csv": "file,label\nc.png,hot\n",
    }
    table = opened({"train/a.png": RED, "train/b.png": BLUE, "test/c.png": RED} | tables)
    assert classes_of(table) == ["hot", "hot", "cold"]
