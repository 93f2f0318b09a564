"""What a person can ask of a run, and the one place that checks it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from sta_core.grid import Grid, default_grid
from sta_core.recipe import Recipe
from sta_explorer.data.dataset import Dataset
from sta_explorer.data.errors import InputError


@dataclass(frozen=True)
class Range:
    """A number's limits, which the checks, the messages and the page's inputs all read."""

    title: str
    low: float
    high: float
    whole: bool = False

    def field(self) -> Any:
        return Field(ge=self.low, le=self.high)

    def whole_number(self, value: object) -> int:
        try:
            number: int = TypeAdapter(Annotated[int, self.field()]).validate_python(value)
        except ValidationError:
            raise InputError(self.complaint(value)) from None
        return number

    def complaint(self, value: object) -> str:
        kind = "a whole number" if self.whole else "a number"
        limits = f"from {self.low:,} to {self.high:,}"
        return f"{self.title} must be {kind} {limits}, not {str(value)[:40] or 'empty'}."


RANGES = {
    "kappa": Range("κ (kappa)", 0, 1),
    "grid": Range("Each side of the grid", 2, 64, whole=True),
    "epochs": Range("Epochs", 0.01, 10_000),
    "n0": Range("N₀", 0.1, 5_000),
    "n_inf": Range("N∞", 0.1, 5_000),
    "sigma": Range("σ", 0.05, 20),
    "prototype_rate": Range("The prototype rate", 0.01, 20),
    "output_rate": Range("The output rate", 0.01, 20),
    "anchor": Range("The anchor", 0, 10),
    "terms": Range("The number of terms", 1, 5_000, whole=True),
    "seed": Range("The seed", 0, 2**32 - 1, whole=True),
    "held_out": Range("The held-out share", 0, 0.9),
}

Side = Annotated[int, RANGES["grid"].field()]


class RunSettings(BaseModel):
    """A run's settings. `None` leaves the choice to the data set."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    data: str = "iris"
    label: str | None = None
    features: str | None = None
    kappa: Annotated[float, RANGES["kappa"].field()] = 0.5
    grid: tuple[Side, Side] | None = None
    hexagonal: bool = False
    epochs: Annotated[float, RANGES["epochs"].field()] | None = None
    n0: Annotated[float, RANGES["n0"].field()] | None = None
    n_inf: Annotated[float, RANGES["n_inf"].field()] | None = None
    sigma: Annotated[float, RANGES["sigma"].field()] = 1.0
    prototype_rate: Annotated[float, RANGES["prototype_rate"].field()] = 1.0
    output_rate: Annotated[float, RANGES["output_rate"].field()] = 1.0
    anchor: Annotated[float, RANGES["anchor"].field()] = 1.0
    seed: Annotated[int, RANGES["seed"].field()] = 0
    held_out: Annotated[float, RANGES["held_out"].field()] | None = None
    shuffled: bool = False
    terms: Annotated[int, RANGES["terms"].field()] = 100
    partitioned: bool = False

    @field_validator("grid", mode="before")
    @classmethod
    def _read_rows_by_columns(cls, value: object) -> object:
        return value.lower().replace("×", "x").split("x") if isinstance(value, str) else value

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """Check values from a form, a link, a request or the command line."""
        try:
            return cls.model_validate({k: v for k, v in values.items() if v not in (None, "")})
        except ValidationError as error:
            complaints = dict.fromkeys(_complaint(detail) for detail in error.errors())
            raise InputError(" ".join(complaints)) from None

    def resolve(self, dataset: Dataset) -> Self:
        """Fill in what the data set decides, so that equal runs have equal settings."""
        label = dataset.label(self.label).name if self.label else dataset.default_label
        grid = self.grid or _usual_grid(dataset)
        paper, plain = dataset.paper, Recipe(self.kappa, Grid(*grid))
        n_inf = self.n_inf or (paper or plain).n_inf
        n0 = self.n0 or max(n_inf, paper.n0 if paper else plain.initial_width)
        if n0 < n_inf:
            raise InputError(
                f"N₀ ({n0:g}) must be at least N∞ ({n_inf:g}): the neighbourhood only narrows."
            )
        return self.model_copy(
            update={
                "label": label,
                "features": None if self.features in dataset.feature_choices[:1] else self.features,
                "kappa": abs(self.kappa) if label else 0.0,  # abs: -0.0 would hash differently
                "grid": grid,
                "n0": float(n0),
                "n_inf": float(n_inf),
            }
        )

    def chosen_from(self, dataset: Dataset) -> Dataset:
        """The data set with these settings' features."""
        return dataset.with_features(self.features) if self.features else dataset

    def recipe(self) -> Recipe:
        if self.grid is None or self.n_inf is None:
            raise ValueError("Resolve the settings against their data set first.")
        return Recipe(
            kappa=self.kappa,
            grid=Grid(*self.grid, self.hexagonal),
            n0=self.n0,
            n_inf=self.n_inf,
            epochs=self.epochs,
            sigma=self.sigma,
            prototype_rate=self.prototype_rate,
            output_rate=self.output_rate,
            anchor=self.anchor,
            seed=self.seed,
        )

    def as_text(self) -> dict[str, str]:
        """Without the defaults, so that a setting added later changes no run's id."""
        return {name: _as_text(v) for name, v in self.model_dump(exclude_defaults=True).items()}

    def differences(self, dataset: Dataset) -> dict[str, str]:
        """The shortest text form of resolved settings, for a link or a command."""
        usual = type(self)(data=self.data, grid=self.grid).resolve(dataset).model_dump()
        return {
            name: _as_text(value)
            for name, value in self.model_dump().items()
            if value != usual[name] or name in ("data", "kappa", "grid")
        }


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _usual_grid(dataset: Dataset) -> tuple[int, int]:
    if dataset.paper:
        return dataset.paper.grid
    # The default label's classes, so that maps of one table line up whichever label they use.
    classes = dataset.classes(dataset.default_label)
    return default_grid(len(dataset.table), len(classes.names)).shape


def _as_text(value: object) -> str:
    if isinstance(value, tuple):
        return "x".join(map(str, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _complaint(detail: Mapping[str, Any]) -> str:
    name = str(detail["loc"][0])
    if detail["type"] == "extra_forbidden":
        return f"There is no setting called {name[:40]}."
    if name == "grid" and detail["type"] in ("missing", "too_long", "tuple_type"):
        return "The grid needs rows and columns, such as 12x16."
    if name in RANGES:
        return RANGES[name].complaint(detail["input"])
    wanted = "true or false" if detail["type"].startswith("bool") else "a name"
    return f"The setting {name} must be {wanted}."
