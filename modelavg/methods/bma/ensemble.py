"""A few models, each solved in full."""

from typing import Self

import numpy as np

from modelavg.arrays import Bits, Bools, Floats, Ints
from modelavg.caching import cached_property
from modelavg.methods.bma.marginals import Marginals
from modelavg.methods.bma.pool import unpacked
from modelavg.methods.bma.priors import Priors
from modelavg.methods.bma.scoring import moments_of, new_models
from modelavg.methods.bma.solving import solve_models
from modelavg.methods.bma.space import Combinations

_MOST_WORK = 3e9
_FEWEST_MODELS = 32


class Ensemble:
    """Free columns are on the correlation scale, and combinations in the data's units."""

    def __init__(self, priors: Priors, bits: Bits, weights: Floats, combinations: Combinations) -> None:
        space, count = priors.space, len(bits)
        self.space, self.weights, self.combinations = space, weights, combinations
        self.included = unpacked(bits, space.term_count)
        by_column = self.included.take(space.term_of_column, axis=1)
        self.sizes: Ints = self.included @ space.widths
        self.solutions = solve_models(space.gram(), by_column, self.sizes, combinations.loadings)
        self.owners = self.solutions.owners
        models = new_models(count)._replace(shares=self.solutions.shares)
        models.tallies[:], models.offsets[:] = self.sizes + len(space.forced_columns), 0
        moments = np.empty((4, count))
        moments_of(priors.scorer(), models, moments)
        self.shrinkage, self.spread, self.noise = moments[0], moments[2], moments[3]
        self._shrinkage_variance = np.maximum(moments[1] - moments[0] ** 2, 0) * (priors.g is None)

    @classmethod
    def thinned(cls, priors: Priors, bits: Bits, weights: Floats, combinations: Combinations, most: int) -> Self:
        """Keep at most that many models, and fewer if they are very large, by systematic resampling."""
        columns = (
            int(np.bitwise_count(bits).sum()) / len(bits) * priors.space.column_count / max(priors.space.term_count, 1)
        )
        most = min(most, max(int(_MOST_WORK / (columns + 1) ** 3), _FEWEST_MODELS))
        if len(bits) <= most:
            return cls(priors, bits, weights, combinations)
        drawn, counts = np.unique(
            np.searchsorted(np.cumsum(weights), (np.arange(most) + 0.5) / most), return_counts=True
        )
        return cls(priors, bits[drawn], counts / most, combinations)

    @cached_property
    def column_means(self) -> Floats:
        """One per entry of `solutions.columns`."""
        return np.asarray(self.solutions.slopes * self.shrinkage[self.owners])

    @cached_property
    def means(self) -> Floats:
        """(combinations, models)."""
        return np.asarray(self.solutions.values * self.shrinkage + self.combinations.offsets[:, None])

    @cached_property
    def variances(self) -> Floats:
        """(combinations, models)."""
        solutions, combinations = self.solutions, self.combinations
        variances = (solutions.variances + combinations.forced[:, None]) * self.spread
        variances += solutions.values**2 * self._shrinkage_variance + combinations.fixed[:, None] * self.noise
        return np.asarray(variances)

    def marginals(self) -> Marginals:
        """Of the combinations."""
        zeros = (self.variances == 0) @ self.weights
        return Marginals(self.weights, self.means, np.sqrt(self.variances), zeros, self.space.design.dof)

    def column_marginals(self, columns: Ints, pips: Floats, moments: Floats) -> Marginals:
        """Of free columns. Their moments given inclusion stand in if no model here includes one."""
        solutions = self.solutions
        rows = np.full(self.space.column_count, len(columns))
        rows[columns] = np.arange(len(columns))
        variances = (
            solutions.inverses * self.spread[self.owners] + solutions.slopes**2 * self._shrinkage_variance[self.owners]
        )
        parts = np.zeros((2, len(columns) + 1, len(self.weights) + 1))
        places = rows[solutions.columns] * parts.shape[2] + self.owners
        parts[0].ravel()[places], parts[1].ravel()[places] = self.column_means, np.sqrt(variances)
        parts[:, :-1, -1] = moments
        # With g = 0, a model has the term and still puts its coefficient at zero.
        zeros = 1 - pips * (1 if variances.all() else np.nan_to_num(self._shares(variances > 0)[columns], nan=1))
        return Marginals(np.append(self.weights, 1e-30), parts[0, :-1], parts[1, :-1], zeros, self.space.design.dof)

    def positive_shares(self) -> Floats:
        return self._shares(self.column_means > 0)

    def _shares(self, marked: Bools) -> Floats:
        """Per free column, the weight of the marked entries among those of the models that include it."""
        columns, weights, count = self.solutions.columns, self.weights[self.owners], self.space.column_count
        including, chosen = (np.bincount(columns, w, count) for w in (weights, weights * marked))
        return np.asarray(chosen / np.where(including > 0, including, np.nan))
