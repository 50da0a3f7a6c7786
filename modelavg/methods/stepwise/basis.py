"""An orthonormal basis of a model's columns, to which a column is added, or from which it is dropped, in O(kK).

All is on the correlation scale, and the response is column K. With Q the k basis vectors and X all K + 1 columns,
`products` is Q'X and Q = X[:, column_at] @ `weights`. Adding is a step of Cholesky's and dropping a reflection, so
rounding does not build up along a path.
"""

import math
from typing import NamedTuple

import numpy as np

from modelavg.arrays import Floats, Ints
from modelavg.compiled import routine
from modelavg.design.design import Design
from modelavg.methods.subsets.space import Space, block_gain, width
from modelavg.methods.vectors import add_multiple, dot


class Basis(NamedTuple):
    source: Floats  # (K + 1, K + 1) correlations or, for wide data, the (K + 1, n) partialled columns
    norms: Floats  # (K + 1,) of those columns; empty with correlations
    rank: Ints  # (1,) k
    products: Floats  # (most, K + 1)
    weights: Floats  # (most, most)
    column_at: Ints  # (most,) the column of each row of `weights`
    slot_of: Ints  # (K,) the inverse of `column_at`
    cross: Floats  # (K + 1,) each column's product with the residuals, so that the last is RSS/TSS
    blocks: Floats  # each term's own cross-products less what the basis explains, one after another
    block_starts: Ints  # (T + 1,)
    block: Floats  # (widest, widest + 1) scratch
    vectors: Floats  # (2, K + 1) scratch


def empty_basis(design: Design, most: int) -> Basis:
    """Make room for `most` columns."""
    widths, length = design.widths, design.column_count + 1
    tall = design.column_count <= design.dof
    starts = np.append(0, np.cumsum(widths**2))
    blocks = np.ones(starts[-1])
    for term in np.flatnonzero(widths > 1):
        own = slice(*design.bounds[term : term + 2])
        blocks[starts[term] : starts[term + 1]] = _correlations(design, own, own).ravel()
    return Basis(
        source=np.ascontiguousarray(design.correlations if tall else design.partialled.T),
        norms=np.empty(0) if tall else design.norms,
        rank=np.zeros(1, dtype=np.int64),
        products=np.empty((most, length)),
        weights=np.empty((most, most)),
        column_at=np.empty(most, dtype=np.int64),
        slot_of=np.empty(length - 1, dtype=np.int64),
        cross=_correlations(design, slice(-1, None), slice(None)).flatten(),
        blocks=blocks,
        block_starts=starts,
        block=np.empty((widths.max(), widths.max() + 1)),
        vectors=np.empty((2, length)),
    )


def _correlations(design: Design, rows: slice, columns: slice) -> Floats:
    if design.column_count <= design.dof:
        return design.correlations[rows, columns]
    products = design.partialled[:, rows].T @ design.partialled[:, columns]
    return products / np.outer(design.norms[rows], design.norms[columns])


@routine
def gain_of_adding(basis: Basis, space: Space, term: int) -> float:
    """The fall in RSS/TSS, or UNUSABLE."""
    count, start = width(space, term), basis.block_starts[term]
    for i in range(count):
        basis.block[i, count] = basis.cross[space.bounds[term] + i]
        for j in range(i, count):
            basis.block[i, j] = basis.blocks[start + i * count + j]
    return block_gain(basis.block, count)


@routine
def cost_of_dropping(basis: Basis, space: Space, term: int) -> float:
    """The rise in RSS/TSS. It needs the slopes that `solve` leaves in `vectors[0]`."""
    count, first, k = width(space, term), space.bounds[term], basis.rank[0]
    for i in range(count):
        basis.block[i, count] = basis.vectors[0, first + i]
        row = basis.weights[basis.slot_of[first + i], :k]
        for j in range(i, count):
            basis.block[i, j] = dot(row, basis.weights[basis.slot_of[first + j]])
    return block_gain(basis.block, count)


@routine
def solve(basis: Basis, slopes: Floats) -> None:
    """Write the slopes of the model's columns, and leave the others as they are."""
    response = basis.vectors[1, : basis.rank[0]]
    _load_coordinates(basis, len(basis.cross) - 1, response)
    for slot in range(len(response)):
        slopes[basis.column_at[slot]] = dot(response, basis.weights[slot])


@routine
def add_column(basis: Basis, space: Space, column: int) -> None:
    k = basis.rank[0]
    row, known = basis.products[k], basis.vectors[1, :k]
    _load_coordinates(basis, column, known)
    _load_products(basis, column, row)
    for i in range(k):
        add_multiple(row, -known[i], basis.products[i])
    scale = 1 / math.sqrt(row[column])
    for j in range(len(row)):
        row[j] *= scale
    for slot in range(k):
        basis.weights[slot, k] = -scale * dot(known, basis.weights[slot])
        basis.weights[k, slot] = 0
    basis.weights[k, k] = scale
    basis.column_at[k], basis.slot_of[column] = column, k
    basis.rank[0] = k + 1
    _update_residuals(basis, space, row, -1.0)


@routine
def drop_column(basis: Basis, space: Space, column: int) -> None:
    """Turn the basis so that its last vector alone involves the column, and let that vector go."""
    slot, last = basis.slot_of[column], basis.rank[0] - 1
    normal = basis.vectors[1, : last + 1]
    for i in range(last + 1):
        normal[i] = basis.weights[slot, i]
    normal[last] += math.copysign(math.sqrt(dot(normal, normal)), normal[last])
    _reflect(basis, normal)
    _update_residuals(basis, space, basis.products[last], 1.0)
    for i in range(last):
        basis.weights[slot, i] = basis.weights[last, i]
    basis.column_at[slot] = basis.column_at[last]
    basis.slot_of[basis.column_at[slot]] = slot
    basis.rank[0] = last


@routine
def _reflect(basis: Basis, normal: Floats) -> None:
    k, factor, along = len(normal), -2 / dot(normal, normal), basis.vectors[0]
    for j in range(len(along)):
        along[j] = 0
    for i in range(k):
        add_multiple(along, normal[i], basis.products[i])
    for i in range(k):
        add_multiple(basis.products[i], factor * normal[i], along)
        add_multiple(basis.weights[i, :k], factor * dot(normal, basis.weights[i]), normal)


@routine
def _load_coordinates(basis: Basis, column: int, coordinates: Floats) -> None:
    for i in range(len(coordinates)):
        coordinates[i] = basis.products[i, column]


@routine
def _load_products(basis: Basis, column: int, row: Floats) -> None:
    for j in range(len(row)):
        if len(basis.norms):
            row[j] = dot(basis.source[column], basis.source[j]) / (basis.norms[column] * basis.norms[j])
        else:
            row[j] = basis.source[column, j]


@routine
def _update_residuals(basis: Basis, space: Space, row: Floats, sign: float) -> None:
    add_multiple(basis.cross, sign * row[-1], row)
    for term in range(len(space.bounds) - 1):
        count, first, start = width(space, term), space.bounds[term], basis.block_starts[term]
        for i in range(count):
            for j in range(i, count):
                basis.blocks[start + i * count + j] += sign * row[first + i] * row[first + j]
