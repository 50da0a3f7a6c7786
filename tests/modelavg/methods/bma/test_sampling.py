import numpy as np
import pytest
from pytest import approx

from modelavg.methods.bma import gram, sampling, space, stretch
from modelavg.packing import pack, unpack
from tests.bma_oracle import Oracle, random_options
from tests.designs import regression
from tests.linear import field
from tests.studies import analyse, analysis_of, bma_of, random_study

MCMC = {"search": "mcmc"}


def assert_within_errors(sampled, exact):
    gaps = np.abs(field(sampled.terms, "pip") - field(exact.terms, "pip"))
    assert (gaps <= 4.5 * field(sampled.terms, "mcse") + 1e-4).all()
    assert sampled.diagnostics.converged


@pytest.mark.parametrize("seed", range(48))
def test_agrees_with_the_oracle_within_its_own_error(seed):
    study = random_study(seed)
    options = random_options(seed, study)
    result, oracle = bma_of(study.columns, options | MCMC, **study.spec), Oracle(study, options)
    assert result.diagnostics.converged
    for term in result.terms:
        assert term.mcse <= 0.002
        assert term.pip == approx(oracle.pips[term.name], abs=4.5 * term.mcse + 1e-4)
        assert term.prior_inclusion == approx(oracle.prior_pips[term.name], abs=0.025)
    # A term too rare to be visited has no sampled moments.
    for row in (row for row in result.coefficients if oracle.pips.get(row.term, 1) > 0.001):
        mean, deviation = oracle.moments({row.name: 1})
        assert row.estimate == approx(mean, abs=0.05 * deviation)
        assert row.se == approx(deviation, rel=0.1)
    assert result.models[0].probability == approx(oracle.weights.max(), rel=0.02)


@pytest.mark.parametrize("correlation", [0.3, 0.98])
def test_about_95_percent_of_pips_lie_within_two_reported_errors(correlation):
    columns = regression(7, 60, 12, correlation, effects=(0.5, 0, 0, -0.4, 0, 0, 0.4))
    exact = field(bma_of(columns).terms, "pip")
    runs = [bma_of(columns, MCMC | {"precision": 0.01, "top_models": 0}, seed=seed).terms for seed in range(100)]
    covered = [np.abs(field(terms, "pip") - exact) <= 2 * field(terms, "mcse") for terms in runs]
    assert 0.92 <= np.mean(covered) <= 0.975


def test_a_pair_that_only_works_together_is_found():
    columns, random = regression(8, 100, 8, effects=(0,)), np.random.default_rng(0)
    difference = random.normal(size=100)
    columns["x7"] = columns["x2"] + 1e-3 * difference
    columns["y"] += 0.55 * difference
    exact = bma_of(columns, {"prior": 1e5})
    assert 0.05 < exact.terms[7].pip < 0.99
    assert_within_errors(bma_of(columns, MCMC | {"prior": 1e5}), exact)


def test_rows_made_on_demand_give_the_exact_pips(monkeypatch):
    columns = regression(9, 12, 16, 0.8)
    columns["x15"] = columns["x1"]
    options = {"inclusion": {"x3": 1}, "max_size": 5}
    exact = bma_of(columns, options)
    monkeypatch.setattr(space, "MOST_WHOLE_COLUMNS", 0)
    monkeypatch.setattr(gram, "_CACHED_CELLS", 50)
    monkeypatch.setattr(sampling, "_PAIRED_AT_ONCE", 0)
    monkeypatch.setattr(sampling, "_PAIRED_PER_PART", 64)
    assert_within_errors(bma_of(columns, options | MCMC), exact)


def test_parts_that_end_within_a_sweep_survive_packing_and_any_order(monkeypatch):
    monkeypatch.setattr(stretch, "_PART_WORK", 400_000)
    monkeypatch.setattr(stretch, "_TICK_WORK", 150_000)
    columns = regression(10, 50, 10)
    analysis = analysis_of(columns, methods={"bma": MCMC | {"iterations": 3000, "jointness": True}})
    step, progress = analysis.plan(), []
    while step.parts:
        outputs = [unpack(pack(analysis.run(unpack(pack(part)), lambda _: None))) for part in step.parts[::-1]]
        step = analysis.merge(unpack(pack(step.state)), outputs[::-1], out_of_time=False)
        progress.append(step.progress)
    result, exact = analysis.result(unpack(pack(step.state))), bma_of(columns, {"jointness": True})
    assert len(progress) > 4
    assert progress == sorted(progress)
    assert result == analysis.result(analysis.complete(threaded=True))
    assert result.bma.diagnostics.history[-1].sweeps == 3000
    assert_within_errors(result.bma, exact)
    joint = [
        {frozenset((p.first, p.second)): p.probability for p in bma.jointness.pairs} for bma in (result.bma, exact)
    ]
    assert joint[0] == approx(joint[1], abs=0.02)
    for name, tolerance in (("positive_share", 0.02), ("lower", 0.03), ("upper", 0.03)):
        assert field(result.bma.coefficients, name) == approx(field(exact.coefficients, name), abs=tolerance)


