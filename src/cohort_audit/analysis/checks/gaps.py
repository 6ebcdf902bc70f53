"""Are group differences the right size? Both gaps are standardised over the same strata."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cohort_audit.analysis.checks.check import JUDGED, Comparison, TooLittleError, check
from cohort_audit.analysis.evidence import Contrast, Evidence, UnsupportedError
from cohort_audit.analysis.poststratification import Matched, doubt_about, match
from cohort_audit.analysis.selection import Selection
from cohort_audit.provenance.table import Measure
from cohort_audit.stats.arrays import Floats, ratio
from cohort_audit.stats.intervals import Estimate, Interval
from cohort_audit.survey.reference import Reference

_THIN = 30  # Effective respondents.
_REGIONS = ("reversed", "missing", "attenuated", "kept", "steepened")


@dataclass(frozen=True)
class Gap:
    """A simulated gap beside the survey's, and Fieller's inference on their ratio."""

    simulated: Estimate
    survey: Estimate

    def interval(self, tail: float) -> Interval:
        """The ratios that are not rejected. It has no ends when the survey's gap may be zero."""
        value = ratio(self.simulated.value, self.survey.value)
        a, b, c = self._quadratic(tail)
        if not a > 0:
            return Interval(value, np.nan, np.nan)
        root = float(np.sqrt(max(b**2 - a * c, 0)))
        return Interval(value, (b - root) / a, (b + root) / a)

    def rejects(self, band: tuple[float, float], tail: float) -> bool:
        """Whether every ratio in the band is rejected, be the interval bounded or not."""
        a, b, c = self._quadratic(tail)
        candidates = [*band, float(np.clip(b / a, *band))] if a > 0 else band
        return all(a * rho**2 - 2 * b * rho + c > 0 for rho in candidates)

    def _quadratic(self, tail: float) -> tuple[float, float, float]:
        g, real = self.simulated, self.survey
        t = (g - real).critical(tail)
        return (
            real.value**2 - (t * real.se) ** 2,
            g.value * real.value,
            g.value**2 - (t * g.se) ** 2,
        )


def _applies(evidence: Evidence) -> None:
    evidence.require_reference()
    if not evidence.anchored_contrasts:
        raise UnsupportedError("The cohort has no two groups that the survey also has.")


@check(
    "Are group differences the right size?",
    use="comparing demographic groups",
    subject="contrast",
    applies=_applies,
    pooled=True,
    ratio=Measure(
        "Ratio", "The simulated gap over the survey's, with Fieller's interval.", "ratio", "both"
    ),
    simulated=Measure(
        "Simulated gap",
        "The difference in mean total, averaged equally over the strata of the other axes. The "
        "95% interval is from the variance between draws.",
    ),
    survey=Measure(
        "Real gap",
        "The survey's difference, averaged equally over the same strata, with a linearised 95% "
        "interval that allows for the groups' covariance.",
        uses="survey",
    ),
    strata=Measure("Strata", "The strata that have both groups on both sides.", "count", "both"),
    judged=JUDGED,
)
def gaps(evidence: Evidence, selection: Selection) -> Iterator[Comparison]:
    reference, method = evidence.require_reference(), evidence.method
    contrasts, most = evidence.anchored_contrasts, method.tolerance.gaps
    band, guarded = (1 - most, 1 + most), method.alpha / len(contrasts)
    strata = {
        axis: match(evidence, selection, including=axis) for axis in {c.axis for c in contrasts}
    }
    paired = [(c, signs) for c in contrasts if (signs := _signs(strata[c.axis], c)).any()]
    if not paired:
        raise TooLittleError("No two groups share a stratum of the other axes.")
    for contrast, signs in paired:
        matched = strata[contrast.axis]
        gap = _standardised(matched, signs, reference)
        outside = gap.rejects(band, guarded)
        noise = gap.survey.critical(guarded) * gap.survey.se
        measurable = noise <= most * abs(gap.survey.value)
        description = evidence.describe(contrast)
        yield Comparison(
            contrast.name,
            f"the simulated gap over the real one for “{description['label']}”",
            contrast.of(matched.source),
            gap.interval(method.alpha),
            band,
            outside,
            measurable,
            doubt=doubt_about(evidence, matched),
            details={
                "simulated": gap.simulated.interval(0.025),
                "survey": gap.survey.interval(0.025),
                "strata": int((signs > 0).sum()),
                **description,
                "region": _region(gap.interval(guarded), most, outside, measurable),
                **matched.basis(without=contrast.axis),
            },
        )


def _signs(matched: Matched, contrast: Contrast) -> Floats:
    """+1 for the group and -1 for the baseline, in the strata that have both."""
    level = matched.level(contrast.axis)
    column = matched.survey.axes.index(contrast.axis)
    others = [cell[:column] + cell[column + 1 :] for cell in matched.cells]
    signs = (level == contrast.group) * 1.0 - (level == contrast.baseline)
    sides = [{rest for rest, sign in zip(others, signs, strict=True) if sign == s} for s in (1, -1)]
    shared = sides[0] & sides[1]
    return np.asarray(signs * [rest in shared for rest in others])


def _standardised(matched: Matched, signs: Floats, reference: Reference) -> Gap:
    coefficients = signs / (signs > 0).sum()
    means, scores = matched.survey.means
    design, scores, size = (
        reference.design,
        scores[:, matched.at],
        matched.survey.effective_n[matched.at],
    )
    # A thin cell's own variance is too small, down to zero for one respondent, so it is raised to
    # what that many adults' would be.
    short = reference.everyone.total.sd**2 / size - design.standard_error(scores) ** 2
    added = coefficients**2 @ np.where(size < _THIN, np.maximum(short, 0), 0)
    se = float(np.sqrt(design.standard_error(scores @ coefficients) ** 2 + added))
    survey = Estimate(float(means[matched.at] @ coefficients), se, design.df)
    return Gap(matched.means.combine(coefficients), survey)


def _region(interval: Interval, most: float, outside: bool, measurable: bool) -> str:
    if np.isnan(interval.low):
        return "unlike the survey's" if outside else "no population gap"
    if not (outside or measurable):
        return "survey too imprecise"
    first, last = np.searchsorted([-most, most, 1 - most, 1 + most], interval[1:])
    return " or ".join(_REGIONS[first : last + 1]) if last - first < 2 else "undetermined"
