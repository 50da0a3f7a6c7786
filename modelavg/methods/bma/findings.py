"""Turn what the chains have summed into the final state of a search."""

import math

import numpy as np
from scipy.special import logsumexp

from modelavg.arrays import Floats
from modelavg.methods.bma.convergence import Batches
from modelavg.methods.bma.pool import Pool, unpacked
from modelavg.packing import State

_FEWEST_HITS = 25


def moments_found(state: State, plain: Batches, batches: Batches) -> State:
    """`batches` are the `plain` ones with control variates."""
    totals, sweeps = state["totals"], int(batches.lengths.sum())
    firsts, squares, positives = totals["sums"] / sweeps
    pairs = totals["pairs"] / _sweeps_since_pilot(state, batches)
    return {
        "pips": batches.pips,
        "errors": batches.errors,
        "means": totals["means"] / sweeps,
        "zeroths": plain.pips,
        "firsts": firsts[:-1],
        "squares": squares[:-1],
        "positives": positives[:-1],
        "spread": squares[-1],
        "noise": positives[-1],
        "sizes": totals["sizes"] / sweeps,
        "paired": state["watched"],
        "pairs": np.broadcast_to(pairs, (len(state["watched"]),) * 2).copy(),
        "rescued": bool(state["rescues"]),
    }


def diagnostics(state: State, plain: Batches, batches: Batches, forced_terms: int) -> State:
    evaluated, proposed, accepted, _ = state["totals"]["counts"].tolist()
    return {
        "search": "mcmc",
        "models_evaluated": evaluated,
        "max_mcse": float(batches.errors.max()),
        "r_hat": plain.r_hat,
        "effective_sample_size": batches.effective_size,
        "acceptance_rate": accepted / max(proposed, 1),
        "history": [_checkpoint(earlier, forced_terms) for earlier in batches.as_they_grew()],
    }


def models_found(state: State, batches: Batches, top: int) -> State:
    """The weight of all models is that of the pilot's marked ones, over the share of later sweeps that land on them."""
    pool, hits = Pool(*state["pools"][0]), state["totals"]["hits"][0]
    if rough := bool(hits < _FEWEST_HITS):
        log_total = _rough_log_total(pool, batches.pips)
    else:
        log_total = state["marked_log_weight"] - math.log(hits / _sweeps_since_pilot(state, batches))
    return {"rough_probabilities": rough} | pool.summary(top, log_total)


def _sweeps_since_pilot(state: State, batches: Batches) -> int:
    return max(int(batches.lengths.sum() - state["pilot"]), 1)


def _checkpoint(batches: Batches, forced_terms: int) -> State:
    sizes = batches.chain_pips.sum(axis=1) + forced_terms
    sweeps = int(batches.lengths.sum()) // len(sizes)
    return {"sweeps": sweeps, "max_mcse": float(batches.errors.max()), "mean_sizes": sizes.tolist()}


def _rough_log_total(pool: Pool, pips: Floats) -> float:
    """The Gelfand-Dey estimate, for a posterior so spread out that no model is seen twice."""
    sampled, weights = pool.sample()
    chances = np.clip(pips, 1e-12, 1 - 1e-12)
    log_chances = np.where(unpacked(pool.bits[sampled], len(pips)), np.log(chances), np.log1p(-chances)).sum(axis=1)
    return -float(logsumexp(log_chances - pool.log_weights[sampled], b=weights))
