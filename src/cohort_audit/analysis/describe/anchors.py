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
    n=Measure("Respondents", "Eligible respondents with every item answered.", "count", "survey"),
    mean=Measure(
        "Mean", "The weighted mean total, with a design-based 95% interval.", uses="survey"
    ),
    sd=Measure("SD", "The weighted standard deviation of the total.", uses="survey"),
    se=Measure("SE", "The mean's Taylor-linearised standard error.", uses="survey"),
    se_filtered=Measure(
        "SE as in the paper",
        "The same after filtering to the group and skipping lonely PSUs, which understates it.",
        uses="survey",
    ),
    prevalence=Measure(
        "At threshold",
        "The weighted share at or above the threshold, with a Korn-Graubard 95% interval.",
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
    published=Measure("Published", "As the publication prints it.", "ratio", "settings"),
    computed=Measure("Ours", "Under the publication's own sample rule.", "ratio", "survey"),
    complete_case=Measure("All items", "Among those who answered every item.", "ratio", "survey"),
)
def validation(evidence: Evidence) -> Iterator[Row]:
    for row in evidence.require_reference().validation:
        yield Row(None, **vars(row))


@table(
    "Agreement with the published means and SDs",
    "check",
    largest_gap=Measure(
        "Largest gap",
        "Between a published mean or SD and ours among those who answered every item.",
        uses="survey",
    ),
    next_gap=Measure("Next largest", "The same, leaving out that one figure.", uses="survey"),
)
def agreement(evidence: Evidence) -> Iterator[Row]:
    gaps: dict[str, list[float]] = {}
    for row in evidence.require_reference().validation:
        if row.statistic in ("mean", "sd"):
            gaps.setdefault(row.check, []).append(abs(row.complete_case - row.published))
    for check, found in gaps.items():
        largest = zip(("largest_gap", "next_gap"), sorted(found, reverse=True), strict=False)
        yield Row(None, check=check, **dict(largest))
