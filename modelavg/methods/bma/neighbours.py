"""Describe and score the models that are one move away from a chain's current one.

Lane t of `models` is the current model with term t flipped. Lane T is the current model, and lane T + 1 a jump.
"""

from typing import NamedTuple

import numpy as np

from modelavg.arrays import Bits, Floats, Ints
from modelavg.compiled import inline
from modelavg.design.algebra import SINGULAR
from modelavg.methods.bma.elementary import exp, log
from modelavg.methods.bma.gram import Gram
from modelavg.methods.bma.scoring import Models, Scorer, score
from modelavg.methods.bma.space import Terms
from modelavg.methods.bma.swept import SIZE, WORK, Swept, swept_entry


class Walker(NamedTuple):
    """A chain's current model, with all that it takes to look around it."""

    terms: Terms
    scorer: Scorer
    gram: Gram
    swept: Swept
    bits: Bits
    signs: Ints  # (T,) what flipping a term adds to the size
    models: Models
    ratios: Floats  # each lane's weight over the current model's
    slopes: Floats  # (K,) least squares in the model with the column's term added, if it is not in yet
    inverses: Floats  # (K,) the diagonal of inverse(X'X) in that model
    move: Ints  # terms to flip together, padded with -1
    block_columns: Ints
    block: Floats
    scratch: Floats  # (4, K + 1)


@inline
def set_move(walker: Walker, first: int, second: int) -> None:
    for place in range(len(walker.move)):
        walker.move[place] = first if place == 0 else second if place == 1 else -1


@inline
def score_flips(walker: Walker, start: int, stop: int) -> None:
    terms, models, current = walker.terms, walker.models, len(walker.signs)
    for term in range(start, min(stop, terms.first_single)):
        set_move(walker, term, -1)
        _describe_move(walker, term)
    base = models.tallies[current], walker.swept.pivots[terms.bounds[-1]], models.offsets[current]
    _describe_singles(walker, max(start, terms.first_single), stop, base, walker.swept.pivots, walker.swept.cross)
    for term in range(start, min(stop, terms.first_simple)):
        walker.signs[term] *= -1
        if not _keeps_heredity(terms, walker.signs, term):
            models.offsets[term] = -np.inf
        walker.signs[term] *= -1
    _weigh(walker, start, stop)


@inline
def score_swaps(walker: Walker, leaving: int) -> None:
    """Lane t becomes the model with the simple term t in place of the simple term `leaving`."""
    terms, swept, models, current = walker.terms, walker.swept, walker.models, len(walker.signs)
    column, last = terms.bounds[leaving], terms.bounds[-1]
    row, inverse, slope = swept.rows[swept.slots[column]], 1 / swept.pivots[column], swept.cross[column]
    pivots, cross = walker.scratch[0], walker.scratch[1]
    for j in range(len(pivots)):
        pivots[j] = swept.pivots[j] - row[j] * row[j] * inverse
    for j in range(len(cross)):
        cross[j] = swept.cross[j] - row[j] * slope * inverse
    for slot in range(swept.counts[SIZE]):
        pivots[swept.columns[slot]] = 0.0
    offset = models.offsets[current] - terms.log_odds[leaving] - (log(-inverse) if walker.scorer.dilution else 0.0)
    base = models.tallies[current] - terms.tallies[leaving], pivots[last], offset
    _describe_singles(walker, terms.first_simple, current, base, pivots, cross)
    _weigh(walker, terms.first_simple, current)


@inline
def score_jump(walker: Walker) -> None:
    """Score the model with all the terms of `move` flipped."""
    lane, allowed = len(walker.signs) + 1, True
    _toggle_move(walker)
    for term in walker.move:
        allowed = allowed and (term < 0 or _keeps_heredity(walker.terms, walker.signs, term))
    _toggle_move(walker)
    walker.ratios[lane] = 0.0
    if allowed:
        _describe_move(walker, lane)
        _weigh(walker, lane, lane + 1)


@inline
def _toggle_move(walker: Walker) -> None:
    for term in walker.move:
        if term >= 0:
            walker.signs[term] *= -1


