"""Terms, and how their columns are computed from a table's."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from modelavg.arrays import Floats, Ints
from modelavg.tables.numbers import spell
from modelavg.tables.table import Column

INTERCEPT = "(Intercept)"
_SECONDS_PER_DAY = 86_400


class Variable(NamedTuple):
    """A table's column as a model reads it: numbers or, for a factor, positions in `levels`. NaN is missing."""

    values: Floats
    levels: tuple[str, ...] | None = None

    def at(self, rows: Ints) -> "Variable":
        return Variable(self.values[rows], self.levels)

    def present_levels(self) -> dict[str, int]:
        """The positions of the levels that occur, in a factor with no missing values."""
        return {(self.levels or ())[position]: position for position in np.unique(self.values).astype(int).tolist()}


class Piece(NamedTuple):
    """A numeric variable, or the indicator of one level of a factor, given by its position."""

    variable: str
    level: int | None = None

    def read(self, values: Floats | float) -> Floats | float:
        return values if self.level is None else (values == self.level) * 1.0


class CodedColumn(NamedTuple):
    """One column of the model, and one coefficient: the product of its pieces."""

    name: str
    pieces: tuple[Piece, ...]

    def fill(self, variables: Mapping[str, Variable], out: Floats) -> None:
        first, *others = self.pieces
        out[:] = first.read(variables[first.variable].values)
        for piece in others:
            out *= piece.read(variables[piece.variable].values)


class Term(NamedTuple):
    """A block of columns that enters or leaves a model whole. An interaction names the terms that it is made of."""

    name: str
    columns: tuple[CodedColumn, ...]
    parents: tuple[str, ...] = ()


def level_name(value: float | str) -> str:
    return value if isinstance(value, str) else spell(float(value))


def as_factor(column: Column) -> Variable:
    if not column.is_numeric:
        return Variable(column.values, column.levels)
    present = ~np.isnan(column.values)
    distinct, positions = np.unique(column.values[present], return_inverse=True)
    labels = dict(column.labels)
    levels = [labels.get(value) or level_name(value) for value in distinct.tolist()]
    if labels:
        # Sorted by label, so that a Stata file and its CSV export have the same baseline.
        names, order = np.unique(levels, return_inverse=True)
        levels, positions = names.tolist(), order[positions]
    codes = np.full(len(present), np.nan)
    codes[present] = positions
    return Variable(codes, tuple(levels))


def as_numbers(column: Column) -> Variable:
    """A numeric column as it is, or a date column as days since 1970."""
    if column.is_numeric:
        return Variable(column.values)
    moments = [datetime.fromisoformat(level) for level in column.levels]
    days = [moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _SECONDS_PER_DAY for moment in moments]
    return Variable(look_up(column.values, days))


def look_up(positions: Floats, values: list[float]) -> Floats:
    """Replace each position by its value, and leave the missing ones missing."""
    found: Floats = np.array([*values, np.nan])[np.nan_to_num(positions, nan=-1).astype(np.int64)]
    return found
