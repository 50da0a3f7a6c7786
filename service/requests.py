"""What callers send."""

from typing import Self

from pydantic import Field, model_validator

from modelavg.errors import quote_all
from modelavg.schema import Name
from modelavg.spec import AnalysisSpec
from modelavg.tables.inline import InlineRows

EXAMPLE_REQUEST = {"data": {"example": "co2_simulated"}, "response": "log_co2"}


class Data(InlineRows):
    """The table: exactly one of these fields."""

    dataset: str | None = Field(None, max_length=100)
    """The id of a stored data set."""
    example: Name | None = None
    """The name of a built-in table."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(value is not None for value in vars(self).values()) != 1:
            raise ValueError(f"give exactly one of {quote_all(list(Data.model_fields))}")
        return self


class AnalysisRequest(AnalysisSpec):
    data: Data

    def spec(self) -> AnalysisSpec:
        fields = {name: value for name, value in vars(self).items() if name != "data"}
        return AnalysisSpec.model_construct(self.model_fields_set - {"data"}, **fields)
