"""Mallows model averaging (Hansen, 2007) over the nested models of the forward path.

On columns orthogonalised in that order (Amini and Parmeter, 2012), averaging multiplies each term's coefficients by the
total weight of the models that hold it. Those totals can only fall along the path, so the quadratic programme for the
weights is an isotonic regression.
"""

import math

import numpy as np
from scipy.linalg import solve_triangular

from modelavg.arrays import Floats, Ints
from modelavg.design.algebra import PERFECT_FIT
from modelavg.methods.base import Coefficient, Estimate, Method, coefficient_rows
from modelavg.methods.least_squares import require_full_model
from modelavg.methods.stepwise.paths import forward_order
from modelavg.packing import State
from modelavg.parts import Tick
from modelavg.schema import Output, Spec


class MallowsSpec(Spec):
    """There are no options."""


class MallowsModel(Output):
    size: int
    added: str | None
    """The term that this model adds to the one before. Null for the model with no candidates."""
    weight: float


class MallowsResult(Output):
    coefficients: list[Coefficient]
    models: list[MallowsModel]
    effective_columns: float
    """The weighted mean number of candidate columns."""
    sigma: float
    """The residual standard deviation of the model with every candidate."""


class Mallows(Method[MallowsSpec, MallowsResult]):
    """The state holds the `slopes`, `sigma`, the terms in `order` and, in that order, their `shares` of the weight."""

    name = "mallows"

    def resolve(self, spec: MallowsSpec) -> MallowsSpec:
        require_full_model(self.design, "Mallows averaging", self.pointer())
        return spec

    @property
    def resample_seconds(self) -> float:
        return 4e-4 + 5e-10 * self.design.column_count**3

    def run(self, part: State, tick: Tick) -> State:
        design, order = self.design, forward_order(self.design)
        widths = design.widths[order]
        columns = np.argsort(np.argsort(order)[design.term_of_column], kind="stable")
        factor = np.linalg.cholesky(design.correlations[np.ix_(columns, columns)])
        scores = solve_triangular(factor, design.correlations[-1, columns], lower=True, check_finite=False)
        variance = max(design.full_residual_share, PERFECT_FIT) / (design.dof - design.column_count)
        shares = _shares(np.add.reduceat(scores**2, np.cumsum(widths) - widths) / variance, widths)
        slopes = np.empty(design.column_count)
        slopes[columns] = solve_triangular(factor.T, scores * np.repeat(shares, widths), check_finite=False)
        sigma = math.sqrt(variance * design.tss)
        return {"slopes": slopes * design.units, "order": order, "shares": shares, "sigma": sigma}

    def estimate(self, state: State) -> Estimate:
        return Estimate(state["slopes"])

    def report(self, state: State) -> MallowsResult:
        design, totals = self.design, np.concatenate([[1], state["shares"], [0]])
        added = [None, *(design.term_names[term] for term in state["order"])]
        weights = (totals[:-1] - totals[1:]).tolist()
        return MallowsResult(
            coefficients=coefficient_rows(Coefficient, design.labels, estimate=design.coefficients(state["slopes"])),
            models=[MallowsModel(size=size, added=name, weight=weights[size]) for size, name in enumerate(added)],
            effective_columns=state["shares"] @ design.widths[state["order"]],
            sigma=state["sigma"],
        )


def _shares(gains: Floats, widths: Ints) -> Floats:
    """Minimise Σ gain·(1 - s)² + 2·width·s over falling shares s in [0, 1], by pooling adjacent violators."""
    pools: list[tuple[float, int, int]] = []
    for gain, width in zip(gains.tolist(), widths.tolist(), strict=True):
        terms = 1
        while pools and pools[-1][0] / pools[-1][1] < gain / width:
            earlier_gain, earlier_width, earlier_terms = pools.pop()
            gain, width, terms = gain + earlier_gain, width + earlier_width, terms + earlier_terms
        pools.append((gain, width, terms))
    return np.repeat([1 - width / max(gain, width) for gain, width, _ in pools], [terms for _, _, terms in pools])
