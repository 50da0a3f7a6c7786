"""The rows, terms and cross-products that every method shares.

There are n rows, A `always` columns, K candidate columns and T candidate terms. Z is the intercept, the fixed effects
and the `always` columns. Matrices are column-major, and the response is their last column.
"""

from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import qr, solve_triangular

from modelavg.arrays import Bools, Floats, Ints
from modelavg.caching import cached_property
from modelavg.design.algebra import PERFECT_FIT, column_norms, cross_product
from modelavg.design.effects import FixedEffects
from modelavg.design.spec import Heredity
from modelavg.design.terms import INTERCEPT, CodedColumn, Term
from modelavg.tables.table import Table


class Directions(NamedTuple):
    """m linear combinations of the coefficients, each equal to `offsets + loadings @ slopes`.

    That holds for every method, since each fits Z by least squares to what its slopes leave of the response. Given the
    slopes, a combination has variance σ²·`leverages`.
    """

    weights: Floats  # (m, 1 + A + K), on the intercept, the always columns and the candidates
    offsets: Floats  # (m,)
    loadings: Floats  # (m, K)
    leverages: Floats  # (m,)

    def at(self, slopes: Floats) -> Floats:
        return self.offsets + self.loadings @ slopes


class _Partialling(NamedTuple):
    residuals: Floats  # (n, K + 1)
    coefficients: Floats  # (A, K + 1)
    triangle: Floats  # (A, A), R of the always columns' QR decomposition


