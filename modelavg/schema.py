"""The bases of every request and result model."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap
from typing import Annotated, Any, ClassVar, Self, dataclass_transform

from pydantic import BaseModel, ConfigDict, Field

Name = Annotated[str, Field(max_length=1000)]


class Spec(BaseModel):
    """Part of a request. Unknown fields, NaN and values of the wrong type are refused."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class Output(BaseModel):
    """Part of a reply."""

    model_config = ConfigDict(use_attribute_docstrings=True)


@dataclass_transform()
class OutputRow:
    """Part of a reply that comes by the hundred. As a dataclass it is taken on trust, which is eight times as quick."""

    __pydantic_config__: ClassVar = Output.model_config
    __match_args__: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        dataclass(cls)

    @classmethod
    def from_columns(cls, **fields: Iterable[Any]) -> list[Self]:
        """Make the rows from a sequence per field. These must hold Python's own types, not NumPy's."""
        return list(starmap(cls, zip(*[fields[name] for name in cls.__match_args__], strict=True)))


class Notice(Output):
    """Something that was dropped, guessed, capped or left unconverged."""

    code: str
    message: str
    columns: list[str] = Field(default_factory=list)


def finite(value: float) -> float | None:
    """Report an undefined number as null."""
    return float(value) if math.isfinite(value) else None
