"""Averaging by Markov chains, which run in stages until the PIPs are precise enough.

A stage takes every chain to one number of sweeps, in as many rounds as that needs. The first is a pilot. It is run
again if it missed probable models. It sets how often swaps and jumps are tried, chooses the terms whose pairs are
counted, and marks its best models.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from modelavg.arrays import Bits, Ints
from modelavg.errors import LimitError
from modelavg.methods.bma.chain import SCAN
from modelavg.methods.bma.controls import controlled
from modelavg.methods.bma.convergence import BATCHES, Batches
from modelavg.methods.bma.findings import diagnostics, models_found, moments_found
from modelavg.methods.bma.jumps import closest_pairs, efforts, focused, jump_list, with_teams
from modelavg.methods.bma.pool import Pool, Wanted, keys
from modelavg.methods.bma.priors import Priors
from modelavg.methods.bma.starts import enlarged, greedy_terms, starting_models, stranded
from modelavg.methods.bma.stretch import Stretch
from modelavg.methods.bma.teams import TeamSearch
from modelavg.packing import State
from modelavg.parts import Step, Task, Tick, ignore_progress

DEFAULT_PRECISION = 0.002
MOST_R_HAT = 1.05
MOST_FIXED_LENGTH_ERROR = 0.02
_PILOT_SWEEPS = 2.0  # over the precision
_TYPICAL_VARIANCE = 1.0  # of the noisiest PIP, times the sweeps
_MARKED_WORDS = 1_024
_MOST_GROWTH = 32
_MOST_RESCUES = 3
_VISITS_MISSED = 10
_FEWEST_DRAWS = 2_048
_PILOT_EFFORT = 0.5
_PAIRED_AT_ONCE = 300
_PAIRED_PER_PART = 5_000_000
_PATIENCE_SECONDS = 20
_HOPELESS_SECONDS = 20_000


@dataclass(frozen=True)
class Length:
    """Either `iterations` or `precision` is set."""

    chains: int
    burn_in: int
    iterations: int | None
    precision: float | None
    most_seconds: float = math.inf
    """Of counted work, after which no stage begins."""


class Sampling(Task):
    def __init__(self, priors: Priors, length: Length, seed: int, wanted: Wanted) -> None:
        self.priors, self.space, self.length, self.seed, self.wanted = priors, priors.space, length, seed, wanted
        self.words = -(-self.space.term_count // 64)

    def _kept(self, *, piloting: bool) -> Wanted:
        """The models to hold on to, which are also needed for the marks and the control variates."""
        top, sample = self.wanted.top, max(self.wanted.sample, _FEWEST_DRAWS)
        return Wanted(top=max(top, _MARKED_WORDS // self.words, 64) if top and piloting else top, sample=sample)

    @property
    def seconds(self) -> float:
        length = self.length
        sweeps = length.iterations or _TYPICAL_VARIANCE / (length.precision or 1) ** 2 / length.chains
        return 2e-7 * self.space.column_count * length.chains * (length.burn_in + sweeps)

    def plan(self) -> Step:
        count = self.space.column_count
        step = _PAIRED_PER_PART // count
        parts: list[State] = [{}, *({"columns": [start, start + step]} for start in range(0, count, step))]
        if self.space.design.column_count <= _PAIRED_AT_ONCE:
            return self._begin([self.run(part, ignore_progress) for part in parts])
        return Step(parts=parts, progress=0.01)

    def run(self, part: State, tick: Tick) -> State:
        if not part:
            return {"greedy": greedy_terms(self.space, tick)}
        if "columns" in part:
            start, stop = part["columns"]
            return {"pairs": closest_pairs(self.space, start, min(stop, self.space.column_count))}
        random = np.random.default_rng([self.seed, part["chain"], part["round"]])
        return Stretch(self.priors, self._kept(piloting=not part["pilot"]), part, random).run(tick) | {
            "chain": part["chain"]
        }

    def merge(self, state: State, outputs: list[State], *, out_of_time: bool) -> Step:
        if not state:
            return self._begin(outputs)
        state = self._taking_in(state, outputs)
        if not out_of_time and any(place["sweeps"] < state["edges"][-1] for place in state["places"]):
            return self._round(state)
        if not state["lengths"].any():
            message = "The sampler was still in its burn-in at the time limit (MODELAVG_JOB_SECONDS). Set `max_size`."
            raise LimitError("deadline_exceeded", message, "/methods/bma")
        probabilities, visits = np.split(state["sums"], 2, axis=2)
        plain = Batches(probabilities, state["lengths"])
        if not out_of_time and not state["pilot"]:
            jumps, starts = self._review(state, plain)
            state = state | {"jumps": jumps}
            if starts and state["rescues"] < _MOST_RESCUES:
                return self._pilot(state | {"rescues": state["rescues"] + 1}, starts)
        batches = controlled(plain, visits, state["totals"]["flips"][SCAN], Pool(*state["pools"][0]))
        converged = bool(state["pilot"]) and self._is_precise(batches) and plain.r_hat < MOST_R_HAT
        target, needed = self._next_target(state, batches, converged)
        if out_of_time or not target:
            return Step(self._final(state, plain, batches, converged) | {"out_of_time": out_of_time})
        return self._stage(state if state["pilot"] else state | self._from_pilot(state, batches), target, needed)

    def _begin(self, outputs: list[State]) -> Step:
        first, *others = outputs
        jumps = jump_list(self.space, np.concatenate([output["pairs"] for output in others]))
        starts = starting_models(self.priors, first["greedy"], self.length.chains, np.random.default_rng(self.seed))
        return self._pilot({"jumps": jumps, "round": 0, "progress": 0.01, "rescues": 0}, starts)

    def _review(self, state: State, pilot: Batches) -> tuple[Ints, list[Bits]]:
        """Return the jumps, with any teams that the pilot missed, and starts if it must be run again.

        A stranded chain begins near the best chain or, failing that, at it.
        """
        means, pool = state["log_weight_sums"] / pilot.lengths.sum(axis=1), Pool(*state["pools"][0])
        starts, jumps = [place["bits"] for place in state["places"]], state["jumps"]
        teams = TeamSearch(self.priors, pool.bits[pool.log_weights.argmax()], pilot.chain_pips, jumps[:, :2]).missed()
        lost, random = stranded(means, pilot.chain_pips), np.random.default_rng([self.seed, state["round"]])
        best = starts[means.argmax()]
        for chain in lost:
            starts[chain] = best if state["rescues"] else enlarged(self.priors, best, random)
        is_spoilt = len(lost) or max(teams.values(), default=0) * state["edges"][-1] >= _VISITS_MISSED
        return with_teams(jumps, teams) if teams else jumps, starts if is_spoilt else []

    def _pilot(self, state: State, starts: list[Bits]) -> Step:
        # The first terms that a scan meets are the first to leave a large start, so each chain begins elsewhere.
        length, positions = self.length, np.arange(len(starts)) * self.space.term_count // len(starts)
        state = state | {
            "log_weight_sums": np.zeros(length.chains),
            "places": [
                {"bits": bits, "phase": 0, "position": position, "sweeps": -length.burn_in}
                for bits, position in zip(starts, positions.tolist(), strict=True)
            ],
            "sums": np.zeros((length.chains, 0, 2 * self.space.term_count)),
            "lengths": np.zeros((length.chains, 0), dtype=np.int64),
            "efforts": [_PILOT_EFFORT] * 2,
            "watched": np.empty(0, dtype=np.int64),
            "marked": np.empty((0, self.words), dtype=np.uint64),
        }
        state |= {"edges": [0], "pilot": 0, "totals": {}, "pools": []}
        if length.iterations:
            return self._stage(state, min(length.iterations // 4, 1_000), length.iterations)
        pilot = math.ceil(_PILOT_SWEEPS / max(length.precision or 1, DEFAULT_PRECISION))
        return self._stage(state, pilot, 20 * pilot)

    def _stage(self, state: State, target: int, needed: float) -> Step:
        """Add empty batches up to `target` sweeps, of the `needed` that the whole run is expected to take."""
        done = state["edges"][-1]
        added = min(max(round(BATCHES * (target - done) / target), 1), BATCHES - bool(done))
        old = Batches(state["sums"], state["lengths"])
        old = old.regrouped(BATCHES - added) if done else old
        edges = np.append(np.cumsum([0, *old.lengths[0]]), np.linspace(done, target, added + 1)[1:].round())
        sums, lengths = np.pad(old.sums, ((0, 0), (0, added), (0, 0))), np.pad(old.lengths, ((0, 0), (0, added)))
        stage = {"sums": sums, "lengths": lengths, "edges": edges.astype(np.int64).tolist(), "needed": needed}
        return self._round(state | stage | {"pace": target + self.length.burn_in})

    def _round(self, state: State) -> Step:
        shared = {name: state[name] for name in ("jumps", "efforts", "edges", "watched", "marked", "round", "pilot")}
        target, places, burn_in = state["edges"][-1], state["places"], self.length.burn_in
        parts = [shared | {"chain": c, "place": place} for c, place in enumerate(places) if place["sweeps"] < target]
        reached = min(min(place["sweeps"] for place in places) + state["pace"], target)
        progress = max(state["progress"], min((reached + burn_in) / (state["needed"] + burn_in), 0.98))
        return Step(state | {"round": state["round"] + 1, "progress": progress}, parts, progress)

    def _taking_in(self, state: State, outputs: list[State]) -> State:
        places, totals, pace = list(state["places"]), dict(state["totals"]), 0
        sums, lengths, log_weight_sums = (state[name].copy() for name in ("sums", "lengths", "log_weight_sums"))
        for output in outputs:
            chain = output["chain"]
            pace = max(pace, output["place"]["sweeps"] - places[chain]["sweeps"])
            places[chain] = output["place"]
            log_weight_sums[chain] += output["log_weight_sum"]
            totals |= {name: totals.get(name, 0) + value for name, value in output["totals"].items()}
            for batch in output["batches"]:
                sums[chain, batch["batch"]] += batch["sums"]
                lengths[chain, batch["batch"]] += batch["length"]
        pools = [pool for source in (state, *outputs) for pool in source["pools"]]
        kept = self._kept(piloting=not state["pilot"])
        pools = [tuple(Pool.joined(pools).pruned(kept.top, kept.sample))] if pools else []
        return state | {
            "places": places,
            "totals": totals,
            "sums": sums,
            "lengths": lengths,
            "log_weight_sums": log_weight_sums,
            "pools": pools,
            "pace": pace,
        }

    def _next_target(self, state: State, batches: Batches, converged: bool) -> tuple[int, float]:
        """The sweeps per chain that the next stage should reach, or 0 to stop, and those that the run will need."""
        length, done, seconds = self.length, state["edges"][-1], state["totals"]["counts"][-1] / 1e9
        if length.iterations:
            return min(_MOST_GROWTH * done, length.iterations) * (done < length.iterations), length.iterations
        precision, error = length.precision or 1, batches.errors.max()
        projected = seconds * (error / max(precision, DEFAULT_PRECISION)) ** 2
        hopeless = seconds > length.most_seconds or (seconds > _PATIENCE_SECONDS and projected > _HOPELESS_SECONDS)
        if converged or (state["pilot"] and hopeless):
            return 0, done
        growth = 1.15 * (batches.pooled_errors.max() / precision) ** 2
        needed = done * max(growth, 1.25 if state["pilot"] else 2)
        affordable = done * max(min(_PATIENCE_SECONDS, length.most_seconds) / seconds, 2)
        return math.ceil(min(needed, _MOST_GROWTH * done, affordable)), needed

    def _is_precise(self, batches: Batches) -> bool:
        return bool(batches.errors.max() <= (self.length.precision or MOST_FIXED_LENGTH_ERROR))

    def _from_pilot(self, state: State, batches: Batches) -> State:
        chosen: State = {"pilot": int(batches.lengths.sum()), "totals": state["totals"] | {"pairs": 0.0}}
        chosen["efforts"] = efforts(state["totals"]["flips"], batches.pooled_errors)
        chosen["jumps"] = focused(state["jumps"], state["totals"]["flips"], batches.pooled_errors)
        chosen["watched"] = np.argsort(-batches.pips, kind="stable")[: self.wanted.paired]
        if self.wanted.top:
            pool = Pool(*state["pools"][0])
            best = pool.most_probable(self._kept(piloting=True).top)
            chosen["marked"] = pool.bits[best][np.argsort(keys(pool.bits[best]))]
            chosen["marked_log_weight"] = logsumexp(pool.log_weights[best])
        return chosen

    def _final(self, state: State, plain: Batches, batches: Batches, converged: bool) -> State:
        described = diagnostics(state, plain, batches, int(self.space.forced.sum())) | {"converged": converged}
        final = moments_found(state, plain, batches) | {"diagnostics": described}
        return final | models_found(state, batches, self.wanted.top) if self.wanted.sample else final
