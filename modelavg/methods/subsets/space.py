"""The models that a search may visit, and the compiled steps that both searches take."""

from typing import NamedTuple

import numpy as np

from modelavg.arrays import Bools, Floats, Ints
from modelavg.compiled import inline, routine
from modelavg.design.algebra import PERFECT_FIT, SINGULAR
from modelavg.design.design import Design
from modelavg.methods.criteria import CriterionName, linear_form
from modelavg.methods.ties import name_ranks
from modelavg.methods.vectors import add_multiple

BETTER = 1 - 1e-11
"""A score must fall by this factor to count as lower, so that rounding never breaks a tie."""

UNUSABLE = -1.0
"""The gain of a term that would make the model singular."""

_SPARE_DOF = 3
_WORST_FACTOR = 1e300


class Space(NamedTuple):
    bounds: Ints  # (T + 1,) as in Design
    rules: Ints  # (R, 3) as in Design.heredity_rules
    weak: bool
    max_size: int
    max_columns: int
    form: Floats  # (2, K + 1) the criterion's `linear_form`


def space_of(design: Design, criterion: CriterionName, max_size: int | None) -> Space:
    max_columns = min(design.column_count, design.dof - _SPARE_DOF)
    fitting = int(np.searchsorted(np.sort(design.widths).cumsum(), max_columns, side="right"))
    return Space(
        design.bounds,
        design.heredity_rules,
        design.heredity == "weak",
        max(min(max_size or fitting, fitting), 1),
        max_columns,
        np.minimum(linear_form(design, criterion), _WORST_FACTOR),
    )


def most_columns(space: Space) -> int:
    """The most that a model can have."""
    return min(space.max_columns, int(np.sort(np.diff(space.bounds))[-space.max_size :].sum()))


def by_name(design: Design) -> Ints:
    """The terms in the order that breaks ties."""
    return np.argsort(name_ranks(design.term_names))


def first_lowest(scores: Floats) -> int:
    return int(np.argmax(scores * BETTER <= scores.min()))


def obeys_heredity(space: Space, terms: Bools) -> bool:
    children, first, second = terms[space.rules].T
    return bool((first | second if space.weak else first & second)[children].all())


@inline
def width(space: Space, term: int) -> int:
    return int(space.bounds[term + 1] - space.bounds[term])


@inline
def score(space: Space, share: float, columns: int) -> float:
    """Rank a model whose RSS/TSS is `share`: the lower, the better."""
    return float(space.form[0, columns] * max(share, PERFECT_FIT) + space.form[1, columns])


@inline
def supported(space: Space, first: bool, second: bool) -> bool:
    """Whether an interaction may be in a model, given which of its parents are."""
    return (first or second) if space.weak else (first and second)


@routine
def block_gain(block: Floats, count: int) -> float:
    """Return v'M⁻¹v, or UNUSABLE. M is the upper triangle of `block`, v is its column `count`, and both are spoilt."""
    gain = 0.0
    for i in range(count):
        pivot = block[i, i]
        if pivot < SINGULAR:
            return UNUSABLE
        gain += block[i, count] ** 2 / pivot
        for j in range(i + 1, count):
            add_multiple(block[j, j : count + 1], -block[i, j] / pivot, block[i, j : count + 1])
    return gain
