"""The slider, playback, and how runs behave across tabs and people."""

from playwright.sync_api import expect

from explore_page import IRIS, VIEW, WINE, ExplorePage
from servers import wait_until

# Each test adds a seed of its own, so that no other has brought its run near the end.
LONG = "data=iris&epochs=10000&grid=40x40"
LATE_LAYERS = """{
  const plain = window.fetch;
  window.layers = Promise.withResolvers();
  window.fetch = async (address, options) => {
    if (String(options?.body).includes("layers.data")) await layers.promise;
    return plain(address, options);
  };
}"""


def test_the_first_visit_shows_a_map_forming_and_fits_the_window(person, server):
    page = person.new_page()
    page.emulate_media(reduced_motion="no-preference")
    page.add_init_script(LATE_LAYERS)
    tab = ExplorePage(page, server.url)
    tab.wait_for(status="done")
    page.evaluate("new Promise((go) => setTimeout(() => requestAnimationFrame(go), 200))")
    assert tab.frame == 0  # Three frames' time has passed, with nothing to see.
    page.evaluate("layers.resolve()")
    # In one look, or a slow machine would read the points after the playback has ended.
    early = tab.page.wait_for_function(
        f"""() => document.querySelector('#playback[data-playing=true]')
          && {VIEW}?.picture && [...{VIEW}.picture.places.x]"""
    ).json_value()
    tab.wait_for_rest()
    assert len(early) == 846
    assert [x for x, _ in tab.places()] != early
    assert sum(point["held_out"] for point in tab.points()) == 169
    assert tab.page.evaluate("document.documentElement.scrollHeight") == 768
    assert tab.box()["height"] > 520
    assert tab.link["data"] == "vehicle"
    wait_until(lambda: "van" in tab.names())  # They glide into place.
    expect(page.locator("#verdict .headline")).to_contain_text("Map accuracy")


def test_the_slider_retrains_recalls_a_seen_kappa_and_ends_on_the_last(explore, server):
    tab = explore("data=bupa&kappa=0&epochs=20").wait_for_rest()
    unsupervised, last = tab.places(), tab.frame
    expect(tab.page.locator("#curve-classification_error")).to_have_attribute(
        "data-remark", "By unit vote: no classifier at κ = 0"
    )
    expect(tab.page.locator("[data-measure=classification_error][data-part=train]")).to_have_text(
        f"{server.report(tab.run)['train']['unit_vote_error']:.1%}"
    )
    tab.move_kappa("End")
    tab.wait_for_rest()
    assert tab.link["kappa"] == "1"
    assert tab.places() != unsupervised
    for part in ("train", "held_out"):
        shown = tab.page.locator(f"[data-measure=csi][data-part={part}]")
        expect(shown).to_have_text(f"{server.report(tab.run)[part]['csi']:.2f}")
    tab.move_kappa("Home")
    assert tab.frame == last
    assert tab.places() == unsupervised

    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "End", "ArrowLeft"):
        tab.page.get_by_role("slider", name="κ").press(key)
    tab.page.wait_for_url("**kappa=0.99*")
    tab.wait_for(run=server.start(data="bupa", kappa=0.99, epochs=20), status="done")
    tab.page.wait_for_function(
        "dash_component_api.getLayout('run').props.data.id == playback.dataset.run"
    )


def test_rewind_step_and_play(explore):
    tab = explore(WINE).wait_for_rest()
    finished, last = tab.places(), tab.frame
    tab.page.get_by_role("button", name="Rewind").click()
    assert (tab.frame, tab.places() == finished) == (0, False)
    tab.page.get_by_role("button", name="Step one frame").click()
    assert tab.frame == 1
    tab.page.get_by_role("slider", name="Frame").fill(str(last - 5))
    tab.page.get_by_role("button", name="Play").click()
    tab.wait_for(frame=last, playing="false")
    assert tab.places() == finished
    with tab.playing() as frames:
        tab.page.get_by_role("button", name="Train", exact=True).click()
    assert (frames[:2], frames[-1]) == ([last, 0], last)
    tab.page.get_by_role("button", name="Use the paper's network").click()
    tab.page.wait_for_url("**lens=0*")


def test_a_reload_rejoins_and_people_do_not_disturb_each_other(explore, new_person, server):
    ann = explore(f"{LONG}&seed=1").wait_for_map()
    with server.frozen():
        bo = explore(f"{LONG}&seed=1", new_person()).wait_for_map()
        assert ann.run == bo.run
        ann.page.get_by_role("button", name="Pause").click()
        ann.wait_for_rest(status="paused")
        paused_at = ann.frame
    bo.page.wait_for_function(f"playback.dataset.frame > {paused_at + 2}")
    with server.frozen():
        assert ann.frame == paused_at
        ann.page.reload()
        ann.wait_for_map().wait_for(status="paused", playing="false", run=bo.run, frame=paused_at)
        bo.page.get_by_role("button", name="Cancel").click()
        bo.wait_for(status="cancelled")


def test_a_run_left_behind_stops_unless_another_tab_watches_it(explore, server):
    first = explore(f"{LONG}&seed=2").wait_for_map()
    with server.frozen():
        second, run = explore(f"{LONG}&seed=2").wait_for_map(), first.run
        with second.changing_run():
            second.pick("data", "Wine")
        wait_until(lambda: server.report(run)["status"] == "running")
        first.pick("data", "Penguins")
        wait_until(lambda: server.report(run)["status"] == "paused")


def test_bad_settings_are_explained(explore):
    tab = explore(f"{WINE}&kappa=7&grid=1x9&colour=plaid&row=999").wait_for_map()
    for text in ("from 0 to 1, not 7", "from 2 to 64, not 1", "called plaid", "from 1 to 178"):
        expect(tab.page.get_by_role("alert")).to_contain_text(text)
    tab.page.get_by_label("Grid rows").fill("65")
    expect(tab.page.get_by_role("alert")).to_contain_text(
        "Grid must be a whole number from 2 to 64, not 65."
    )
    tab.page.get_by_label("Grid rows").fill("6")
    expect(tab.page.get_by_role("alert")).to_have_count(0)
    tab.page.wait_for_function(f"{VIEW}.picture?.scene.grid[0] == 6")
    assert tab.link["grid"] == "6x10"


def test_the_activity_data_waits_to_be_asked_for(explore):
    tab = explore(IRIS).wait_for_map()
    tab.pick("data", "Human activity")
    expect(tab.page.get_by_role("button", name="Download it")).to_be_visible()
    expect(tab.map).to_be_hidden()
    tab.pick("data", "Bupa liver")
    expect(tab.page.locator("#about-label")).to_contain_text("train/test flag")
    assert len(tab.wait_for_rest().points()) == 345
