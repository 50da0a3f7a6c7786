"""Each term's probability under the prior over models, where it can be worked out with no search.

Once it is known which parents of interactions are in a model, the other terms that may enter are interchangeable. So
only the parents' combinations are listed.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from modelavg.arrays import Bools, Floats, Ints
from modelavg.methods.bma.priors import Priors
from modelavg.methods.bma.space import Space
from modelavg.packing import State

_MOST_CELLS = 2_000_000
_NEGLIGIBLE = 1e-6


class _Families(NamedTuple):
    """A row for each combination of the parents."""

    parents: Ints
    present: Bools  # (combinations, parents)
    allowed: Bools  # (combinations, rules) whether each rule's child may enter


def exact_prior(priors: Priors) -> State | None:
    """The prior's `pips` and `sizes`, as a search would give them, unless only a search can."""
    space = priors.space
    if _is_symmetric(priors):
        return _by_symmetry(priors)
    most = min(priors.most_terms, _terms_that_fit(space.widths[::-1], space))
    families = None if priors.dilution else _families(space, most)
    if families is None:
        return None
    own = space.probabilities[space.term_order][~space.counted]
    fitting = _log_chances_of_fitting(own, most)
    pips, sizes = _counted_terms(priors, families, fitting[0, :-1])
    pips[~space.counted], sizes = _own_terms(own, fitting, sizes)
    if sizes[_terms_that_fit(space.widths, space) + 1 :].sum() > _NEGLIGIBLE:
        return None
    return {"pips": np.clip(pips, 0, 1), "sizes": np.append(np.zeros(space.forced.sum()), sizes)}


def _is_symmetric(priors: Priors) -> bool:
    """Whether, as is usual, the prior cannot tell one term from another."""
    space = priors.space
    return not (priors.dilution or len(space.rules)) and space.counted_total == space.design.column_count


def _by_symmetry(priors: Priors) -> State:
    count = priors.space.term_count
    sizes = np.arange(min(priors.most_terms, priors.space.most_columns) + 1)
    logs = priors.by_counted_terms[: len(sizes)] - gammaln(sizes + 1) - gammaln(count + 1 - sizes)
    chances = np.exp(logs - logs.max())
    chances /= chances.sum()
    return {"pips": np.full(count, chances @ sizes / count), "sizes": chances}


def _terms_that_fit(widths: Ints, space: Space) -> int:
    return int(np.searchsorted(np.cumsum(widths), space.most_columns, "right"))


def _families(space: Space, most: int) -> _Families | None:
    parents = np.unique(space.rules[:, 1:])
    if not space.counted[space.rules].all() or (len(space.rules) + most) << len(parents) > _MOST_CELLS:
        return None
    present = np.arange(1 << len(parents))[:, None] >> np.arange(len(parents)) & 1 > 0
    first, second = (present[:, np.searchsorted(parents, space.rules[:, side])] for side in (1, 2))
    return _Families(parents, present, first | second if space.design.heredity == "weak" else first & second)


def _counted_terms(priors: Priors, families: _Families, fitting: Floats) -> tuple[Floats, Floats]:
    """The probabilities of the terms that the model prior counts, and the distribution of their number."""
    space, (parents, present, allowed) = priors.space, families
    optional = (space.counted.sum() - len(parents) - len(space.rules) + allowed.sum(axis=1))[:, None]
    sizes = np.arange(min(len(fitting), space.counted.sum() + 1))
    taken = sizes - present.sum(axis=1)[:, None]
    ways = gammaln(optional + 1) - gammaln(np.maximum(taken + 1, 0)) - gammaln(np.maximum(optional - taken + 1, 0))
    logs = ways + priors.by_counted_terms[sizes] + fitting[sizes]
    joint = np.exp(logs - logs.max())
    joint /= joint.sum()
    chances = (joint * taken / np.maximum(optional, 1)).sum(axis=1)
    pips = np.full(space.term_count, chances.sum())
    pips[parents], pips[space.rules[:, 0]] = joint.sum(axis=1) @ present, chances @ allowed
    return pips, np.append(joint.sum(axis=0), np.zeros(len(fitting) - len(sizes)))


def _log_chances_of_fitting(own: Floats, most: int) -> Floats:
    """Row t is for the terms from t on, by the number of places that are taken already."""
    fitting = np.zeros((len(own) + 1, most + 2))
    fitting[:, -1] = -np.inf
    for term in range(len(own) - 1, -1, -1):
        later = fitting[term + 1]
        fitting[term, :-1] = np.logaddexp(np.log1p(-own[term]) + later[:-1], np.log(own[term]) + later[1:])
    return fitting


def _own_terms(own: Floats, fitting: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Add the terms that have their own probability, one by one, given that all will fit."""
    pips = np.empty(len(own))
    for term, chance in enumerate(own):
        entering = sizes * np.exp(np.log(chance) + fitting[term + 1, 1:] - fitting[term, :-1])
        pips[term] = entering.sum()
        sizes = np.maximum(sizes - entering, 0) + np.append(0, entering[:-1])
    return pips, sizes
