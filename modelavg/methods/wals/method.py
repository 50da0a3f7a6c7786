"""Shrink the t-ratios of orthogonalised candidates by their posterior mean, and transform back."""

import math

import numpy as np

from modelavg.arrays import Floats
from modelavg.design.algebra import PERFECT_FIT, column_norms
from modelavg.design.design import Directions
from modelavg.methods.base import Coefficient, Estimate, Method, coefficient_rows, nullable
from modelavg.methods.least_squares import require_full_model
from modelavg.methods.least_squares.wald import normal_equivalent, ratios_by_term
from modelavg.methods.wals.basis import principal_axes
from modelavg.methods.wals.priors import Prior, posterior_moments
from modelavg.packing import State
from modelavg.parts import Tick
from modelavg.schema import Output, OutputRow, Spec


class WalsSpec(Spec):
    prior: Prior = "laplace"
    """The prior of each orthogonalised t-ratio."""


class WalsCoefficient(Coefficient):
    se: float
    t: float


class WalsTerm(OutputRow):
    name: str
    t: float | None
    """For a term of several columns, the normal deviate that is as significant as its Wald test."""


class WalsResult(Output):
    coefficients: list[WalsCoefficient]
    terms: list[WalsTerm]
    """The candidate terms."""
    selected: list[str]
    """The terms whose absolute `t` reaches the threshold."""
    sigma: float
    """The residual standard deviation of the model with every candidate."""


class Wals(Method[WalsSpec, WalsResult]):
    """The state holds `slopes`, a `root` of their covariance, `sigma` and each term's t in `ratios`."""

    name = "wals"

    def resolve(self, spec: WalsSpec) -> WalsSpec:
        require_full_model(self.design, "WALS", self.pointer())
        return spec

    @property
    def selects(self) -> bool:
        return True

    @property
    def resample_seconds(self) -> float:
        return 2e-4 + 2e-10 * self.design.column_count**3

    def run(self, part: State, tick: Tick) -> State:
        design = self.design
        values, vectors = principal_axes(design)
        tick(0.9)
        whitener = vectors / np.sqrt(values)
        noise = math.sqrt(max(design.full_residual_share, PERFECT_FIT) / (design.dof - design.column_count))
        means, variances = posterior_moments(design.correlations[-1, :-1] @ whitener / noise, self.spec.prior)
        whitener *= noise * design.units[:, None]
        slopes, root = whitener @ means, whitener * np.sqrt(variances)
        ratios = ratios_by_term(slopes, column_norms(root.T), root, design.bounds, normal_equivalent)
        return {"slopes": slopes, "root": root, "sigma": noise * float(design.norms[-1]), "ratios": ratios}

    def estimate(self, state: State) -> Estimate:
        return Estimate(state["slopes"], np.abs(state["ratios"]) >= self.context.thresholds.t)

    def standard_errors(self, state: State, directions: Directions) -> Floats:
        passed_on = column_norms((directions.loadings @ state["root"]).T)
        errors: Floats = np.hypot(state["sigma"] * np.sqrt(directions.leverages), passed_on)
        return errors

    def report(self, state: State) -> WalsResult:
        design = self.design
        estimates = design.coefficients(state["slopes"])
        errors = np.append(self.standard_errors(state, design.fixed_directions), column_norms(state["root"].T))
        return WalsResult(
            coefficients=coefficient_rows(
                WalsCoefficient, design.labels, estimate=estimates, se=errors, t=estimates / errors
            ),
            terms=WalsTerm.from_columns(name=design.term_names, t=nullable(state["ratios"])),
            selected=design.names_of(np.abs(state["ratios"]) >= self.context.thresholds.t),
            sigma=state["sigma"],
        )
