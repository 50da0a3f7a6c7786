"""Solve a problem at each of a falling list of penalties, and check the optimality conditions."""

from typing import NamedTuple

import numpy as np

from modelavg.arrays import Floats, Ints
from modelavg.methods.lasso.elastic_net import Quadratic, elastic_net_path
from modelavg.methods.lasso.homotopy import follow_path, optimality_gap
from modelavg.methods.lasso.problems import Gram, Problem, Rows

_OPTIMAL = 1e-6
_VIOLATED = 1e-9
_TIED = 1e-11
_ROUNDING = 1e-14
_NEGLIGIBLE_RIDGE = 1e-7
_STRETCH = 20
_SPARE_COLUMNS = 30
_WIDEST_GRAM = 4


class Path(NamedTuple):
    solutions: Floats  # (L, K) coefficients of the standardised columns
    is_optimal: bool


def solve_path(problem: Problem, penalties: Floats, l1_ratio: float, ranks: Ints) -> Path:
    """Of columns that are tied, as exact copies are, the LASSO takes the one with the lowest of `ranks`."""
    if l1_ratio == 0:
        return Path(problem.ridge_path(penalties), True)
    # The squared penalty vanishes beside the absolute one when the response is measured in tiny numbers.
    if l1_ratio < 1 and (1 - l1_ratio) * np.abs(problem.products).max() <= _NEGLIGIBLE_RIDGE * l1_ratio:
        penalties, l1_ratio = penalties * l1_ratio, 1.0
    if isinstance(problem, Rows):
        return _screened_path(problem, penalties, l1_ratio, ranks)
    return _direct_path(problem, np.zeros(len(ranks)), 0.0, penalties, l1_ratio, ranks)


def _direct_path(
    problem: Problem, start: Floats, start_penalty: float, penalties: Floats, l1_ratio: float, ranks: Ints
) -> Path:
    matrix = problem.matrix if isinstance(problem, Gram) else problem.columns
    if l1_ratio < 1:
        return Path(*elastic_net_path(Quadratic(matrix, problem.products), start, start_penalty, penalties, l1_ratio))
    solutions = follow_path(matrix, problem.products, start, start_penalty, penalties, ranks)
    # Each solution builds on the one before, so any error shows in the last.
    return Path(solutions, optimality_gap(matrix, problem.products, solutions[-1], penalties[-1]) < _OPTIMAL)


def _screened_path(problem: Rows, penalties: Floats, l1_ratio: float, ranks: Ints) -> Path:
    """Follow a stretch of the path on the likeliest columns, and keep it as far as no other column would enter."""
    solutions, is_optimal = np.zeros((len(penalties), len(ranks))), True
    start, start_penalty, done = np.zeros(len(ranks)), 0.0, 0
    kept, pressures = np.flatnonzero(start), np.abs(problem.products)
    bounds = penalties * l1_ratio * (1 + _VIOLATED) + _ROUNDING * pressures.max()
    while done < len(penalties):
        working, stretch = _widen(kept, pressures, ranks if l1_ratio == 1 else None), slice(done, done + _STRETCH)
        # Only the elastic net can take far more columns than there are rows.
        if l1_ratio < 1 and len(working) > _WIDEST_GRAM * len(problem.response):
            screened: Problem = Rows(problem.columns[working], problem.response)
        else:
            screened = Gram(problem.block(working), problem.products[working])
        path = _direct_path(screened, start[working], start_penalty, penalties[stretch], l1_ratio, ranks[working])
        valid, pressures = _check(problem.gradients(working, path.solutions) / bounds[stretch, None], working)
        # With no progress the working set only grows, so the loop ends.
        kept = working[path.solutions[valid - 1 :].any(axis=0)] if valid else working
        if valid:
            solutions[done : done + valid, working] = path.solutions[:valid]
            done, is_optimal = done + valid, is_optimal and path.is_optimal
            start, start_penalty = solutions[done - 1], penalties[done - 1]
    return Path(solutions, is_optimal)


def _check(gradients: Floats, working: Ints) -> tuple[int, Floats]:
    """From gradients over their bounds, count the leading solutions that hold, and rate each column's pressure."""
    sizes = np.abs(gradients)
    pressures = sizes.max(axis=0)
    sizes[:, working] = 0
    return int(np.append(sizes.max(axis=1) > 1, True).argmax()), pressures


def _widen(kept: Ints, pressures: Floats, ranks: Ints | None) -> Ints:
    """Add the columns under most pressure to enter. With `ranks`, take only the first of any that tie, as copies do."""
    pressures[kept] = -1
    count = min(len(kept) + _SPARE_COLUMNS, len(pressures))
    pressed = np.flatnonzero(pressures >= max(np.partition(pressures, -count)[-count], 0) * (1 - _TIED))
    if ranks is None:
        return np.append(kept, pressed)
    pressed = pressed[np.argsort(pressures[pressed])]
    ties = np.cumsum(np.diff(pressures[pressed], prepend=-1) > _TIED * pressures[pressed])
    by_rank = np.argsort(ranks[pressed])
    return np.append(kept, pressed[by_rank[np.unique(ties[by_rank], return_index=True)[1]]])
