"""The elastic net, exactly, by block principal pivoting (Júdice and Pires, 1994).

Given the coefficients' signs, the solution is one linear solve. Each step corrects all the signs that this solution
contradicts, or only the last of them once that stops helping. The first guess at the signs comes
from carrying the path straight on, and is usually right.
"""

from typing import NamedTuple

import numpy as np

from modelavg.arrays import Floats, Ints
from modelavg.compiled import allocating, inline, kernel, routine
from modelavg.methods.vectors import add_multiple, dot

_SMALLEST_RIDGE = 1e-10
_VIOLATED = 1e-9
_PATIENCE = 3
_MOST_STEPS = 30
_MOST_TRIALS = 100


class Quadratic(NamedTuple):
    """β'Gβ/2 - c'β. `matrix` is G if it is square, and otherwise G is its product with its transpose."""

    matrix: Floats
    products: Floats


@kernel
def elastic_net_path(
    problem: Quadratic, start: Floats, start_penalty: float, penalties: Floats, l1_ratio: float
) -> tuple[Floats, bool]:
    """Return the (L, K) solutions, and whether all were found. If one is not, the path stays at the one before.

    `start` is the solution at `start_penalty`, or zero.
    """
    width = len(start)
    solutions, gradients, signs = np.zeros((len(penalties), width)), np.zeros((len(penalties), width)), np.sign(start)
    for at in range(len(penalties)):
        settled, reached = signs.copy(), penalties[at - 1] if at else max(start_penalty, penalties[0])
        if at >= 2:
            onward = (penalties[at] - reached) / (reached - penalties[at - 2])
            _guess_signs(solutions[at - 2 : at], gradients[at - 2 : at], onward, penalties[at] * l1_ratio, signs)
        if not _descend(problem, (reached, penalties[at]), l1_ratio, settled, signs, solutions[at], gradients[at]):
            for later in range(at, len(penalties)):
                _copy(solutions[later], solutions[at - 1] if at else start)
            return solutions, False
    return solutions, True


@allocating
def _descend(
    problem: Quadratic,
    span: tuple[float, float],
    l1_ratio: float,
    settled: Floats,
    signs: Floats,
    solution: Floats,
    gradients: Floats,
) -> bool:
    """Go from the penalty whose signs are `settled` to the next, in shorter steps wherever pivoting goes astray.

    It can when the ridge is tiny and a guess has more columns than there are rows.
    """
    reached, target = span
    trial = target
    for _ in range(_MOST_TRIALS):
        if not _pivot(
            problem, trial * l1_ratio, max(trial * (1 - l1_ratio), _SMALLEST_RIDGE), signs, solution, gradients
        ):
            _copy(signs, settled)
            trial = np.sqrt(reached * trial)
        elif trial > target:
            _copy(settled, signs)
            reached, trial = trial, max(trial * (trial / reached) ** 2, target)
        else:
            return True
    return False


@inline
def _copy(target: Floats, source: Floats) -> None:
    for j in range(len(target)):
        target[j] = source[j]


@routine
def _guess_signs(solutions: Floats, gradients: Floats, onward: float, bound: float, signs: Floats) -> None:
    """From the last two points of the path, go on by `onward` times the step between them."""
    for j in range(len(signs)):
        if signs[j]:
            signs[j] *= signs[j] * (solutions[1, j] + onward * (solutions[1, j] - solutions[0, j])) > 0
        else:
            gradient = gradients[1, j] + onward * (gradients[1, j] - gradients[0, j])
            signs[j] = np.sign(gradient) * (abs(gradient) > bound * (1 + _VIOLATED))


@allocating
def _pivot(problem: Quadratic, bound: float, ridge: float, signs: Floats, solution: Floats, gradients: Floats) -> bool:
    """Update `signs`, `solution` and `gradients`, and return whether they settled."""
    fewest, patience, places = len(signs) + 1, _PATIENCE, np.empty(len(signs), np.int64)
    for _ in range(_MOST_STEPS):
        count = 0
        for j in range(len(signs)):
            places[count], solution[j] = j, abs(signs[j]) * problem.products[j] - bound * signs[j]
            count += signs[j] != 0
        if not _solve(problem, places[:count], ridge, solution, gradients):
            return False
        count = 0
        for j in range(len(signs)):
            places[count] = j
            count += solution[j] * signs[j] < 0 if signs[j] else abs(gradients[j]) > bound * (1 + _VIOLATED)
        if not count:
            return True
        fewest, patience = (count, _PATIENCE) if count < fewest else (fewest, patience - 1)
        for j in places[0 if patience >= 0 else count - 1 : count]:
            signs[j] = 0.0 if signs[j] else np.sign(gradients[j])
    return False


@allocating
def _solve(problem: Quadratic, active: Ints, ridge: float, solution: Floats, gradients: Floats) -> bool:
    """Turn `solution` into (G + ridge·I)⁻¹ times itself on the active columns, and set `gradients` to c - Gβ."""
    matrix, values = problem.matrix, np.empty(len(active))
    is_square = len(matrix) == matrix.shape[1]
    chosen = np.empty((len(active), len(active) if is_square else matrix.shape[1]))
    for i, column in enumerate(active):
        values[i] = solution[column]
        for j in range(chosen.shape[1]):
            chosen[i, j] = matrix[column, np.uint64(active[j] if is_square else j)]
    by_rows = len(active) > chosen.shape[1]
    factor = _cholesky(chosen if is_square or not len(active) else _gram(chosen, by_rows), ridge)
    if len(active) and not len(factor):
        return False
    if by_rows:
        _woodbury(chosen, factor, ridge, values)
    else:
        _substitute(factor, values)
    fitted = np.zeros(matrix.shape[1])
    for i, column in enumerate(active):
        solution[column] = values[i]
        add_multiple(fitted, values[i], matrix[column])
    for j in range(len(gradients)):
        gradients[j] = problem.products[j] - (fitted[j] if is_square else dot(fitted, matrix[j]))
    return True


@allocating
def _gram(columns: Floats, by_rows: bool) -> Floats:
    return columns.T @ columns if by_rows else columns @ columns.T


@allocating
def _cholesky(matrix: Floats, shift: float) -> Floats:
    """Of the matrix plus `shift`·I, or an empty one if rounding leaves that indefinite."""
    for i in range(len(matrix)):
        matrix[i, i] += shift
    try:
        return np.linalg.cholesky(matrix)  # type: ignore[return-value]
    except Exception:
        return np.empty((0, 0))


@inline
def _substitute(factor: Floats, values: Floats) -> None:
    for i in range(len(values)):
        values[i] = (values[i] - dot(values[:i], factor[i])) / factor[i, i]
    for i in range(len(values) - 1, -1, -1):
        values[i] /= factor[i, i]
        add_multiple(values[:i], -values[i], factor[i])


@allocating
def _woodbury(columns: Floats, factor: Floats, ridge: float, values: Floats) -> None:
    """Solve through the rows' cross-products. A second round wins back the digits that a small ridge cancels."""
    right, fitted = values.copy(), np.zeros(len(factor))
    for i in range(len(values)):
        values[i] = 0.0
    for _ in range(2):
        rests, pulled = np.empty(len(values)), np.zeros(len(factor))
        for i in range(len(values)):
            rests[i] = right[i] - dot(fitted, columns[i]) - ridge * values[i]
            add_multiple(pulled, rests[i], columns[i])
        _substitute(factor, pulled)
        for i in range(len(values)):
            step = (rests[i] - dot(pulled, columns[i])) / ridge
            values[i] += step
            add_multiple(fitted, step, columns[i])
