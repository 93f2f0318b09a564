from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sta_explorer.service.teaching.lesson_file import decode, new_lesson, read_lesson, with_step
from sta_explorer.tables.errors import InputError

LESSON = """\
format: 1
title: Größe
steps:
  # The first.
  - title: 007
    view: {data: iris, kappa: 0}
    question: Is it <b>so</b>?
    choices: [Yes, No, 1.10, null]
    correct: No
summary: Last
"""
STEP = {"title": "Next", "view": {"data": "wine"}}


@pytest.mark.parametrize(
    "content", [LESSON.encode(), LESSON.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_text_stays_text(content):
    lesson = read_lesson(decode(content))
    (step,) = lesson.steps
    assert (lesson.title, step.title, step.correct) == ("Größe", "007", "No")
    assert step.choices == ("Yes", "No", "1.10", "null")
    assert read_lesson(with_step(decode(content), STEP)).steps[0] == step


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("format: 1", "format: 2\nnew: key", "Line 1: .* newer STA Explorer"),
        ("format: 1\n", "", "Line 1: The format is missing"),
        ("- title", "- titel", "Line 5: There is no key called titel"),
        ("Is it", "Now: is it", "Line 7: This is not YAML"),
        ("Is it", '"Is it', "Line 7: This is not YAML"),
        ("    question", "\tquestion", "Line 7: This is not YAML"),
        ("Is it", "Is row #3", "Line 7: Text with a #"),
        ("Is it", "!Is it", "Line 7: Text with a #"),
        ("Is it", "Is\0it", "Line 7: There is a control character"),
        ("Größe", r'"\UFFFFFFFF"', "Line 2: This code stands for no character"),
        ("kappa", r'"\uD800"', "Line 6: This code stands for no character"),
        ("correct: No", "correct: Maybe", "Line 9: The correct choice"),
        ("correct: No", "correct: No\n    correct: Yes", "Line 10: correct is given twice"),
        ("[Yes, No, 1.10, null]", "No", "Line 8: The choices must be a list"),
        ("Yes, No", "No, No", "Line 8: .* all different"),
        ("Yes,", "a: b,", "Line 8: An entry of choices must be text"),
        ("data: iris, ", "", "Line 6: The view must name its data"),
        ("Last", "&a [*a]", "Line 10: The lesson has too many parts"),
        ("Last", "[" * 700, "nested too deeply"),
        ("Last", "x" * 200_000, "at most 200 kB"),
        (LESSON, "", "Line 1: The file is empty"),
        (LESSON, "a,b\n1,2", "Line 1: A lesson must be names with values"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_given_its_line(right, wrong, message):
    with pytest.raises(InputError, match=message):
        read_lesson(LESSON.replace(right, wrong))


def test_the_manual_s_example_is_a_lesson():
    manual = (Path(__file__).parents[3] / "docs" / "teaching.md").read_text("utf-8")
    (step,) = read_lesson(manual.split("```yaml")[1].split("```")[0]).steps
    assert (step.replay, step.correct, step.settings().kappa) == (True, "Gentoo", 1)


def test_another_encoding_is_named():
    with pytest.raises(InputError, match="Line 2: This is not UTF-8"):
        decode(LESSON.encode("cp1252"))


def test_adding_a_step_keeps_the_rest_of_the_file():
    added = "  - title: Next\n    view:\n      data: wine\n"
    assert with_step(LESSON, STEP) == LESSON.replace("summary", f"{added}summary")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.text("ab #:!'\"\n\t-[{&*\x85\u2028é😀", min_size=1, max_size=120).map(str.strip).filter(bool)
)
def test_whatever_is_typed_is_read_back(typed):
    values = STEP | {"text": typed, "question": typed, "choices": [typed, "other"]}
    lesson = read_lesson(with_step(with_step(new_lesson(typed), values), STEP))
    step = lesson.steps[0]
    assert {lesson.title, step.text, step.question, step.choices[0]} == {typed}


SLIPS = [
    *"\n\n :-#!&*?|>[]{},'\"\\\t\x85",
    "  ",
    "&a ",
    "*a",
    "<<: ",
    "---\n",
    "...\n",
    "%YAML 1.",
    "!%ff",
]
SLIPS += [r'"\UFFFFFFFF"', r'"\U00110000"', r'"\udc00"', "steps:", "view: ", "choices: ", "title: "]
PLACES = st.integers(0, len(LESSON))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(PLACES, st.sampled_from([0, 1, 5, 999]), st.sampled_from(SLIPS)), max_size=3)
)
@example([(LESSON.index("  - title"), 999, "|")])
def test_any_spoilt_lesson_is_read_or_refused_in_words(edits):
    text = LESSON
    for place, cut, slip in edits:
        text = text[:place] + slip + text[place + cut :]
    try:
        reply = read_lesson(text).model_dump_json() + with_step(text, STEP)
    except InputError as error:
        reply = str(error)
    assert reply.encode()