def two_far_modes():
    """Either of two sets of six columns explains the response, and no part of a set does."""
    random = np.random.default_rng(1)
    signal, columns = random.normal(size=200), {}
    for name in "ab":
        noise = 30 * random.normal(size=(6, 200))
        columns |= {f"{name}{i}": row for i, row in enumerate(noise - noise.mean(axis=0) + signal)}
        columns[f"{name}0"] = columns[f"{name}0"] + 0.01 * random.normal(size=200)
    return columns | {"y": signal + random.normal(size=200)}


@pytest.mark.parametrize("length", [{"iterations": 2000}, {}])
def test_chains_that_have_not_mixed_say_so_and_do_not_vote(length, monkeypatch):
    monkeypatch.setattr(sampling, "_PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr(sampling, "_HOPELESS_SECONDS", 10)
    result = analyse(two_far_modes(), methods={"bma": MCMC | length | {"prior": 1e8}, "lasso": {}})
    assert not result.bma.diagnostics.converged
    assert result.bma.diagnostics.r_hat > 1.1
    assert result.comparison.voters == ["lasso"]
    assert "not_converged" in [notice.code for notice in result.notices]


def test_at_the_deadline_it_returns_what_it_has():
    analysis = analysis_of(regression(11, 50, 8), methods={"bma": MCMC | {"precision": 1e-4, "jointness": True}})
    step = analysis.plan()
    step = analysis.merge(step.state, [analysis.run(part, lambda _: None) for part in step.parts], out_of_time=True)
    result = analysis.result(step.state)
    assert not step.parts
    assert not result.bma.diagnostics.converged
    assert "time limit" in result.notices[0].message


def test_a_posterior_too_spread_out_to_weigh_its_models_says_so():
    result = analyse(regression(12, 200, 100, 0), methods={"bma": {"prior": "aic", "iterations": 400}})
    assert "model_probabilities_rough" in [notice.code for notice in result.notices]
    assert 0 < result.bma.models[0].probability < 1e-6


def test_effects_that_pay_off_only_together_are_found_in_wide_data():
    random = np.random.default_rng(0)
    columns = {f"x{index}": random.normal(size=300) for index in range(400)}
    real = [f"x{index}" for index in range(0, 400, 50)]
    columns["y"] = sum(columns[name] for name in real) + 0.3 * random.normal(size=300)
    # So harsh a prior lets no single term into the empty model, although the eight together outweigh it by far.
    result = analyse(columns, methods={"bma": {"prior": 1e15, "prior_size": 1e-15, "model_prior": "binomial"}})
    assert result.bma.diagnostics.converged
    assert result.bma.median_model == real
    assert [notice.code for notice in result.notices] == ["chains_restarted"]


def test_an_interaction_is_found_when_max_size_leaves_no_room_to_add_its_parents():
    random = np.random.default_rng(0)
    columns = {f"x{index}": random.normal(size=500) for index in range(14)}
    columns["y"] = columns["x0"] * columns["x1"] + 0.8 * columns["x2"] + random.normal(size=500)
    columns["y"] += 0.3 * (columns["x3"] + columns["x4"])
    sampled, exact = (bma_of(columns, search | {"max_size": 4}, interactions=[["x0", "x1"]]) for search in (MCMC, {}))
    assert exact.terms[-1].pip > 0.99
    assert_within_errors(sampled, exact)


def test_the_intercept_stays_right_among_nearly_collinear_columns():
    random, trend = np.random.default_rng(0), np.linspace(10, 20, 60)
    columns = {f"x{index}": trend + 0.003 * random.normal(size=60) for index in range(10)}
    columns["y"] = trend + random.normal(size=60)
    sampled, exact = (bma_of(columns, search | {"prior": "bic"}).coefficients[0] for search in (MCMC, {}))
    assert sampled.estimate == approx(exact.estimate, abs=0.02 * exact.se)
