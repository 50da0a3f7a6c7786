import numpy as np
import pytest
from pytest import approx

from modelavg.design import effects
from modelavg.design.effects import FixedEffects
from tests.designs import regression
from tests.linear import field
from tests.studies import analyse


def unbalanced_labels(random, rows, factors):
    """Two halves that share no level, so that more than one dummy per factor is redundant."""
    halves = 100 * (np.arange(rows) % 2)
    return [random.integers(0, random.integers(2, 9), rows) + halves for _ in range(factors)]


@pytest.mark.parametrize("dense", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_absorbing_equals_regressing_on_dummies(seed, dense, monkeypatch):
    monkeypatch.setattr(effects, "MOST_DENSE_LEVELS", 1000 * dense)
    random = np.random.default_rng(seed)
    labels, weights = unbalanced_labels(random, 70, 1 + seed % 4), random.uniform(0.1, 3, 70)
    matrix, roots = np.asfortranarray(random.normal(size=(70, 3))), np.sqrt(weights)[:, None]
    dummies = np.hstack([factor[:, None] == np.unique(factor) for factor in labels]) * 1.0
    coefficients, _, rank, _ = np.linalg.lstsq(dummies * roots, matrix * roots)
    absorbed = FixedEffects(labels, weights)
    assert absorbed.absorb(matrix, absorbed.estimate(matrix)) == approx(matrix - dummies @ coefficients, abs=1e-8)
    assert absorbed.rank == rank if absorbed.rank_is_exact else absorbed.rank >= rank


@pytest.mark.parametrize("seed", range(4))
def test_every_method_gives_the_slopes_of_explicit_dummies(seed):
    random = np.random.default_rng(seed)
    columns = regression(seed, 90, 5) | {name: random.integers(0, 6, 90) for name in ("unit", "year")}
    columns |= {"w": random.uniform(1, 4, 90)}
    shared = {"weights": "w", "methods": {"bma": {}, "wals": {}, "ols": {}, "lasso": {"penalty": 0.05}}}
    absorbed = analyse(columns, fixed_effects=["unit", "year"], **shared)
    explicit = analyse(columns, always=["unit", "year"], categorical=["unit", "year"], **shared)
    for method, name in [("bma", "pip"), ("bma", "se"), ("wals", "se"), ("ols", "se"), ("lasso", "estimate")]:
        left, right = (getattr(result, method).coefficients[-5:] for result in (absorbed, explicit))
        assert field(left, name) == approx(field(right, name), abs=1e-9)
        assert field(left, "estimate") == approx(field(right, "estimate"), abs=1e-9)
