"""What a lesson is. The fields are the keys of its file."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from sta_explorer.service.settings import SETTINGS, RunSettings, digest

FORMAT = "1"
LOOK = (
    *("colour", "background", "show", "k", "paths", "order"),
    *("panel", "row", "frame", "zoom", "selection"),
)
"""What a view holds beside a run's settings."""

Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=3_000)]


class Step(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: Title
    view: dict[str, str]
    replay: bool = False
    text: Prose = ""
    question: Prose = ""
    choices: Annotated[tuple[Title, ...], Field(max_length=10)] = ()
    """With none, the question is answered by pointing at the map."""
    correct: Prose = ""
    answer: Prose = ""

    @model_validator(mode="after")
    def _check_question(self) -> Self:
        """A complaint names the key whose line it is about."""
        if not self.question:
            for key in ("choices", "correct", "answer"):
                if getattr(self, key):
                    raise ValueError(f"A step with {key} needs a question.", key)
        if len(self.choices) == 1 or len(set(self.choices)) < len(self.choices):
            raise ValueError("A question needs two or more choices, all different.", "choices")
        if self.correct and self.correct not in self.choices:
            raise ValueError("The correct choice must be one of the choices.", "correct")
        if not self.view.get("data"):
            raise ValueError("The view must name its data.", "view")
        return self

    @property
    def question_id(self) -> str:
        """Answers stay with a question when steps move, and not when its meaning changes."""
        return digest(self.question, sorted(self.choices), sorted(self.view.items()))

    def settings(self) -> RunSettings:
        return RunSettings.parse({k: v for k, v in self.view.items() if k in SETTINGS})


class Lesson(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal["1"]
    title: Title
    summary: Prose = ""
    controls: tuple[str, ...] = ("kappa", "view")
    steps: Annotated[tuple[Step, ...], Field(max_length=100)] = ()

    @property
    def version(self) -> str:
        """Of what a student's page holds, which is not the solutions."""
        shown = [(step.title, step.text, step.question_id, step.choices) for step in self.steps]
        return digest(self.title, self.controls, shown)
