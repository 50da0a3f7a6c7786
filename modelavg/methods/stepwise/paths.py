"""Walk a path of models, one term in or out at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelavg.arrays import Bools, Floats, Ints
from modelavg.caching import cached_property
from modelavg.design.design import Design
from modelavg.methods.stepwise.basis import Basis, empty_basis
from modelavg.methods.stepwise.models import Direction
from modelavg.methods.stepwise.moves import NO_TERM, Moves, Walker, make_moves
from modelavg.methods.subsets.space import Space, by_name, most_columns, space_of
from modelavg.packing import State
from modelavg.parts import Task, Tick, ignore_progress

_CHUNK_SECONDS = 0.1
_SECONDS_PER_PRODUCT = 4e-10


class Path(NamedTuple):
    """A start and m moves, which make m + 1 models."""

    start: Bools  # (T,)
    terms: Ints  # (m,) the term that each move adds or drops
    signs: Ints  # (m,) 1 if it adds and -1 if it drops
    shares: Floats  # (m + 1,) RSS/TSS
    slopes: Floats  # (m + 1, K) in the data's units, or (m + 1, 0) unless asked for

    @property
    def sizes(self) -> Ints:
        return np.cumsum(np.append(self.start.sum(), self.signs))

    def columns(self, design: Design) -> Ints:
        widths = design.widths
        return np.cumsum(np.append(widths[self.start].sum(), self.signs * widths[self.terms]))

    def model(self, step: int) -> Bools:
        moved: Bools = np.bincount(self.terms[:step], minlength=len(self.start)) % 2 == 1
        return self.start ^ moved


@dataclass(frozen=True)
class Walk(Task):
    """The final state is a Path, by field."""

    design: Design
    space: Space
    direction: Direction
    start: Bools
    halts: bool

    @property
    def seconds(self) -> float:
        return 3e-4 + self._expected_moves * self._move_seconds

    def run(self, part: State, tick: Tick) -> State:
        return self.path(tick)._asdict()

    def path(self, tick: Tick = ignore_progress, *, with_slopes: bool = False) -> Path:
        design, forced = self.design, np.flatnonzero(self.start)
        made = self._moves(empty_basis(design, self._most_columns), forced, with_slopes, tick)
        terms = made.terms[len(forced) :]
        slopes = np.vstack([np.zeros((1, made.slopes.shape[1])), made.slopes])[len(forced) :]
        shares = np.append(1.0, made.shares)[len(forced) :]
        return Path(self.start, terms, _signs(self.start, terms), shares, slopes * design.units[: slopes.shape[1]])

    def _moves(self, basis: Basis, forced: Ints, with_slopes: bool, tick: Tick) -> Moves:
        """The first moves build the start."""
        adds, drops = self.direction != "backward", self.direction != "forward"
        walker = Walker(adds, drops, self.halts, by_name(self.design), *np.zeros((2, len(self.start)), dtype=np.bool_))
        length = max(1, min(int(_CHUNK_SECONDS / self._move_seconds), self._expected_moves + 1))
        chunks: list[Moves] = []
        while not chunks or len(chunks[-1].terms) == length:
            done = len(chunks) * length
            tick(min(done / self._expected_moves, 1))
            slopes = np.zeros((length, self.design.column_count if with_slopes else 0))
            moves, given = Moves(np.full(length, NO_TERM), np.empty(length), slopes), forced[done : done + length]
            moves.terms[: len(given)] = given
            count = make_moves(basis, self.space, walker, moves)
            chunks.append(Moves(moves.terms[:count], moves.shares[:count], slopes[:count]))
        return Moves(*map(np.concatenate, zip(*chunks, strict=True)))

    @cached_property
    def _most_columns(self) -> int:
        return self.design.column_count if self.direction == "backward" else most_columns(self.space)

    @cached_property
    def _expected_moves(self) -> int:
        return 2 * len(self.start) if self.direction == "backward" else self.space.max_size + int(self.start.sum())

    @cached_property
    def _move_seconds(self) -> float:
        design, widths = self.design, self.design.widths
        rows = design.row_count if design.column_count > design.dof else 0
        per_column = design.column_count * (rows + 2 * self._most_columns + 100) + widths @ widths
        return float(_SECONDS_PER_PRODUCT * (per_column * design.column_count / len(widths) + (widths**3).sum() / 3))


def forward_order(design: Design) -> Ints:
    """The terms in the order in which the forward path by BIC adds them: all of them, unless rows are too few."""
    count = len(design.terms)
    space = space_of(design, "bic", None)._replace(max_size=count, max_columns=min(design.column_count, design.dof - 1))
    return Walk(design, space, "forward", np.zeros(count, dtype=np.bool_), halts=False).path().terms


def _signs(start: Bools, terms: Ints) -> Ints:
    included, signs = start.tolist(), []
    for term in terms.tolist():
        signs.append(-1 if included[term] else 1)
        included[term] = not included[term]
    return np.array(signs, dtype=np.int64)
