"""A penalised regression on standardised columns: minimise β'Gβ/2 - c'β plus the penalty.

G holds the columns' correlations and c their covariances with the response. Tall data is reduced to those. Wide data
keeps its rows, and forms only the blocks of G that are asked for.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from modelavg.arrays import Floats, Ints
from modelavg.caching import cached_property
from modelavg.design.algebra import cross_product

_NULL = 1e-13


@dataclass(frozen=True)
class Gram:
    matrix: Floats  # (K, K)
    products: Floats  # (K,)

    def block(self, columns: Ints) -> Floats:
        return self.matrix.take(columns, axis=0).take(columns, axis=1)

    def ridge_path(self, penalties: Floats) -> Floats:
        return _solve_for_shifts(self.matrix, penalties, self.products)

    def scaled(self, factors: Floats) -> Self:
        """Multiply each column by its factor."""
        return type(self)(self.matrix * factors * factors[:, None], self.products * factors)


@dataclass(frozen=True)
class Rows:
    columns: Floats  # (K, n), so that G is its product with its transpose
    response: Floats  # (n,)

    @cached_property
    def products(self) -> Floats:
        return self.columns @ self.response

    def block(self, columns: Ints) -> Floats:
        chosen = self.columns[columns]
        return chosen @ chosen.T

    def gradients(self, columns: Ints, values: Floats) -> Floats:
        """c - Gβ, for each row of coefficients of the listed columns."""
        return (self.response - values @ self.columns[columns]) @ self.columns.T

    def ridge_path(self, penalties: Floats) -> Floats:
        return _solve_for_shifts(self.columns.T @ self.columns, penalties, self.response) @ self.columns.T

    def scaled(self, factors: Floats) -> Self:
        return type(self)(self.columns * factors[:, None], self.response)


Problem = Gram | Rows


def from_rows(columns: Floats, response: Floats) -> Problem:
    """Take the smaller form. The (K, n) columns have length 1, and the response is divided by the root of n."""
    if len(columns) > len(response):
        return Rows(columns, response)
    return Gram(cross_product(columns.T), columns @ response)


def _solve_for_shifts(matrix: Floats, shifts: Floats, right: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    kept = values > _NULL * values[-1]
    solutions: Floats = (right @ vectors[:, kept] / (values[kept] + shifts[:, None])) @ vectors[:, kept].T
    return solutions
