"""The questions that a finished search can answer, in the data's units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelavg.arrays import Floats, Ints
from modelavg.caching import cached_property
from modelavg.design.design import Directions
from modelavg.methods.bma.ensemble import Ensemble
from modelavg.methods.bma.marginals import Marginals
from modelavg.methods.bma.priors import Priors
from modelavg.methods.bma.result import Density
from modelavg.methods.bma.space import Combinations, Space
from modelavg.packing import State
from modelavg.threads import map_on_cores

SAMPLED_MODELS = 4_096
_PREDICTING_MODELS = 512
_ROWS_AT_ONCE = 256
_DENSITY_POINTS = 121
_FAINTEST_PIP = 1e-200


class Summary(NamedTuple):
    means: Floats
    deviations: Floats
    lower: Floats
    upper: Floats
    positive_shares: Floats
    conditional_means: Floats
    conditional_deviations: Floats


@dataclass(frozen=True)
class Posterior:
    """`found` is the final state of an enumeration or a sampler.

    Its `means` are E[u], from which all estimates come. `firsts` and `squares` are each free column's two moments, and
    `zeroths` the PIPs that go with them. A sampler knows those moments better, but only one column at a time.
    """

    priors: Priors
    found: State

    @property
    def space(self) -> Space:
        return self.priors.space

    @cached_property
    def pips(self) -> Floats:
        """(T,) for all the design's terms."""
        return self.space.by_term(self.found["pips"], 1.0)

    @property
    def slopes(self) -> Floats:
        space = self.space
        slopes = np.zeros(space.design.column_count)
        slopes[space.column_order] = self.found["means"][:-1] * space.design.units[space.column_order]
        if len(space.forced_columns):
            slopes[space.forced_columns] = self._means(space.forced_combinations)
        return slopes

    def summary(self, directions: Directions, level: float) -> Summary:
        return self._summary(self._sample(self.space.combinations(directions)), level)

    def coefficients(self, level: float) -> Summary:
        """One entry per label of the design."""
        space, design = self.space, self.space.design
        fixed = space.combinations(design.fixed_directions)
        count = len(fixed.offsets)
        sample = self._sample(Combinations(*map(np.concatenate, zip(fixed, space.forced_combinations, strict=True))))
        figures = np.zeros((len(Summary._fields), len(design.labels)))
        figures[Summary._fields.index("positive_shares") :] = np.nan
        figures[:, np.append(np.arange(count), count + space.forced_columns)] = self._summary(sample, level)
        figures[:, count + space.column_order] = self._free_summary(sample, level)
        return Summary(*figures)

    def densities(self, columns: Ints) -> list[Density]:
        """Of those of the design's candidate columns that can be in a model."""
        space, design = self.space, self.space.design
        sample, densities = self._sample(space.forced_combinations), []
        for column in columns.tolist():
            if (free := np.flatnonzero(space.column_order == column)).size:
                marginal, unit = self._free_marginals(sample, free), design.units[column]
            else:
                weights, means, deviations, zeros, dof = sample.marginals()
                forced = space.forced_columns == column
                marginal, unit = Marginals(weights, means[forced], deviations[forced], zeros[forced], dof), 1.0
            if (marginal.deviations > 0).any() and marginal.zero_masses[0] < 1:
                densities.append(_density(design.labels[column - design.column_count][0], marginal, unit))
        return densities

    def predictive(self, directions: Directions, variances: Floats, observed: Floats, level: float) -> Floats:
        """(3, rows): the interval, and the log density of what was observed. Noise is σ² times `variances`."""
        combinations = self.space.combinations(directions._replace(leverages=directions.leverages + variances))

        def batch(start: int) -> Floats:
            rows = slice(start, start + _ROWS_AT_ONCE)
            own = Combinations(*(values[rows] for values in combinations))
            marginals = self._sample(own, _PREDICTING_MODELS).marginals()
            marginals.means[:] += (self._means(own) - marginals.means @ marginals.weights)[:, None]
            scored = not np.isnan(observed[rows]).all()
            densities = marginals.log_densities(observed[rows]) if scored else observed[rows]
            return np.vstack([marginals.intervals(level), densities])

        return np.hstack([np.empty((3, 0)), *map_on_cores(batch, range(0, len(observed), _ROWS_AT_ONCE))])

    def _sample(self, combinations: Combinations, most: int = SAMPLED_MODELS) -> Ensemble:
        return Ensemble.thinned(
            self.priors, self.found["sample_bits"], self.found["sample_weights"], combinations, most
        )

    def _means(self, combinations: Combinations) -> Floats:
        return np.asarray(combinations.offsets + combinations.loadings @ self.found["means"])

    def _summary(self, sample: Ensemble, level: float) -> Summary:
        found, combinations, weights = self.found, sample.combinations, sample.weights
        marginals = sample.marginals()
        if "products" in found:
            loadings = combinations.loadings
            variances = np.vecdot(loadings @ (found["products"] - found["means"][:, None] * found["means"]), loadings)
            variances += found["spread"] * combinations.forced + found["noise"] * combinations.fixed
        else:
            apart = marginals.means - (marginals.means @ weights)[:, None]
            variances = (marginals.deviations**2 + apart**2) @ weights
        positive = np.minimum((marginals.means > 0) @ weights, 1)
        lower, upper = marginals.intervals(level)
        means, deviations = self._means(combinations), np.sqrt(np.maximum(variances, 0))
        return Summary(means, deviations, lower, upper, positive, means, deviations)

    def _free_summary(self, sample: Ensemble, level: float) -> Summary:
        found, pips, units = self.found, self._column_pips, self.space.design.units[self.space.column_order]
        means, bounds = found["means"][:-1], np.zeros((2, len(pips)))
        likely = np.flatnonzero(pips > (1 - level) / 2)
        bounds[:, likely] = self._free_marginals(sample, likely).intervals(level)
        positive = self._over_including("positives") if "positives" in found else sample.positive_shares()
        deviations = np.sqrt(np.maximum(found["squares"] - found["firsts"] ** 2, 0))
        (lower, upper), (centres, spreads) = bounds * units, self._given_inclusion * units
        return Summary(means * units, deviations * units, lower, upper, np.minimum(positive, 1), centres, spreads)

    @cached_property
    def _column_pips(self) -> Floats:
        return np.asarray(self.found["pips"][self.space.term_of_column])

    @cached_property
    def _given_inclusion(self) -> Floats:
        """(2, K) each free column's mean and deviation over the models that include it."""
        means = self._over_including("firsts")
        return np.array([means, np.sqrt(np.maximum(self._over_including("squares") - means**2, 0))])

    def _over_including(self, name: str) -> Floats:
        pips = self.found["zeroths"][self.space.term_of_column]
        return np.asarray(self.found[name] / np.where(pips > _FAINTEST_PIP, pips, np.nan))

    def _free_marginals(self, sample: Ensemble, columns: Ints) -> Marginals:
        return sample.column_marginals(columns, self._column_pips[columns], self._given_inclusion[:, columns])


def _density(name: str, marginal: Marginals, unit: float) -> Density:
    weights, means, deviations, zeros, dof = marginal
    including = deviations[0] > 0
    marginal = Marginals(weights[including], means[:, including], deviations[:, including], zeros, dof)
    low, high = marginal._replace(zero_masses=np.zeros(1)).intervals(0.999)[:, 0]
    points = np.linspace(low, high, _DENSITY_POINTS)
    heights = np.exp(marginal.log_densities(points)) / unit
    return Density(
        name=name, mass_at_zero=marginal.zero_masses[0], values=(points * unit).tolist(), densities=heights.tolist()
    )
