"""The models to search: which terms are free, in which order, and their cross-products.

Terms with an `inclusion` of 1 are partialled out beforehand, so the kernels never see them. The others are sorted
widest first, and the simple ones, of one column and with no heredity, come last. Everything is on the correlation
scale, and a vector of coefficients u ends in -1 for the response, so that the residuals are -Xu.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import logit

from modelavg.arrays import Bools, Floats, Ints
from modelavg.caching import cached_property
from modelavg.design.algebra import dependent_columns
from modelavg.design.design import Design, Directions
from modelavg.errors import InputError, pointer_to, quote, unknown_name
from modelavg.methods.bma.gram import Gram, lazy_gram, whole_gram
from modelavg.methods.bma.scoring import ONE_COLUMN, ONE_COUNTED_TERM, ONE_TERM

MOST_WHOLE_COLUMNS = 3_000
_POINTER = pointer_to("methods", "bma", "inclusion")


class Terms(NamedTuple):
    """The free terms, for the kernels."""

    bounds: Ints  # (T + 1,) of their columns
    tallies: Ints
    log_odds: Floats  # of a term's own prior probability, else 0
    rules: Ints  # (·, 3) child and parents, listed under each of the three
    rule_bounds: Ints  # (T + 1,)
    weak: bool
    first_single: int  # the first term of one column
    first_simple: int


class Combinations(NamedTuple):
    """Given a model, each is `offsets + loadings @ u`, with variance from u plus spread·`forced` + noise·`fixed`."""

    offsets: Floats
    loadings: Floats  # (m, K + 1)
    forced: Floats
    fixed: Floats


class Space:
    def __init__(self, design: Design, inclusion: Mapping[str, float]) -> None:
        self.design = design
        self.probabilities = _own_probabilities(design, inclusion)
        self.forced = self.probabilities == 1
        self.forced_columns = design.columns_of(self.forced)
        self.counted_total = int(np.isnan(self.probabilities).sum())
        rules, barred = _reduced_rules(design, self.forced, self.probabilities == 0)
        widths = design.widths
        tied = np.zeros(len(widths), dtype=np.bool_)
        tied[rules] = True
        order = np.lexsort((~tied, -widths))
        self.term_order = order[~(self.forced | barred)[order]]
        rank = np.full(len(widths), len(widths))
        rank[self.term_order] = np.arange(len(self.term_order))
        self.rules = rank[rules]
        self.widths = widths[self.term_order]
        self.column_order = np.argsort(rank[design.term_of_column], kind="stable")[: self.widths.sum()]
        self.first_simple = int(np.count_nonzero(((widths > 1) | tied)[self.term_order]))
        self._check_forced()

    @property
    def term_count(self) -> int:
        return len(self.term_order)

    @property
    def column_count(self) -> int:
        return len(self.column_order)

    @property
    def most_columns(self) -> int:
        """Of the free ones, in one model."""
        return min(self.design.dof - 3 - len(self.forced_columns), self.column_count)

    @cached_property
    def term_of_column(self) -> Ints:
        return np.arange(self.term_count).repeat(self.widths)

    @cached_property
    def counted(self) -> Bools:
        """Which free terms the model prior counts."""
        return np.asarray(np.isnan(self.probabilities[self.term_order]))

    @cached_property
    def base_tally(self) -> int:
        return len(self.forced_columns) * ONE_COLUMN + int(self.forced.sum()) * ONE_TERM

    @cached_property
    def terms(self) -> Terms:
        members = self.rules.ravel()
        listing = np.argsort(members, kind="stable")
        return Terms(
            bounds=np.append(0, np.cumsum(self.widths)),
            tallies=self.widths * ONE_COLUMN + ONE_TERM + self.counted * ONE_COUNTED_TERM,
            log_odds=np.where(self.counted, 0.0, logit(self.probabilities[self.term_order])),
            rules=self.rules[listing // 3],
            rule_bounds=np.searchsorted(members[listing], np.arange(self.term_count + 1)),
            weak=self.design.heredity == "weak",
            first_single=int(np.count_nonzero(self.widths > 1)),
            first_simple=self.first_simple,
        )

    @property
    def is_whole(self) -> bool:
        return self.design.column_count <= max(self.design.dof, MOST_WHOLE_COLUMNS)

    def gram(self) -> Gram:
        """For one thread."""
        return whole_gram(self.matrix) if self.is_whole else lazy_gram(*self._lazy_parts)

    @cached_property
    def matrix(self) -> Floats:
        """(K + 1, K + 1)."""
        if not self.is_whole:
            return self.scaled_columns @ self.scaled_columns.T
        matrix = self.design.correlations.take(self._searched, axis=0).take(self._searched, axis=1)
        if len(self.forced_columns):
            matrix -= self._projections.T @ self._projections
        return matrix

    @cached_property
    def scaled_columns(self) -> Floats:
        """(K + 1, n) with the forced columns partialled out."""
        columns = self._scaled(self._searched)
        if len(self.forced_columns):
            columns -= self._projections.T @ self._forced_basis[1]
        return columns

    def block(self, rows: Ints, columns: Ints) -> Floats:
        """Of `matrix`, which need not be formed."""
        if self.is_whole:
            return self.matrix.take(rows, axis=0).take(columns, axis=1)
        return np.asarray(self.scaled_columns[rows] @ self.scaled_columns[columns].T)

    def entries(self, rows: Ints, columns: Ints) -> Floats:
        """Of `matrix`, one for each pair of a row and a column."""
        if self.is_whole:
            return np.asarray(self.matrix[rows, columns])
        scaled = self.scaled_columns
        return np.array([scaled[row] @ scaled[column] for row, column in zip(rows, columns, strict=True)])

    def combinations(self, directions: Directions) -> Combinations:
        return self._combinations(directions.offsets, directions.loadings, directions.leverages)

    @cached_property
    def forced_combinations(self) -> Combinations:
        """The coefficients of the forced columns."""
        picks = np.equal.outer(self.forced_columns, np.arange(self.design.column_count)) * 1.0
        return self._combinations(np.zeros(len(picks)), picks, np.zeros(len(picks)))

    def _combinations(self, offsets: Floats, on_slopes: Floats, leverages: Floats) -> Combinations:
        design = self.design
        scaled = on_slopes * design.units
        loadings = np.zeros((len(scaled), self.column_count + 1))
        loadings[:, :-1] = scaled[:, self.column_order]
        forced = np.zeros(len(scaled))
        if len(self.forced_columns):
            whitened = solve_triangular(self._forced_basis[0], scaled[:, self.forced_columns].T, lower=True).T
            loadings -= whitened @ self._projections
            forced = np.vecdot(whitened, whitened)
        return Combinations(offsets, loadings, forced, leverages * design.tss)

    def impossible_terms(self) -> list[str]:
        """The free terms that make any model singular or too large. Only wide data can have them."""
        if not self.design.is_wide:
            return []
        bounds, names = self.terms.bounds, []
        for term in range(self.terms.first_single):
            own = self._scaled(self.column_order[bounds[term] : bounds[term + 1]][: self.most_columns + 1])
            if len(own) > self.most_columns or dependent_columns(own @ own.T):
                names.append(self.design.term_names[self.term_order[term]])
        return names

    def by_term(self, free: Floats, forced: float) -> Floats:
        """Spread values for the free terms over all the design's."""
        values = np.where(self.forced, forced, 0.0)
        values[self.term_order] = free
        return values

    @cached_property
    def _searched(self) -> Ints:
        return np.append(self.column_order, self.design.column_count)

    @cached_property
    def _lazy_parts(self) -> tuple[Floats, Floats, Floats]:
        columns = self.scaled_columns
        return columns, np.vecdot(columns, columns), columns @ columns[-1]

    @cached_property
    def _forced_basis(self) -> tuple[Floats, Floats]:
        """The Cholesky factor of the forced columns' correlations, and orthonormal rows that span them."""
        basis, triangle = np.linalg.qr(self._scaled(self.forced_columns).T)
        return triangle.T, basis.T

    @cached_property
    def _projections(self) -> Floats:
        projections: Floats = self._forced_basis[1] @ self.design.partialled / self.design.norms
        return projections.take(self._searched, axis=1)

    def _scaled(self, columns: Ints) -> Floats:
        scaled = self.design.partialled.T.take(columns, axis=0)
        scaled /= self.design.norms[columns, None]
        return scaled

    def _check_forced(self) -> None:
        if self.most_columns < 0:
            message = (
                f"The terms with an `inclusion` of 1 have {len(self.forced_columns):,} columns, but "
                f"{self.design.row_count:,} rows allow only {self.design.dof - 3:,} in a model. Force fewer."
            )
            raise InputError("too_few_rows", message, _POINTER)
        if self.design.is_wide and len(self.forced_columns):
            triangle = self._forced_basis[0]
            if dependent_columns(triangle @ triangle.T):
                raise InputError(
                    "collinear", "The terms with an `inclusion` of 1 are collinear. Force fewer.", _POINTER
                )


