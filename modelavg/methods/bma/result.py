"""What Bayesian model averaging reports."""

from typing import Literal

from modelavg.methods.base import Coefficient
from modelavg.methods.bma.spec import ModelPriorName, Prior
from modelavg.schema import Output, OutputRow

Evidence = Literal["decisive", "very_strong", "strong", "borderline", "weak"]


class BmaCoefficient(Coefficient):
    """`estimate` and `se` are the posterior mean and standard deviation over all models, zeros included."""

    se: float
    pip: float
    """The posterior inclusion probability of the coefficient's term."""
    mcse: float | None
    """The Monte Carlo standard error of `pip`; null when it is exact."""
    evidence: Evidence
    conditional_estimate: float | None
    """The posterior mean given inclusion."""
    conditional_se: float | None
    positive_share: float | None
    """The posterior share of the including models in which the coefficient's mean is positive."""
    lower: float
    """The equal-tailed credible interval of the mixture over models, with its mass at zero."""
    upper: float


class BmaTerm(OutputRow):
    name: str
    pip: float
    mcse: float | None
    prior_inclusion: float
    """The prior probability of the term, once heredity, dilution and the limit on size are counted."""
    evidence: Evidence


class BmaModel(OutputRow):
    terms: list[str]
    probability: float
    """Among all models, not only those listed."""
    r_squared: float
    """Of what the intercept, `always` terms and fixed effects leave."""
    bic: float
    coefficients: dict[str, float]
    """The posterior mean of each candidate column in the model."""


class SizeProbability(OutputRow):
    size: int
    prior: float
    posterior: float


class Checkpoint(Output):
    """The sampler's state at the end of a batch of sweeps."""

    sweeps: int
    """Per chain, after burn-in."""
    max_mcse: float
    mean_sizes: list[float]
    """One per chain."""


class Diagnostics(Output):
    search: Literal["enumeration", "mcmc"]
    converged: bool
    models_evaluated: int
    max_mcse: float | None = None
    r_hat: float | None = None
    """The largest over the terms."""
    effective_sample_size: float | None = None
    """The independent draws that would give the least precise PIP its error."""
    acceptance_rate: float | None = None
    history: list[Checkpoint] | None = None


class SensitivityRun(Output):
    label: str
    prior: Prior
    model_prior: ModelPriorName
    prior_size: float | None
    dilution: bool
    mean_size: float
    converged: bool


class SensitivityTerm(OutputRow):
    name: str
    pips: list[float]
    """One per run."""
    verdict_changes: bool
    """Whether the runs fall on both sides of the PIP threshold."""


class Sensitivity(Output):
    runs: list[SensitivityRun]
    """The main run comes first."""
    terms: list[SensitivityTerm]


class JointPair(OutputRow):
    first: str
    second: str
    probability: float
    """That both are in the model."""
    ley_steel: float | None
    """P(both) / P(exactly one)."""
    doppelhofer_weeks: float | None
    """The log odds ratio of the two inclusions. Positive for complements, negative for substitutes."""
    yule_q: float | None


class Jointness(Output):
    terms: list[str]
    """The terms with the highest PIPs, 100 at most."""
    pairs: list[JointPair]


class BmaResult(Output):
    coefficients: list[BmaCoefficient]
    terms: list[BmaTerm]
    models: list[BmaModel]
    """Most probable first."""
    median_model: list[str]
    """The terms with a PIP of at least one half."""
    g: float | None
    """Null unless the prior fixes it."""
    mean_size: float
    prior_mean_size: float
    sizes: list[SizeProbability]
    """From size 0 up to the last that has any weight to speak of."""
    diagnostics: Diagnostics
    sensitivity: Sensitivity | None = None
    jointness: Jointness | None = None


class Density(Output):
    """A coefficient's posterior: `mass_at_zero`, and a curve whose area is the rest."""

    name: str
    mass_at_zero: float
    values: list[float]
    densities: list[float]
