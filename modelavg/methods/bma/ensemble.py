"""A few models, each solved in full."""

import math
from typing import Self

import numpy as np

from modelavg.arrays import Bits, Floats, Ints
from modelavg.caching import cached_property
from modelavg.compiled import kernel
from modelavg.methods.bma.marginals import Marginals
from modelavg.methods.bma.pool import unpacked
from modelavg.methods.bma.priors import Priors
from modelavg.methods.bma.scoring import FIXED, Models, Scorer, moments, score
from modelavg.methods.bma.solving import Solutions, solve_models
from modelavg.methods.bma.space import Combinations

_MOST_WORK = 3e9
_FEWEST_MODELS = 32


class Ensemble:
    """`solutions` holds posterior means and variances: free columns' on the correlation scale, others in data units."""

    def __init__(self, priors: Priors, bits: Bits, weights: Floats, combinations: Combinations) -> None:
        space = self.space = priors.space
        self.weights, self.combinations = weights, combinations
        included = unpacked(bits, space.term_count)
        self.sizes: Ints = included @ space.widths
        self.solutions = solve_models(space, included, self.sizes, combinations.loadings)
        models = Models(self.sizes + len(space.forced_columns), self.solutions.shares, *np.zeros((4, len(bits))))
        _shrink(priors.scorer(), models, self.solutions, combinations)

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

    def marginals(self) -> Marginals:
        """Of the combinations."""
        means, variances = self.solutions.values, self.solutions.variances
        zeros = (variances == 0) @ self.weights
        return Marginals(self.weights, means, np.sqrt(variances), zeros, self.space.design.dof)

    def column_marginals(self, columns: Ints, pips: Floats, moments: Floats) -> Marginals:
        """Of free columns. Their moments given inclusion stand in if no model here includes one."""
        rows = np.full(self.space.column_count, -1)
        rows[columns] = np.arange(len(columns))
        parts = np.zeros((2, len(columns), len(self.weights) + 1))
        parts[:, :, -1] = moments
        _lay_out(self.solutions, rows, parts)
        # With g = 0, a model has the term and still puts its coefficient at zero.
        zeros = 1 - pips * np.fmin(self._shares[1, columns], 1)
        return Marginals(np.append(self.weights, 1e-30), parts[0], parts[1], zeros, self.space.design.dof)

    def positive_shares(self) -> Floats:
        return np.asarray(self._shares[0])

    @cached_property
    def _shares(self) -> Floats:
        shares = np.zeros((3, self.space.column_count))
        _weigh_columns(self.solutions, self.weights, shares)
        return shares


@kernel
def _shrink(scorer: Scorer, models: Models, solutions: Solutions, combinations: Combinations) -> None:
    """Turn the least-squares figures into each model's posterior means and variances, in place."""
    score(scorer, models, 0, len(models.shares))
    owners, _, slopes, inverses, _, values, variances = solutions
    at = 0
    for model in range(len(models.shares)):
        shrinkage, square, spread, noise = moments(scorer, models, model)
        doubt = 0.0 if scorer.kind == FIXED else max(square - shrinkage * shrinkage, 0.0)
        while at < len(owners) and owners[at] == model:
            slopes[at], inverses[at] = shrinkage * slopes[at], spread * inverses[at] + doubt * slopes[at] ** 2
            at += 1
        for row in range(len(values)):
            value, unshrunk = values[row, model], variances[row, model] + combinations.forced[row]
            values[row, model] = combinations.offsets[row] + shrinkage * value
            variances[row, model] = spread * unshrunk + doubt * value * value + noise * combinations.fixed[row]


@kernel
def _lay_out(solutions: Solutions, rows: Ints, parts: Floats) -> None:
    """Put the means and the deviations of each column that has a row under their models."""
    for at in range(len(solutions.owners)):
        row, model = rows[solutions.columns[at]], solutions.owners[at]
        if row >= 0:
            parts[0, row, model], parts[1, row, model] = solutions.slopes[at], math.sqrt(solutions.inverses[at])


@kernel
def _weigh_columns(solutions: Solutions, weights: Floats, shares: Floats) -> None:
    """Among the models with each column: the share with a positive mean, that with any spread, and their weight."""
    for at in range(len(solutions.owners)):
        column, weight = solutions.columns[at], weights[solutions.owners[at]]
        shares[0, column] += weight if solutions.slopes[at] > 0 else 0.0
        shares[1, column] += weight if solutions.inverses[at] > 0 else 0.0
        shares[2, column] += weight
    for column in range(shares.shape[1]):
        shares[0, column] /= shares[2, column]
        shares[1, column] /= shares[2, column]
