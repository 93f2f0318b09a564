"""The slider, playback, and how runs behave across tabs and people."""

from playwright.sync_api import expect

from explore_page import VIEW
from servers import wait_until

LONG = "data=iris&epochs=10000&grid=40x40"


def test_the_first_visit_shows_a_map_forming_and_fits_the_window(explore, new_person):
    tab = explore(who=new_person(reduced_motion="no-preference"))
    # In one look, or a slow machine would read the points after the playback has ended.
    early = tab.page.wait_for_function(
        f"""() => document.querySelector('#playback[data-playing=true]')
          && {VIEW}?.picture && [...{VIEW}.picture.places.x]"""
    ).json_value()
    tab.wait_for_rest()
    assert len(early) == 1797
    assert [x for x, _ in tab.places()] != early
    assert sum(point["held_out"] for point in tab.points()) == 359
    assert tab.page.evaluate("document.documentElement.scrollHeight") == 768
    assert tab.box()["height"] > 520
    assert (tab.link["label"], set(tab.names())) == ("even or odd", {"even", "odd"})


def test_the_slider_retrains_and_a_seen_kappa_returns_at_once(explore, server):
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


def test_rewind_step_and_play(explore):
    tab = explore("data=wine&epochs=50").wait_for_rest()
    finished = tab.places()
    tab.page.get_by_role("button", name="Rewind").click()
    assert (tab.frame, tab.places() == finished) == (0, False)
    tab.page.get_by_role("button", name="Step one frame").click()
    assert tab.frame == 1
    tab.page.get_by_role("button", name="Play").click()
    tab.wait_for(frame=60, playing="false")
    assert tab.places() == finished
    with tab.playing() as frames:
        tab.page.get_by_role("button", name="Train").click()
    assert (frames[:2], frames[-1]) == ([60, 0], 60)
    tab.page.get_by_role("button", name="Use the paper's network").click()
    tab.page.wait_for_url("**lens=0*")


def test_a_reload_rejoins_and_two_people_do_not_disturb_each_other(explore, new_person):
    ann, bo = explore(LONG).wait_for_map(), explore(LONG, new_person()).wait_for_map()
    assert ann.run == bo.run
    ann.page.get_by_role("button", name="Pause").click()
    ann.wait_for(status="paused")
    paused_at = ann.frame
    bo.page.wait_for_function(f"playback.dataset.frame > {paused_at + 2}")
    assert ann.frame == paused_at
    ann.page.reload()
    ann.wait_for_map().wait_for(status="paused", playing="false", run=bo.run, frame=paused_at)
    bo.page.get_by_role("button", name="Cancel").click()
    bo.wait_for(status="cancelled")


def test_a_run_left_behind_stops_unless_another_tab_watches_it(explore, server):
    endless = "data=iris&epochs=10000&grid=64x64&n0=5000"
    first, second = explore(endless).wait_for_map(), explore(endless).wait_for_map()
    run = first.run
    second.pick("data", "Wine")
    second.wait_for(status="done")
    wait_until(lambda: server.report(run)["status"] == "running")
    first.pick("data", "Penguins")
    wait_until(lambda: server.report(run)["status"] == "paused")


def test_bad_settings_are_explained(explore):
    tab = explore("data=wine&epochs=50&kappa=7&grid=1x9&colour=plaid&row=999").wait_for_map()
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
    tab = explore("kappa=0.5").wait_for_map()
    tab.pick("data", "Human activity")
    expect(tab.page.get_by_role("button", name="Download it")).to_be_visible()
    expect(tab.map).to_be_hidden()
    tab.pick("data", "Bupa liver")
    expect(tab.page.locator("#about-label")).to_contain_text("train/test flag")
    assert len(tab.wait_for_rest().points()) == 345


def test_quick_moves_of_the_slider_end_on_the_last_kappa(explore, server):
    tab = explore("data=iris&kappa=0.5&epochs=20&seed=3").wait_for_rest()
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "End", "ArrowLeft"):
        tab.page.get_by_role("slider", name="κ").press(key)
    tab.page.wait_for_url("**kappa=0.99*")
    tab.wait_for(run=server.start(data="iris", kappa=0.99, epochs=20, seed=3), status="done")
    tab.page.wait_for_function(
        "dash_component_api.getLayout('run').props.data.id == playback.dataset.run"
    )
