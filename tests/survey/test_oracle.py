"""From CDC's files, and from the shipped aggregates, to the values of R's survey package.

The files in oracle/ hold what R 4.2.2 and survey 4.1.1 compute from NHANES, to 15 digits. Groups
are domains of the whole design, and `jkn` is the delete-one-PSU jackknife.
"""

import gzip
import json
import re
from dataclasses import astuple, replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from cohort_audit.bundled import RECEIPTS
from cohort_audit.settings.compose import compose
from cohort_audit.stats.psychometrics.correlation import as_matrix, pearson, polychoric
from cohort_audit.stats.psychometrics.factor import least_squares, maximum_likelihood
from cohort_audit.stats.psychometrics.indicators import item_moments, pair_tables
from cohort_audit.survey import storage
from cohort_audit.survey.design import linearise
from cohort_audit.survey.estimates import anchor, distribution
from cohort_audit.survey.lookup import reference_for, write_reference
from cohort_audit.survey.microdata import read_microdata
from cohort_audit.survey.reduce import fingerprint
from cohort_audit.survey.respondents import respondents_of

EXACT = {"rel": 1e-9, "abs": 1e-12}
POLYCHORIC, LOADING = 1e-6, 1e-5  # R's root finder and optimiser stop there.
WINDOWS = {"2005-2018": "DEFGHIJ", "2011-2018": "GHIJ", "2017-2020": "P", "2021-2023": "L"}
SETTINGS = compose()
CONDITIONS = {
    **{k: v for levels in SETTINGS.reference.groups.values() for k, v in levels.items()},
    "all": "TRUE",
    "mexicanamerican": "RIDRETH1 = 1",
    "otherhispanic": "RIDRETH1 = 2",
    "low_le130": "INDFMPIR <= 1.3",
    "middle_gt130": "INDFMPIR > 1.3 AND INDFMPIR <= 3.5",
}


@pytest.fixture(scope="module")
def people(mirror):
    data = read_microdata(SETTINGS.reference, list("DEFGHIJPL"), mirror, [])

    @cache
    def window(name):
        survey = replace(SETTINGS.reference, cycles=tuple(WINDOWS[name]))
        return respondents_of(data, survey, SETTINGS.instrument, SETTINGS.population)

    return window


def oracle(name):
    return pl.read_csv(Path(__file__).parent / "oracle" / f"{name}.csv", infer_schema_length=None)


def members(people, *groups):
    masks = [people.sample.data.where(CONDITIONS[group.lower()]) for group in groups]
    return np.all([people.eligible, *masks], axis=0)


def assert_proportion(ours, row):
    assert ours.reliability.verdict == row["nchs"]
    found = np.array([ours.reliability.n_eff, ours.reliability.low, ours.reliability.high], float)
    expected = np.array([row["n_eff"], row["kg_lo"], row["kg_hi"]], float)
    assert found == pytest.approx(expected, nan_ok=True, **EXACT)


@pytest.mark.parametrize("table", ["anchors", "cells"])
def test_means_and_prevalences(people, table):
    for row in oracle(table).to_dicts():
        sample = people(row["window"])
        keys = ["group"] if table == "anchors" else ["race", "sex", "income", "marital"]
        found = anchor(sample, members(sample, *(row[key] for key in keys)))
        total, share = found.total, found.elevated
        assert (total.n, total.df) == (row["n"], row["df_domain"])
        assert sample.sample.design.df == row["df_design"]
        ours = {
            "weight_sum": total.weight,
            "mean": total.value,
            "sd": total.sd,
            "se_mean": total.se,
            "se_mean_jkn": total.se_jackknife,
            "prev10": share.value,
            "se_prev10": share.se,
            "se_prev10_jkn": share.se_jackknife,
        }
        assert ours == pytest.approx({key: row[key] for key in ours}, **EXACT)
        assert_proportion(share, row)


def test_contrasts_allow_for_the_covariance_of_groups(people):
    for row in oracle("contrasts").to_dicts():
        sample = people(row["window"])
        outcome = sample.total if row["outcome"] == "mean" else sample.total >= 10
        values = np.column_stack([outcome, np.ones(len(outcome))])
        totals = np.stack(
            [
                sample.sample.psu_totals(members(sample, row[k]), values)
                for k in ("group", "reference")
            ],
            axis=1,
        )
        (means, scores), design = linearise(totals[..., 0], totals[..., 1]), sample.sample.design
        ours = {
            "difference": means[0] - means[1],
            "se": design.standard_error(scores @ [1, -1]),
            "covariance": design.covariance(*scores.T),
            "se_if_independent": np.hypot(*design.standard_error(scores)),
            "se_jkn": design.jackknife_error(totals[..., 0], totals[..., 1], np.array([1, -1])),
        }
        assert ours == pytest.approx({key: row[key] for key in ours}, **EXACT)


