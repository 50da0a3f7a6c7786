"""The sampler's kernel.

A sweep has four phases. The scan offers to flip each term in turn. Swaps offer to replace a term by any other. Jumps
flip a few related terms at once. Last, each term's probability and moments given all the others are added to the sums,
which has far less noise than counting its 0s and 1s. The kernel can stop between any two steps and go on later.

Every step is inlined, since passing a `Walker` in a call would cost more than most steps do.
"""

from typing import NamedTuple

import numpy as np

from modelavg.arrays import Bits, Floats, Ints
from modelavg.compiled import inline, kernel
from modelavg.design.algebra import SINGULAR
from modelavg.methods.bma.elementary import log
from modelavg.methods.bma.neighbours import Walker, score_flips, score_jump, score_swaps, set_move
from modelavg.methods.bma.scoring import moments, score, term_count
from modelavg.methods.bma.swept import SIZE, WORK, reset, sweep

PHASE, POSITION, RESTORED, SCORED, UNIFORMS_USED, SWEEPS, EVALUATED, PROPOSED, ACCEPTED = range(9)
COUNTERS = 9
UNIFORMS_PER_STEP = 4
SCAN, SWAP, JUMP, MEASURE = range(4)
# Below 1, so that a chain cannot cycle among models of equal weight.
_MOST_ACCEPTANCE = 0.95
_LOOKAHEAD = 16
_MOST_WEAR = 1e7
_STAY = -1


class Moves(NamedTuple):
    """An effort of 1 is a swap per simple term in the model, or a jump per four terms, in each sweep."""

    jumps: Ints
    swap_effort: float
    jump_effort: float
    flips: Ints  # (3, T) how often the scan, swaps and jumps have flipped each term


class Record(NamedTuple):
    """What a stretch of sweeps saw."""

    pips: Floats  # (2T,) summed: each term's conditional probability, and then whether it was in
    sums: Floats  # (3, K + 1) of E[u], E[u²] and P(mean > 0). The last two end in the spread and the noise instead.
    means: Floats  # (K + 1,) of E[u] in the model itself, whose errors cancel in a combination as those above do not
    bits: Bits  # (sweeps, words) the model after each sweep
    log_weights: Floats
    sizes: Ints


