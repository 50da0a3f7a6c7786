"""Cross-products, and finding the columns that determine one another."""

import numpy as np
from scipy.linalg import lapack, solve_triangular

from modelavg.arrays import Floats, Ints
from modelavg.threads import map_on_cores

SINGULAR = 1e-10
"""A column counts as determined by others when 1 - R² is below this."""

PERFECT_FIT = 1e-12
"""RSS/TSS below this is rounding error. Every method raises it to this floor."""

_CELLS_PER_BLOCK = 500_000


def cross_product(matrix: Floats) -> Floats:
    """Return X'X. Tall matrices are summed in blocks that depend on the shape alone, on all cores."""
    rows, columns = matrix.shape
    step = max(_CELLS_PER_BLOCK // max(columns, 1), 10 * columns)
    blocks = [matrix[start : start + step] for start in range(0, rows, step)]
    first, *others = map_on_cores(lambda block: block.T @ block, blocks)
    for other in others:
        first += other
    return first


def column_norms(matrix: Floats) -> Floats:
    norms: Floats = np.sqrt(np.vecdot(matrix.T, matrix.T))
    return norms


def dependent_columns(correlations: Floats) -> dict[int, Ints]:
    """Map each column that must go to the earlier ones that determine it. Of any dependent set, the last goes."""
    if not len(correlations):
        return {}
    factor, failed = lapack.dpotrf(correlations, lower=True)
    dependent = _dependent_in_order(correlations) if failed or factor.diagonal().min() ** 2 < SINGULAR else {}
    # A column can be determined by all the others although no column is by those before it.
    while True:
        kept = np.arange(len(correlations))
        if dependent:
            kept = np.delete(kept, list(dependent))
            factor, _ = lapack.dpotrf(correlations[np.ix_(kept, kept)], lower=True)
        inverse, _ = lapack.dtrtri(factor, lower=True)
        determined = np.flatnonzero(~(column_norms(inverse) ** 2 < 1 / SINGULAR))
        if not determined.size:
            return dependent
        loadings = inverse.T @ inverse[:, determined[-1]]
        loadings[determined[-1]] = 0
        dependent[int(kept[determined[-1]])] = kept[_material(loadings)]


def _dependent_in_order(correlations: Floats) -> dict[int, Ints]:
    factor = np.zeros_like(correlations, order="C")
    kept: list[int] = []
    dependent = {}
    for column, row in enumerate(correlations):
        known = factor[: len(kept)]
        rest = row[column:] - known[:, column] @ known[:, column:]
        if rest[0] < SINGULAR:
            loadings = solve_triangular(known[:, kept], known[:, column], check_finite=False)
            dependent[column] = np.array(kept)[_material(loadings)]
        else:
            factor[len(kept), column:] = rest / np.sqrt(rest[0])
            kept.append(column)
    return dependent


def _material(loadings: Floats) -> Ints:
    return np.flatnonzero(np.abs(loadings) > 1e-5 * np.abs(loadings).max())
