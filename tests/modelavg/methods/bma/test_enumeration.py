import numpy as np
import pytest
from pytest import approx
from scipy import stats

from modelavg.errors import LimitError
from modelavg.methods.bma import enumeration, shape
from tests.bma_oracle import PRIORS, Oracle, random_options
from tests.designs import regression
from tests.linear import field
from tests.studies import Study, analyse, analysis_of, bma_of, random_study


def assert_equals_oracle(result, oracle):
    assert {term.name: term.pip for term in result.terms} == approx(oracle.pips, rel=1e-6, abs=1e-12)
    for row in result.coefficients:
        assert (row.estimate, row.se) == approx(oracle.moments({row.name: 1}), rel=1e-6, abs=1e-8), row.name


@pytest.mark.parametrize("seed", range(72))
def test_equals_fitting_every_model_alone(seed, monkeypatch):
    # Few inner terms, so that even these small problems are walked in several blocks.
    monkeypatch.setattr(shape, "_MOST_INNER_TERMS", 1 + seed % 7)
    study = random_study(seed)
    options = random_options(seed, study)
    result, oracle = bma_of(study.columns, options, **study.spec), Oracle(study, options)
    assert_equals_oracle(result, oracle)
    assert {term.name: term.prior_inclusion for term in result.terms} == approx(oracle.prior_pips, abs=1e-9)
    sizes = oracle.included.sum(axis=1).astype(int)
    for name, weights in (("prior", oracle.priors), ("posterior", oracle.weights)):
        assert field(result.sizes, name) == approx(np.bincount(sizes, weights)[: len(result.sizes)], abs=1e-6)
    assert field(result.models, "probability") == approx(np.sort(oracle.weights)[::-1][:100], rel=1e-6)
    best, listed = oracle.models[oracle.weights.argmax()], result.models[0]
    assert listed.r_squared == approx(best.r_squared)
    assert listed.coefficients == approx({name: best.mean[oracle.names.index(name)] for name in listed.coefficients})


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 12, 13, 14, 17, 29])
def test_intervals_and_signs_are_those_of_the_mixture(seed):
    study = random_study(seed)
    options = random_options(seed, study) | {"level": 0.9}
    oracle = Oracle(study, options)
    for row in bma_of(study.columns, options, **study.spec).coefficients:
        means, variances = oracle.components({row.name: 1})
        inside, zero = variances > 0, oracle.weights[variances == 0].sum()
        parts = stats.t(oracle.dof, means[inside], np.sqrt(variances[inside] * (1 - 2 / oracle.dof)))
        for bound, wanted in ((row.lower, 0.05), (row.upper, 0.95)):
            below = parts.cdf(bound) @ oracle.weights[inside]
            assert below + zero * (bound > 0) - 1e-6 <= wanted <= below + zero * (bound >= 0) + 1e-6
        if pip := oracle.pips.get(row.term, 1):
            assert row.positive_share == approx(oracle.weights[means > 0].sum() / pip, abs=1e-8)
            assert row.conditional_estimate == approx(oracle.weights @ means / pip)


@pytest.mark.parametrize("prior", ["uip", "hyper_g", "eb_local"])
def test_more_candidates_than_rows_with_a_duplicate(prior):
    columns = regression(1, 8, 9)
    columns["x8"] = 2 * columns["x0"]
    terms = {name: {name: values} for name, values in columns.items() if name != "y"}
    study = Study(columns, {}, terms, {"(Intercept)": np.ones(8)}, [], {}, np.ones(8))
    options = {"prior": prior, "model_prior": "beta_binomial", "prior_size": 3}
    assert_equals_oracle(bma_of(columns, options), Oracle(study, options))


@pytest.mark.parametrize("prior", PRIORS)
def test_units_and_column_order_change_nothing(prior):
    columns = regression(2, 60, 7)
    scales = dict(zip(columns, [1e4, 1e-9, 1e12, 1, -3, 1e-3, 1e6, 7], strict=True))
    changed = {name: scales[name] * (columns[name] + 100) for name in reversed(columns)}
    plain, other = (bma_of(table, {"prior": prior}).coefficients[1:] for table in (columns, changed))
    factors = np.array([scales["y"] / scales[row.name] for row in plain])
    assert field(other, "pip")[::-1] == approx(field(plain, "pip"))
    assert field(other, "estimate")[::-1] == approx(field(plain, "estimate") * factors)


