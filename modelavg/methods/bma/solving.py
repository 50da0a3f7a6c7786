"""Solve a few models one by one, for the questions that sums of moments cannot answer.

A model is built up a column at a time, and the figures after each column are kept, so it starts from where it parts
with the one before it. The commonest and widest terms come first, and models are sorted by them, to share the most.
"""

import math
from typing import NamedTuple

import numpy as np

from modelavg.arrays import Bools, Floats, Ints
from modelavg.compiled import inline, kernel
from modelavg.design.algebra import SINGULAR
from modelavg.methods.bma.gram import Gram, entry
from modelavg.methods.bma.space import Space
from modelavg.methods.vectors import add_multiple, dot

_PLACE_VALUES = 0.5 ** np.arange(52)


class Solutions(NamedTuple):
    """The first four arrays have an entry for each column of each model."""

    owners: Ints  # the model
    columns: Ints
    slopes: Floats  # least squares, b
    inverses: Floats  # the diagonal of inverse(X'X)
    shares: Floats  # (models,) RSS/TSS
    values: Floats  # (combinations, models) l'u, for u = (b, -1)
    variances: Floats  # (combinations, models) l'·inverse(X'X)·l


class _Order(NamedTuple):
    models: Ints
    terms: Ints
    bounds: Ints  # of each term's columns
    stops: Ints  # where each model's entries end


class _Stages(NamedTuple):
    """Row i of the last five arrays is for the model of the first i `columns`."""

    columns: Ints
    links: Floats  # scratch
    factor: Floats  # a lower triangle F with F'F = inverse(X'X): row i is column i's residual on those before it
    slopes: Floats
    inverses: Floats
    shares: Floats
    values: Floats
    variances: Floats


def solve_models(space: Space, included: Bools, sizes: Ints, loadings: Floats) -> Solutions:
    """`included` is (models, T), `sizes` counts their columns, and `loadings` is (combinations, K + 1)."""
    stops, count, gram = sizes.cumsum(), len(loadings), space.gram()
    entries = int(stops[-1]) if len(stops) else 0
    (owners, columns), (slopes, inverses) = np.empty((2, entries), dtype=np.int64), np.empty((2, entries))
    solutions = Solutions(owners, columns, slopes, inverses, np.empty(len(sizes)), *np.empty((2, count, len(sizes))))
    terms = (np.ones(len(included)) @ included * -space.widths).argsort(kind="stable")
    leading = terms[: len(_PLACE_VALUES)]
    models = (included.take(leading, axis=1) @ _PLACE_VALUES[: len(leading)]).argsort()
    stages = _empty_model(gram, sizes.max(initial=0) + 1, loadings)
    _solve(gram, included, _Order(models, terms, space.terms.bounds, stops), loadings.T.copy(), stages, solutions)
    return solutions


def _empty_model(gram: Gram, rows: int, loadings: Floats) -> _Stages:
    (factor, slopes, inverses), (values, variances) = np.zeros((3, rows, rows)), np.zeros((2, rows, len(loadings)))
    values[0], shares = -loadings[:, -1], np.full(rows, gram.diagonal[-1])
    return _Stages(np.empty(rows, dtype=np.int64), np.empty(rows), factor, slopes, inverses, shares, values, variances)


@kernel
def _solve(gram: Gram, included: Bools, order: _Order, loadings: Floats, stages: _Stages, solutions: Solutions) -> None:
    known = 0
    for model in order.models:
        size = 0
        for term in order.terms:
            if included[np.uint64(model), np.uint64(term)]:
                for column in range(order.bounds[term], order.bounds[term + 1]):
                    if size == known or stages.columns[size] != column:
                        stages.columns[size], known = column, size + 1
                        _extend_factor(gram, stages, size)
                        _extend_figures(gram, loadings, stages, size)
                    size += 1
        _record(stages, size, solutions, model, order.stops[model] - size)


@inline
def _extend_factor(gram: Gram, stages: _Stages, i: int) -> None:
    columns, links, factor = stages.columns, stages.links, stages.factor
    pivot = gram.diagonal[columns[i]]
    for j in range(i):
        factor[i, j], links[j] = 0.0, entry(gram, columns[i], columns[j])
    for j in range(i):
        projection = dot(factor[j, : j + 1], links)
        pivot -= projection * projection
        add_multiple(factor[i, : j + 1], -projection, factor[j])
    factor[i, i], scale = 1.0, 1 / math.sqrt(max(pivot, SINGULAR / 1000))
    for j in range(i + 1):
        factor[i, j] *= scale


@inline
def _extend_figures(gram: Gram, loadings: Floats, stages: _Stages, i: int) -> None:
    columns, _, factor, slopes, inverses, shares, values, variances = stages
    projection, after = 0.0, i + 1
    for j in range(after):
        projection += factor[i, j] * gram.response[columns[j]]
    shares[after] = shares[i] - projection * projection
    for j in range(after):
        slopes[after, j] = slopes[i, j] + projection * factor[i, j]
        inverses[after, j] = inverses[i, j] + factor[i, j] * factor[i, j]
    for lane in range(values.shape[1]):
        values[after, lane] = 0.0
    for j in range(after):
        add_multiple(values[after], factor[i, j], loadings[columns[j]])
    for lane in range(values.shape[1]):
        whitened = values[after, lane]
        values[after, lane] = values[i, lane] + projection * whitened
        variances[after, lane] = variances[i, lane] + whitened * whitened


@inline
def _record(stages: _Stages, size: int, solutions: Solutions, model: int, first: int) -> None:
    for j in range(size):
        at = np.uint64(first + j)
        solutions.owners[at], solutions.columns[at] = model, stages.columns[j]
        solutions.slopes[at], solutions.inverses[at] = stages.slopes[size, j], stages.inverses[size, j]
    solutions.shares[model] = stages.shares[size]
    for lane in range(len(solutions.values)):
        solutions.values[lane, model] = stages.values[size, lane]
        solutions.variances[lane, model] = stages.variances[size, lane]
