"""One part of the sampler: a stretch of one chain."""

from dataclasses import dataclass

import numpy as np

from modelavg.arrays import Bits, Ints
from modelavg.methods.bma import chain
from modelavg.methods.bma.neighbours import Walker
from modelavg.methods.bma.pool import Pool, Wanted, keys, unpacked
from modelavg.methods.bma.priors import Priors
from modelavg.methods.bma.scoring import new_models
from modelavg.methods.bma.swept import WORK, new_swept
from modelavg.packing import State
from modelavg.parts import Tick

# Work is counted, in rough nanoseconds, so that where a part ends never depends on the clock.
_PART_WORK = 1_000_000_000
_TICK_WORK = 40_000_000
_UNIFORMS = 1 << 15
_RECORDED_WORDS = 1 << 14


@dataclass
class Stretch:
    """Runs a chain towards the last of the part's `edges`, which are numbers of sweeps that end the batches."""

    priors: Priors
    wanted: Wanted
    part: State
    random: np.random.Generator

    def __post_init__(self) -> None:
        place, space = self.part["place"], self.priors.space
        self.walker = _new_walker(self.priors, place["bits"].copy(), self.part["jumps"].shape[1])
        self.counters = np.zeros(chain.COUNTERS, dtype=np.int64)
        self.counters[[chain.PHASE, chain.POSITION]] = place["phase"], place["position"]
        swap_effort, jump_effort = self.part["efforts"]
        self.moves = chain.Moves(
            self.part["jumps"], swap_effort, jump_effort, np.zeros((3, space.term_count), np.int64)
        )
        self.sweeps: int = place["sweeps"]
        self.uniforms = self.random.random(_UNIFORMS)
        self.pools: list[Pool] = []
        self.log_weight_sum = 0.0
        self.totals: State = {
            "sums": np.zeros((3, space.column_count + 1)),
            "means": np.zeros(space.column_count + 1),
            "sizes": np.zeros(len(space.design.terms) + 1),
            "pairs": np.zeros((len(self.part["watched"]),) * 2),
            "hits": np.zeros(1),
            "flips": self.moves.flips,
        }

    def run(self, tick: Tick) -> State:
        """Sweeps are numbered from the end of the burn-in, so that its own are negative."""
        edges, work, start = self.part["edges"], self.walker.swept.counts[WORK:], self.sweeps
        batches: dict[int, State] = {}
        allowed = _PART_WORK
        while self.sweeps < edges[-1] and work[0] < allowed:
            batch = int(np.searchsorted(edges, self.sweeps, "right"))
            record = self._advance(edges[batch] - self.sweeps)
            if self.counters[chain.PROPOSED] == 0:
                # A large model takes long to restore, and that must not be all that a part does.
                allowed = max(allowed, 4 * int(work[0]))
            if self.sweeps >= 0 and len(record.sizes):
                sums = batches.setdefault(batch, {"batch": batch - 1, "sums": 0.0, "length": 0})
                sums.update(sums=sums["sums"] + record.pips, length=sums["length"] + len(record.sizes))
                self._add(record)
            self.sweeps += len(record.sizes)
            tick(min(max((self.sweeps - start) / (edges[-1] - start), work[0] / allowed), 1.0))
        phase, position = self.counters[[chain.PHASE, chain.POSITION]]
        return {
            "place": {"bits": self.walker.bits, "phase": phase, "position": position, "sweeps": self.sweeps},
            "batches": list(batches.values()),
            "log_weight_sum": self.log_weight_sum,
            "totals": self.totals | {"counts": np.append(self.counters[chain.EVALUATED :], work)},
            "pools": [tuple(self._pruned())] if self.pools else [],
        }

    def _advance(self, sweeps: int) -> chain.Record:
        walker, counters, space = self.walker, self.counters, self.priors.space
        if counters[chain.UNIFORMS_USED] + chain.UNIFORMS_PER_STEP > _UNIFORMS:
            self.random.random(out=self.uniforms)
            counters[chain.UNIFORMS_USED] = 0
        room = min(sweeps, _RECORDED_WORDS // len(walker.bits))
        pips = np.zeros(2 * space.term_count)
        sums, means = np.zeros_like(self.totals["sums"]), np.zeros_like(self.totals["means"])
        bits = np.empty((room, len(walker.bits)), dtype=np.uint64)
        record = chain.Record(pips, sums, means, bits, np.empty(room), np.empty(room, dtype=np.int64))
        counters[chain.SWEEPS] = 0
        budget = walker.swept.counts[WORK] + _TICK_WORK
        chain.advance(walker, counters, record, self.moves, space.base_tally, self.uniforms, budget)
        done = slice(counters[chain.SWEEPS])
        return chain.Record(pips, sums, means, bits[done], record.log_weights[done], record.sizes[done])

    def _add(self, record: chain.Record) -> None:
        totals, count = self.totals, len(record.sizes)
        self.log_weight_sum += record.log_weights.sum()
        totals["sums"] += record.sums
        totals["means"] += record.means
        totals["sizes"] += np.bincount(record.sizes, minlength=len(totals["sizes"]))
        if len(self.part["watched"]):
            watched = unpacked(record.bits, len(self.walker.signs))[:, self.part["watched"]].astype(np.float64)
            totals["pairs"] += watched.T @ watched
        if len(marked := keys(self.part["marked"])):
            drawn = keys(record.bits)
            totals["hits"] += np.count_nonzero(marked[np.searchsorted(marked[:-1], drawn)] == drawn)
        priorities = self.random.standard_exponential(count)
        self.pools.append(Pool(record.bits, record.log_weights, np.zeros(count), priorities, 0.0))
        if sum(len(pool.bits) for pool in self.pools) > 16 * (self.wanted.sample + self.wanted.top):
            self.pools = [self._pruned()]

    def _pruned(self) -> Pool:
        return Pool.joined(self.pools).pruned(self.wanted.top, self.wanted.sample)


def _new_walker(priors: Priors, bits: Bits, longest_move: int) -> Walker:
    space = priors.space
    terms, columns, widest = space.term_count, space.column_count, int(space.widths[:longest_move].sum())
    signs: Ints = np.ones(terms, dtype=np.int64)
    return Walker(
        terms=space.terms,
        scorer=priors.scorer(),
        gram=space.gram(),
        swept=new_swept(columns, space.most_columns),
        bits=bits,
        signs=signs,
        models=new_models(terms + 2),
        ratios=np.empty(terms + 2),
        slopes=np.zeros(columns),
        inverses=np.zeros(columns),
        move=np.empty(longest_move, dtype=np.int64),
        block_columns=np.empty(widest, dtype=np.int64),
        block=np.empty((widest + 1, widest + 1)),
        scratch=np.empty((4, columns + 1)),
    )
