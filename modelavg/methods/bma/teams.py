"""Find teams: terms that explain the response together, although no part of them does.

No chain comes upon a team by itself, and chains that all lack it agree. But a team's columns must be close to
collinear. So each column is regressed on the others by forward selection, and each stage of that is closed by the
column that then does most for the response. All this is given the best model that the chains have seen.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular
from scipy.special import expit

from modelavg.arrays import Bits, Bools, Floats, Ints
from modelavg.caching import cached_property
from modelavg.compiled import inline, kernel
from modelavg.design.algebra import SINGULAR
from modelavg.methods.bma.pool import unpacked
from modelavg.methods.bma.priors import Priors
from modelavg.methods.bma.scoring import Models, log_weights
from modelavg.methods.vectors import add_multiple

_LARGEST_TEAM = 8
_MOST_COLUMNS = 2_500
_NUMBER_MASK = (1 << _MOST_COLUMNS.bit_length()) - 1
_MOST_TRIED = 30
# Log odds: against the best model, from which a team matters, and against the team less any one member.
_LEAST_ODDS = -6
_NEEDED_ODDS = 3
_UNDERVISITED = 0.1
_DISPUTED = 0.5


class _Growth(NamedTuple):
    """Stage s of a column's set is its first s + 1 `members`, and `closers[s]`."""

    members: Ints  # (columns, stages)
    closers: Ints
    gains: Floats  # (2, columns, stages) the share of TSS that is explained without the closer, and with it


