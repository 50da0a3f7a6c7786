"""The few models that are kept: the most probable, and a sample that stands for all of them.

The sample is a priority sample. A model's priority is its mass over a uniform draw.
Those above a floor are kept, each with the larger of its mass and the floor as its weight. So probable models count
exactly, the rest are sampled without bias, and pools merge in any order.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from modelavg.arrays import Bits, Bools, Floats, Ints
from modelavg.packing import State


class Wanted(NamedTuple):
    """What a search should give beyond the PIPs and the distribution of size."""

    moments: bool = False
    top: int = 0
    sample: int = 0
    paired: int = 0  # the number of leading terms whose joint probabilities are needed


class Pool(NamedTuple):
    bits: Bits  # (models, words); bit t is term t
    log_weights: Floats
    log_masses: Floats  # the posterior mass that an entry stands for, on any one scale
    log_priorities: Floats
    floor: float  # the log priority at and below which entries have been dropped

    @classmethod
    def joined(cls, pools: Sequence[Sequence[object]]) -> Self:
        *arrays, floors = zip(*pools, strict=True)
        bits, log_weights, log_masses, log_priorities = (np.concatenate(parts) for parts in arrays)
        return cls(bits, log_weights, log_masses, log_priorities, float(np.max(floors)))

    def pruned(self, top: int, sample: int, floor: float = -np.inf) -> Self:
        floor = max(self.floor, floor, nth_highest(self.log_priorities, sample + 1))
        kept = self.log_priorities > floor
        kept[self.most_probable(top)] = True
        at = kept.nonzero()[0]
        return type(self)(
            self.bits.take(at, 0), self.log_weights[at], self.log_masses[at], self.log_priorities[at], floor
        )

    def most_probable(self, count: int) -> Ints:
        """The positions of that many distinct models, best first."""
        entries = count
        while True:
            leading = np.flatnonzero(self.log_weights >= nth_highest(self.log_weights, entries))
            distinct = leading[_distinct(self.bits.take(leading, 0))[0]]
            if len(distinct) >= count or entries >= len(self.bits):
                return distinct[np.argsort(-self.log_weights[distinct], kind="stable")[:count]]
            entries *= 8

    def sample(self) -> tuple[Ints, Floats]:
        """The positions of the sampled entries, and their weights, which sum to 1."""
        sampled = np.flatnonzero(self.log_priorities > self.floor)
        logs = np.maximum(self.log_masses[sampled], self.floor)
        weights = np.exp(logs - logs.max())
        return sampled, weights / weights.sum()

    def summary(self, top: int, log_total: float) -> State:
        best, (sampled, weights) = self.most_probable(top), self.sample()
        first, repeats = _distinct(self.bits.take(sampled, 0))
        # An estimate of the total can fall short of the weight that is in plain sight.
        log_total = max(log_total, np.logaddexp.reduce(self.log_weights[best]))
        return {
            "top_bits": self.bits[best],
            "top_probabilities": np.exp(self.log_weights[best] - log_total),
            "sample_bits": self.bits.take(sampled[first], 0),
            "sample_weights": np.bincount(repeats, weights),
        }


def nth_highest(values: Floats, n: int) -> float:
    if n < 1:
        return np.inf
    return float(np.partition(values, -n)[-n]) if n <= len(values) else -np.inf


def keys(bits: Bits) -> Bits:
    """One sortable value per model."""
    return bits[:, 0] if bits.shape[1] == 1 else bits.view(f"V{bits.itemsize * bits.shape[1]}")[:, 0]


def _distinct(bits: Bits) -> tuple[Ints, Ints]:
    """Where each model first occurs, in sorted order, and each entry's place among those."""
    if bits.shape[1] == 1 and (bits[1:] > bits[:-1]).all():
        # An enumeration meets each model once, and in order.
        return (np.arange(len(bits)),) * 2
    return np.unique(keys(bits), return_index=True, return_inverse=True)[1:]


def unpacked(bits: Bits, terms: int) -> Bools:
    """(models, terms)."""
    return np.unpackbits(bits.astype("<u8").view(np.uint8), axis=1, count=terms, bitorder="little").view(np.bool_)


def packed(included: Bools) -> Bits:
    """One model's words."""
    padded = np.append(included, np.zeros(-len(included) % 64, dtype=np.bool_))
    return np.packbits(padded, bitorder="little").view("<u8").astype(np.uint64)
