"""The sets of terms that a chain tries to flip together.

Flipping two correlated terms swaps near twins, and lets in pairs that only work together. The list is fixed
for a whole stage, so each jump is as likely as its reverse.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from modelavg.arrays import Bools, Floats, Ints
from modelavg.methods.bma.space import Space

_MOST_INVERTED = 1_000
_FULL_EFFORT_FROM = 8
_LEAST_EFFORT = 0.03
_FAVOURED_FROM = 20


def closest_pairs(space: Space, start: int, stop: int) -> Ints:
    """(·, 2) terms. Pair each of these columns with those of other terms that are most correlated with it."""
    count = space.column_count
    if not space.is_whole:
        columns = space.scaled_columns[:-1].astype(np.float32)
        return _strongest(space, start, columns[start:stop] @ columns.T, 1)
    correlations = space.matrix[:-1, :-1]
    pairs = [_strongest(space, start, correlations[start:stop], 2)]
    if count <= min(space.design.dof, _MOST_INVERTED) and space.design.column_count <= space.design.dof:
        precision = np.linalg.inv(correlations)
        pairs.append(_strongest(space, start, precision[start:stop] / np.sqrt(np.abs(precision.diagonal())), 2))
    return np.concatenate(pairs)


def jump_list(space: Space, pairs: Ints) -> Ints:
    """(·, 3) distinct moves, padded with -1: the pairs, and the terms that heredity ties together."""
    rules = space.rules
    pairs = np.sort(np.concatenate([pairs, rules[:, [0, 1]], rules[:, [0, 2]], rules[:, [1, 2]]]))
    codes = np.unique(pairs[pairs[:, 0] < pairs[:, 1]] @ [space.term_count, 1])
    doubles = np.column_stack([*np.divmod(codes, space.term_count), np.full(len(codes), -1)])
    return np.concatenate([doubles, rules[rules[:, 1] != rules[:, 2]]])


def with_teams(jumps: Ints, teams: Collection[tuple[int, ...]]) -> Ints:
    """Add moves that flip whole teams."""
    width = max(jumps.shape[1], *map(len, teams))
    added = np.array([team + (-1,) * (width - len(team)) for team in teams])
    return _favouring(np.pad(jumps, ((0, 0), (0, width - jumps.shape[1])), constant_values=-1), added)


def focused(jumps: Ints, flips: Ints, errors: Floats) -> Ints:
    """Try more often the jumps among noisy terms that hardly move in any other way."""
    scanned, swapped, jumped = flips
    dependent = np.append(_noisy(errors) & (jumped > scanned + swapped), True)
    needed = jumps[dependent[jumps].all(axis=1)]
    return _favouring(jumps, np.unique(needed, axis=0)) if 0 < len(needed) < len(jumps) / _FAVOURED_FROM else jumps


def _favouring(jumps: Ints, favoured: Ints) -> Ints:
    """Repeat some moves until they are a fifth of the list."""
    return np.concatenate([jumps, favoured.repeat(len(jumps) // (4 * len(favoured)) + 1, axis=0)])


def efforts(flips: Ints, errors: Floats) -> list[float]:
    """Swaps and jumps cost more than the scan, so each is kept up only as far as a noisy term depends on it."""
    scanned, *others = flips[:, _noisy(errors)]
    needs = [(other / (scanned + 1)).max() / _FULL_EFFORT_FROM for other in others]
    return [float(np.clip(need**2, _LEAST_EFFORT, 1)) for need in needs]


def _noisy(errors: Floats) -> Bools:
    return np.asarray(errors >= errors.max() / 4)


def _strongest(space: Space, start: int, links: NDArray[np.floating], count: int) -> Ints:
    terms = space.term_of_column
    own, strengths = terms[start : start + len(links)], np.abs(links)
    strengths[own[:, None] == terms] = -1
    partners = []
    for _ in range(count):
        partners.append(strengths.argmax(axis=1))
        strengths[np.arange(len(own)), partners[-1]] = -1
    return np.column_stack([np.tile(own, count), terms[np.concatenate(partners)]])
