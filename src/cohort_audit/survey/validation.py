"""Published figures, recomputed from the microdata: the gate before any anchor is written."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from cohort_audit.errors import InputError
from cohort_audit.settings.survey import PublishedCheck, Survey
from cohort_audit.survey.estimates import mean
from cohort_audit.survey.microdata import Microdata
from cohort_audit.survey.respondents import answers, sample_of


@dataclass(frozen=True)
class Validation:
    """One published figure beside ours."""

    check: str
    group: str
    statistic: str
    published: float
    computed: float
    complete_case: float  # The same among those who answered every item, as the anchors are.


def validate(data: Microdata, survey: Survey, codes: tuple[int, ...]) -> list[Validation]:
    """Recompute every published check, and stop at the first figure that does not come out."""
    rows = []
    for name, check in survey.checks.items():
        for row in _recompute(name, check, data, survey, codes):
            if not abs(row.computed - row.published) <= check.tolerance:
                raise InputError(
                    f"The microdata do not give the figures of {check.source}: the {row.statistic} "
                    f"for {row.group} is {row.computed:.6g}, against {row.published:g} published. "
                    "No anchor was written. Undo any change to the survey's files or recodes."
                )
            rows.append(row)
    return rows


def _recompute(
    name: str, check: PublishedCheck, data: Microdata, survey: Survey, codes: tuple[int, ...]
) -> Iterator[Validation]:
    sample = sample_of(data, replace(survey, cycles=check.cycles))
    if not check.weighted:
        sample = replace(sample, weight=np.ones_like(sample.weight))
    if not (variables := survey.items_of(check.items)):
        raise InputError(f"The check {name} needs {check.items}. Add it to reference.items.")
    items = answers(sample.data, survey, variables, codes)
    total, answered = np.nansum(items, axis=1), ~np.isnan(items)
    complete = answered.all(axis=1)
    samples = (answered.any(axis=1) if check.any_item else complete, complete)

    for group, published in check.groups.items():
        domain = sample.data.where(check.eligible) & sample.data.where(published.where)
        if not (domain & complete).any():
            raise InputError(f"No one is in the group {group} of the check {name}. Correct it.")
        figures = []
        for kept in samples:
            level = mean(sample, domain & kept, total)
            share = mean(sample, domain & kept, total >= (check.threshold or 0)).value
            figures.append(
                {"n": level.n, "mean": level.value, "sd": level.sd, "percent": 100 * share}
            )
        for statistic in figures[0]:
            if (value := getattr(published, statistic)) is not None:
                yield Validation(name, group, statistic, value, *(f[statistic] for f in figures))
