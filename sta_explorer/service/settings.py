"""What a person can ask of a run, and the one place that checks it."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from sta_core.fitting.recipe import Recipe
from sta_core.model.grid import Grid, default_grid
from sta_explorer.service.setting_fields import Setting, columns_in, columns_text, describe
from sta_explorer.tables.columns.split import DEFAULT_SHARE
from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.encoders.base import ColumnEncoding
from sta_explorer.tables.encoders.registry import TEXT_WAYS, encoder_for
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.parts import Part
from sta_explorer.tables.schema import Kind

if TYPE_CHECKING:
    TextWay = str
else:
    TextWay = Literal[TEXT_WAYS]


class RunSettings(BaseModel):
    """A run's settings. `None` leaves the choice to the data set.

    A field is all that a setting needs: it gives the command's option, the link's key, the control
    and the check, and it reaches `Recipe` by name. Its docstring is its help.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    data: Annotated[str, Setting("Data", advanced=False)] = "iris"
    """The data set or the file to map."""
    label: Annotated[str | None, Setting("Label", advanced=False, shapes_data=True)] = None
    """The column of classes that steers the map as κ rises; it is never a feature."""
    regress_out: Annotated[
        tuple[str, ...], Setting("Take out", advanced=False, shapes_data=True)
    ] = ()
    """Columns, such as a batch, whose effect is taken out of the features and so off the map."""
    features: Annotated[str | None, Setting("Features", advanced=False)] = None
    """What describes a picture: its look or your own vectors, its keywords, both, or pixels."""
    only: Annotated[str | None, Setting("Only", advanced=False, shapes_data=True)] = None
    """Some of the rows, and which of them are held out, as Map only these writes them."""
    edits: Annotated[str | None, Setting("Assigned labels", advanced=False)] = None
    """A state of the labels that you assigned on a server: by default the latest, or `none`."""
    kappa: Annotated[float, Setting("κ", 0, 1, step=0.01, advanced=False)] = 0.5
    """How much the labels steer the map: not at all at 0, and entirely at 1."""
    grid: Annotated[tuple[int, int] | None, Setting("Grid", 2, 64, advanced=False)] = None
    """Rows and columns of units, such as 12x16; a row of data lands on its most similar."""
    epochs: Annotated[float | None, Setting("Epochs", 0.01, 10_000, step=10)] = None
    """Passes over the training rows; left empty, the run takes a fixed budget of steps."""
    seed: Annotated[int, Setting("Seed", 0, 2**32 - 1, shapes_data=True)] = 0
    """Fixes the held-out rows and the order of training."""
    n0: Annotated[float | None, Setting("N₀", 0.1, 5_000, step=5)] = None
    """The neighbourhood's width when training starts."""
    n_inf: Annotated[float | None, Setting("N∞", 0.1, 5_000, step=0.5)] = None
    """The neighbourhood's width when training ends."""
    sigma: Annotated[float, Setting("σ", 0.05, 20, step=0.1)] = 1.0
    """Multiplies how far from its prototype a unit responds."""
    lens: Annotated[float, Setting("Lens", 0, 4, step=0.25, formerly=0)] = 1.0
    """How strongly the labels teach the map which differences matter; 0 is the paper's network."""
    anchor: Annotated[float, Setting("Anchor", 0, 10, step=0.25)] = 1.0
    """The pull that keeps the map in order; 0 turns it off."""
    prototype_rate: Annotated[float, Setting("Prototype rate", 0.01, 20, step=0.25)] = 1.0
    """Multiplies how fast prototypes learn."""
    output_rate: Annotated[float, Setting("Output rate", 0.01, 20, step=0.25)] = 1.0
    """Multiplies how fast the two heads learn."""
    held_out: Annotated[
        float | None, Setting("Held-out share", 0, 0.9, step=0.05, shapes_data=True)
    ] = None
    """The share of rows kept from training to test on: by default 0.2, or a set's own."""
    text: Annotated[TextWay, Setting("Text", for_text=True, shapes_data=True)] = TEXT_WAYS[0]
    """Maps a text by the words in it, or by its meaning to a pretrained sentence encoder."""
    terms: Annotated[int, Setting("Terms", 1, 5_000, step=10, for_text=True, shapes_data=True)] = (
        100
    )
    """How many of a text's most telling words become features."""
    hexagonal: Annotated[bool, Setting("Hexagons")] = False
    """Gives each unit six equally near neighbours, not a square's eight."""
    shuffled: Annotated[bool, Setting("Shuffled labels", shapes_data=True)] = False
    """Deals the labels out at random, to show what a map makes of pure noise."""
    partitioned: Annotated[bool, Setting("Partitioned terms", for_text=True, shapes_data=True)] = (
        False
    )
    """Groups terms by their rank in each class, so the labels shape features."""

    @field_validator("*")
    @classmethod
    def _keep_within_limits(cls, value: Any, info: ValidationInfo) -> Any:
        setting = describe(cls, str(info.field_name))
        if setting.kind == "number" and value is not None:
            for number in value if isinstance(value, tuple) else [value]:
                if not setting.low <= number <= setting.high:
                    raise ValueError(setting.limits.complaint(_as_text(number)))
        return value

    @field_validator("grid", mode="before")
    @classmethod
    def _read_rows_by_columns(cls, value: object) -> object:
        return value.lower().replace("×", "x").split("x") if isinstance(value, str) else value

    @field_validator("regress_out", mode="before")
    @classmethod
    def _read_columns(cls, value: object) -> object:
        return columns_in(value) if isinstance(value, str) else value

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """Check values from a form, a link, a request or the command line."""
        try:
            return cls.model_validate({k: v for k, v in values.items() if v not in (None, "")})
        except ValidationError as error:
            complaints = dict.fromkeys(_complaint(cls, detail) for detail in error.errors())
            raise InputError(" ".join(complaints)) from None

    @classmethod
    def stored(cls, values: Mapping[str, object]) -> Self:
        """The settings of a stored run or a saved map, which may be older than some settings."""
        described = {name: describe(cls, name) for name in cls.model_fields.keys() - values.keys()}
        former = {name: s.formerly for name, s in described.items() if s.formerly is not None}
        return cls.model_validate({**former, **values})

    def resolve(self, dataset: Dataset) -> Self:
        """Fill in what the data set decides, so that equal runs have equal settings."""
        if self.edits and dataset.assigned is None:
            raise InputError(
                "Assigned labels stay on their server. Export them, and use --assigned."
            )
        label = dataset.label(self.label).name if self.label else dataset.default_label
        grid = self.grid or _usual_grid(dataset)
        paper, plain = dataset.paper, Recipe(self.kappa, Grid(*grid))
        n_inf = self.n_inf or (paper or plain).n_inf
        n0 = self.n0 or max(n_inf, paper.n0 if paper else plain.initial_width)
        if n0 < n_inf:
            raise InputError(
                f"N₀ ({n0:g}) must be at least N∞ ({n_inf:g}): the neighbourhood only narrows."
            )
        text = self.text if self.chosen_from(dataset).text_features(label) else TEXT_WAYS[0]
        if self.partitioned and not encoder_for(Kind.text, text).uses_classes:
            raise InputError(f"Partitioned terms are for text by its words, and not by {text}.")
        usual_share = DEFAULT_SHARE if dataset.own_test_rows is None else None
        return self.model_copy(
            update={
                "label": label,
                "regress_out": self.taken_out_of(dataset, label),
                "features": None if self.features in dataset.feature_choices[:1] else self.features,
                "kappa": abs(self.kappa) if label else 0.0,  # abs: -0.0 would hash differently
                "grid": grid,
                "text": text,
                "held_out": usual_share if self.held_out is None else abs(self.held_out),
                "n0": float(n0),
                "n_inf": float(n_inf),
            }
        )

    def taken_out_of(self, dataset: Dataset, label: str | None) -> tuple[str, ...]:
        """`regress_out`, checked and in one order."""
        names = sorted({dataset.column(name).name for name in self.regress_out})
        if label and dataset.label(label).column in names:
            raise InputError(f"{label!r} is the label, so it cannot also be taken out.")
        return tuple(names)

    @property
    def text_encoder(self) -> type[ColumnEncoding]:
        return encoder_for(Kind.text, self.text)

    def chosen_from(self, dataset: Dataset) -> Dataset:
        """The data set with these settings' features and rows."""
        if isinstance(dataset, Part):
            return dataset
        chosen = dataset.with_features(self.features) if self.features else dataset
        return chosen.part(self.only) if self.only else chosen

    def recipe(self) -> Recipe:
        if self.grid is None or self.n_inf is None:
            raise ValueError("Resolve the settings against their data set first.")
        values = self.model_dump(include={field.name for field in fields(Recipe)})
        values["grid"] = Grid(*self.grid, self.hexagonal)
        return Recipe(**values)

    def spelt_out(self) -> dict[str, str]:
        """Every setting that has a value, as text."""
        return {name: _as_text(value) for name, value in self if value not in (None, ())}

    def as_text(self) -> dict[str, str]:
        """For a link that is made now: it leaves out today's defaults."""
        return {name: _as_text(v) for name, v in self.model_dump(exclude_defaults=True).items()}

    def differences(self, dataset: Dataset) -> dict[str, str]:
        """The shortest text form of resolved settings, for a link or a command."""
        usual = type(self)(data=self.data, grid=self.grid).resolve(dataset).spelt_out()
        return {
            name: text
            for name, text in self.spelt_out().items()
            if text != usual.get(name) or name in ("data", "kappa", "grid")
        }


