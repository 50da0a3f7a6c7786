"""The one routine that weighs models, under every prior, for the enumeration and the sampler alike.

Models are scored many at a time, one per lane of a few arrays, so that the loops run on the vector units. Throughout,
r = RSS/TSS, c = 1/(1 + g), and S = r + c·(1 - r) is in units of TSS.
"""

from typing import NamedTuple

import numpy as np

from modelavg.arrays import Floats, Ints
from modelavg.compiled import inline, kernel, routine
from modelavg.design.algebra import PERFECT_FIT
from modelavg.methods.bma.elementary import log
from modelavg.methods.bma.mixtures import Mixture, look_up

FIXED, EMPIRICAL, MIXTURE = range(3)

# A tally is three counts in one integer, so that adding a term to a model is one addition.
_COUNT_BITS = 20
_COUNT_MASK = (1 << _COUNT_BITS) - 1
ONE_COLUMN, ONE_TERM, ONE_COUNTED_TERM = 1, 1 << _COUNT_BITS, 1 << 2 * _COUNT_BITS


class Scorer(NamedTuple):
    """With a FIXED c, the log weight is -`power`·ln S plus the three tables' entries. A criterion has c = 0."""

    kind: int
    c: float
    power: float
    dof: float
    dilution: bool
    by_columns: Floats
    by_terms: Floats
    by_counted_terms: Floats  # the model prior, which does not count terms that have their own probability
    mixture: Mixture


class Models(NamedTuple):
    """One model per lane. The first three arrays describe it, and `score` fills in the rest."""

    tallies: Ints
    shares: Floats  # r
    offsets: Floats  # the rest of the log prior: terms' own odds, dilution, and -∞ for a forbidden model
    log_weights: Floats
    mean_c: Floats
    mean_c_squared: Floats


class Moments(NamedTuple):
    """Given least squares b: E[β] = `shrinkage`·b, E[ββ'] = `square`·bb' + `spread`·(X'X)⁻¹ and E[σ²] = `noise`."""

    shrinkage: float
    square: float
    spread: float
    noise: float


def new_models(lanes: int) -> Models:
    return Models(np.empty(lanes, dtype=np.int64), *np.empty((5, lanes)))


@inline
def column_count(tally: int) -> int:
    return tally & _COUNT_MASK


@inline
def term_count(tally: int) -> int:
    return (tally >> _COUNT_BITS) & _COUNT_MASK


@routine
def score(scorer: Scorer, models: Models, start: int, stop: int) -> None:
    tallies, shares, offsets = models.tallies[start:stop], models.shares[start:stop], models.offsets[start:stop]
    logs, c1, c2 = models.log_weights[start:stop], models.mean_c[start:stop], models.mean_c_squared[start:stop]
    for lane in range(len(shares)):
        shares[lane] = min(max(shares[lane], PERFECT_FIT), 1.0)
    if scorer.kind == FIXED:
        _fixed(scorer.c, scorer.power, shares, logs, c1, c2)
    elif scorer.kind == EMPIRICAL:
        _empirical(scorer.dof, tallies, shares, logs, c1, c2)
    else:
        _mixture(scorer.mixture, scorer.dof, tallies, shares, logs, c1, c2)
    for lane in range(len(tallies)):
        tally = tallies[lane]
        prior = scorer.by_terms[term_count(tally)] + scorer.by_counted_terms[term_count(tally >> _COUNT_BITS)]
        logs[lane] += offsets[lane] + prior + scorer.by_columns[column_count(tally)]


@inline
def moments(scorer: Scorer, models: Models, lane: int) -> Moments:
    r, c1, c2 = models.shares[lane], models.mean_c[lane], models.mean_c_squared[lane]
    is_criterion = scorer.kind == FIXED and scorer.c == 0
    per_dof = 1 / max(scorer.dof - (np.int32(column_count(models.tallies[lane])) if is_criterion else 2), 1.0)
    spread = (r * (1 - c1) + (1 - r) * (c1 - c2)) * per_dof
    return Moments(1 - c1, 1 - 2 * c1 + c2, spread, (r + c1 * (1 - r)) * per_dof)


@kernel
def log_weights(scorer: Scorer, models: Models) -> Floats:
    score(scorer, models, 0, len(models.shares))
    return models.log_weights


@inline
def _fixed(c: float, power: float, shares: Floats, logs: Floats, c1: Floats, c2: Floats) -> None:
    for lane in range(len(shares)):
        logs[lane] = -power * log(c + shares[lane] * (1 - c))
    for lane in range(len(shares)):
        c1[lane], c2[lane] = c, c * c


@inline
def _empirical(dof: float, tallies: Ints, shares: Floats, logs: Floats, c1: Floats, c2: Floats) -> None:
    for lane in range(len(shares)):
        k, r = np.int32(column_count(tallies[lane])), shares[lane]
        unexplained, explained = r * k, (1 - r) * (dof - k)
        c1[lane] = unexplained / explained if 0 < unexplained < explained else 1.0
    for lane in range(len(shares)):
        k, r, c = np.int32(column_count(tallies[lane])), shares[lane], c1[lane]
        logs[lane] = 0.5 * (k * log(c) - dof * log(r + c * (1 - r)))
    for lane in range(len(shares)):
        c2[lane] = c1[lane] * c1[lane]


@inline
def _mixture(mixture: Mixture, dof: float, tallies: Ints, shares: Floats, logs: Floats, c1: Floats, c2: Floats) -> None:
    for lane in range(len(shares)):
        logs[lane] = max(1 + dof * (1 - shares[lane]) / shares[lane], 1.0)
    for lane in range(len(shares)):
        k = min(column_count(tallies[lane]), len(mixture.table) - 1)
        logs[lane], c1[lane], c2[lane] = look_up(mixture, dof, k, logs[lane])
    for lane in range(len(shares)):
        logs[lane] -= 0.5 * dof * log(shares[lane])
