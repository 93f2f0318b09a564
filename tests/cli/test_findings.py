"""Groups, leaks and confounders, from a file to the verdict and its question."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sta_explorer import api
from sta_explorer.service.inputs.layouts import Layout
from sta_explorer.service.inputs.sources import open_table
from sta_explorer.service.results.sweeps import Sweep
from sta_explorer.service.training.foreground import judge_here
from sta_explorer.tables.parts import part_text
from sta_explorer.tables.schema import Schema
from sta_explorer.tables.table import Table

from commands import sta, sta_json

TABLES = Path(__file__).parent / "tables"
QUICK = {"grid": "6x6", "epochs": 10}
OPTIONS = [f"--{name}={value}" for name, value in QUICK.items()]
CASES = {
    "drifting-sensors": ("class", False, [("group", None)]),
    "subject-inside-id": ("class", False, [("group", "name")]),
    "unfamiliar-group-name": ("class", False, [("group", "Proband")]),
    "dose-sorted": ("class", True, [("leak", "dose")]),
    "label-cut-from-a-column": ("Class", True, [("leak", "potency")]),
    "confounded": ("diagnosis", False, [("confounder", "site")]),
}


def case(name):
    return pd.read_csv(TABLES / f"{name}.csv")


def opened(frame, label, answer=None, **settings):
    layout = Layout().answering(answer) if answer else Layout()
    source, settings = open_table(
        Table(frame=frame), "", layout, QUICK | settings | {"label": label}
    )
    return source.dataset, settings


def judged(*arguments, **settings):
    dataset, settings = opened(*arguments, **settings)
    return judge_here(dataset, Sweep(settings))


@pytest.mark.parametrize("name", CASES)
def test_names_and_row_order_do_not_change_a_verdict(name):
    frame, (label, is_real, expected) = case(name), CASES[name]
    random = np.random.default_rng(0)
    names = {old: "".join(random.choice([*"жλqßз"], 8)) for old in frame}
    changed = frame.sample(frac=1, random_state=0, ignore_index=True).rename(columns=names)
    first, second = judged(frame, label), judged(changed, names[label])
    assert [(f.kind, f.column) for f in first.findings] == expected
    assert [(f.kind, f.column) for f in second.findings] == [(k, names.get(c)) for k, c in expected]
    assert (first.kind == "real") == (second.kind == "real") == is_real
    assert (first.kind == "confounded") == (second.kind == "confounded") == (name == "confounded")


def test_both_scores_are_those_of_the_two_answers():
    wells = case("wells")
    unasked = judged(wells, "Rock")
    [finding] = unasked.findings
    assert finding.scores["new_groups"] == unasked.held_out_score < 0.7
    same = judged(wells, "Rock", finding.question.answers[1])
    assert finding.scores["same_groups"] == pytest.approx(same.held_out_score)
    assert same.held_out_score > unasked.held_out_score + 0.25
    assert same.findings[0].scores == pytest.approx(finding.scores)
    assert same.findings[0].question is None


def test_a_leak_keeps_the_verdict_in_doubt_until_it_is_answered():
    frame = case("label-cut-from-a-column")
    unasked = judged(frame, "Class")
    removed, kept = (judged(frame, "Class", a) for a in unasked.findings[0].question.answers)
    assert (unasked.is_in_doubt, kept.is_in_doubt, kept.kind) == (True, False, "real")
    assert (removed.kind, removed.findings) == ("memorised", ())
    assert unasked.findings[0].scores["without"] == pytest.approx(removed.held_out_score)


def test_the_three_answers_about_a_site():
    frame = case("confounded")
    holds = frame.assign(m3=frame["m3"] + 2 * (frame["diagnosis"] == "ill"))
    tied = frame.assign(diagnosis=np.where(frame["site"].isin(["north", "east"]), "ill", "well"))
    found = [judged(each, "diagnosis") for each in (holds, frame, tied)]
    assert [j.findings[0].outcome for j in found] == ["holds", "confounded", "inseparable"]
    assert [j.kind for j in found] == ["real", "confounded", "confounded"]
    assert found[1].findings[0].cross_table.counts == [[100, 13], [113, 15], [10, 110], [20, 99]]
    assert judged(frame, "diagnosis", found[1].findings[0].question.answers[1]).kind == "real"
    assert judged(frame, "diagnosis", regress_out="site").kind == "confounded"


def test_a_true_effect_is_still_found_once_its_site_is_taken_out():
    frame = case("confounded")
    frame["m3"] += 0.8 * (frame["diagnosis"] == "ill")
    found = judged(frame, "diagnosis", regress_out="site")
    assert found.p_value > 0.005
    assert (found.kind, found.findings[0].outcome) == ("real", "holds")
    assert found.sentence.startswith("The labels hold within 'site'")


@pytest.mark.parametrize("name", ["subject-inside-id", "drifting-sensors"])
def test_a_stored_schema_keeps_its_groups(name):
    dataset, _ = opened(frame := case(name), "class")
    again = Table(frame=frame).dataset(Schema.from_json(dataset.to_json()), "")
    assert again.groups.tolist() == dataset.groups.tolist()
    assert again.groups.max() < len(frame) / 4


@pytest.mark.parametrize("name", ["unfamiliar-group-name", "label-cut-from-a-column", "confounded"])
def test_commands_print_a_question_and_take_each_answer(name):
    command = ["train", TABLES / f"{name}.csv", *OPTIONS, "--epochs=40"]
    [finding] = sta_json(*command)["findings"]
    assert finding["text"] in sta(*command).stdout
    options = re.findall(r"(--.*?) \(", finding["question"])
    assert len(options) == 2
    for option in options:
        after = sta_json(*command, *shlex.split(option))["findings"]
        assert not any("question" in each for each in after)


def test_python_is_told_its_own_way_to_answer():
    told = str(api.train(case("confounded"), label="diagnosis", **QUICK).verdict)
    assert "regress_out=['site'] (Take it out) or choices={'trusted': ['site']} (It is not)" in told


def test_an_ordinary_table_has_no_findings():
    assert sta_json("train", "penguins", *OPTIONS)["findings"] == []


def test_another_label_can_be_the_confounder_but_a_subclass_cannot():
    assert str(api.train("clinics", **QUICK).verdict).startswith("The labels only follow 'clinic'")
    assert sta_json("train", "three-clusters", *OPTIONS)["findings"] == []


def test_a_column_that_is_both_a_leak_and_a_batch_is_asked_about_once():
    frame = case("confounded")
    frame["diagnosis"] = np.where(frame["site"].isin(["north", "east"]), "ill", "well")
    [question] = [f.question for f in judged(frame, "diagnosis").findings if f.question]
    captions = [answer.caption for answer in question.answers]
    assert captions == ["Take it out", "It is not", "It repeats the label"]
    assert "site" not in opened(frame, "diagnosis", question.answers[2])[0].features("diagnosis")


def test_a_part_is_judged_on_its_own_held_out_rows_alone():
    whole = api.train("iris", **QUICK)
    only = part_text(whole.dataset, np.arange(150) >= 50, whole.is_held_out)
    of_whole, of_part = (
        whole.verdict.as_json(),
        api.train("iris", only=only, **QUICK).verdict.as_json(),
    )
    assert (of_whole["folds"], of_whole["held_out_rows"]) == (5, 150)
    assert (of_part["folds"], of_part["held_out_rows"]) == (None, whole.is_held_out[50:].sum())


@pytest.mark.parametrize(
    "kept",
    [
        ["map_x", "map_y", "predicted"],
        ["map_x", "map_y", "probability_ill"],
        ["cluster", "predicted", "confidence"],
    ],
)
def test_what_is_left_of_an_export_is_no_feature(kept):
    frame = case("confounded").drop(columns="site")
    rows = api.train(frame, label="diagnosis", **QUICK).rows()[[*frame, *kept]]
    assert set(opened(rows, "diagnosis")[0].features(None)) == set(frame) - {"diagnosis"}


def test_a_files_split_gives_way_to_groups_that_cross_it():
    frame = case("unfamiliar-group-name").assign(Set=["Train", "Test"] * 200)
    dataset, _ = opened(frame, "class")
    assert dataset.own_test_rows is None
    assert [note[:32] for note in dataset.notes] == ["The file's own test rows are not"]


def test_one_drifting_recording_of_each_class_proves_nothing_unless_it_is_only_sorted():
    walk = np.random.default_rng(0).normal(size=(400, 6)).cumsum(axis=0)
    frame = pd.DataFrame(walk).add_prefix("m").assign(state=np.repeat(["rest", "task"], 200))
    found = judged(frame, "state")
    assert found.kind == "confounded"
    assert found.sentence == "This table cannot tell the labels from the order of its rows."
    [only_sorted] = found.findings[0].question.answers
    after = judged(frame, "state", only_sorted)
    assert after.kind == "real"
    [undo] = [each.offer for each in after.findings if each.kind == "confounder"]
    layout = Layout().answering(only_sorted).answering(undo)
    assert layout.choices == Layout().choices


def test_stretches_of_coin_tosses_score_about_chance_and_not_far_under_it():
    scores = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(600, 6)).cumsum(axis=0)).add_prefix("m")
        frame["state"] = random.choice(["on", "off"], 60).repeat(10)
        scores.append(judged(frame, "state", epochs=30).held_out_score)
    assert np.mean(scores) == pytest.approx(0.5, abs=0.1)
