import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

from sta_explorer.service.results.multinet import MultiNet, paired_settings
from sta_explorer.service.settings import RunSettings
from sta_explorer.service.training.foreground import train_here
from sta_explorer.tables.columns.split import held_out_rows
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import read_table
from sta_explorer.tables.suggest import build_dataset

KINDS = {"red": "ellipse", "blue": "rectangle", "lime": "ellipse", "black": "rectangle"}
COLOURS = np.repeat(list(KINDS), 20)


def picture(colour, size):
    image, file = Image.new("RGB", (64, 64), "white"), io.BytesIO()
    getattr(ImageDraw.Draw(image), KINDS[colour])((8, 8, size, size), fill=colour)
    image.save(file, "PNG")
    return file.getvalue()


def keywords(colour):
    return [colour, *(f"{colour}{number}" for number in range(4))]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Four kinds of picture, each with five keywords of its own."""
    folder = tmp_path_factory.mktemp("pictures")
    rows = []
    for row, colour in enumerate(COLOURS.tolist()):
        (folder / f"{row:02}.png").write_bytes(picture(colour, 36 + row % 20))
        rows.append((f"{row:02}.png", "|".join(keywords(colour)), colour))
    table = pd.DataFrame(rows, columns=["file", "keywords", "class"])
    table.to_csv(folder / "about.csv", index=False)
    return build_dataset(read_table(folder))


def run(dataset, features, **settings):
    settings = {"grid": "8x10" if features == "look" else "7x5", "epochs": 200, **settings}
    return train_here(
        dataset, RunSettings.parse({"features": features, "held_out": 0.3, **settings})
    )


def net_of(dataset, **settings):
    return MultiNet(run(dataset, "look", **settings), run(dataset, "keywords", **settings))


@pytest.fixture(scope="module")
def net(dataset):
    return net_of(dataset)


def test_a_held_out_picture_recalls_its_keywords_and_its_like(net):
    for row in np.flatnonzero(net.look.is_held_out):
        recall = net.annotate(row)
        assert {word for word, _ in recall.keywords[:5]} == set(keywords(COLOURS[row]))
        assert COLOURS[recall.pictures[0]] == COLOURS[row]
        assert row not in recall.pictures
    assert (recall.look_activation.shape, recall.words_activation.shape) == ((80,), (35,))
    assert recall.look_activation.argmax() == net.look.placement.unit[row]


def test_its_own_maps_have_about_a_unit_a_picture_whatever_the_link_says(dataset):
    pair = paired_settings(dataset, RunSettings(grid=(2, 2), epochs=100).resolve(dataset))
    net = MultiNet(*(train_here(dataset, settings) for settings in pair))
    assert net.look.map.grid.shape == net.words.map.grid.shape == (8, 8)
    assert net.scores()["annotation"]["multi-net"] == 1


def test_a_new_picture_recalls_keywords(net):
    recall = net.annotate_picture(picture("blue", 45))
    assert {word for word, _ in recall.keywords[:5]} == set(keywords("blue"))
    assert recall.thumbnail.startswith(b"\x89PNG")


@pytest.mark.parametrize("partitioned", [False, True])
def test_one_word_recalls_pictures(dataset, partitioned):
    net = net_of(dataset, partitioned=partitioned)
    for colour in KINDS:
        recall = net.illustrate(f"something {colour.upper()}")
        assert set(COLOURS[recall.pictures]) == {colour}
        assert (recall.keywords, recall.unknown_words) == ([(colour, 1)], ("something",))
        assert recall.look_activation.max() == recall.words_activation.max() == 1


def test_a_word_wakes_its_own_units_and_not_those_of_empty_vectors(dataset):
    wordless = dataset.table["keywords"].mask(COLOURS == "black")
    net = net_of(replace(dataset, table=dataset.table.assign(keywords=wordless)))
    recall = net.illustrate("red")
    assert recall.words_activation[net.words.placement.unit[COLOURS == "black"]].max() < 0.01
    assert set(COLOURS[recall.pictures]) == {"red"}


def test_scores_set_the_multi_net_beside_both_baselines(net):
    expected = {"multi-net": 1, "commonest": 0.25, "nearest neighbours": 1}
    assert net.scores() == dict.fromkeys(["annotation", "illustration"], pytest.approx(expected))


def test_nothing_is_learnt_from_held_out_keywords(dataset, net):
    held = held_out_rows(dataset, 0.3, 0)
    wrong = dataset.table["keywords"].mask(held, "secret|red")
    misled = net_of(replace(dataset, table=dataset.table.assign(keywords=wrong)))
    assert "secret" not in misled.terms
    row = int(held.argmax())
    assert misled.annotate(row).keywords == net.annotate(row).keywords
    assert misled.illustrate("red").pictures == net.illustrate("red").pictures


def test_bad_questions_are_explained(net):
    with pytest.raises(InputError, match=r"knows none of these words\. Try 'black'"):
        net.illustrate("zebra")
    with pytest.raises(InputError, match="from 1 to 80, not 81"):
        net.annotate(80)
    with pytest.raises(InputError, match="not a PNG"):
        net.annotate_picture(b"words")


def test_maps_that_do_not_pair_are_refused(dataset, net):
    with pytest.raises(InputError, match="hold out the same"):
        MultiNet(net.look, run(dataset, "keywords", seed=1))
    with pytest.raises(InputError, match="must not have the keywords"):
        MultiNet(run(dataset, "both"), net.words)
    with pytest.raises(InputError, match="only feature"):
        MultiNet(net.look, net.look)


def test_without_held_out_rows_it_recalls_but_cannot_be_scored(dataset):
    net = net_of(dataset, held_out=0)
    assert set(COLOURS[net.illustrate("red").pictures]) == {"red"}
    with pytest.raises(InputError, match="Hold out a larger share"):
        net.scores()


def test_own_vectors_make_the_picture_map(tmp_path):
    names = [f"{row:02}.png" for row in range(len(COLOURS))]
    for name in names:
        (tmp_path / name).write_bytes(picture("red", 40))  # Their look tells nothing.
    words = ["|".join(keywords(colour)) for colour in COLOURS.tolist()]
    pd.DataFrame({"file": names, "keywords": words}).to_csv(tmp_path / "about.csv", index=False)
    noise = np.random.default_rng(0).normal(0, 0.05, (len(names), 4))
    np.save(tmp_path / "vectors.npy", np.eye(4).repeat(20, axis=0) + noise)
    dataset = build_dataset(read_table(tmp_path))
    pair = paired_settings(dataset, RunSettings(epochs=100))
    net = MultiNet(*(train_here(dataset, settings) for settings in pair))
    assert set(COLOURS[net.illustrate("lime").pictures]) == {"lime"}
    assert net.annotate(0).thumbnail.startswith(b"\x89PNG")
