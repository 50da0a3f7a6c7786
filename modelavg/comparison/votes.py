"""Count each term's votes, and set the methods' estimates side by side."""

from collections.abc import Mapping
from itertools import compress
from typing import Any

import numpy as np

from modelavg.arrays import Bools
from modelavg.comparison.result import ComparedCoefficient, Comparison, TermVerdict
from modelavg.comparison.truth import score, true_coefficients, true_terms
from modelavg.design.design import Design
from modelavg.methods.base import Fitted, Thresholds, coefficient_rows, nullable
from modelavg.methods.least_squares import LeastSquares
from modelavg.schema import Notice

_CLUSTER_AWARE = ("ols", "double_selection")


def compare(
    design: Design,
    fitted: Mapping[str, Fitted],
    reports: Mapping[str, Any],
    thresholds: Thresholds,
    truth: Mapping[str, float] | None,
) -> tuple[Comparison, list[Notice]]:
    selections = {name: fit.estimate.selected for name, fit in fitted.items() if fit.estimate.selected is not None}
    # The two searches minimise the same thing, so they share a vote.
    ballots = {
        name: vote for name, vote in selections.items() if name != "stepwise" or "best_subsets" not in selections
    }
    real = None if truth is None else true_terms(design, truth)
    comparison = Comparison(
        voters=list(ballots),
        terms=_verdicts(design, ballots, reports, thresholds, real),
        coefficients=_side_by_side(design, reports, list(fitted), truth),
        scores=None if real is None else {name: score(selected, real) for name, selected in selections.items()},
    )
    return comparison, _cluster_notices(design, fitted)


def _verdicts(
    design: Design, ballots: Mapping[str, Bools], reports: Mapping[str, Any], thresholds: Thresholds, real: Bools | None
) -> list[TermVerdict]:
    count = len(design.terms)
    votes = sum(ballots.values(), np.zeros(count, dtype=np.int64))
    robust = (votes == len(ballots)) & bool(ballots)
    clustered = jackknifed = absent = [None] * count
    if design.clusters is not None:
        fit = LeastSquares(design, votes > 0, "clustered")
        clustered, jackknifed = nullable(fit.term_ratios), nullable(fit.jackknife_ratios)
        robust &= np.minimum(np.abs(fit.term_ratios), np.abs(fit.jackknife_ratios)) >= thresholds.t
    backers = np.array(list(ballots.values()), dtype=np.bool_).reshape(-1, count).T.tolist()
    verdicts = TermVerdict.from_columns(
        name=design.term_names,
        votes=votes.tolist(),
        voted_by=[list(compress(ballots, backing)) for backing in backers],
        robust=robust.tolist(),
        pip=[term.pip for term in reports["bma"].terms] if "bma" in reports else absent,
        t=[term.t for term in reports["wals"].terms] if "wals" in reports else absent,
        clustered_t=clustered,
        jackknife_t=jackknifed,
        truly_nonzero=absent if real is None else real.tolist(),
    )
    return sorted(verdicts, key=lambda verdict: (-verdict.votes, -(verdict.pip or 0), -abs(verdict.t or 0)))


def _side_by_side(
    design: Design, reports: Mapping[str, Any], methods: list[str], truth: Mapping[str, float] | None
) -> list[ComparedCoefficient]:
    columns = {name: {row.name: row.estimate for row in reports[name].coefficients} for name in methods}
    if "lasso" in reports:
        columns["post_lasso"] = {row.name: row.post_estimate for row in reports["lasso"].coefficients}
    known = [None] * len(design.labels) if truth is None else nullable(true_coefficients(design, truth))
    estimates: list[dict[str, float | None]] = [{} for _ in design.labels]
    for method, column in columns.items():
        for (name, _), by_method in zip(design.labels, estimates, strict=True):
            by_method[method] = column.get(name)
    return coefficient_rows(ComparedCoefficient, design.labels, estimates=estimates, truth=known)


def _cluster_notices(design: Design, fitted: Mapping[str, Fitted]) -> list[Notice]:
    unaware = ", ".join(f"`{name}`" for name in fitted if name not in _CLUSTER_AWARE)
    if design.clusters is None or not unaware:
        return []
    message = (
        f"The figures of {unaware} assume independent rows, and overstate the evidence within clusters. A term is "
        "`robust` only if its `clustered_t` and `jackknife_t` reach the threshold too."
    )
    return [Notice(code="cluster_ignored", message=message)]
