import re

import numpy as np
import pandas as pd
import pytest

from sta_explorer.api import load_map, train
from sta_explorer.tables.encoders.preprocess import Preprocessor
from sta_explorer.tables.encoders.text_encoding import TextEncoding, top_terms
from sta_explorer.tables.encoders.words import keywords_of, terms_of
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.schema import Role

from commands import sta

NOTES = ["red apple", "red cherry", "green apple", "blue car", "blue van", "zebra zebra zebra"]
KINDS = ["fruit"] * 3 + ["vehicle"] * 3
FIRST_FIVE = np.arange(6) < 5
AS_TEXT = {"kinds": {"note": "text"}, "roles": {"note": "feature"}, "labels": ["kind"]}


def vectors(encoding, texts):
    out = np.full((encoding.width, len(texts)), np.nan, np.float32)
    encoding.encode(pd.Series(texts), out)
    return out.T


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The dog’s \uff22\uff21\uff2c\uff2c, and 2 Straßen!", ["dog's", "ball", "2", "strassen"]),
        ("cafe\u0301 CAFÉ", ["café", "café"]),
        ("Красный шар", ["красный", "шар"]),
        ("قطة، سوداء", ["قطة", "سوداء"]),
        ("قِطَّة قطـــة", ["قطة", "قطة"]),
        ("שָׁלוֹם", ["שלום"]),
        ("İSTANBUL Istanbul", ["istanbul", "istanbul"]),
        ("काली बिल्ली।", ["काली", "बिल्ली"]),
        ("黑猫 cat", ["黑", "猫", "黑猫", "cat"]),
        ("コーヒーとケーキ", ["コーヒー", "と", "ケーキ"]),
        ("검은 고양이", ["검은", "고양이"]),
        ("hy\u00adphen 🐈", ["hyphen", "🐈"]),
        ("-- !", []),
    ],
)
def test_text_of_any_script_is_cut_into_terms(text, terms):
    assert terms_of(text) == terms


@pytest.mark.parametrize(
    ("cat", "other_cat", "dog"),
    [
        ("我喜欢猫", "小猫在睡觉", "小狗在跑"),
        ("ฉันรักแมว", "แมวนอนหลับ", "สุนัขวิ่ง"),
        ("أحب قطة", "قطة نائمة", "كلب يركض"),
        ("मेरी बिल्ली", "बिल्ली सोती", "कुत्ता दौड़ता"),
    ],
)
def test_texts_that_share_a_word_share_a_place(cat, other_cat, dog):
    texts = [cat, other_cat, dog]
    first, second, third = vectors(TextEncoding.fit(pd.Series(texts), 100), texts)
    assert first @ second > 0
    assert first @ third == 0
    assert third.any()


def test_terms_are_ranked_by_tf_idf():
    # rare: 3 ln 4; pair: 2 ln 2 = once: ln 4; most: 3 ln (4/3); every: 0.
    texts = ["every most pair", "every most pair", "every most", "every rare rare rare"]
    assert top_terms([text.split() for text in texts], 10) == ["rare", "pair", "most"]


def test_a_vector_is_binary_and_as_wide_as_asked():
    encoding = TextEncoding.fit(pd.Series(NOTES), 2)
    assert encoding.terms == ["zebra", "apple"]
    assert vectors(encoding, ["Zebra zebra", "apple", None]).tolist() == [[1, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize("partitioned", [False, True])
def test_terms_come_from_training_rows_and_empty_vectors_are_counted(build, partitioned):
    dataset = build({"note": NOTES, "kind": KINDS}, **AS_TEXT)
    classes = dataset.classes("kind") if partitioned else None
    fitted = Preprocessor.fit(dataset, ["note"], FIRST_FIVE, classes=classes)
    assert set(fitted.terms("note")) == set(" ".join(NOTES[:5]).split())
    assert fitted.empty_texts(dataset.table).tolist() == (~FIRST_FIVE).tolist()
    note = fitted.notes(dataset.table)["note"]
    assert "1 row with none of them" in note
    assert ("using the training rows' categories" in note) == partitioned


def test_partitioning_gives_each_class_sets_that_grow():
    texts = [" ".join(f"{c}{n}" for n in range(count)) for c in "xy" for count in range(1, 16)]
    encoding = TextEncoding.fit_partitioned(pd.Series(texts), 8, np.repeat([0, 1], 15))
    assert [len(terms) for terms in encoding.sets] == [1, 2, 4, 8] * 2
    assert encoding.sets[:2] == (("x0",), ("x1", "x2"))
    assert vectors(encoding, ["x2 y14"]).tolist() == [[0, 1, 0, 0, 0, 0, 0, 1]]


def test_partitioning_needs_a_label(build):
    dataset = build({"note": NOTES, "kind": KINDS}, **AS_TEXT)
    with pytest.raises(InputError, match="needs a label"):
        Preprocessor.fit(dataset, ["note"], FIRST_FIVE, classes=dataset.classes(None))


def test_text_and_numbers_weigh_the_same(build):
    dataset = build({"note": NOTES, "size": [1.5, 9, 4, 2, 7, 3], "kind": KINDS}, **AS_TEXT)
    fitted = Preprocessor.fit(dataset, ["size", "note"], np.ones(6, bool))
    variances = fitted.transform(dataset.table).var(axis=0)
    assert variances[0] == pytest.approx(variances[1:].sum(), rel=1e-4)


@pytest.mark.parametrize("label", ["class", "kind"])
def test_choosing_a_text_as_the_only_feature_keeps_the_label(build, label):
    dataset = build({"note": NOTES, label: KINDS}, roles={"note": "feature"})
    assert dataset.default_label == label
    assert dataset.features(None) == ["note"]


def test_keywords_are_whole_phrases_only_in_lists():
    assert keywords_of(pd.Series(["Ice cream| cold|cold", None])) == [["ice cream", "cold"], []]
    assert keywords_of(pd.Series(["the ice cream"])) == [["ice", "cream"]]


@pytest.mark.parametrize("partitioned", [False, True])
def test_a_map_of_a_text_column_is_saved_and_places_new_rows(tmp_path, partitioned):
    random = np.random.default_rng(0)
    words = {
        "fruit": ["apple", "pear", "sweet", "ripe", "juice", "苹果", "peel"],
        "vehicle": ["car", "van", "wheel", "road", "engine", "汽车", "brake"],
    }
    rows = [(" ".join(random.choice(words[kind], 4)), kind) for kind in [*words] * 40]
    pd.DataFrame(rows, columns=["note", "class"]).to_csv(tmp_path / "notes.csv", index=False)
    result = train(tmp_path / "notes.csv", grid="4x6", epochs=60, partitioned=partitioned)
    assert result.dataset.column("note").role is Role.feature
    result.save(tmp_path / "notes.sta")

    new = pd.DataFrame({"note": ["A ripe, sweet PEAR", "我的汽车 engine", "qqq", None]})
    placed = load_map(tmp_path / "notes.sta").apply(new)
    assert placed["predicted"][:2].tolist() == ["fruit", "vehicle"]
    assert "has none of the map's terms" in placed["unfamiliar_because"][2]
    assert "missing" in placed["unfamiliar_because"][3]


def test_a_page_names_clusters_by_words_unless_the_text_is_left_out(remarks, tmp_path):
    def page(*options):
        quick = "--grid=4x5", "--epochs=20", f"--html={tmp_path / 'map.html'}"
        assert sta("train", remarks, *quick, *options).exit_code == 0
        return (tmp_path / "map.html").read_text("utf-8")

    named = re.compile(r'"name": "\d: \w+')
    assert named.search(page())
    assert not named.search(page("--leave-out=text"))
