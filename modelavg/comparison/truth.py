"""Score the methods against known coefficients."""

from collections.abc import Mapping

import numpy as np

from modelavg.arrays import Bools, Floats
from modelavg.comparison.result import Score
from modelavg.design.design import Design
from modelavg.design.terms import INTERCEPT
from modelavg.errors import pointer_to, unknown_name


def check_truth(design: Design, truth: Mapping[str, float] | None) -> None:
    """A column that is not in this analysis may be listed, so that one `truth` serves any choice of candidates."""
    if not truth:
        return
    known = {INTERCEPT, *design.table.by_name, *(name for label in design.labels for name in label)}
    for name in truth:
        if name not in known:
            raise unknown_name("coefficient", name, known, pointer_to("truth", name))


def true_coefficients(design: Design, truth: Mapping[str, float]) -> Floats:
    """One per label. NaN for an unlisted intercept, and for the columns of a term or factor listed only as a whole."""
    unknown = {INTERCEPT, *(name for name, value in truth.items() if value)}
    sources = {column.name: column.pieces[0].variable for column in design.coded_columns if len(column.pieces) == 1}
    return np.array(
        [truth.get(name, np.nan if {term, sources.get(name)} & unknown else 0.0) for name, term in design.labels]
    )


def true_terms(design: Design, truth: Mapping[str, float]) -> Bools:
    nonzero = true_coefficients(design, truth)[-design.column_count :] != 0
    return np.logical_or.reduceat(nonzero, design.bounds[:-1])


def score(selected: Bools, real: Bools) -> Score:
    found, missed = int(np.sum(selected & real)), int(np.sum(~selected & real))
    mistaken, rejected = int(np.sum(selected & ~real)), int(np.sum(~selected & ~real))
    return Score(
        true_positives=found,
        false_positives=mistaken,
        true_negatives=rejected,
        false_negatives=missed,
        sensitivity=found / (found + missed) if found + missed else None,
        specificity=rejected / (rejected + mistaken) if rejected + mistaken else None,
        accuracy=(found + rejected) / len(real),
    )
