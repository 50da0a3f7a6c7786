"""Form terms from the columns in use: dummies for factors, groups and interactions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from modelavg.arrays import Floats
from modelavg.caching import cached_property
from modelavg.design.roles import interaction_name
from modelavg.design.spec import DesignSpec
from modelavg.design.terms import INTERCEPT, CodedColumn, Piece, Term, Variable, level_name
from modelavg.errors import InputError, pointer_to, quote, quote_all, repeats, unknown_name


@dataclass(frozen=True)
class Coder:
    """`variables` holds only the rows in use, so that a level with no rows gets no column."""

    spec: DesignSpec
    variables: Mapping[str, Variable]

    @cached_property
    def baselines(self) -> dict[str, str]:
        return {name: self._levels(name)[positions[0]] for name, positions in self._positions.items() if positions}

    def width(self, columns: Sequence[str], pairs: Sequence[list[str]]) -> int:
        """Count the coded columns without forming them."""
        products = (math.prod(map(self._width, pair)) for pair in pairs)
        return sum(map(self._width, columns)) + sum(products)

    def terms(self, columns: Sequence[str], pairs: Sequence[list[str]]) -> tuple[Term, ...]:
        blocks: dict[str, list[CodedColumn]] = {}
        for name in columns:
            blocks.setdefault(self._group_of.get(name, name), []).extend(self._columns(name))
        main_effects = [Term(name, tuple(coded)) for name, coded in blocks.items()]
        return (*main_effects, *(self._interaction(pair) for pair in pairs))

    @cached_property
    def _group_of(self) -> dict[str, str]:
        return {name: group for group, members in self.spec.groups.items() for name in members}

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        """The levels that each factor has in these rows, baseline first."""
        factors = {}
        for name, variable in self.variables.items():
            if variable.levels is None:
                continue
            present = variable.present_levels()
            first = []
            if name in self.spec.baselines:
                baseline = level_name(self.spec.baselines[name])
                if baseline not in present:
                    raise unknown_name("level", baseline, present, pointer_to("baselines", name))
                first = [present.pop(baseline)]
            factors[name] = [*first, *present.values()]
        return factors

    def _levels(self, name: str) -> tuple[str, ...]:
        return self.variables[name].levels or ()

    def _width(self, name: str) -> int:
        return len(self._positions[name]) - 1 if name in self._positions else 1

    def _columns(self, name: str) -> list[CodedColumn]:
        if name not in self._positions:
            return [CodedColumn(name, (Piece(name),))]
        levels = self._levels(name)
        return [CodedColumn(f"{name}[{levels[level]}]", (Piece(name, level),)) for level in self._positions[name][1:]]

    def _interaction(self, pair: list[str]) -> Term:
        first, second = pair
        if first == second and first in self._positions:
            raise InputError("no_effect", f"The factor {quote(first)} has no square. Remove it.", "/interactions")
        columns = tuple(
            CodedColumn(interaction_name([left.name, right.name]), left.pieces + right.pieces)
            for left in self._columns(first)
            for right in self._columns(second)
        )
        return Term(interaction_name(pair), columns, tuple(self._group_of.get(name, name) for name in pair))


def check_names(terms: Sequence[Term]) -> None:
    columns = [INTERCEPT, *(column.name for term in terms for column in term.columns)]
    for names in (columns, [term.name for term in terms]):
        if repeated := quote_all(repeats(names)):
            message = f"Duplicate names once factors and interactions are expanded: {repeated}. Rename the columns."
            raise InputError("duplicate_names", message, "/data")


def code_rows(columns: Sequence[CodedColumn], variables: Mapping[str, Variable], row_count: int) -> Floats:
    """Return the (rows, columns) matrix, column-major."""
    matrix = np.empty((row_count, len(columns)), order="F")
    with np.errstate(over="ignore", invalid="ignore"):
        for position, column in enumerate(columns):
            column.fill(variables, matrix[:, position])
    return matrix
