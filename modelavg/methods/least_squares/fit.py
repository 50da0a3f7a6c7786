"""The fit and its errors. Sandwiches are formed on an orthonormal basis, so near collinearity costs them no digits."""

import math
from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field
from scipy import special
from scipy.linalg import lapack, qr, solve_triangular

from modelavg.arrays import Bools, Floats
from modelavg.caching import cached_property
from modelavg.design.algebra import PERFECT_FIT, SINGULAR, column_norms, cross_product
from modelavg.design.design import Design, Directions
from modelavg.methods.base import Coefficient, coefficient_rows
from modelavg.methods.least_squares.jackknife import cluster_shifts
from modelavg.methods.least_squares.wald import Restate, hotelling_equivalent, ratios_by_term, student_equivalent

Errors = Literal["classical", "hc1", "clustered"]

_REFINED_FROM_VIF = 1e3
_NEGLIGIBLE = 1e-6


class TestedCoefficient(Coefficient):
    se: float | None
    t: float | None
    # Pydantic would not pass a dataclass's attribute docstrings on to its subclasses.
    p_value: Annotated[float | None, Field(description="Two-sided.")]
    lower: Annotated[float | None, Field(description="Of the 95% confidence interval.")]
    upper: float | None


class _Factor(NamedTuple):
    whitener: Floats  # (k, rank): turns the columns, scaled to length 1, into an orthonormal basis
    null_share: Floats  # (k,): how much of each coefficient the data leave open


