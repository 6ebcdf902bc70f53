"""The survey's own figures."""

from collections.abc import Iterator

from cohort_audit.analysis.evidence import Evidence
from cohort_audit.analysis.tables import Row, Value, table
from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import Measure
from cohort_audit.stats.intervals import Estimate, Interval
from cohort_audit.survey.estimates import Mean


@table(
    "Real adults",
    "group",
    n=Measure(
        "Respondents",
        "This counts the group's eligible respondents who answered every item.",
        "count",
        "survey",
    ),
    mean=Measure(
        "Mean",
        "This is the weighted mean total of the group's respondents, with a design-based 95% "
        "interval.",
        uses="survey",
    ),
    sd=Measure(
        "SD",
        "This is the weighted standard deviation of the totals of the group's respondents.",
        uses="survey",
    ),
    se=Measure(
        "SE",
        "This is the standard error of the group's weighted mean total, by Taylor linearisation "
        "over the whole survey design.",
        uses="survey",
    ),
    se_filtered=Measure(
        "SE as in the paper",
        "This is the standard error of the group's mean after dropping everyone else and skipping "
        "strata with one sampling unit left, which understates it.",
        uses="survey",
    ),
    prevalence=Measure(
        "At threshold",
        "This is the weighted share of the group's respondents at or above the screening "
        "threshold, with a Korn-Graubard 95% interval.",
        "%",
        "survey",
    ),
)
def anchor(evidence: Evidence) -> Iterator[Row]:
    reference = evidence.require_reference()
    groups = [(axis, *pair) for axis, own in reference.anchors.items() for pair in own.items()]
    for axis, level, found in [(None, ALL, reference.everyone), *groups]:
        total, share = found.total, found.elevated
        screened: dict[str, Value] = {}
        if share and share.reliability:
            screened = {"prevalence": as_percent(share), "nchs": share.reliability.verdict}
        yield Row(
            None,
            group=level,
            axis=axis,
            n=total.n,
            mean=Estimate(total.value, total.se, total.df).interval(0.025),
            sd=total.sd,
            se=total.se,
            se_filtered=total.se_filtered,
            **screened,
        )


def as_percent(share: Mean) -> Interval:
    """A survey proportion with its Korn-Graubard interval."""
    assert share.reliability
    ends = (share.reliability.low, share.reliability.high)
    return Interval(share.value, *(float("nan") if e is None else e for e in ends)).scaled(100)


@table(
    "Published figures that the microdata must give",
    "check group statistic",
    published=Measure(
        "Published",
        "This is the group's statistic as the publication prints it.",
        "ratio",
        "settings",
    ),
    computed=Measure(
        "Ours",
        "This is the group's statistic from the survey's files, under the publication's own rule "
        "for who counts.",
        "ratio",
        "survey",
    ),
    complete_case=Measure(
        "Ours, every item answered",
        "This is the group's statistic from the survey's files, among those who answered every "
        "item.",
        "ratio",
        "survey",
    ),
)
def validation(evidence: Evidence) -> Iterator[Row]:
    for row in evidence.require_reference().validation:
        yield Row(None, **vars(row))


@table(
    "Agreement with the published means and SDs",
    "check",
    largest_gap=Measure(
        "Largest gap",
        "This is the largest distance between a published mean or SD and ours among those who "
        "answered every item.",
        uses="survey",
    ),
    next_gap=Measure(
        "Next largest",
        "This is the second largest distance between a published mean or SD and ours among those "
        "who answered every item.",
        uses="survey",
    ),
)
def agreement(evidence: Evidence) -> Iterator[Row]:
    gaps: dict[str, list[float]] = {}
    for row in evidence.require_reference().validation:
        if row.statistic in ("mean", "sd"):
            gaps.setdefault(row.check, []).append(abs(row.complete_case - row.published))
    for check, found in gaps.items():
        largest = zip(("largest_gap", "next_gap"), sorted(found, reverse=True), strict=False)
        yield Row(None, check=check, **dict(largest))
