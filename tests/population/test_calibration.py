"""Calibration against R, and by recovering weights that were planted."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from cohort_audit.population.calibration import balanced_sample, calibrate

WOMAN = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 1]
TOTAL = [0, 3, 12, 1, 0, 7, 15, 4, 9, 2, 5, 20]
START = np.array([1, 2, 1, 1, 3, 1, 2, 1, 1, 2, 1, 2.0])
X = np.column_stack([np.ones(12), WOMAN, TOTAL])


def test_it_agrees_with_r():
    # survey 4.1-1: weights(calibrate(svydesign(~1, weights = ~START), ~WOMAN + TOTAL,
    #   population = 18 * c(1, 0.52, 4), calfun = "logit", bounds = c(0.2, 2.5))) / START
    theirs = [
        2.04739471,
        1.86483514,
        1.14234293,
        1.01297554,
        1.09214536,
        0.62313728,
        0.34885743,
        0.79765612,
        0.53049768,
        0.93715273,
        1.72059208,
        0.27363849,
    ]
    assert calibrate(X, START, np.array([1, 0.52, 4]), (0.2, 2.5)) == pytest.approx(
        theirs, abs=1e-6
    )


@settings(max_examples=40)
@given(st.floats(0.05, 0.95), st.floats(0.5, 15))
def test_it_finds_weights_exactly_when_a_linear_programme_does(women, mean):
    means, share = np.array([1, women, mean]), START / START.sum()

    def exist(low, high):
        return linprog(np.zeros(12), A_eq=X.T * share, b_eq=means, bounds=(low, high)).success

    ratios = calibrate(X, START, means, (0.2, 2.5))
    if ratios is None:
        assert not exist(0.201, 2.499)
    else:
        assert (share * ratios) @ X == pytest.approx(means, abs=1e-7)
        assert 0.2 <= ratios.min() <= ratios.max() <= 2.5


def test_a_planted_selection_is_undone():
    rng = np.random.default_rng(0)
    group = rng.choice(3, 3000, p=[0.6, 0.3, 0.1])
    ratios = calibrate(np.eye(3)[group], np.ones(3000), np.full(3, 1 / 3), (0.01, 10))
    assert ratios == pytest.approx((1000 / np.bincount(group))[group])


def test_a_balanced_sample_has_no_row_twice_and_nearly_the_expected_totals():
    rng = np.random.default_rng(0)
    x, kind = np.column_stack([np.ones(400), rng.normal(size=400)]), rng.integers(400, size=1000)
    picks = [balanced_sample(x, kind, np.full(400, 0.2), rng) for _ in range(20)]
    assert {len(set(picked)) for picked in picks} == {200}
    errors = [x[kind[picked], 1].mean() - x[kind, 1].mean() for picked in picks]
    assert np.abs(errors).max() < 0.01  # The standard error of a random sample is 0.06.