def _own_probabilities(design: Design, inclusion: Mapping[str, float]) -> Floats:
    """NaN for the terms that have none."""
    known = set(design.term_names)
    for name in inclusion:
        if name not in known:
            raise unknown_name("term", name, known, _POINTER + pointer_to(name))
    return np.array([inclusion.get(name, np.nan) for name in design.term_names], dtype=np.float64)


def _reduced_rules(design: Design, forced: Bools, excluded: Bools) -> tuple[Ints, Bools]:
    """Return the heredity rules among the free terms, and the terms that can never enter."""
    rules, barred = [], excluded.copy()
    enough = any if design.heredity == "weak" else all
    for child, *parents in design.heredity_rules.tolist():
        if excluded[child] or enough(forced[parents]):
            continue
        if forced[child]:
            message = (
                f"{quote(design.term_names[child])} has an `inclusion` of 1, so by heredity the terms that it is made "
                'of need one too. Give it to them, or send "heredity": "none".'
            )
            raise InputError("conflicting_roles", message, _POINTER)
        if enough(~excluded[parents]):
            free = [parent for parent in parents if not forced[parent] and not excluded[parent]]
            rules.append((child, free[0], free[-1]))
        else:
            barred[child] = True
    return np.array(rules, dtype=np.int64).reshape(-1, 3), barred