def test_many_parts_give_the_result_of_one(monkeypatch):
    columns = regression(3, 50, 16)
    whole = bma_of(columns)
    monkeypatch.setattr(shape, "_MOST_INNER_TERMS", 8)
    monkeypatch.setattr(enumeration, "_PART_SECONDS", 1e-5)
    monkeypatch.setattr(enumeration, "_ONE_PART_SECONDS", 0)
    analysis = analysis_of(columns, methods={"bma": {}})
    assert len(analysis.plan().parts) == 64
    parted = analysis.result(analysis.complete(threaded=True)).bma
    assert field(parted.coefficients, "se") == approx(field(whole.coefficients, "se"), rel=1e-9)
    assert [model.terms for model in parted.models] == [model.terms for model in whole.models]
    assert field(parted.coefficients, "upper") == approx(field(whole.coefficients, "upper"), abs=0.02)
    step = analysis.plan()
    with pytest.raises(LimitError, match="mcmc"):
        analysis.merge(step.state, [analysis.run(part, lambda _: None) for part in step.parts], out_of_time=True)


def test_jointness_follows_from_each_pairs_table():
    study = random_study(5)
    oracle, pairs = Oracle(study, {}), bma_of(study.columns, {"jointness": True}, **study.spec).jointness.pairs
    assert len(pairs) == len(study.terms) * (len(study.terms) - 1) / 2
    for pair in pairs:
        first, second = (oracle.included[:, oracle.terms.index(name)] for name in (pair.first, pair.second))
        neither, one, other, both = np.bincount((2 * first + second).astype(int), oracle.weights, 4)
        assert (pair.probability, pair.ley_steel) == approx((both, both / (one + other)))
        assert pair.yule_q == approx((both * neither - one * other) / (both * neither + one * other))
        assert pair.doppelhofer_weeks == (approx(np.log(both * neither / one / other)) if one * other else None)


def test_sensitivity_equals_separate_runs_and_marks_changed_verdicts():
    columns = regression(4, 80, 5, effects=(1, 0.4, 0.3, 0.2))
    choices = ["aic", 1e6, {"model_prior": "binomial", "prior_size": 1}]
    table = bma_of(columns, {"sensitivity": choices}).sensitivity
    separate = [{}, {"prior": "aic"}, {"prior": 1e6}, choices[2]]
    pips = np.array([field(bma_of(columns, options).terms, "pip") for options in separate]).T
    assert field(table.terms, "pips") == approx(pips)
    changes = [term.verdict_changes for term in table.terms]
    assert changes == [row.min() < 0.8 <= row.max() for row in pips]
    assert any(changes)
    standard = bma_of(columns, {"sensitivity": True}).sensitivity.runs
    assert len({run.label for run in standard}) == len(standard) == 7


def test_a_density_has_the_mass_and_the_mean_of_its_coefficient():
    result = analyse(regression(5, 60, 4), methods={"bma": {"inclusion": {"x2": 1, "x1": 0}}}, include=["densities"])
    rows = {row.name: row for row in result.bma.coefficients}
    assert {density.name for density in result.densities} == {"x0", "x2", "x3"}
    for density in result.densities:
        row, values, heights = rows[density.name], np.array(density.values), np.array(density.densities)
        assert density.mass_at_zero == approx(1 - row.pip)
        assert np.trapezoid(heights, values) == approx(0.999 * row.pip, rel=1e-4)
        assert np.trapezoid(heights * values, values) == approx(row.estimate, rel=0.005)


def test_inclusion_can_leave_a_single_model():
    result = bma_of(regression(6, 30, 2), {"inclusion": {"x0": 1, "x1": 0}})
    assert [(model.terms, model.probability) for model in result.models] == [(["x0"], 1)]
    assert field(result.terms, "pip").tolist() == [1, 0]


def test_a_low_max_size_lets_many_terms_be_enumerated():
    columns = regression(7, 60, 50)
    result = bma_of(columns, {"max_size": 2, "top_models": 2000})
    assert result.diagnostics.search == "enumeration"
    assert len({tuple(model.terms) for model in result.models}) == 1 + 50 + 50 * 49 // 2
    assert field(result.models, "probability").sum() == approx(1)


def test_an_interval_narrower_than_rounding_is_still_found():
    line = np.arange(1.0, 13)
    intercept = bma_of({"a": line, "y": line + 1e6}, {"prior": "bic"}).coefficients[0]
    assert (intercept.lower, intercept.upper) == approx((1e6, 1e6))


def test_a_group_that_no_model_can_hold_is_named():
    columns = regression(8, 12, 14)
    columns["x2"] = 1 - columns["x0"] - columns["x1"]
    notices = analyse(columns, groups={"shares": ["x0", "x1", "x2"]}, methods={"bma": {}}).notices
    assert [(notice.code, notice.columns) for notice in notices] == [("terms_cannot_enter", ["shares"])]
