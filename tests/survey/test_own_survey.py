"""Design-based estimates on invented surveys, whose truth is known."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from cohort_audit.errors import InputError
from cohort_audit.settings.compose import compose
from cohort_audit.survey.design import Design, linearise
from cohort_audit.survey.lookup import reference_for

ITEMS = ["q1", "q2"]


def survey(n=1200, seed=0):
    rng = np.random.default_rng(seed)
    sex = rng.integers(1, 3, n)
    answers = rng.binomial(3, 0.1 + 0.15 * (sex[:, None] == 2), (n, 2))
    return pl.DataFrame(answers, ITEMS, orient="row").with_columns(
        sex=sex, w=rng.uniform(1, 5, n), cluster=rng.integers(30, size=n), region=1
    )


@pytest.fixture
def reduce(tmp_path):
    def run(frame, **spec):
        frame.write_csv(path := tmp_path / "survey.csv")
        groups = {"gender": {"men": "sex = 1", "women": "sex = 2"}}
        own = {"file": path, "items": ITEMS, "groups": groups} | spec
        return reference_for(compose(config={"instrument": "phq2", "reference": own}))

    return run


def test_with_no_design_it_is_the_textbook_mean(reduce):
    total = (frame := survey())["q1"] + frame["q2"]
    found = reduce(frame).everyone.total
    assert (found.value, found.se) == pytest.approx((total.mean(), total.std() / 1200**0.5))


def test_clustered_errors_equal_the_sandwich_estimator(reduce):
    frame = survey()
    fit = sm.WLS((frame["q1"] + frame["q2"]).to_numpy(), np.ones(1200), frame["w"].to_numpy()).fit(
        cov_type="cluster", cov_kwds={"groups": frame["cluster"].to_numpy()}
    )
    found = reduce(frame, weight="w", psu="cluster").everyone.total
    assert (found.value, found.se, found.df) == pytest.approx((fit.params[0], fit.bse[0], 29))


def test_a_planted_gap_is_recovered_from_random_groups_of_a_weight_only_survey(reduce):
    reference = reduce(survey(20_000), weight="w")
    means, scores = reference.cells_of(["gender"]).means
    assert len(reference.design.strata) == 400
    assert means[1] - means[0] == pytest.approx(0.9, abs=0.04)
    exact = [anchor.total.se for anchor in reference.anchors["gender"].values()]
    assert reference.design.standard_error(scores) == pytest.approx(exact, rel=0.12)


def test_taylor_intervals_cover_in_a_clustered_sample():
    rng, design = np.random.default_rng(1), Design(np.repeat(np.arange(30), 2))
    sizes = rng.uniform(20, 80, (60, 2000))
    means, scores = linearise(sizes * rng.normal(3, 0.5, sizes.shape), sizes)
    assert np.mean(np.abs(means - 3) < 2.042 * design.standard_error(scores)) == pytest.approx(
        0.95, abs=0.015
    )


def test_the_surveys_own_codes_are_mapped(reduce):
    shifted = survey().with_columns(pl.col(ITEMS) + 1)
    assert reduce(shifted, codes=[1, 2, 3, 4]).everyone == reduce(survey()).everyone


@pytest.mark.parametrize(
    ("change", "spec", "cause"),
    [
        (pl.col(ITEMS) + 1, {}, "holds codes outside"),
        (pl.col(ITEMS).clip(1, 3), {}, "may start higher"),
        (pl.col("w"), {"items": ["q1", "q1"]}, "names 1 items"),
        (pl.col("w"), {"groups": {"gender": {"male": "sex = 1"}}}, "match no cohort"),
        (pl.col("w"), {"groups": {"gender": {"men": "sex = 0"}}}, "the condition for men"),
        (pl.col("w") - 2, {"weight": "w"}, "must be positive"),
        (pl.col("w"), {"weight": "wt"}, "no variable wt"),
        (pl.col("w"), {"stratum": "cluster", "psu": "region"}, "single PSU"),
        (pl.lit("often").alias("q1"), {}, "not a number"),
        (
            pl.col("w"),
            {"groups": {"gender": {"men": "sex >= 1", "women": "sex = 2"}}},
            "several levels",
        ),
        (pl.col("w"), {"items": ["q1"]}, "names 1 items"),
        (pl.col("w"), {"eligible": "sex = 3"}, "No one"),
    ],
)
def test_a_doubtful_survey_is_refused_with_the_cause(reduce, change, spec, cause):
    with pytest.raises(InputError, match=cause):
        reduce(survey().with_columns(change), **spec)
