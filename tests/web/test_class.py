"""A class over HTTP: who may know and do what, and what outlasts a restart."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from flask import g

from sta_explorer.components.learn import editor, page
from sta_explorer.components.shared.context import Invitation
from sta_explorer.service.runs import Runs
from sta_explorer.service.teaching.lesson_file import read_lesson
from sta_explorer.tables.errors import InputError
from sta_explorer.web.access import Access
from sta_explorer.web.factory import create_app

LECTURER, ANN, BEN, EVE = (letter * 32 for letter in "abcd")
LESSON = """\
format: 1
title: Irises
steps:
  - title: Choose
    view: {data: iris}
    question: Which?
    choices: ["=1+1", two, three]
    correct: two
    answer: The secret.
  - title: Point
    view:
      data: iris
      kappa: 0
    question: Where?
"""


@contextmanager
def opened(folder):
    with closing(Runs(folder / "state", data_dir=folder)) as runs:
        app = create_app(runs, Access(Invitation("t")))

        def ask(person, path, body=None, method="POST"):
            client = app.test_client()
            client.environ_base["HTTP_AUTHORIZATION"] = "Bearer t"
            client.set_cookie("sta_person", person)
            return client.open(path, method="GET" if body is None else method, data=body)

        def page_for(person, **query):
            with app.test_request_context():
                g.person = person
                return str(page.layout(query))

        yield SimpleNamespace(runs=runs, app=app, ask=ask, page_for=page_for)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    with opened(folder) as found:
        found.folder = folder
        yield found


def taught(room):
    name = room.runs.lessons.add(LECTURER, LESSON)
    steps = read_lesson(LESSON).steps
    return name, *(f"/api/lessons/{name}/questions/{step.question_id}" for step in steps)


def test_the_solution_waits_for_an_answer_or_the_close(room):
    name, choose, _ = taught(room)
    for person in (ANN, LECTURER):
        sent = room.page_for(person, lesson=name) + room.ask(person, choose).text
        assert "Which?" in sent
        assert "secret" not in sent
        assert sent.count("'two'") == sent.count("'three'") == 1
    state = room.ask(ANN, f"{choose}/answer", "three").json
    assert (state["solution"], state["tally"]) == (
        {"correct": "two", "answer": "The secret."},
        None,
    )
    assert room.ask(BEN, choose).json["solution"] is None
    room.ask(LECTURER, f"{choose}/close", "")
    late = room.ask(BEN, f"{choose}/answer", "two").json
    assert (late["given"], late["tally"], late["solution"]["correct"]) == (
        None,
        {"three": 1},
        "two",
    )


def test_only_the_lecturer_edits_closes_or_exports(room):
    name, choose, _ = taught(room)
    assert room.ask(ANN, f"{choose}/close", "").status_code == 403
    for file in ("lesson.yaml", "answers.csv"):
        assert room.ask(ANN, f"/api/lessons/{name}/{file}").status_code == 403
    lessons, step = room.runs.lessons, {"title": "More", "view": {"data": "iris"}}
    for edit in (
        lambda: lessons.add_step(ANN, name, step),
        lambda: lessons.rewrite(ANN, name, LESSON, LESSON + "\n", lambda _: ()),
        lambda: lessons.delete(ANN, name),
        lambda: lessons.delete(LECTURER, "kappa"),
    ):
        with pytest.raises(InputError, match="Only this lesson's lecturer"):
            edit()
    assert room.ask(LECTURER, f"/api/lessons/{name}/lesson.yaml").text == LESSON
    assert [len(lessons.add_step(LECTURER, name, step).steps) for _ in "12"] == [3, 3]
    with pytest.raises(InputError, match="another tab"):
        lessons.rewrite(LECTURER, name, LESSON, LESSON + "\n", lambda _: ())


def test_answers_are_one_for_a_person_and_outlast_a_restart_and_an_edit(tmp_path):
    with opened(tmp_path) as room:
        name, choose, point = taught(room)
        for person, answer in ((ANN, "=1+1"), (ANN, "two"), (BEN, "two"), (EVE, "two")):
            room.ask(person, f"{choose}/answer", answer)
        for person, row in ((ANN, "150"), (BEN, "151"), (BEN, "x"), ("", "1"), (LECTURER, "1")):
            assert room.ask(person, f"{point}/answer", row).status_code == (
                200 if row == "150" else 400
            )
    with opened(tmp_path) as room:
        assert room.ask(ANN, choose).json["given"] == "=1+1"
        voters = [
            row[0] for row in room.runs.disk_usage.database.execute("SELECT voter FROM answers")
        ]
        assert len(set(voters) - {ANN, BEN, EVE}) == 4
        room.runs.lessons.rewrite(
            LECTURER, name, LESSON, LESSON.replace("Where", "Whither"), lambda _: ()
        )
        assert room.ask(LECTURER, f"/api/lessons/{name}/answers.csv").text.splitlines() == [
            "step,question,answer,count,correct",
            "1,Which?,'=1+1,1,False",
            "1,Which?,two,2,True",
            "1,Which?,three,0,False",
            ",Where?,150,1,",
        ]


def test_a_follower_hears_only_the_presenter(room):
    address = f"/api/presentations/{'0' * 16}"
    room.ask(LECTURER, address, "./?kappa=0", "PUT")
    seen = room.ask(ANN, address).json["version"]
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(room.ask, ANN, f"{address}?seen={seen}")
        assert room.ask(BEN, address, "./?kappa=0.5", "PUT").status_code == 403
        room.ask(LECTURER, address, "./?kappa=1", "PUT")
        assert waiting.result().json["link"] == "./?kappa=1"


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ("kappa: 2", "κ must"),
        ("kapa: 1", "A view has nothing"),
        ("colour: red", "There is no colour"),
    ],
)
def test_the_data_folder_has_lessons_whose_views_are_checked(room, wrong, message):
    (room.folder / "lessons").mkdir(exist_ok=True)
    (room.folder / "plants.csv").write_text(
        "a,b\n" + "".join(f"{n % 7},{n % 5}\n" for n in range(30))
    )
    (room.folder / "lessons" / "own.yaml").write_text(LESSON.replace("iris", "plants.csv"))
    (room.folder / "lessons" / "bad.yaml").write_text(LESSON.replace("kappa: 0", wrong))
    assert "lesson=own.yaml" in room.page_for(ANN)
    assert "Which?" in room.page_for(ANN, lesson="own.yaml")
    assert f"Line 13: {message}" in room.page_for(ANN, lesson="bad.yaml")


def test_nobody_gets_the_answers_of_a_lecturers_lesson_by_copying_it(room):
    (room.folder / "lessons").mkdir(exist_ok=True)
    (room.folder / "lessons" / "quiz.yaml").write_text(LESSON)
    for name in ("quiz.yaml", taught(room)[0]):
        assert "Teach this" not in room.page_for(ANN, lesson=name)
        assert room.ask(ANN, f"/api/lessons/{name}/lesson.yaml").status_code == 403
        with pytest.raises(InputError, match="Only a built-in"):
            room.runs.lessons.copy(ANN, name)
    with pytest.raises(InputError):
        room.runs.datasets.dataset(room.runs.datasets.locate("lessons/quiz.yaml"))
    assert room.runs.lessons.find(room.runs.lessons.copy(ANN, "kappa")).owner == ANN


def test_the_built_in_lessons_have_no_mistakes(room):
    with room.app.test_request_context():
        g.person = ANN
        for name in page.BUILT_IN:
            assert list(editor.mistakes(room.runs.lessons.find(name).lesson)) == []