@inline
def _keeps_heredity(terms: Terms, signs: Ints, term: int) -> bool:
    for rule in range(terms.rule_bounds[term], terms.rule_bounds[term + 1]):
        first, second = signs[terms.rules[rule, 1]] < 0, signs[terms.rules[rule, 2]] < 0
        if signs[terms.rules[rule, 0]] < 0 and not (first or second if terms.weak else first and second):
            return False
    return True


@inline
def _weigh(walker: Walker, start: int, stop: int) -> None:
    score(walker.scorer, walker.models, start, stop)
    logs, ratios = walker.models.log_weights[start:stop], walker.ratios[start:stop]
    current = walker.models.log_weights[len(walker.signs)]
    for lane in range(len(logs)):
        ratios[lane] = exp(logs[lane] - current)
    walker.swept.counts[WORK] += 50 + 4 * len(logs)


@inline
def _describe_singles(
    walker: Walker, start: int, stop: int, base: tuple[int, float, float], pivots: Floats, cross: Floats
) -> None:
    """Flip each of these terms of one column in the model whose tally, share and offset are `base`."""
    terms, models, (tally, share, offset) = walker.terms, walker.models, base
    pivots, cross, signs = pivots[terms.bounds[start] :], cross[terms.bounds[start] :], walker.signs[start:stop]
    tallies, shares, offsets = models.tallies[start:stop], models.shares[start:stop], models.offsets[start:stop]
    steps, log_odds = terms.tallies[start:stop], terms.log_odds[start:stop]
    for lane in range(len(signs)):
        sign = np.int32(signs[lane])
        regular = sign * pivots[lane] >= SINGULAR
        shares[lane] = share - cross[lane] * cross[lane] / pivots[lane] if regular else 1.0
        offsets[lane] = offset + sign * log_odds[lane] if regular else -np.inf
    for lane in range(len(signs)):
        tallies[lane] = tally + (signs[lane] * steps[lane] if offsets[lane] > -np.inf else 0)
    for lane in range(len(signs) if walker.scorer.dilution else 0):
        offsets[lane] += log(max(abs(pivots[lane]), SINGULAR))


@inline
def _describe_move(walker: Walker, lane: int) -> None:
    """Sweep a copy of the small block that the move touches, on the leaving columns first."""
    terms, models, block, width = walker.terms, walker.models, walker.block, 0
    tally, offset = models.tallies[len(walker.signs)], models.offsets[len(walker.signs)]
    for sign in (-1, 1):
        for term in walker.move:
            if term >= 0 and walker.signs[term] == sign:
                tally, offset = tally + sign * terms.tallies[term], offset + sign * terms.log_odds[term]
                for column in range(terms.bounds[term], terms.bounds[term + 1]):
                    walker.block_columns[width] = column
                    width += 1
    _gather(walker, width)
    for p in range(width):
        pivot = block[p, p] * (1 if walker.swept.slots[walker.block_columns[p]] < 0 else -1)
        if pivot < SINGULAR:
            offset = -np.inf
            break
        offset += log(pivot) if walker.scorer.dilution else 0.0
        _sweep_block(block, width + 1, p)
    for p in range(width):
        column = walker.block_columns[p]
        walker.slopes[column], walker.inverses[column] = block[p, width], -block[p, p]
    models.tallies[lane], models.shares[lane], models.offsets[lane] = tally, block[width, width], offset
    walker.swept.counts[WORK] += width * width * (width // 4 + walker.swept.counts[SIZE] // 2 + 10)


@inline
def _gather(walker: Walker, width: int) -> None:
    swept, block, columns = walker.swept, walker.block, walker.block_columns
    for p in range(width):
        for q in range(p + 1):
            block[p, q] = block[q, p] = swept_entry(swept, walker.gram, columns[p], columns[q])
        block[p, width] = block[width, p] = swept.cross[columns[p]]
    block[width, width] = swept.pivots[walker.terms.bounds[-1]]


@inline
def _sweep_block(block: Floats, size: int, p: int) -> None:
    inverse = 1 / block[p, p]
    for i in range(size):
        if i != p:
            link = block[i, p]
            for j in range(size):
                block[i, j] -= link * inverse * block[p, j]
            block[i, p] = link * abs(inverse)
    for j in range(size):
        block[p, j] = block[j, p]
    block[p, p] = -inverse
