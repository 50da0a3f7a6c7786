"""What every method is given, and what it gives back."""

import math
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import Field

from modelavg.arrays import Bools, Floats
from modelavg.caching import cached_property
from modelavg.design.design import Design, Directions
from modelavg.packing import State
from modelavg.parts import Task
from modelavg.schema import Notice, Output, OutputRow, Spec


class Thresholds(Spec):
    pip: float = Field(0.8, gt=0, le=1)
    """The inclusion probability from which BMA backs a term."""
    t: float = Field(2.0, gt=0, le=30)
    """The absolute t-ratio from which WALS backs a term."""


class Coefficient(OutputRow):
    """One coefficient, in the data's own units."""

    name: str
    term: str
    estimate: float


@dataclass(frozen=True)
class Context:
    """The settings that all methods share."""

    seed: int = 0
    thresholds: Thresholds = field(default_factory=Thresholds)
    resampled: bool = False
    """Only `estimate` will be asked for, so whatever else the method computes can be skipped."""

    def random(self, *stream: int) -> np.random.Generator:
        """A generator that depends only on the seed and the numbers that name the stream."""
        return np.random.default_rng([self.seed, *stream])


class Estimate(NamedTuple):
    slopes: Floats  # (K,) in the data's units
    selected: Bools | None = None  # (T,) the terms that the method backs, if it has a vote


SpecT = TypeVar("SpecT", bound=Spec)
ResultT = TypeVar("ResultT", bound=Output)
RowT = TypeVar("RowT", bound=OutputRow)


class Method(Task, Generic[SpecT, ResultT]):
    """A task on one design. Its final state holds all that the later questions need."""

    name: ClassVar[str]

    def __init__(self, design: Design, spec: SpecT, context: Context) -> None:
        self.design = design
        self.context = context
        self.spec = spec  # as requested, for as long as `resolve` runs
        self.spec = self.resolve(spec)

    def resolve(self, spec: SpecT) -> SpecT:
        """Fill in the defaults that depend on the design, so that the spec can be sent again. This must be quick.

        Raises NotApplicableError if the method is undefined here, and InputError for an option that cannot be met.
        """
        return spec

    @property
    def selects(self) -> bool:
        """Whether the method chooses terms, and so votes."""
        return False

    @property
    def resample_seconds(self) -> float:
        """A rough cost of one run on a resample, from the shape of the problem alone."""
        return self.seconds

    @abstractmethod
    def estimate(self, state: State) -> Estimate: ...

    @abstractmethod
    def report(self, state: State) -> ResultT: ...

    def notices(self, state: State) -> list[Notice]:
        return []

    def standard_errors(self, state: State, directions: Directions) -> Floats | None:
        """The uncertainty of linear combinations of the coefficients, if the method has a valid one."""
        return None

    def interval_dof(self, state: State) -> float:
        """The degrees of freedom of the t distribution that turns `standard_errors` into intervals."""
        return math.inf

    def on(self, design: Design, seed: int) -> Self:
        """The same procedure on a resample."""
        return type(self)(design, self.spec, replace(self.context, seed=seed, resampled=True))

    def pointer(self, option: str = "") -> str:
        return f"/methods/{self.name}/{option}".rstrip("/")


AnyMethod = Method[Any, Any]


@dataclass(frozen=True)
class Fitted:
    """A method with its final state."""

    method: AnyMethod
    state: State

    @cached_property
    def estimate(self) -> Estimate:
        return self.method.estimate(self.state)


def coefficient_rows(row_type: type[RowT], labels: list[tuple[str, str]], **fields: Floats | list[Any]) -> list[RowT]:
    """Make a row per label from one sequence per field. NaN and infinity in an array become null."""
    columns = {name: nullable(values) if isinstance(values, np.ndarray) else values for name, values in fields.items()}
    return row_type.from_columns(name=[name for name, _ in labels], term=[term for _, term in labels], **columns)


def nullable(values: Floats) -> list[Any]:
    """Turn an array into nested lists, with None for NaN and infinity."""
    defined = np.isfinite(values)
    listed: list[Any] = (
        values if np.count_nonzero(defined) == values.size else np.where(defined, values.astype(object), np.array(None))
    ).tolist()
    return listed
