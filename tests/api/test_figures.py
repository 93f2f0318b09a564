"""A result's figures, and the paths of subjects on them."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from sta_explorer.api import train
from sta_explorer.service.results.paths import paths_of, repeated_subjects
from sta_explorer.tables.bundled.catalog import load_dataset
from sta_explorer.tables.errors import InputError

WEEKS = ["week 1", "week 2", "week 10", "week 11"]


@pytest.fixture(scope="module")
def result():
    random = np.random.default_rng(0)
    table = pd.DataFrame([(f"m{m}", w) for m in range(15) for w in WEEKS], columns=["who", "when"])
    table["diet"] = np.where(table["when"].isin(WEEKS[:2]), "<b>lean", "rich")
    table[["a", "b"]] = random.normal(size=(60, 2)) + 4 * (table[["diet"]] == "rich").to_numpy()
    table = table.set_axis([f"s{i}" for i in range(60)]).sample(frac=1, random_state=0)
    return train(table, label="diet", grid="5x7", epochs=10)


def test_the_plotly_figure_has_every_row_where_the_page_draws_it(result):
    figure, rows = result.figure(background="hits"), result.rows()
    drawn = {
        text.split()[1]: (x, y)
        for trace in figure.data
        if trace.hovertext is not None
        for text, x, y in zip(trace.hovertext, trace.x, trace.y, strict=True)
    }
    assert_allclose([drawn[name] for name in rows.index], rows[["map_x", "map_y"]], atol=1e-3)
    assert figure.layout.yaxis.range[0] > figure.layout.yaxis.range[1]
    assert {"&lt;b&gt;lean", "rich"} <= {trace.name for trace in figure.data}
    assert str(result.headline) in figure.layout.title.subtitle.text
    assert figure.layout.images[0].source.startswith("data:image/png")


def test_plot_draws_on_the_given_axes_in_the_rows_coordinates(result):
    axes, style = Figure().subplots(1, 2)[1], dict(mpl.rcParams)
    assert result.plot(ax=axes, colour="a", background="none") is axes
    drawn = np.concatenate([points.get_offsets() for points in axes.collections])
    places = result.rows()[["map_x", "map_y"]].to_numpy()
    assert_allclose(np.sort(drawn, axis=0), np.sort(places, axis=0), atol=1e-3)
    assert axes.yaxis_inverted()
    assert dict(mpl.rcParams) == style


def test_a_figure_in_other_colours_says_what_its_score_is_of(result):
    axes = result.plot(Figure().subplots(), colour="when", background="none")
    assert axes.get_legend().get_title().get_text() == "when"
    assert "Label: diet" in axes.get_title("left")


def test_an_unknown_choice_is_named(result):
    with pytest.raises(InputError, match="no colour called 'weight'"):
        result.figure(colour="weight")
    with pytest.raises(InputError, match="no column 'mouse'"):
        result.figure(paths="mouse")
    with pytest.raises(TypeError, match="'color'"):
        result.figure(color="a")


def test_paths_join_each_subject_in_the_order_of_its_times(result):
    lines, arrows = result.figure(paths="who").data[:2]
    rows = result.rows()
    wanted = {
        tuple(own.set_index("when").loc[WEEKS, "map_x"].round(2)) for _, own in rows.groupby("who")
    }
    drawn = np.reshape(lines.x, (15, 5))[:, :4]
    assert_allclose(sorted(map(tuple, drawn.round(2))), sorted(wanted), atol=0.011)
    # The first arrow points along a step, with y downwards and angles clockwise from the top.
    places = np.column_stack([lines.x, lines.y])
    step = np.nanargmin(np.hypot(*((places[:-1] + places[1:]) / 2 - [arrows.x[0], arrows.y[0]]).T))
    along, angle = places[step + 1] - places[step], np.radians(arrows.marker.angle[0])
    assert_allclose([np.sin(angle), -np.cos(angle)], along / np.hypot(*along), atol=1e-4)
    axes = result.plot(Figure().subplots(), paths="who", background="none")
    assert len(axes.collections[0].get_segments()) == 15


def test_steps_from_one_colour_to_another_stand_out(result):
    traces = result.figure(paths="who").data
    crossings = next(trace for trace in traces if trace.name == "diet changes")
    rows = result.rows().sort_values("map_x")
    starts, ends = np.sort(np.reshape(crossings.x, (15, 3)).T[:2])
    assert_allclose(starts, rows.query("when == 'week 2'")["map_x"], atol=1e-3)
    assert_allclose(ends, rows.query("when == 'week 10'")["map_x"], atol=1e-3)
    # Every step changes the week, so none stands out.
    assert "when changes" not in [t.name for t in result.figure(paths="who", colour="when").data]


def test_a_row_without_a_subject_or_a_time_is_on_no_path():
    table = pd.DataFrame({"who": ["a", "b", "a", None, "a", None], "t": [2, 1, 1, 1, None, 2]})
    assert [(p.subject, p.rows.tolist()) for p in paths_of(table, "who", "t")] == [("a", [2, 0])]
    assert paths_of(table, "who", None)[0].rows.tolist() == [0, 2, 4]


def test_only_a_table_with_repeated_subjects_offers_paths(result):
    assert repeated_subjects(result.dataset)["who"] == "when"
    for name in ("iris", "penguins", "wine", "vehicle"):
        assert repeated_subjects(load_dataset(name)) == {}


def test_subjects_need_not_share_their_dates():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(40, 2)), columns=["a", "b"])
    table["who"] = list("pqrstuvw") * 5
    table["seen"] = pd.Timestamp("2020") + pd.to_timedelta(random.permutation(900)[:40], "D")
    assert repeated_subjects(train(table, epochs=1).dataset) == {"who": "seen"}
