import numpy as np
import pytest

from modelavg.errors import InputError
from tests.designs import regression
from tests.subsets import analyse, analysis_of

STEPWISE = {"methods": {"stepwise": {}}}


def selecting_rows(columns, **request):
    return analysis_of(columns, **request).studies["split"].selecting


@pytest.mark.parametrize("errors", ["classical", "hc1", "clustered"])
def test_selects_on_one_part_and_is_plain_least_squares_on_the_other(errors):
    columns = regression(0, 200, 8) | {"firm": np.arange(200) % 40, "w": 1 + np.arange(200) % 3}
    roles = {"always": ["x7"], "cluster": "firm", "weights": "w"}
    request = STEPWISE | roles | {"split": {"errors": errors, "fraction": 0.4}}
    first, split = selecting_rows(columns, **request), analyse(columns, **request).split
    assert (split.selection_rows, split.estimation_rows) == (80, 120)
    assert not set(columns["firm"][first]) & set(columns["firm"][~first])

    seen, unseen = ({name: values[rows] for name, values in columns.items()} for rows in (first, ~first))
    (fit,) = split.methods
    assert fit.selected == analyse(seen, **STEPWISE, **roles).stepwise.selected
    expected = analyse(unseen, **roles, candidates=fit.selected, methods={"ols": {"errors": errors}}).ols
    for found, row in zip(fit.coefficients, expected.coefficients, strict=True):
        assert vars(found) | {"vif": row.vif} == pytest.approx(vars(row))


def test_the_level_sets_the_intervals():
    columns = regression(0, 4_000, 2)
    row = analyse(columns, **STEPWISE, split={"level": 0.9}).split.methods[0].coefficients[1]
    assert (row.upper - row.lower) / row.se == pytest.approx(2 * 1.645, rel=1e-3)


@pytest.mark.parametrize("roles", [{}, {"always": ["x0"]}, {"fixed_effects": ["x0"]}])
def test_an_empty_selection_still_estimates_the_rest(roles):
    columns = regression(1, 100, 3, effects=(0.0,)) | {"x0": np.arange(100) % 4}
    (fit,) = analyse(columns, **STEPWISE, **roles, split={}).split.methods
    expected = [] if "fixed_effects" in roles else ["(Intercept)", *roles.get("always", [])]
    assert (fit.selected, [row.name for row in fit.coefficients]) == ([], expected)
    assert all(row.se > 0 for row in fit.coefficients)


@pytest.mark.parametrize(
    ("rare", "undetermined"), [("z", ["f[z]"]), ("a", ["(Intercept)", "f[m]", "f[n]"])], ids=["level", "baseline"]
)
def test_coefficients_that_a_missing_level_would_distort_are_left_out(rare, undetermined):
    columns = regression(2, 100, 2)
    levels = np.array(["m", "n"] * 50)
    levels[np.flatnonzero(selecting_rows(columns, **STEPWISE, split={}))[:4]] = rare
    result = analyse(columns | {"f": levels, "y": columns["y"] + 5 * (levels == "n")}, **STEPWISE, split={})
    (fit,) = result.split.methods
    assert fit.undetermined == undetermined
    assert "x0" in [row.name for row in fit.coefficients]
    assert not {row.name for row in fit.coefficients} & set(undetermined)
    assert [notice.code for notice in result.notices] == ["undetermined"]


def test_a_method_that_cannot_run_on_the_part_says_why_and_the_others_go_on():
    result = analyse(regression(3, 40, 25), methods={"wals": {}, "stepwise": {}, "ols": {}}, split={})
    wals, stepwise = result.split.methods
    assert "more rows" in wals.failure
    assert stepwise.failure is None
    assert "resamples_failed" in [notice.code for notice in result.notices]


def test_a_selection_too_large_for_the_estimation_rows_says_so():
    (fit,) = analyse(regression(3, 100, 12, effects=(2.0,) * 12), **STEPWISE, split={"fraction": 0.9}).split.methods
    assert (len(fit.selected), fit.coefficients) == (12, [])
    assert "too few" in fit.failure


@pytest.mark.parametrize(
    ("rows", "request_", "code"),
    [
        (8, STEPWISE | {"split": {}}, "too_few_rows"),
        (40, STEPWISE | {"split": {}, "cluster": "firm"}, "too_few_clusters"),
        (40, STEPWISE | {"split": {"errors": "clustered"}}, "cluster_missing"),
        (40, {"methods": {"ols": {}}, "split": {}}, "no_effect"),
    ],
)
def test_refusals(rows, request_, code):
    with pytest.raises(InputError) as refusal:
        analysis_of(regression(0, rows, 2) | {"firm": np.arange(rows) % 2}, **request_)
    assert refusal.value.code == code