class LeastSquares:
    """The regression on Z and the marked candidate terms. Each figure is computed when it is first asked for.

    Where the columns determine one another, the slopes are the shortest on the correlation scale, and the errors of
    whatever the data leave open are NaN.
    """

    def __init__(self, design: Design, terms: Bools, errors: Errors = "classical") -> None:
        self.design, self.terms, self.errors = design, terms, errors
        self.columns = design.columns_of(terms)

    @property
    def is_determined(self) -> bool:
        """Whether the slopes are unique."""
        return len(self.columns) <= self.design.dof and self._rank == len(self.columns)

    @property
    def dof(self) -> int:
        """Of the residuals."""
        return self.design.dof - self._rank

    @cached_property
    def cluster_count(self) -> int:
        return self.design.row_count if self.design.clusters is None else int(self.design.clusters.max()) + 1

    @property
    def interval_dof(self) -> int:
        return self.cluster_count - 1 if self.errors == "clustered" else self.dof

    @cached_property
    def slopes(self) -> Floats:
        """(K,) in the data's units, and zero outside the terms."""
        design, slopes = self.design, np.zeros(self.design.column_count)
        slopes[self.columns] = self._solve(self._correlations[-1, :-1] * design.norms[-1])
        if self.inflation.max(initial=0) > _REFINED_FROM_VIF:
            slopes[self.columns] += self._solve(design.residuals(slopes) @ self._matrix / self._norms)
        return slopes

    @cached_property
    def residuals(self) -> Floats:
        """(n,) times the root of the weights."""
        return self.design.residuals(self.slopes)

    @cached_property
    def rss(self) -> float:
        return max(float(self.residuals @ self.residuals), PERFECT_FIT * self.design.tss)

    @property
    def fits_exactly(self) -> bool:
        return self.rss <= PERFECT_FIT * self.design.tss

    @property
    def sigma(self) -> float:
        return math.sqrt(self.rss / self.dof) if self.dof > 0 else math.nan

    @cached_property
    def inflation(self) -> Floats:
        """(k,) diagonal of the inverse of the chosen columns' correlations."""
        return column_norms(self._factor.whitener.T) ** 2

    @property
    def label_inflation(self) -> Floats:
        """Each label's variance inflation factor. NaN for the intercept and outside the fit."""
        design, always = self.design, self.design.always_count
        variances = np.full(always + design.column_count, np.nan)
        variances[always + self.columns] = self.inflation / self._norms**2
        directions = design.directions(np.eye(always, 1 + len(variances), 1))
        variances[:always] = self._unit_variances(directions)
        return np.append([] if design.effects else [np.nan], variances * design.within_norms[:-1] ** 2)

    @cached_property
    def fitted_labels(self) -> Bools:
        """Which of `design.labels` are in the fit."""
        fixed = len(self.design.labels) - self.design.column_count
        return np.append(np.ones(fixed, dtype=np.bool_), self.terms[self.design.term_of_column])

    def standard_errors(self, directions: Directions) -> Floats:
        """(m,) with NaN where undefined. Robust errors take the intercept as the mean fixed effect."""
        if self._is_saturated:
            return np.full(len(directions.offsets), np.nan)
        loadings = directions.loadings[:, self.columns] / self._norms
        errors = self.sigma * np.sqrt(self._unit_variances(directions))
        if not self._is_classical:
            coordinates = np.hstack([self._fixed_coordinates(directions), loadings @ self._factor.whitener])
            errors = _unless_vanishing(column_norms((coordinates @ self._sandwich_root).T), errors)
        if not self.is_determined:
            spanned = loadings @ self._factor.whitener @ self._factor.whitener.T @ self._correlations[:-1, :-1]
            errors[column_norms((loadings - spanned).T) > 1e-4 * column_norms(loadings.T)] = np.nan
        return errors

    @cached_property
    def label_errors(self) -> Floats:
        """One per label, and NaN outside the fit."""
        errors = np.full(self.design.column_count, np.nan)
        if not self._is_saturated:
            errors[self.columns] = self._scaled_errors(self._slope_root) / self._norms
        return np.append(self.standard_errors(self.design.fixed_directions), errors)

    def rows(self) -> list[TestedCoefficient]:
        """One per label. Outside the fit the estimate is 0 and the rest is null."""
        return coefficient_rows(TestedCoefficient, self.design.labels, **self.figures())

    def figures(self, level: float = 0.95) -> dict[str, Floats]:
        """The numbers in `rows`, by field, with confidence intervals at this level."""
        estimates, errors = self.design.coefficients(self.slopes), self.label_errors
        ratios, margins = estimates / errors, special.stdtrit(self.interval_dof, (1 + level) / 2) * errors
        return {
            "estimate": estimates,
            "se": errors,
            "t": ratios,
            "p_value": self.p_values(ratios),
            "lower": estimates - margins,
            "upper": estimates + margins,
        }

    def p_values(self, ratios: Floats) -> Floats:
        two_sided: Floats = 2 * special.stdtr(self.interval_dof, -np.abs(ratios))
        return two_sided

    @cached_property
    def term_ratios(self) -> Floats:
        """(T,) t-ratios, NaN outside the fit. A wider term has the one that is as significant as its Wald test."""
        if self._is_saturated:
            return np.full(len(self.terms), np.nan)
        return self._ratios(self._slope_root, partial(student_equivalent, dof=self.interval_dof))

    @cached_property
    def jackknife_ratios(self) -> Floats:
        """(T,) normal deviates from leaving out each cluster. Unlike `term_ratios`, they hold with few clusters."""
        clusters, count = self.design.clusters, self.cluster_count
        if clusters is None or self._is_saturated or self.fits_exactly:
            return self.term_ratios
        coefficients = self.design.partialled[:, -1] @ self._basis
        shifts = cluster_shifts(self._basis, self._scores(clustered=True), coefficients, clusters)
        root = self._factor.whitener @ _root(shifts[:, -self._rank :] if self._rank else shifts[:, :0])
        ratios = self._ratios(root * math.sqrt((count - 1) / count), partial(hotelling_equivalent, clusters=count))
        for term in np.flatnonzero(self.terms & (self.design.widths == 1)).tolist():
            ratios[term] = math.copysign(hotelling_equivalent(ratios[term] ** 2, 1, count), ratios[term])
        return ratios

    @property
    def _rank(self) -> int:
        return int(self._factor.whitener.shape[1])

    @property
    def _is_saturated(self) -> bool:
        return len(self.columns) >= self.design.dof

    @property
    def _is_classical(self) -> bool:
        """The residuals of an exact fit are rounding error, and say nothing of the errors' pattern."""
        return self.errors == "classical" or self.fits_exactly

    @cached_property
    def _matrix(self) -> Floats:
        whole = len(self.columns) == self.design.column_count
        return self.design.partialled[:, :-1] if whole else self.design.partialled[:, self.columns]

    @cached_property
    def _norms(self) -> Floats:
        return self.design.norms[self.columns]

    @cached_property
    def _correlations(self) -> Floats:
        """(k + 1, k + 1), with the response last."""
        design, kept = self.design, np.append(self.columns, -1)
        if design.column_count <= design.dof:
            return design.correlations.take(kept, axis=0).take(kept, axis=1)
        return cross_product(design.partialled[:, kept] / design.norms[kept])

    @cached_property
    def _factor(self) -> _Factor:
        count = len(self.columns)
        if not count:
            return _Factor(np.empty((0, 0)), np.empty(0))
        triangle, failed = lapack.dpotrf(self._correlations[:-1, :-1])
        if not failed:
            inverse, _ = lapack.dtrtri(triangle)
            if column_norms(inverse.T).max() ** 2 < 2 / SINGULAR:
                return _Factor(inverse, np.zeros(count))
        values, vectors = np.linalg.eigh(self._correlations[:-1, :-1])
        kept = values > SINGULAR
        return _Factor(vectors[:, kept] / np.sqrt(values[kept]), column_norms(vectors[:, ~kept].T))

    def _solve(self, products: Floats) -> Floats:
        whitener = self._factor.whitener
        slopes: Floats = whitener @ (products @ whitener) / self._norms
        return slopes

    def _unit_variances(self, directions: Directions) -> Floats:
        coordinates = directions.loadings[:, self.columns] / self._norms @ self._factor.whitener
        return directions.leverages + column_norms(coordinates.T) ** 2

    @cached_property
    def _always_qr(self) -> tuple[Floats, Floats]:
        basis, triangle = qr(self.design.within[:, : self.design.always_count], mode="economic", check_finite=False)
        return basis, triangle

    @cached_property
    def _basis(self) -> Floats:
        """(n, 1 + A + rank) orthonormal columns: the intercept, the `always` columns, then the terms."""
        design, first = self.design, 1 + self.design.always_count
        basis = np.empty((design.row_count, first + self._rank), order="F")
        basis[:, 0] = np.sqrt((1 if design.weights is None else design.weights) / design.row_count)
        basis[:, 1:first] = self._always_qr[0]
        np.matmul((self._factor.whitener / self._norms[:, None]).T, self._matrix.T, out=basis[:, first:].T)
        return basis

    def _fixed_coordinates(self, directions: Directions) -> Floats:
        design, intercepts = self.design, directions.weights[:, :1]
        always = directions.weights[:, 1 : 1 + design.always_count] - intercepts * design.means[: design.always_count]
        rotated = solve_triangular(self._always_qr[1], always.T, trans="T").T
        return np.hstack([intercepts / math.sqrt(design.row_count), rotated])

    def _scores(self, *, clustered: bool) -> Floats:
        clusters = self.design.clusters
        if clusters is None or not clustered:
            return self._basis * self.residuals[:, None]
        return np.column_stack([np.bincount(clusters, column * self.residuals) for column in self._basis.T])

    @cached_property
    def _sandwich_root(self) -> Floats:
        """A root of the covariance of the coefficients of `_basis`."""
        scores = self._scores(clustered=self.errors == "clustered")
        if len(scores) < 2:
            return np.full((scores.shape[1], 1), np.nan)
        return _root(scores) * math.sqrt(len(scores) / (len(scores) - 1) * (self.design.row_count - 1) / self.dof)

    @cached_property
    def _slope_root(self) -> Floats:
        """A root of the covariance of the slopes of the chosen columns, scaled to length 1."""
        whitener = self._factor.whitener
        if self._is_classical:
            return self.sigma * whitener
        return whitener @ self._sandwich_root[1 + self.design.always_count :]

    def _scaled_errors(self, root: Floats) -> Floats:
        errors = _unless_vanishing(column_norms(root.T), self.sigma * np.sqrt(self.inflation))
        return np.where(self._factor.null_share > _NEGLIGIBLE, np.nan, errors)

    def _ratios(self, root: Floats, restate: Restate) -> Floats:
        bounds = np.append(0, np.cumsum(self.design.widths[self.terms]))
        estimates, ratios = self.slopes[self.columns] * self._norms, np.full(len(self.terms), np.nan)
        ratios[self.terms] = ratios_by_term(estimates, self._scaled_errors(root), root, bounds, restate)
        return ratios


def _root(scores: Floats) -> Floats:
    """Return R, with no more columns than rows, such that RR' = S'S."""
    if len(scores) <= scores.shape[1]:
        return scores.T
    values, vectors = np.linalg.eigh(cross_product(scores))
    root: Floats = vectors * np.sqrt(np.where(values > 1e-15 * values.max(initial=0), values, 0))
    return root


def _unless_vanishing(robust: Floats, classical: Floats) -> Floats:
    """A sandwich is zero, and means nothing, where the fit leaves no residual variation between clusters."""
    return np.where(robust >= _NEGLIGIBLE * classical, robust, np.nan)
