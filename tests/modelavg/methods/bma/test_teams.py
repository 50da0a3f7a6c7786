"""Terms that explain the response together, although no part of them does."""

import numpy as np
import pytest
from pytest import approx

from modelavg.methods.bma import space, teams
from tests.linear import field
from tests.studies import analyse, bma_of

TEAM = ["x3", "x17", "x31"]


def with_team(rows, count, effect, members=TEAM, correlation=0.0, seed=0):
    """The members sum to a signal that is a thirtieth of each. x0 is an ordinary effect."""
    random = np.random.default_rng(seed)
    draws, (signal, noise) = random.normal(size=(count, rows)), random.normal(size=(2, rows))
    for index in range(1, count):
        draws[index] = correlation * draws[index - 1] + (1 - correlation**2) ** 0.5 * draws[index]
    columns = {f"x{index}": column for index, column in enumerate(draws)}
    mean = np.mean([columns[name] for name in members], axis=0)
    columns |= {name: columns[name] - mean + signal / 30 for name in members}
    return columns | {"y": 3 * columns["x0"] + effect * signal + noise}


@pytest.mark.parametrize(
    ("effect", "options", "fields"),
    [
        (1, {}, {}),
        (1, {"dilution": True, "prior": 1e8}, {}),
        (1.1, {"inclusion": {"x0": 1, "x3": 0.6, "x5": 0.1}, "model_prior": "beta_binomial"}, {}),
        (1, {}, {"interactions": [["x1", "x2"]], "groups": {"pair": ["x8", "x9"]}}),
    ],
)
def test_a_team_gets_its_exact_share_of_the_posterior(effect, options, fields):
    columns, options = with_team(100, 40, effect), {"prior": 1e9, "max_size": 4} | options
    exact, sampled = (bma_of(columns, options | {"search": search}, **fields) for search in ("enumeration", "mcmc"))
    assert 0.02 < next(term.pip for term in exact.terms if term.name == "x17") < 0.98
    assert sampled.diagnostics.converged
    gaps = np.abs(field(sampled.terms, "pip") - field(exact.terms, "pip"))
    assert (gaps <= 4.5 * field(sampled.terms, "mcse") + 1e-4).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("members", "correlation"), [(TEAM, 0), (TEAM, 0.8), ([*TEAM, "x200", "x444"], 0)])
def test_a_team_is_found_in_wide_data(members, correlation, seed):
    result = analyse(with_team(200, 500, 1.5, members, correlation, seed), methods={"bma": {"precision": 0.02}})
    assert result.bma.diagnostics.converged
    assert result.bma.median_model == ["x0", *members]


def test_of_very_many_columns_the_closest_are_searched(monkeypatch):
    monkeypatch.setattr(space, "MOST_WHOLE_COLUMNS", 0)
    monkeypatch.setattr(teams, "_MOST_COLUMNS", 60)
    result = analyse(with_team(150, 400, 1.5), methods={"bma": {"precision": 0.02}})
    assert result.bma.median_model == ["x0", *TEAM]
    assert [notice.code for notice in result.notices] == ["chains_restarted"]


def test_the_kernel_grows_the_sets_that_least_squares_does():
    columns = np.random.default_rng(0).normal(size=(30, 11))
    columns /= np.linalg.norm(columns, axis=0)
    products, (members, closers), gains = columns.T @ columns, np.full((2, 10, 4), -1), np.zeros((2, 10, 4))
    teams._grow(products, products[-1, :-1].copy(), teams._Growth(members, closers, gains), np.empty((7, 10)))

    def explained(target, given):
        return 1 - np.linalg.lstsq(columns[:, given], columns[:, target])[1][0]

    for seed in range(10):
        chosen = [seed]
        for stage in range(4):
            others = [column for column in range(10) if column not in chosen]
            closer = max(others, key=lambda column: explained(10, [*chosen, column]))
            assert (members[seed, stage], closers[seed, stage]) == (chosen[-1], closer)
            assert gains[:, seed, stage] == approx([explained(10, chosen), explained(10, [*chosen, closer])])
            chosen.append(max(others, key=lambda column: explained(seed, [*chosen[1:], column])))
