"""Each fold's training problem, partialled and scaled on its own, and its test errors along a path.

The P columns here are the root of the weights, which is the intercept, then the `always` columns, the candidates and
the response, all less the fixed effects.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from modelavg.arrays import Floats, Ints
from modelavg.compiled import kernel, routine
from modelavg.design.algebra import SINGULAR, column_norms, cross_product
from modelavg.design.design import Design
from modelavg.methods.lasso.problems import Gram, Problem, from_rows
from modelavg.methods.vectors import dot
from modelavg.threads import map_on_cores

_FEWEST_DIGITS_LEFT = 1e-7
_CONSTANT = 1e-11
_CELLS_PER_COPY = 500_000


class Fold(NamedTuple):
    problem: Problem
    test_errors: Callable[[Floats], Floats]
    """Turns (L, K) solutions into weighted sums of squared errors on the held-out rows."""


class Folding:
    def __init__(self, design: Design, assigned: Ints) -> None:
        self.fixed = 1 + design.always_count
        self.bounds = [0, *np.bincount(assigned).cumsum().tolist()]
        self.columns = _sorted_columns(design, np.argsort(assigned.astype(np.int16), kind="stable"))
        self.weights = np.bincount(assigned, design.weights).astype(np.float64)
        self.norms = design.within_norms
        self.total = None if design.column_count > design.dof else _total_products(design)

    def fold(self, index: int) -> Fold:
        """Subtracting a fold's cross-products is quickest, unless that fold holds nearly all of some column."""
        start, stop = self.bounds[index : index + 2]
        test = self.columns[:, start:stop]
        if self.total is not None:
            held = test @ test.T
            gram, products, tested, is_precise = _subtract(self.total, held, self.fixed)
            if is_precise:
                return Fold(Gram(gram, products), lambda solutions: _errors_from_products(tested, solutions))
        return self._from_rows(np.hstack([self.columns[:, :start], self.columns[:, stop:]]), test)

    def _from_rows(self, train: Floats, test: Floats) -> Fold:
        weight, always = float(train[0] @ train[0]), self.fixed - 1
        means = (train[1:] @ train[0] / weight)[:, None]
        train, test = train[1:] - means * train[0], test[1:] - means * test[0]
        spreads = column_norms(train.T)
        spreads[spreads <= _CONSTANT * self.norms] = np.inf
        norms = spreads[always:]
        if always:
            scaled = spreads[:always, None]
            slopes = train[always:] @ np.linalg.pinv(train[:always] / scaled, rtol=math.sqrt(SINGULAR)) / scaled.T
            train, test = train[always:] - slopes @ train[:always], test[always:] - slopes @ test[:always]
            norms = column_norms(train.T)
        scales = np.divide(1, norms, out=np.zeros_like(norms), where=norms > math.sqrt(SINGULAR) * spreads[always:])
        train[:-1] *= scales[:-1, None]
        test[:-1] *= math.sqrt(weight) * scales[:-1, None]
        problem = from_rows(train[:-1], train[-1] / math.sqrt(weight))
        return Fold(problem, lambda solutions: column_norms((test[-1] - solutions @ test[:-1]).T) ** 2)


def _sorted_columns(design: Design, order: Ints) -> Floats:
    """(P, n), with each fold's rows together."""
    within, columns = design.within.T, np.empty((1 + design.within.shape[1], design.row_count))
    columns[0] = 1 if design.weights is None else np.sqrt(design.weights[order])
    step = math.ceil(_CELLS_PER_COPY / design.row_count)

    def copy(first: int) -> None:
        within[first : first + step].take(order, axis=1, out=columns[1 + first : 1 + first + step], mode="clip")

    map_on_cores(copy, range(0, len(within), step))
    return columns


def _total_products(design: Design) -> Floats:
    total = np.zeros((1 + design.within.shape[1],) * 2)
    total[0, 0] = design.row_count
    if design.always_count:
        total[1:, 1:] = cross_product(design.within)
    else:
        total[1:, 1:] = design.correlations * design.norms * design.norms[:, None]
    return total


@kernel
def _errors_from_products(tested: Floats, solutions: Floats) -> Floats:
    """With u = (β, -1), the squared errors sum to u'·`tested`·u."""
    count, errors = solutions.shape[1], np.empty(len(solutions))
    fitted = solutions @ tested[:count]
    for step in range(len(solutions)):
        errors[step] = dot(solutions[step], fitted[step]) - 2 * fitted[step, count] + tested[count, count]
    return errors


@kernel
def _subtract(total: Floats, held: Floats, fixed: int) -> tuple[Floats, Floats, Floats, bool]:
    """Return a fold's G and c, the test rows' cross-products in the same coding, and whether they kept their digits.

    The first `fixed` columns are partialled out by their coefficients in the training rows. `held` is overwritten.
    """
    count = len(total) - fixed - 1
    train, scales = np.empty(total.shape), np.empty(count + 1)
    gram, products, tested = np.empty((count, count)), np.empty(count), np.empty((count + 1, count + 1))
    for i in range(len(total)):
        for j in range(len(total)):
            train[i, j] = total[i, j] - held[i, j]
    for pivot in range(len(total)):
        if not train[pivot, pivot] > _FEWEST_DIGITS_LEFT * total[pivot, pivot]:
            return gram, products, tested, False
        if pivot < fixed:
            _partial_out(train, held, pivot)
    weight = total[0, 0] - held[0, 0]
    for i in range(count):
        scales[i] = math.sqrt(weight / train[fixed + i, fixed + i])
    scales[count] = 1.0
    for i in range(count + 1):
        _scale(held[fixed + i, fixed:], scales[i], scales, tested[i])
        _scale(train[fixed + i, fixed:], scales[i] / weight, scales, gram[i] if i < count else products)
    return gram, products, tested, True


@routine
def _partial_out(train: Floats, held: Floats, pivot: int) -> None:
    rest, inverse = pivot + 1, 1 / train[pivot, pivot]
    train_pivot, held_pivot = train[pivot, rest:], held[pivot, rest:]
    for i in range(len(train_pivot)):
        slope = train_pivot[i] * inverse
        back = (held_pivot[i] - slope * held[pivot, pivot]) * inverse
        train_row, held_row = train[rest + i, rest:], held[rest + i, rest:]
        for j in range(len(train_row)):
            train_row[j] -= slope * train_pivot[j]
            held_row[j] -= slope * held_pivot[j] + back * train_pivot[j]


@routine
def _scale(row: Floats, factor: float, scales: Floats, scaled: Floats) -> None:
    for j in range(len(scaled)):
        scaled[j] = row[j] * factor * scales[j]
