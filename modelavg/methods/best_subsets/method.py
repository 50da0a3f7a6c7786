"""Find the best model of each size, and select one."""

import math

import numpy as np

from modelavg.arrays import Ints
from modelavg.design.design import Design
from modelavg.errors import LimitError, NotApplicableError
from modelavg.methods.best_subsets.leaders import BY_CRITERION, Leaders
from modelavg.methods.best_subsets.models import BestOfSize, BestSubsetsResult, BestSubsetsSpec, SubsetModel
from modelavg.methods.best_subsets.rounds import ExactSearch, likely_seconds
from modelavg.methods.least_squares import LeastSquares
from modelavg.methods.subsets.search import Choice, SubsetSearch
from modelavg.methods.subsets.space import first_lowest, space_of
from modelavg.methods.subsets.validation import Ladder
from modelavg.packing import State
from modelavg.parts import Tick
from modelavg.schema import Notice

MOST_COLUMNS = 1_000
MOST_LISTED = 1_000_000
"""The product of the sizes, `per_size` and the terms."""

_SHORT_LIMIT = 10.0
_LONG_LIMIT = 600.0


class BestSubsets(SubsetSearch[BestSubsetsSpec, BestSubsetsResult]):
    name = "best_subsets"

    def resolve(self, spec: BestSubsetsSpec) -> BestSubsetsSpec:
        design = self.design
        if design.column_count > MOST_COLUMNS:
            raise NotApplicableError(
                "too_many_columns",
                f"The exact search takes at most {MOST_COLUMNS:,} candidate columns, and there are "
                f"{design.column_count:,} for {design.row_count:,} rows. Use `stepwise`, or name fewer `candidates`.",
                self.pointer(),
            )
        spec = super().resolve(spec)
        space = space_of(design, "bic", spec.max_size)
        if space.max_size * spec.per_size * len(design.terms) > MOST_LISTED:
            message = f"{spec.per_size} models of {space.max_size:,} sizes are too many to list. Lower either option."
            raise LimitError("too_many_models", message, self.pointer("per_size"))
        likely = likely_seconds(design, space, spec.per_size)
        short = likely <= 1 or (design.is_wide and likely > _LONG_LIMIT)
        return spec.model_copy(update={"time_limit": spec.time_limit or (_SHORT_LIMIT if short else _LONG_LIMIT)})

    @property
    def seconds(self) -> float:
        """A search that ought to be short may not be. If it is allowed to run long, it must be a job."""
        may_run_long = self._time_limit > _SHORT_LIMIT and len(self.design.terms) > 25
        return max(super().seconds, 2.0 * may_run_long)

    @property
    def resample_seconds(self) -> float:
        return self.seconds if self.validation else ExactSearch(self.design, self.space, 0, self._time_limit).seconds

    def search(self) -> ExactSearch:
        places = int(self.spec.criterion == "cv") if self.context.resampled else self.spec.per_size
        return ExactSearch(self.design, self.space, places, self._time_limit)

    def ladder(self, design: Design, tick: Tick) -> Ladder:
        """The folds share one time limit."""
        folds = self.validation.count if self.validation else 1
        state = ExactSearch(design, self.space_on(design), 1, self._time_limit / folds).complete(tick)
        leaders = Leaders(*state["leaders"])
        found = _sizes_found(leaders)
        nearest_below = found[np.searchsorted(found, np.arange(found[-1] + 1), side="right") - 1]
        models = leaders.members[nearest_below, 0]
        return Ladder(np.array([LeastSquares(design, model).slopes for model in models]), not len(state["open"]))

    def choose(self, state: State) -> Choice:
        leaders = Leaders(*state["search"]["leaders"])
        sizes = _sizes_found(leaders)
        errors = self.cv_scores(state, sizes).get("cv")
        board = BY_CRITERION if errors is None else int(sizes[first_lowest(errors)])
        return Choice(leaders.members[board, 0], {"board": board})

    def report(self, state: State) -> BestSubsetsResult:
        leaders = Leaders(*state["search"]["leaders"])
        boards, places = np.nonzero(np.isfinite(leaders.values[:BY_CRITERION]))
        boards, places = np.append(boards, state["board"]), np.append(places, 0)
        members = leaders.members[boards, places]
        sizes = members.sum(axis=1)
        validated = self.cv_scores(state, sizes)
        *listed, selected = self.model_scores(
            leaders.shares[boards, places],
            members.astype(np.int64) @ self.design.widths,
            size=sizes.tolist(),
            terms=[self.design.names_of(model) for model in members],
            **{name: np.where(places == 0, values, math.nan) for name, values in validated.items()},
        )
        by_size: list[BestOfSize] = []
        for place, fields in zip(places.tolist(), listed, strict=False):
            if place:
                by_size[-1].runners_up.append(SubsetModel(**fields))
            else:
                by_size.append(BestOfSize(runners_up=[], **fields))
        return BestSubsetsResult(
            proven=_is_proven(state),
            model=SubsetModel(**selected),
            sizes=by_size,
            nodes=state["search"]["visited"],
            **self.common_fields(state),
        )

    def notices(self, state: State) -> list[Notice]:
        if _is_proven(state):
            return super().notices(state)
        message = (
            "`best_subsets` ran out of time, so its models are the best found and are not proven to be the best. "
            "Lower `max_size`, name fewer `candidates` or raise `time_limit`."
        )
        return [Notice(code="search_unproven", message=message), *super().notices(state)]

    @property
    def _time_limit(self) -> float:
        return self.spec.time_limit or _LONG_LIMIT


def _sizes_found(leaders: Leaders) -> Ints:
    return np.flatnonzero(np.isfinite(leaders.values[:BY_CRITERION, 0]))


def _is_proven(state: State) -> bool:
    folds = state["cv"]["runs"] if "cv" in state else []
    return not len(state["search"]["open"]) and all(run.get("proven", True) for run in folds)