@dataclass(frozen=True)
class TeamSearch:
    """Among the simple terms outside the `best` model. `pairs` are the terms that are most correlated."""

    priors: Priors
    best: Bits
    chain_pips: Floats
    pairs: Ints

    def missed(self) -> dict[tuple[int, ...], float]:
        """Each team to which some chain gave far less than its due, and its probability beside the best model alone."""
        if self.priors.prior is None or len(self._terms) < 2:
            return {}
        pips, teams = self.chain_pips.min(axis=0)[self._terms], {}
        for positions in self._promising(pips):
            team, odds = self._essentials(positions)
            if len(team) > 1 and _is_missed(odds, pips[team].min()):
                teams[tuple(sorted(self._terms[team].tolist()))] = float(expit(odds))
        return teams

    def _promising(self, pips: Floats) -> list[Ints]:
        matrix, cross, _ = self._partialled
        shape = len(cross), min(_LARGEST_TEAM, len(cross)) - 1
        (members, closers), gains = np.full((2, *shape), -1), np.zeros((2, *shape))
        _grow(matrix, cross, _Growth(members, closers, gains), np.empty((shape[1] + 3, len(cross))))
        # The last entry is for the -1 that marks a stage which was not reached.
        own = np.append(self.priors.space.terms.tallies[self._terms], 0)
        tallies = own[members].cumsum(axis=1) + np.array([np.zeros_like(closers), own[closers]])
        without, whole = self._log_odds(tallies.ravel(), gains.ravel()).reshape(gains.shape)
        rarest = np.minimum(np.minimum.accumulate(pips[members], axis=1), pips[closers])
        odds = np.where((whole > without + _NEEDED_ODDS) & _is_missed(whole, rarest), whole, -np.inf)
        stages, highest = odds.argmax(axis=1), odds.max(axis=1)
        seeds = np.argsort(-highest, kind="stable")[: min(_MOST_TRIED, np.count_nonzero(highest > -np.inf))]
        return [np.append(members[seed, : stages[seed] + 1], closers[seed, stages[seed]]) for seed in seeds]

    def _essentials(self, team: Ints) -> tuple[Ints, float]:
        """Drop members until each is needed. Return those left, and their log odds."""
        (matrix, cross, _), terms = self._partialled, self.priors.space.terms
        while True:
            block, members = matrix[np.ix_(team, team)], self._terms[team]
            inverse = np.linalg.inv(block)
            slopes = inverse @ cross[team]
            gains = cross[team] @ slopes - np.append(0, slopes**2 / inverse.diagonal())
            odds = self._log_odds(_less_each(terms.tallies[members]), gains) + _less_each(terms.log_odds[members])
            if self.priors.dilution:
                odds += np.linalg.slogdet(block)[1] + np.append(0, np.log(inverse.diagonal()))
            if len(team) == 1 or odds[0] > odds[1:].max() + _NEEDED_ODDS:
                return team, float(odds[0])
            team = np.delete(team, odds[1:].argmax())

    def _log_odds(self, tallies: Ints, gains: Floats) -> Floats:
        """Against the best model, of those that add so much to its tally and to what it explains."""
        space = self.priors.space
        tallies = space.base_tally + space.terms.tallies[self._inside].sum() + np.append(0, tallies)
        shares = self._partialled[2] - np.append(0, gains)
        logs = log_weights(self.priors.scorer(), Models(tallies, shares, *np.zeros((4, len(shares)))))
        return np.asarray(logs[1:] - logs[0])

    @cached_property
    def _inside(self) -> Ints:
        """The best model, less the simple terms that only some chains have, since those may be a team."""
        space = self.priors.space
        is_settled = (np.ptp(self.chain_pips, axis=0) < _DISPUTED) | (np.arange(space.term_count) < space.first_simple)
        return np.flatnonzero(unpacked(self.best[None], space.term_count)[0] & is_settled)

    @cached_property
    def _terms(self) -> Ints:
        """Of very many, those that are closest to another."""
        space = self.priors.space
        terms = np.setdiff1d(np.arange(space.first_simple, space.term_count), self._inside)
        if len(terms) <= _MOST_COLUMNS:
            return terms
        pairs = self.pairs[np.isin(self.pairs, terms).all(axis=1)]
        closest = np.argsort(-np.abs(space.entries(*space.terms.bounds[pairs.T])), kind="stable")
        return np.unique(pairs[closest[: _MOST_COLUMNS // 2]])

    @cached_property
    def _partialled(self) -> tuple[Floats, Floats, float]:
        """The terms' cross-products, those with the response, and RSS/TSS, all given the best model."""
        space = self.priors.space
        given = np.flatnonzero(np.isin(space.term_of_column, self._inside))
        rest = np.append(space.terms.bounds[self._terms], space.column_count)
        factor = np.linalg.cholesky(space.block(given, given) + SINGULAR / 100 * np.eye(len(given)))
        links = solve_triangular(factor, space.block(given, rest), lower=True)
        matrix = space.block(rest, rest)
        matrix -= links.T @ links
        return matrix, matrix[-1, :-1].copy(), float(matrix[-1, -1])


def _less_each(values: NDArray[Any]) -> NDArray[Any]:
    """The sum of all, then the sums that leave out one."""
    return np.asarray(values.sum() - np.append(0, values))


def _is_missed(log_odds: Floats | float, pips: Floats | float) -> Bools:
    return np.asarray((log_odds > _LEAST_ODDS) & (pips < _UNDERVISITED * expit(log_odds)))


@kernel
def _grow(matrix: Floats, cross: Floats, growth: _Growth, room: Floats) -> None:
    """`room` has a Cholesky row for each member. Its last three rows come from each column's regression on them all.

    They are the residual's square, its product with the response, and the coefficient of the first member.
    """
    count, stages = growth.members.shape
    pivots, left, leanings = room[-3], room[-2], room[-1]
    for seed in range(count):
        for j in range(count):
            pivots[j], left[j], leanings[j] = matrix[j, j], cross[j], 0.0
        member, gain = seed, 0.0
        for stage in range(stages):
            if member < 0 or pivots[member] < SINGULAR:
                break
            gain += left[member] ** 2 / pivots[member]
            _take_in(matrix, member, room, stage)
            growth.members[seed, stage], growth.gains[0, seed, stage] = member, gain
            member, closer = _highest(leanings, pivots), _highest(left, pivots)
            closing = left[closer] ** 2 / pivots[closer] if closer >= 0 else 0.0
            growth.closers[seed, stage], growth.gains[1, seed, stage] = closer, gain + closing


@inline
def _take_in(matrix: Floats, member: int, room: Floats, stage: int) -> None:
    row, pivots, left, leanings = room[stage], room[-3], room[-2], room[-1]
    scale = 1 / np.sqrt(pivots[member])
    for j in range(len(row)):
        row[j] = scale * matrix[member, j]
    for earlier in range(stage):
        add_multiple(row, -scale * room[earlier, member], room[earlier])
    add_multiple(left, -scale * left[member], row)
    add_multiple(leanings, -scale * leanings[member] if stage else scale, row)
    for j in range(len(row)):
        pivots[j] -= row[j] * row[j]
    pivots[member] = 0.0


@inline
def _highest(values: Floats, pivots: Floats) -> int:
    """Of the columns that can still enter, that with the highest value²/pivot, or -1.

    Each column's number takes the place of its figure's last bits, so that this is a maximum of whole vectors.
    """
    most = -1
    for j in range(len(pivots)):
        bits = int(np.float64(values[j] * values[j] / pivots[j]).view(np.int64))
        most = max(most, bits & ~_NUMBER_MASK | j if pivots[j] >= SINGULAR else -1)
    return most & _NUMBER_MASK if most >= 0 else -1
