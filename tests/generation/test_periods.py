"""The test that tells earlier draws from later ones."""

from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from scipy.stats import mannwhitneyu, norm

from cohort_audit.corpus.stored.periods import with_periods
from cohort_audit.settings.compose import compose
from cohort_audit.stats.stratified_ranks import z_at_each_cut

PHQ8 = compose().instrument


def test_one_stratum_gives_the_mann_whitney_test():
    values = np.random.default_rng(0).poisson(3, 200)
    z = z_at_each_cut(values, np.zeros(200, int))
    for cut in (40, 100, 150):
        theirs = mannwhitneyu(values[:cut], values[cut:], False, "greater", method="asymptotic")
        assert norm.sf(z[cut - 1]) == pytest.approx(theirs.pvalue)


def test_over_every_order_within_the_strata_z_has_mean_0_and_variance_1(monkeypatch):
    monkeypatch.setattr("cohort_audit.stats.stratified_ranks._LEAST_VARIANCE", 0)
    low, high = [0, 1, 1, 4], [10, 12, 13, 13, 19]
    z = []
    for first, second in product(combinations(range(4), 1), combinations(range(5), 3)):
        rows = [(n not in first, 0, value) for n, value in enumerate(low)]
        rows += [(n not in second, 1, value) for n, value in enumerate(high)]
        _, strata, values = np.array(sorted(rows)).T
        z.append(z_at_each_cut(values, strata)[3])
    assert (np.mean(z), np.var(z)) == pytest.approx((0, 1))


def periods(items):
    """Twelve requests asked round by round, in two runs of equal length."""
    order = np.arange(len(items))
    draws = pl.DataFrame(items, PHQ8.columns, orient="row").with_columns(
        total=items.sum(axis=1),
        request=order % 12,
        draw=order // 12,
        file=2 * order // len(items),
        time=pl.Series(order).cast(pl.String).str.zfill(6),
        **dict.fromkeys(["problem", "family", "host", "served_model"], pl.lit(None, pl.String)),
    )
    return with_periods(draws, PHQ8)["period"].to_list()


@pytest.mark.parametrize("varies", [1, 0.02], ids=["sampled", "nearly deterministic"])
def test_a_steady_model_is_not_split(varies):
    rng = np.random.default_rng(1)
    by_persona = np.tile(np.linspace(0.02, 0.6, 12), 60)[:, None]
    for _ in range(50):
        items = rng.binomial(3, by_persona, (720, 8)) * (rng.random((720, 1)) < varies)
        assert set(periods(items)) == {1}


@pytest.mark.parametrize(
    "later", [[0.45, 0.25, 0.18, 0.12], [0.3, 0.6, 0.1, 0]], ids=["level", "spread"]
)
def test_a_change_of_level_or_of_spread_is_found(later):
    rng = np.random.default_rng(2)
    earlier = [0.55, 0.2, 0.15, 0.1]  # A mean code of 0.8.
    items = np.concatenate([rng.choice(4, (360, 8), p=p) for p in (earlier, later)])
    assert periods(items) == [1] * 360 + [2] * 360