def test_distributions(people):
    for (window, group), rows in oracle("distribution").group_by("window", "group"):
        shares, errors = distribution(people(window), members(people(window), group))
        assert shares == pytest.approx(rows["share"].to_list(), **EXACT)
        assert errors == pytest.approx(rows["se"].to_list(), **EXACT)


def test_gateway_violations(people):
    for row in oracle("gateway").to_dicts():
        sample = people(row["window"])
        within = (row["total_from"] <= sample.total) & (sample.total <= row["total_to"])
        found = anchor(sample, members(sample, row["group"]) & within).gateway
        assert (found.n, found.df) == (row["n_elevated"], row["df_domain"])
        assert (found.value, found.se) == pytest.approx((row["rate"], row["se"]), **EXACT)
        assert_proportion(found, row)


def test_correlations(people):
    sample = people("2005-2018")
    for (group,), rows in oracle("correlations").group_by("group"):
        own = members(sample, group)
        weights, items = csr_array(sample.sample.weight[own][None]), sample.items[own].astype(int)
        linear = pearson(item_moments(weights, items)[0])
        rho = polychoric(pair_tables(weights, items, 4)[0], 0.99)
        assert linear[np.triu_indices(8, 1)] == pytest.approx(rows["pearson"].to_list(), **EXACT)
        assert rho == pytest.approx(rows["polychoric"].to_list(), abs=POLYCHORIC)


def test_the_shipped_reference_gives_the_oracles_cells_without_microdata():
    strata = reference_for(SETTINGS).cells_of(["race", "gender", "income", "relationship"])
    means, scores = strata.means
    errors = reference_for(SETTINGS).design.standard_error(scores)
    for row in oracle("cells").filter(window="2005-2018").to_dicts():
        at = strata.position[tuple(row[k].lower() for k in ("race", "sex", "income", "marital"))]
        population = row["weight_sum"] * (7 / 4 if row["race"] == "Asian" else 1)
        found = (means[at], errors[at], strata.weight[:, at].sum())
        assert found == pytest.approx((row["mean"], row["se_mean"], population), **EXACT)


@pytest.mark.parametrize("window", ["2005-2018", "2017-2020", "2021-2023"])
def test_the_shipped_references_give_the_oracles_anchors_without_microdata(window):
    reference = reference_for(compose([f"reference=nhanes-{window}"]))
    shipped = {k: v for levels in reference.anchors.values() for k, v in levels.items()}
    shipped["all"] = reference.everyone
    rows = oracle("anchors").filter(
        pl.col("group").str.to_lowercase().is_in(shipped), window=window
    )
    assert rows.height >= 10
    for row in rows.to_dicts():
        found = shipped[row["group"].lower()]
        ours = (found.total.n, found.total.value, found.total.sd, found.total.se)
        assert ours == pytest.approx([row[k] for k in ("n", "mean", "sd", "se_mean")], **EXACT)
        assert found.elevated.value == pytest.approx(row["prev10"], **EXACT)
        assert_proportion(found.elevated, row)


def test_the_shipped_patterns_give_the_oracles_correlations_without_microdata():
    patterns = reference_for(SETTINGS).patterns
    weights, expected = csr_array(patterns.weight[None]), oracle("correlations").filter(group="All")
    linear = pearson(item_moments(weights, patterns.answers)[0])[np.triu_indices(8, 1)]
    rho = polychoric(pair_tables(weights, patterns.answers, 4)[0], 0.99)
    assert linear == pytest.approx(expected["pearson"].to_list(), **EXACT)
    assert rho == pytest.approx(expected["polychoric"].to_list(), abs=POLYCHORIC)


@pytest.mark.parametrize("kind", ["pearson", "polychoric"])
def test_the_oracles_correlations_give_its_loadings(kind):
    for (group,), rows in oracle("correlations").group_by("group"):
        matrix, expected = as_matrix(rows[kind].to_numpy()), oracle("loadings").filter(group=group)
        for name, fit in (("ml", maximum_likelihood), ("uls", least_squares)):
            assert fit(matrix) == pytest.approx(expected[f"{kind}_{name}"].to_list(), abs=LOADING)


