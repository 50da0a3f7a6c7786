from itertools import pairwise

import numpy as np
import pytest

from modelavg.errors import InputError
from modelavg.methods.stepwise import paths
from tests.designs import design_of, regression
from tests.subsets import CRITERIA, analyse, analysis_of, awkward_problem, plain_problem


def slow_path(problem, criterion, direction, stop_early, start=(), max_size=99):
    path = [frozenset(problem.blocks if direction == "backward" else start)]
    while True:
        here = path[-1]
        movable = {"forward": problem.blocks.keys() - here, "backward": here, "both": problem.blocks}[direction]
        near = [here ^ {name} for name in movable]
        near = [terms for terms in near if problem.is_lawful(terms) and len(terms) <= max(max_size, len(here))]
        best = min(near, key=lambda terms: problem.score(criterion, terms), default=None)
        may_halt = stop_early and len(here) <= max_size
        if best is None or (may_halt and problem.score(criterion, best) >= problem.score(criterion, here)):
            return path
        path.append(best)


def check_path(problem, result, path, criterion, max_size=99):
    assert [{step.term} for step in result.trace[1:]] == [a ^ b for a, b in pairwise(path)]
    assert [step.size for step in result.trace] == [len(terms) for terms in path]
    assert [step.rss for step in result.trace] == pytest.approx([problem.rss(terms) for terms in path], rel=1e-9)
    best = min((terms for terms in path if len(terms) <= max_size), key=lambda terms: problem.score(criterion, terms))
    assert set(result.selected) == best == path[result.chosen_step]


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(
    ("direction", "stop_early"),
    [("forward", False), ("forward", True), ("backward", False), ("backward", True), ("both", True)],
)
def test_every_move_is_the_one_that_refitting_would_choose(criterion, direction, stop_early):
    for seed in range(12):
        problem, max_size = awkward_problem(seed), 3 if seed % 4 == 3 else 9
        options = {"criterion": criterion, "direction": direction, "stop_early": stop_early, "max_size": max_size}
        path = slow_path(problem, criterion, direction, stop_early, max_size=max_size)
        check_path(problem, problem.search("stepwise", **options), path, criterion, max_size)


@pytest.mark.parametrize("seed", range(9))
def test_both_adds_and_drops_from_its_start(seed, monkeypatch):
    monkeypatch.setattr(paths, "_CHUNK_SECONDS", 0)
    problem, start = awkward_problem(seed), ["a", "b", "h", "a:b", "g"]
    result = problem.search("stepwise", direction="both", start=start)
    check_path(problem, result, slow_path(problem, "bic", "both", True, start), "bic")


def test_coefficients_are_least_squares_on_the_selection_and_have_no_p_values():
    columns = regression(0, 200, 6, effects=(1.0, -1.0))
    result = analyse(columns, methods={"stepwise": {"max_size": 2}}).stepwise
    expected = np.linalg.lstsq(np.c_[np.ones(200), columns["x0"], columns["x1"]], columns["y"])[0]
    assert [row.estimate for row in result.coefficients] == pytest.approx([*expected, 0, 0, 0, 0])
    assert set(vars(result.coefficients[0])) == {"name", "term", "estimate"}


def test_wide_data_defaults_to_ebic_and_a_cap():
    columns = regression(1, 50, 120, effects=(3.0, -3.0, 3.0))
    result, problem = analyse(columns, methods={"stepwise": {}}), plain_problem(columns)
    assert (result.spec.methods.stepwise.criterion, result.spec.methods.stepwise.max_size) == ("ebic", 12)
    check_path(problem, result.stepwise, slow_path(problem, "ebic", "forward", False, max_size=12), "ebic")
    assert result.stepwise.trace[0].cp is None


def test_wide_data_never_takes_a_singular_model_and_says_when_the_cap_decided():
    columns = regression(2, 20, 30, effects=(3.0,))
    columns |= {"twin": columns["x0"] * 2, "f": np.array(list("abcd") * 5)}
    result = analyse(columns, methods={"stepwise": {"criterion": "aic", "max_size": 8}})
    assert "twin" in result.stepwise.selected
    assert "x0" not in result.stepwise.selected
    assert "max_size_reached" in [notice.code for notice in result.notices]


@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
@pytest.mark.parametrize("criterion", [*CRITERIA, "cv"])
def test_a_perfect_fit_selects_the_terms_that_make_it(direction, criterion):
    columns = regression(3, 40, 6)
    columns["y"] = columns["x1"] - 2 * columns["x4"]
    result = analyse(columns, methods={"stepwise": {"direction": direction, "criterion": criterion}})
    assert result.stepwise.selected == ["x1", "x4"]


def test_near_twins_cost_the_path_no_accuracy():
    columns = regression(4, 80, 8)
    columns["twin"] = columns["x0"] + 1e-4 * np.random.default_rng(0).normal(size=80)
    problem = plain_problem(columns)
    trace = problem.search("stepwise", direction="backward").trace
    expected = [problem.rss(terms) for terms in slow_path(problem, "bic", "backward", False)]
    assert [step.rss for step in trace] == pytest.approx(expected, rel=1e-7)


def test_ties_are_broken_alike_in_any_column_order_and_units():
    signs = np.array([[(row >> bit & 1) * 2.0 - 1 for row in range(32)] for bit in range(5)])
    y = signs[:4].sum(axis=0) + signs.prod(axis=0)
    orders = []
    for order, scale in (([0, 1, 2, 3, 4], 1.0), ([3, 4, 1, 0, 2], 0.37)):
        columns = {"y": y} | {f"x{bit}": signs[bit] * scale**bit for bit in order}
        orders.append([step.term for step in analyse(columns, methods={"stepwise": {}}).stepwise.trace])
    assert orders[0] == orders[1] == [None, "x0", "x1", "x2", "x3", "x4"]


def test_forward_order_has_every_term_when_one_row_is_spare():
    assert sorted(paths.forward_order(design_of(regression(5, 12, 10)))) == list(range(10))


@pytest.mark.parametrize(
    ("candidates", "options", "field", "mention"),
    [
        (40, {"direction": "backward"}, "direction", "forward"),
        (40, {"criterion": "bic"}, "criterion", "max_size"),
        (40, {"criterion": "cp", "max_size": 3}, "criterion", "more rows"),
        (5, {"start": ["x1"]}, "start", "both"),
        (5, {"direction": "both", "stop_early": False}, "stop_early", "always stops"),
        (5, {"direction": "both", "start": ["x1", "xx2"]}, "start/1", "'x2'"),
        (5, {"direction": "both", "start": ["x1", "x2"], "max_size": 1}, "start", "limit"),
        (5, {"direction": "both", "start": ["x0:x1"]}, "start", "heredity"),
        (5, {"folds": 5}, "folds", "cv"),
    ],
)
def test_refusals_come_before_any_work(candidates, options, field, mention):
    with pytest.raises(InputError, match=mention) as refusal:
        analysis_of(regression(0, 30, candidates), interactions=[["x0", "x1"]], methods={"stepwise": options})
    assert refusal.value.pointer == f"/methods/stepwise/{field}"
