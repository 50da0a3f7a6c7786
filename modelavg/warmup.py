"""Load every kernel, compiling those that are not on disk yet, so that no request has to."""

import gc

import numpy as np

from modelavg.analysis import Analysis
from modelavg.spec import AnalysisSpec
from modelavg.tables.table import Column, Table

_YOUNG_OBJECTS = 20_000
"""More than a small result has, so that most are freed before any collection looks at them."""

_REQUESTS: tuple[dict[str, object], ...] = (
    {},
    {
        "methods": {
            "bma": {"search": "mcmc", "iterations": 100},
            "lasso": {"l1_ratio": 0.5},
            "stepwise": {"direction": "both"},
            "best_subsets": {},
            "mallows": {},
        }
    },
)


def warm_up() -> None:
    draws = np.random.default_rng(0).normal(size=(4, 30))
    table = Table(tuple(Column(name, "number", values) for name, values in zip("yabc", draws, strict=True)))
    for request in _REQUESTS:
        analysis = Analysis(table, AnalysisSpec.model_validate({"response": "y", **request}))
        analysis.result(analysis.complete())


def settle_in() -> None:
    """Make ready a process that will answer requests for as long as it lives."""
    warm_up()
    # What is loaded by now lives for good, and a collection that walked it would stall every request.
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)


if __name__ == "__main__":
    warm_up()