SETTINGS = {name: describe(RunSettings, name) for name in RunSettings.model_fields}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _usual_grid(dataset: Dataset) -> tuple[int, int]:
    if dataset.paper:
        return dataset.paper.grid
    # The default label's classes, so that maps of one table line up whichever label they use.
    classes = dataset.given_classes(dataset.default_label)
    return default_grid(len(dataset.table), sum(map(bool, classes.counts().values()))).shape


def _as_text(value: object) -> str:
    if isinstance(value, tuple):
        is_grid = all(isinstance(part, int) for part in value)
        return "x".join(map(str, value)) if is_grid else columns_text(value)
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _complaint(model: type[RunSettings], detail: Mapping[str, Any]) -> str:
    name = str(detail["loc"][0])
    if detail["type"] == "extra_forbidden":
        return f"There is no setting called {name[:40]}."
    if detail["type"] == "value_error":
        return str(detail["ctx"]["error"])
    if name == "grid" and detail["type"] in ("missing", "too_long", "tuple_type"):
        return "The grid needs rows and columns, such as 12x16."
    setting = describe(model, name)
    if setting.kind == "number":
        return setting.limits.complaint(detail["input"])
    if setting.kind == "columns":
        return f"The setting {name} must be a list of columns."
    wanted = "true or false" if setting.kind == "switch" else " or ".join(setting.choices)
    return f"The setting {name} must be {wanted or 'a name'}."
