"""Turn finished searches into the rows of a result."""

from bisect import bisect_right
from itertools import islice, pairwise, starmap

import numpy as np

from modelavg.arrays import Floats
from modelavg.methods.base import coefficient_rows, nullable
from modelavg.methods.bma.ensemble import Ensemble
from modelavg.methods.bma.posterior import Posterior
from modelavg.methods.bma.priors import Priors
from modelavg.methods.bma.result import (
    BmaCoefficient,
    BmaModel,
    BmaResult,
    BmaTerm,
    Jointness,
    JointPair,
    Sensitivity,
    SensitivityTerm,
    SizeProbability,
)
from modelavg.methods.criteria import Criteria
from modelavg.packing import State

_EVIDENCE = ("weak", "borderline", "strong", "very_strong", "decisive")
_EVIDENCE_FROM = (0.5, 0.8, 0.95, 0.99)
_FAINTEST_SIZE = 1e-6
# The cells of a pair's table are differences of sums, so any below this are rounding error.
_FAINTEST_CELL = 1e-12


def summarise(posterior: Posterior, prior: State, level: float) -> BmaResult:
    """`prior` holds the `pips` and `sizes` of the prior over models."""
    space, found, pips = posterior.space, posterior.found, posterior.pips
    errors = space.by_term(found["errors"], 0.0) if "errors" in found else np.full(len(pips), np.nan)
    prior_pips = space.by_term(prior["pips"], 1.0)
    terms = {
        "pip": pips.tolist(),
        "mcse": nullable(errors),
        "prior_inclusion": prior_pips.tolist(),
        "evidence": _evidence(pips),
    }
    fields = {
        "coefficients": _coefficients(posterior, errors, level),
        "terms": BmaTerm.from_columns(name=space.design.term_names, **terms),
        "models": _models(posterior),
        "median_model": space.design.names_of(pips >= 0.5),
        "g": posterior.priors.g,
        "mean_size": pips.sum(),
        "prior_mean_size": prior_pips.sum(),
        "sizes": _sizes(prior["sizes"], found["sizes"]),
        "diagnostics": found["diagnostics"],
    }
    return BmaResult.model_validate(fields)


def jointness(posterior: Posterior) -> Jointness:
    space, pairs = posterior.space, posterior.found["pairs"]
    names = np.array(space.design.term_names, dtype=object)[space.term_order[posterior.found["paired"]]]
    first, second = np.triu_indices(len(names), 1)
    both, own = pairs[first, second], pairs.diagonal()
    cells = np.array([both, own[first] - both, own[second] - both, 1 - own[first] - own[second] + both])
    both, only_first, only_second, neither = np.where(cells > _FAINTEST_CELL, cells, 0)
    together, apart = both * neither, only_first * only_second
    with np.errstate(divide="ignore", invalid="ignore"):
        rows = JointPair.from_columns(
            first=names[first].tolist(),
            second=names[second].tolist(),
            probability=np.minimum(both, 1).tolist(),
            ley_steel=nullable(both / (only_first + only_second)),
            doppelhofer_weeks=nullable(np.log(together / apart)),
            yule_q=nullable((together - apart) / (together + apart)),
        )
    return Jointness(terms=names.tolist(), pairs=rows)


def sensitivity(runs: list[Posterior], threshold: float) -> Sensitivity:
    pips = np.array([run.pips for run in runs]).T
    backed = pips >= threshold
    changes = np.ptp(backed.astype(np.int64), axis=1) > 0
    described = [
        {name: getattr(run.priors, name) for name in ("prior", "model_prior", "prior_size", "dilution")}
        | {"label": label(run.priors), "mean_size": run.pips.sum(), "converged": run.found["diagnostics"]["converged"]}
        for run in runs
    ]
    terms = SensitivityTerm.from_columns(
        name=runs[0].space.design.term_names, pips=pips.tolist(), verdict_changes=changes.tolist()
    )
    return Sensitivity.model_validate({"runs": described, "terms": terms})


def label(priors: Priors) -> str:
    prior = priors.prior if isinstance(priors.prior, str) else f"g = {priors.prior:g}"
    size = "" if priors.prior_size is None else f" ({priors.prior_size:g})"
    return f"{prior}, {priors.model_prior}{size}{', dilution' if priors.dilution else ''}"


def _coefficients(posterior: Posterior, errors: Floats, level: float) -> list[BmaCoefficient]:
    design, figures = posterior.space.design, posterior.coefficients(level)
    terms = np.append(np.full(len(design.labels) - design.column_count, -1), design.term_of_column)
    pips = np.append(posterior.pips, 1)[terms]
    return coefficient_rows(
        BmaCoefficient,
        design.labels,
        estimate=figures.means,
        se=figures.deviations,
        pip=pips,
        mcse=np.append(errors, errors[0] * 0)[terms],
        evidence=_evidence(pips),
        conditional_estimate=figures.conditional_means,
        conditional_se=figures.conditional_deviations,
        positive_share=figures.positive_shares,
        lower=figures.lower,
        upper=figures.upper,
    )


def _models(posterior: Posterior) -> list[BmaModel]:
    space, design, found = posterior.space, posterior.space.design, posterior.found
    top = Ensemble(posterior.priors, found["top_bits"], found["top_probabilities"], space.forced_combinations)
    solved, count, forced = top.solutions, len(top.weights), space.forced_columns
    columns, owners = space.column_order[solved.columns], solved.owners
    means = solved.slopes * design.units[columns]
    if len(forced):
        columns, owners = (
            np.append(columns, forced.repeat(count)),
            np.append(owners, np.tile(np.arange(count), len(forced))),
        )
        means = np.append(means, solved.values)
    order = (owners * design.column_count + columns).argsort(kind="stable")
    labels = np.array(design.labels[-design.column_count :], dtype=object).T
    (names, terms), means = labels.take(columns[order], axis=1).tolist(), means[order].tolist()
    sizes = top.sizes + len(forced)
    spans = list(starmap(slice, pairwise([0, *sizes.cumsum().tolist()])))
    entries, are_single = zip(names, means, strict=True), len(design.terms) == design.column_count
    return BmaModel.from_columns(
        terms=[terms[span] if are_single else list(dict.fromkeys(terms[span])) for span in spans],
        probability=top.weights.tolist(),
        r_squared=(1 - solved.shares).tolist(),
        bic=Criteria(design, solved.shares, sizes).bic.tolist(),
        coefficients=[dict(islice(entries, size)) for size in sizes.tolist()],
    )


def _sizes(prior: Floats, posterior: Floats) -> list[SizeProbability]:
    both = np.zeros((2, max(len(prior), len(posterior))))
    both[0, : len(prior)], both[1, : len(posterior)] = prior, posterior
    both = both[:, : np.flatnonzero(both.max(axis=0) > _FAINTEST_SIZE)[-1] + 1]
    return SizeProbability.from_columns(size=range(both.shape[1]), prior=both[0].tolist(), posterior=both[1].tolist())


def _evidence(pips: Floats) -> list[str]:
    return [_EVIDENCE[bisect_right(_EVIDENCE_FROM, pip)] for pip in pips.tolist()]