@dataclass(frozen=True, eq=False)
class Design:
    table: Table
    response: str
    rows: Ints
    """(n,) positions in the table."""
    always_terms: tuple[Term, ...]
    terms: tuple[Term, ...]
    centred: Floats
    """(n, A + K + 1) columns less their weighted means."""
    means: Floats
    weights: Floats | None
    """(n,) with mean 1."""
    effects: FixedEffects | None
    clusters: Ints | None
    """(n,) numbered from 0 with no gaps."""
    heredity: Heredity

    @property
    def row_count(self) -> int:
        return len(self.rows)

    @cached_property
    def column_count(self) -> int:
        """K."""
        return int(self.bounds[-1])

    @cached_property
    def always_count(self) -> int:
        """A."""
        return sum(len(term.columns) for term in self.always_terms)

    @property
    def effective_rows(self) -> int:
        """N: the rows, less the degrees of freedom that fixed effects take beyond the intercept."""
        return self.row_count - (self.effects.rank - 1 if self.effects else 0)

    @cached_property
    def dof(self) -> int:
        """n - rank(Z)."""
        return self.effective_rows - 1 - self.always_count

    @property
    def is_wide(self) -> bool:
        return self.column_count > self.dof - 3

    @cached_property
    def widths(self) -> Ints:
        """(T,) each term's number of columns."""
        return np.array([len(term.columns) for term in self.terms], dtype=np.int64)

    @cached_property
    def bounds(self) -> Ints:
        """(T + 1,): term t has the candidate columns from `bounds[t]` up to `bounds[t + 1]`."""
        return np.concatenate([[0], self.widths.cumsum()])

    @cached_property
    def term_of_column(self) -> Ints:
        return np.arange(len(self.terms)).repeat(self.widths)

    @cached_property
    def term_names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    def coded_columns(self) -> list[CodedColumn]:
        """The A + K columns."""
        return [column for term in self.always_terms + self.terms for column in term.columns]

    @cached_property
    def variable_names(self) -> list[str]:
        """The table's columns that the terms read."""
        return list(dict.fromkeys(piece.variable for column in self.coded_columns for piece in column.pieces))

    @cached_property
    def labels(self) -> list[tuple[str, str]]:
        """The name and the term of each reported coefficient: the intercept, `always` columns, then candidates.

        Fixed effects leave no intercept to report.
        """
        named = [(column.name, term.name) for term in self.always_terms + self.terms for column in term.columns]
        return named if self.effects else [(INTERCEPT, INTERCEPT), *named]

    @cached_property
    def heredity_rules(self) -> Ints:
        """(R, 3) rows of terms: an interaction and two parents, both of which it needs if strong, and one if weak.

        A parent that is not a candidate counts as present. An interaction that needs one term has it twice.
        """
        position = {name: index for index, name in enumerate(self.term_names)}
        rules = []
        for child, term in enumerate(self.terms if self.heredity != "none" else ()):
            parents = [position[name] for name in term.parents if name in position]
            if parents and (self.heredity == "strong" or len(parents) == len(term.parents)):
                rules.append((child, parents[0], parents[-1]))
        return np.array(rules, dtype=np.int64).reshape(-1, 3)

    @cached_property
    def within(self) -> Floats:
        """(n, A + K + 1) columns less the intercept and the fixed effects, times the root of the weights."""
        matrix = self.effects.absorb(self.centred, self.effect_estimates) if self.effects else self.centred
        return matrix if self.weights is None else matrix * np.sqrt(self.weights)[:, None]

    @cached_property
    def effect_estimates(self) -> Floats:
        return self.effects.estimate(self.centred) if self.effects else np.empty((0, self.centred.shape[1]))

    @cached_property
    def within_norms(self) -> Floats:
        return column_norms(self.within)

    @property
    def partialled(self) -> Floats:
        """(n, K + 1) weighted candidates and response with Z partialled out, in the data's units."""
        return self._partialling.residuals

    @cached_property
    def norms(self) -> Floats:
        """(K + 1,) lengths of the partialled columns. The last is the root of TSS."""
        return column_norms(self.partialled) if self.always_count else self.within_norms

    @property
    def tss(self) -> float:
        return float(self.norms[-1] ** 2)

    @cached_property
    def units(self) -> Floats:
        """(K,) factors that turn slopes on the correlation scale into the data's units."""
        return self.norms[-1:] / self.norms[:-1]

    @cached_property
    def correlations(self) -> Floats:
        """(K + 1, K + 1) of the partialled columns. Very wide data should do without it."""
        matrix = cross_product(self.partialled)
        matrix /= np.outer(self.norms, self.norms)
        np.fill_diagonal(matrix, 1)
        return matrix

    @cached_property
    def full_residual_share(self) -> float:
        """RSS/TSS of the model with every candidate, from its residuals. It needs K ≤ dof."""
        slopes = np.linalg.solve(self.correlations[:-1, :-1], self.correlations[-1, :-1]) * self.units
        residuals = self.residuals(slopes)
        return float(residuals @ residuals / self.tss)

    @property
    def fits_exactly(self) -> bool:
        return self.column_count < self.dof and self.full_residual_share <= PERFECT_FIT

    def columns_of(self, terms: Bools) -> Ints:
        """The positions among the candidate columns of the marked terms."""
        return np.flatnonzero(terms[self.term_of_column])

    def names_of(self, terms: Bools) -> list[str]:
        return list(compress(self.term_names, terms.tolist()))

    def residuals(self, slopes: Floats) -> Floats:
        """(n,) residuals, times the root of the weights."""
        residuals: Floats = self.partialled @ np.append(-slopes, 1)
        return residuals

    def coefficients(self, slopes: Floats) -> Floats:
        """Complete (K,) slopes to one value per label."""
        return np.concatenate([self.fixed_directions.at(slopes), slopes])

    @cached_property
    def fixed_directions(self) -> Directions:
        """The coefficients that come before the candidates' in `labels`."""
        weights = np.eye(1 + self.always_count, 1 + self.always_count + self.column_count)
        return self.directions(weights[1:] if self.effects else weights)

    def directions(self, weights: Floats, effect_labels: list[Ints] | None = None) -> Directions:
        """The intercept stands for the mean fixed effect or, given `effect_labels`, for those of each new row."""
        intercepts = weights[:, :1]
        expected, leverages = intercepts * self.means, intercepts[:, 0] ** 2 / self.row_count
        if self.effects and effect_labels:
            fitted, leverages = self.effects.locate(effect_labels, self.effect_estimates)
            expected = expected + fitted
        centred, offsets = weights[:, 1:] - expected[:, :-1], expected[:, -1]
        always, candidates = centred[:, : self.always_count], centred[:, self.always_count :]
        if self.always_count:
            _, coefficients, triangle = self._partialling
            explained = always @ coefficients
            offsets, candidates = offsets + explained[:, -1], candidates - explained[:, :-1]
            leverages = leverages + column_norms(solve_triangular(triangle, always.T, trans="T")) ** 2
        return Directions(weights, offsets, candidates, leverages)

    def keeping(self, columns: Bools) -> Self:
        """Keep the marked ones of the A + K columns. A term that is left with none goes."""
        marks = iter(columns.tolist())

        def trim(terms: tuple[Term, ...]) -> tuple[Term, ...]:
            trimmed = [term._replace(columns=tuple(c for c in term.columns if next(marks))) for term in terms]
            return tuple(term for term in trimmed if term.columns)

        kept = np.append(columns, True)
        always_terms, terms = trim(self.always_terms), trim(self.terms)
        centred = np.asfortranarray(self.centred[:, kept])
        return replace(self, always_terms=always_terms, terms=terms, centred=centred, means=self.means[kept])

    @cached_property
    def _partialling(self) -> _Partialling:
        always, rest = self.within[:, : self.always_count], self.within[:, self.always_count :]
        if not self.always_count:
            return _Partialling(rest, np.empty((0, rest.shape[1])), np.empty((0, 0)))
        basis, triangle = qr(always, mode="economic", check_finite=False)
        projections = basis.T @ rest
        fitted = (projections.T @ basis.T).T
        return _Partialling(np.subtract(rest, fitted, out=fitted), solve_triangular(triangle, projections), triangle)


def centre(matrix: Floats, weights: Floats | None) -> Floats:
    """Subtract the weighted means in place, and return them."""
    means: Floats = (np.ones(len(matrix)) if weights is None else weights) @ matrix / len(matrix)
    matrix -= means
    return means


def mean_one(weights: Floats) -> Floats:
    scaled: Floats = weights / weights.max()
    return scaled / float(scaled.mean())
