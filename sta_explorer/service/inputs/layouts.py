"""How a person wants a file read, and which columns to use for what."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from sta_explorer.tables.dataset import Dataset
from sta_explorer.tables.errors import InputError
from sta_explorer.tables.formats import Reading, Table
from sta_explorer.tables.schema import Answer
from sta_explorer.tables.suggest import Choices, build_dataset


class Layout(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    reading: Reading = Reading()
    choices: Choices = Choices()

    @classmethod
    def parse(cls, reading: Mapping[str, Any], choices: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate({"reading": reading, "choices": choices})
        except ValidationError as error:
            detail = error.errors()[0]
            where = " ".join(map(str, detail["loc"][1:3]))
            raise InputError(f"Cannot use {where}: {detail['msg']}.") from None

    def choosing(self, **changes: Any) -> Self:
        return self.parse(self.reading.model_dump(), self.choices.model_dump() | changes)

    def answering(self, answer: Answer) -> Self:
        chosen = self.choices.model_dump()
        for field, value in answer.choices.items():
            chosen[field] = chosen[field] | value if isinstance(value, dict) else value
        return self.parse(self.reading.model_dump() | answer.reading, chosen)

    def dataset(self, table: Table, title: str) -> Dataset:
        return build_dataset(table, self.choices, title)

    def with_label(self, label: str | None, dataset: Dataset) -> Self:
        """This layout, unless `label` is not among its data set's labels: then with that alone."""
        if label is None or any(label == offered.name for offered in dataset.labels):
            return self
        return self.choosing(labels=[label])