@kernel
def advance(
    walker: Walker, counters: Ints, record: Record, moves: Moves, base_tally: int, uniforms: Floats, budget: int
) -> None:
    """Go on until the record is full, the uniforms run out or the work passes `budget`."""
    count, jumps = len(walker.signs), moves.jumps
    jumps_per_sweep = moves.jump_effort * min(len(jumps), count // 4 + 1, count // 100 + 64)
    while counters[SWEEPS] < len(record.sizes) and walker.swept.counts[WORK] < budget:
        used, phase, position = counters[UNIFORMS_USED], counters[PHASE], counters[POSITION]
        if used + UNIFORMS_PER_STEP > len(uniforms):
            return
        lane = _STAY
        if counters[RESTORED] <= count:
            _restore(walker, counters, base_tally)
        elif phase == SCAN and position < count:
            lane = _scan(walker, counters, uniforms[used])
        elif phase == SWAP and _goes_on(counters, uniforms[used], moves.swap_effort * _simple_terms_present(walker)):
            lane = _swap(walker, counters, uniforms[used + 1 :])
        elif phase == JUMP and _goes_on(counters, uniforms[used], jumps_per_sweep):
            lane = _jump(walker, counters, jumps[int(uniforms[used + 1] * len(jumps))], uniforms[used + 2])
        else:
            if phase == MEASURE:
                _measure(walker, counters, record)
            counters[PHASE], counters[POSITION] = (phase + 1) % (MEASURE + 1), 0
        if lane != _STAY:
            _accept(walker, counters, lane, moves.flips[phase])


@inline
def _goes_on(counters: Ints, uniform: float, steps: float) -> bool:
    """Whether a phase takes another step, so that it takes `steps` on average."""
    counters[UNIFORMS_USED] += 1
    return bool(counters[POSITION] + uniform < steps)


@inline
def _restore(walker: Walker, counters: Ints, base_tally: int) -> None:
    """Take the next step in sweeping a fresh matrix on the terms in `bits`."""
    terms, models, swept, current = walker.terms, walker.models, walker.swept, len(walker.signs)
    term = counters[RESTORED]
    counters[RESTORED] += 1
    if term == 0:
        reset(swept, walker.gram)
        models.tallies[current], models.offsets[current] = base_tally, 0.0
    if term == current:
        models.shares[current] = swept.pivots[terms.bounds[-1]]
        score(walker.scorer, models, current, current + 1)
        counters[SCORED], swept.wear[0] = 0, 0.0
        return
    walker.signs[term] = 1 - 2 * np.int64(walker.bits[term >> 6] >> np.uint64(term & 63) & np.uint64(1))
    if walker.signs[term] > 0:
        return
    models.tallies[current] += terms.tallies[term]
    models.offsets[current] += terms.log_odds[term]
    for column in range(terms.bounds[term], terms.bounds[term + 1]):
        if swept.pivots[column] < SINGULAR / 1000:
            # A random start can be singular.
            for word in range(len(walker.bits)):
                walker.bits[word] = 0
            counters[RESTORED] = 0
            return
        models.offsets[current] += log(swept.pivots[column]) if walker.scorer.dilution else 0.0
        sweep(swept, walker.gram, column)


@inline
def _scan(walker: Walker, counters: Ints, uniform: float) -> int:
    """Offer flips until one is accepted. One uniform decides which, against the chance that none has been so far."""
    start = counters[POSITION]
    if counters[SCORED] <= start:
        ahead = 1 if start < walker.terms.first_single else _LOOKAHEAD * (1 + len(walker.signs) // 256)
        counters[SCORED] = min(start + ahead, len(walker.signs))
        score_flips(walker, start, counters[SCORED])
    term, stop, survival = start, counters[SCORED], 1.0
    while term < stop and survival > uniform:
        survival *= 1 - _MOST_ACCEPTANCE * min(walker.ratios[term], 1.0)
        term += 1
    _count(counters, term - start, term - start, 1)
    set_move(walker, term - 1, -1)
    return int(term - 1) if survival <= uniform else _STAY


@inline
def _simple_terms_present(walker: Walker) -> int:
    """No swap changes this number, so it may set how many swaps there are."""
    swept, first, present = walker.swept, walker.terms.bounds[walker.terms.first_simple], 0
    for slot in range(swept.counts[SIZE]):
        present += swept.columns[slot] >= first
    return present


@inline
def _swap(walker: Walker, counters: Ints, uniforms: Floats) -> int:
    """Draw a replacement for a random simple term in proportion to its weight, by Metropolised Gibbs sampling."""
    first, count = walker.terms.first_simple, len(walker.signs)
    leaving = _simple_term_at(walker, uniforms[0])
    score_swaps(walker, leaving)
    counters[SCORED] = 0
    _count(counters, 1, count - first, 3)
    total = 0.0
    for ratio in walker.ratios[first:count]:
        total += ratio
    if total <= uniforms[1]:
        return _STAY
    entering, rest = first, uniforms[2] * total
    while entering < count - 1 and rest >= walker.ratios[entering]:
        rest -= walker.ratios[entering]
        entering += 1
    ratio = walker.ratios[entering]
    set_move(walker, leaving, entering)
    return entering if ratio > 0 and uniforms[1] * (max(total - ratio, 0.0) + 1) < total else _STAY


@inline
def _simple_term_at(walker: Walker, uniform: float) -> int:
    terms, columns = walker.terms, walker.swept.columns[: walker.swept.counts[SIZE]]
    first, skipped, slot = terms.bounds[terms.first_simple], int(uniform * _simple_terms_present(walker)), 0
    while columns[slot] < first or skipped:
        skipped -= columns[slot] >= first
        slot += 1
    return int(columns[slot] - first + terms.first_simple)


@inline
def _jump(walker: Walker, counters: Ints, move: Ints, uniform: float) -> int:
    for place in range(len(move)):
        walker.move[place] = move[place]
    score_jump(walker)
    _count(counters, 1, 1, 2)
    lane = len(walker.signs) + 1
    return lane if uniform < walker.ratios[lane] else _STAY


@inline
def _count(counters: Ints, proposed: int, evaluated: int, uniforms: int) -> None:
    counters[POSITION] += proposed
    counters[PROPOSED] += proposed
    counters[EVALUATED] += evaluated
    counters[UNIFORMS_USED] += uniforms


@inline
def _accept(walker: Walker, counters: Ints, lane: int, flips: Ints) -> None:
    """Flip the terms of `move`, the leaving ones first, which gives the model in `lane`."""
    terms, models, current = walker.terms, walker.models, len(walker.signs)
    for sign in (-1, 1):
        for term in walker.move:
            if term >= 0 and walker.signs[term] == sign:
                for column in range(terms.bounds[term], terms.bounds[term + 1]):
                    sweep(walker.swept, walker.gram, column)
    for term in walker.move:
        if term >= 0:
            flips[term] += 1
            walker.signs[term] *= -1
            walker.bits[term >> 6] ^= np.uint64(1) << np.uint64(term & 63)
    models.tallies[current] = models.tallies[lane]
    for values in (models.shares, models.offsets, models.log_weights, models.mean_c, models.mean_c_squared):
        values[current] = values[lane]
    counters[SCORED] = 0
    counters[ACCEPTED] += 1
    if walker.swept.wear[0] > _MOST_WEAR * max(models.shares[current], 1e-5):
        counters[RESTORED] = 0


@inline
def _measure(walker: Walker, counters: Ints, record: Record) -> None:
    count, last, models = len(walker.signs), walker.terms.bounds[-1], walker.models
    score_flips(walker, 0, count)
    _condition(walker, record.pips[:count], record.pips[count:])
    _add_moments(walker, record.sums)
    here, row = moments(walker.scorer, models, count), counters[SWEEPS]
    for column in walker.swept.columns[: walker.swept.counts[SIZE]]:
        record.means[column] += here.shrinkage * walker.swept.cross[column]
    record.means[last] -= here.shrinkage
    record.sums[1, last] += here.spread
    record.sums[2, last] += here.noise
    for word in range(len(walker.bits)):
        record.bits[row, word] = walker.bits[word]
    record.log_weights[row], record.sizes[row] = models.log_weights[count], term_count(models.tallies[count])
    counters[SCORED], counters[SWEEPS] = count, row + 1
    counters[EVALUATED] += count
    walker.swept.counts[WORK] += 100 + 4 * last


@inline
def _condition(walker: Walker, pips: Floats, visits: Floats) -> None:
    """Add each term's conditional probability to `pips`. Put it in `scratch`, alone and times each moment."""
    here, signs, ratios = moments(walker.scorer, walker.models, len(pips)), walker.signs, walker.ratios
    chances, shrinkages, squares, spreads = walker.scratch[0], walker.scratch[1], walker.scratch[2], walker.scratch[3]
    for term in range(len(pips)):
        chances[term] = (1.0 if signs[term] < 0 else ratios[term]) / (1 + ratios[term])
        pips[term] += chances[term]
    for term in range(len(pips)):
        visits[term] += 1.0 if signs[term] < 0 else 0.0
    for term in range(len(pips)):
        there, inside = moments(walker.scorer, walker.models, term), signs[term] < 0
        shrinkages[term] = chances[term] * (here.shrinkage if inside else there.shrinkage)
        squares[term] = chances[term] * (here.square if inside else there.square)
        spreads[term] = chances[term] * (here.spread if inside else there.spread)


@inline
def _add_moments(walker: Walker, sums: Floats) -> None:
    terms, swept, slopes, inverses = walker.terms, walker.swept, walker.slopes, walker.inverses
    first = terms.bounds[terms.first_single]
    for j in range(np.uint64(first), np.uint64(len(slopes))):
        inverses[j] = 1 / max(swept.pivots[j], SINGULAR)
        slopes[j] = swept.cross[j] * inverses[j]
    for column in swept.columns[: swept.counts[SIZE]]:
        slopes[column], inverses[column] = swept.cross[column], -swept.pivots[column]
    for term in range(terms.first_single):
        for column in range(terms.bounds[term], terms.bounds[term + 1]):
            _add_column(walker, sums, np.uint64(column), np.uint64(term))
    for step in range(np.uint64(len(slopes) - first)):
        _add_column(walker, sums, np.uint64(first) + step, np.uint64(terms.first_single) + step)


@inline
def _add_column(walker: Walker, sums: Floats, column: np.uint64, term: np.uint64) -> None:
    slope, given = walker.slopes[column], walker.scratch
    sums[0, column] += given[1, term] * slope
    sums[1, column] += given[2, term] * slope * slope + given[3, term] * walker.inverses[column]
    sums[2, column] += given[0, term] if given[1, term] * slope > 0 else 0.0