REBUILT = {
    ("2018", "phq8", "adults"),
    ("2023", "phq9", "screen-positive"),
    ("2023", "phq2", "adults"),
}


@pytest.mark.parametrize(
    "shipped", sorted((RECEIPTS / "reference").iterdir()), ids=lambda p: p.name
)
def test_each_shipped_reference_is_current_and_three_are_rebuilt(mirror, tmp_path, shipped):
    survey, instrument, part = re.fullmatch(r"(.+)-(phq\d)(.*)\.json\.gz", shipped.name).groups()
    population = "screen-positive" if part else "adults"
    settings = compose(
        [f"reference={survey}", f"instrument={instrument}", f"population={population}"]
    )
    wanted = fingerprint(settings.reference, settings.instrument, settings.population)
    assert storage.load(shipped).fingerprint == wanted
    if (survey[-4:], instrument, population) not in REBUILT:
        return
    rebuilt = write_reference(settings, tmp_path)
    ours, theirs = (
        dict(leaves(json.loads(gzip.decompress(path.read_bytes())))) for path in (rebuilt, shipped)
    )
    assert ours.keys() == theirs.keys()
    for key, value in ours.items():
        if not isinstance(value, np.ndarray):
            assert value == theirs[key], key
            continue
        # Processors round the last of 11 digits differently, and stop an optimiser elsewhere.
        fitted = "graded" in key or "tails" in key
        np.testing.assert_allclose(
            value, theirs[key], 1e-3 if fitted else 1e-9, 1e-12, err_msg=str(key)
        )


def leaves(part, path=()):
    """Each array of numbers in a document, and each other value, under its path."""
    if isinstance(part, dict):
        for key, value in part.items():
            yield from leaves(value, (*path, key))
    elif isinstance(part, list) and part and isinstance(part[0], dict):
        yield from leaves(dict(enumerate(part)), path)
    else:
        yield path, np.asarray(part, float) if np.asarray(part).dtype.kind in "if" else part


def test_a_domain_on_the_command_line(mirror, cli):
    status, printed = cli("anchors", "--cycles", "g,h,i,j", "--where", "RIDRETH1 = 1", "--json")
    row = oracle("anchors").filter(window="2011-2018", group="MexicanAmerican").to_dicts()[0]
    keys = ("n", "mean", "sd", "se_mean", "prev10", "se_prev10")
    assert status == 0
    assert [json.loads(printed)[k] for k in keys] == pytest.approx([row[k] for k in keys], **EXACT)


def test_a_domain_may_use_insurance_variables(mirror, cli):
    # The paper's persona-matched anchor: a household under $35,000, on Medicaid.
    poor = "(INDHHINC IN (1,2,3,4,5,6,13) OR INDHHIN2 IN (1,2,3,4,5,6,13)) AND HIQ031D = 17"
    assert json.loads(cli("anchors", "--where", poor, "--json")[1])["mean"] == pytest.approx(
        5.5192, abs=5e-5
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--where", "RIDAGEYR > 200"], "No eligible respondent"),
        (["--where", "ridageyr > 20"], "Did you mean RIDAGEYR"),
        (["--where", "RIDAGEYR"], "not a condition"),
        (
            ["reference.checks.brody.groups.all.percent=9", "--write", "out"],
            "No anchor was written",
        ),
    ],
)
def test_bad_requests_of_the_microdata(mirror, cli, tmp_path, words, cause):
    status, printed = cli("anchors", "--cycles", "H", *words)
    assert (status, cause in printed) == (2, True), printed
    assert not (tmp_path / "out").exists()


def test_nhanes_as_a_plain_csv_gives_the_built_in_anchors(people, tmp_path):
    survey = SETTINGS.reference
    people("2005-2018").sample.data.frame.with_columns(w=pl.col("WTMEC2YR") / 7).write_csv(
        tmp_path / "s.csv"
    )
    own = {"file": tmp_path / "s.csv", "items": survey.items["phq8"], "weight": "w"}
    own |= {
        key: getattr(survey, key) for key in ("stratum", "psu", "eligible", "groups", "crosses")
    }
    theirs, ours = reference_for(compose(config={"reference": own})), reference_for(SETTINGS)
    for axis, levels in ours.anchors.items():
        for level, expected in levels.items():
            found = theirs.anchors[axis][level]
            assert astuple(found.total)[:-1] == pytest.approx(astuple(expected.total)[:-1], **EXACT)
            assert found.elevated.se == pytest.approx(expected.elevated.se, **EXACT)
