"""The path on a whole design, and its cross-validation."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelavg.arrays import Bools, Floats, Ints
from modelavg.caching import cached_property
from modelavg.design.design import Design
from modelavg.methods.lasso.folding import Folding
from modelavg.methods.lasso.paths import Path, solve_path
from modelavg.methods.lasso.plugin import plugin_path
from modelavg.methods.lasso.problems import Gram, Problem, from_rows
from modelavg.methods.repeats import pool_folds
from modelavg.methods.ties import column_ranks
from modelavg.parts import Tick
from modelavg.threads import map_on_cores

_GRID_STEPS = np.linspace(0, 1, 100)
_RIDGE_GRID_RATIO = 1e-3
_ROUNDING = 1e-12
_UNCORRELATED = 1e-10
# As a share of the largest. Below this, the gradients are rounding error.
_SMALLEST_PENALTY = 1e-11
_THREADED_FROM_PRODUCTS = 1_500_000


class Validation(NamedTuple):
    errors: Floats  # (L,) the weighted mean of the folds' mean squared errors
    spreads: Floats  # (L,) its standard error
    is_optimal: bool

    @property
    def best(self) -> int:
        return self._first_within(0)

    @property
    def within_one_error(self) -> int:
        return self._first_within(self.spreads[self.best])

    def _first_within(self, margin: float) -> int:
        return int((self.errors <= self.errors.min() * (1 + _ROUNDING) + margin).argmax())


@dataclass(frozen=True)
class PenalisedFit:
    design: Design
    l1_ratio: float

    @cached_property
    def scales(self) -> Floats:
        """(K,) standard deviations of the partialled columns."""
        return self.design.norms[:-1] / math.sqrt(self.design.row_count)

    @cached_property
    def grid(self) -> Floats:
        depth = 1e-4 if self.design.row_count > self.design.column_count else 1e-2
        penalties: Floats = self._strongest / (self.l1_ratio or _RIDGE_GRID_RATIO) * depth**_GRID_STEPS
        return penalties

    @property
    def path_seconds(self) -> float:
        """A rough cost of one fold."""
        rows, count = self.design.row_count, self.design.column_count
        rank = min(rows, count)
        seconds = 3e-5 + 5e-9 * rank * count + 4e-11 * rank**2 * min(count, 20 * rank)
        return 2e-3 + 20 * seconds if 0 < self.l1_ratio < 1 else seconds if self.l1_ratio else 3 * seconds

    def path(self) -> Path:
        return solve_path(self._problem, self.grid, self.l1_ratio, self._ranks)

    def at(self, penalty: float) -> Path:
        """A path that ends at this penalty. The elastic net needs short steps to get there."""
        if self.l1_ratio:
            penalty = max(penalty, _SMALLEST_PENALTY * self._strongest)
        steps = math.ceil(10 * math.log(max(self.grid[0] / penalty, 1))) if 0 < self.l1_ratio < 1 else 0
        penalties = penalty * np.exp(np.arange(steps, -1, -1) / 10)
        return solve_path(self._problem, penalties, self.l1_ratio, self._ranks)

    def plugin(self) -> Path:
        design = self.design
        columns, response = design.partialled[:, :-1], design.partialled[:, -1]
        return plugin_path(self._problem, columns, design.norms[:-1], response, self._ranks, design.dof)

    def validate(self, assigned: Ints, tick: Tick) -> Validation:
        folding, grid, ranks = Folding(self.design, assigned), self.grid, self._ranks
        weights = folding.weights

        def test(index: int) -> tuple[Floats, bool]:
            tick(index / len(weights))
            problem, test_errors = folding.fold(index)
            path = solve_path(problem, grid, self.l1_ratio, ranks)
            return test_errors(path.solutions), path.is_optimal

        folds = range(len(weights))
        work = self.design.column_count**2 * (self.design.column_count + self.design.row_count / len(folds))
        is_slow = work > _THREADED_FROM_PRODUCTS or 0 < self.l1_ratio < 1
        outcomes = map_on_cores(test, folds) if is_slow else map(test, folds)
        sums, optimal = zip(*outcomes, strict=True)
        return Validation(*pool_folds(np.maximum(sums, 0) / weights[:, None], weights), all(optimal))

    @cached_property
    def _problem(self) -> Problem:
        design = self.design
        if design.column_count > design.dof:
            response = design.partialled[:, -1] / math.sqrt(design.row_count)
            return from_rows(np.ascontiguousarray(design.partialled.T[:-1] / design.norms[:-1, None]), response)
        return Gram(design.correlations[:-1, :-1].copy(), design.correlations[-1, :-1] * self._response_scale)

    @cached_property
    def _strongest(self) -> float:
        """The smallest LASSO penalty that selects nothing; or, if no column is correlated at all, a token one."""
        return max(float(np.abs(self._problem.products).max()), _UNCORRELATED * self._response_scale)

    @property
    def _response_scale(self) -> float:
        return math.sqrt(self.design.tss / self.design.row_count)

    @cached_property
    def _ranks(self) -> Ints:
        return column_ranks(self.design)


def selected_terms(design: Design, slopes: Floats) -> Bools:
    """Columns are penalised singly, and a term is selected if any of its columns is."""
    selected: Bools = np.logical_or.reduceat(slopes != 0, design.bounds[:-1])
    return selected
