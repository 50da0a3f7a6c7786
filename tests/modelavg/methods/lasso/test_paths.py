import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import lars_path

from modelavg.methods.lasso.homotopy import optimality_gap
from modelavg.methods.lasso.paths import solve_path
from modelavg.methods.lasso.problems import from_rows

KINDS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "correlated": lambda random, shape: 0.05 * random.normal(size=shape) + random.normal(size=(shape[0], 1)),
    "sparse": lambda random, shape: (random.random(shape) < 0.2) * 1.0,
    "signs": lambda random, shape: random.choice([-1.0, 1.0], shape),
    "copies": lambda random, shape: random.normal(size=shape)[:, random.integers(1 + shape[1] // 2, size=shape[1])],
    "steps": lambda random, shape: np.tri(shape[0])[:, random.integers(1, shape[0], size=shape[1])],
}


def standardised(kind, shape, seed):
    """Columns of length 1 or 0, and a response in whole numbers, which makes for ties."""
    random = np.random.default_rng(seed)
    x = KINDS[kind](random, shape)
    y = np.round(x[:, :3].sum(axis=1) + random.normal(size=len(x)))
    x -= x.mean(axis=0)
    return x / np.maximum(np.linalg.norm(x, axis=0), 1e-9), y - y.mean()


def solve(x, y, l1_ratio, depth):
    penalties = np.abs(y @ x).max() / (l1_ratio or 0.01) * np.geomspace(1, depth, 40)
    return penalties, solve_path(from_rows(np.ascontiguousarray(x.T), y), penalties, l1_ratio, np.arange(x.shape[1]))


@pytest.mark.parametrize("l1_ratio", [1, 0.9999, 0.9, 0.1, 0])
@pytest.mark.parametrize("kind", KINDS)
def test_optimality_conditions_hold_along_the_whole_path(kind, l1_ratio):
    for seed, shape in enumerate([(20, 1), (8, 7), (16, 16), (80, 30), (10, 40), (40, 400)] * 2):
        x, y = standardised(kind, shape, seed)
        penalties, (solutions, is_optimal) = solve(x, y, l1_ratio, 1e-4)
        gradients = (y - solutions @ x.T) @ x / penalties[:, None] - (1 - l1_ratio) * solutions
        assert is_optimal
        assert np.abs(gradients).max() <= l1_ratio + 1e-7
        assert_allclose(gradients[solutions != 0], l1_ratio * np.sign(solutions[solutions != 0]), atol=1e-7)


@pytest.mark.parametrize("shape", [(40, 30), (30, 500)])
def test_equals_least_angle_regression_where_columns_leave_too(shape):
    x, y = standardised("normal", shape, 3)
    penalties, path = solve(x, y, 1, 1e-3)
    knots, _, coefficients = lars_path(x, y, method="lasso")
    expected = np.transpose([np.interp(-penalties / len(y), -knots, row) for row in coefficients])
    assert ((expected[:-1] != 0) & (expected[1:] == 0)).any()
    assert_allclose(path.solutions, expected, atol=1e-8)


def test_the_elastic_net_is_the_lasso_for_a_response_in_tiny_numbers():
    x, y = standardised("correlated", (16, 300), 0)
    path = solve(x, 1e-9 * y, 0.5, 1e-2)[1]
    assert_allclose(1e9 * path.solutions, solve(x, y, 1, 1e-2)[1].solutions, atol=1e-6)


def test_the_check_notices_a_wrong_solution():
    gram, products = np.eye(2), np.array([3.0, 0.5])
    gaps = [optimality_gap(gram, products, np.array(values), 1.0) for values in ([2.0, 0], [1.9, 0], [0.0, 0])]
    assert gaps == pytest.approx([0, 0.1, 2], abs=1e-5)


@pytest.mark.parametrize("distinct", [5, 4000])
def test_wide_data_never_builds_the_whole_cross_product(distinct):
    x, y = standardised("normal", (30, distinct), 0)
    x = np.tile(x, 4000 // distinct)
    solve(x[:, :40], y, 1, 1e-2)
    tracemalloc.start()
    path = solve(x, y, 1, 1e-2)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 4000**2 / 10
    assert not path.solutions[:, distinct:].any()
