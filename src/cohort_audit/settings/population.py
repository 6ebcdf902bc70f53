"""Whom a cohort stands for: all of a survey's people, or those who meet some conditions."""

from string import Template
from typing import Literal

from pydantic import Field

from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.record import record
from cohort_audit.settings.survey import Survey


@record
class Population:
    """The respondents who meet every condition that is given."""

    label: str | None = None  # $people stands for the survey's own, such as "US adults".
    axes: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # Axis -> the levels to keep.
    min_total: int | Literal["threshold"] | None = None
    max_total: int | None = None
    where: str | None = None  # Polars SQL over the survey's own variables.

    @property
    def is_everyone(self) -> bool:
        return self == Population(label=self.label)

    def totals(self, instrument: Instrument) -> tuple[int, int]:
        """The lowest and highest totals that are kept."""
        lowest = instrument.threshold if self.min_total == "threshold" else self.min_total
        if lowest is None and self.min_total is not None:
            raise InputError(
                f"The {instrument.label} has no screening threshold. Set population.min_total."
            )
        return (
            instrument.totals[0] if lowest is None else lowest,
            instrument.totals[-1] if self.max_total is None else self.max_total,
        )

    def conditions(self, survey: Survey) -> list[str]:
        """SQL for what it asks of the survey's variables."""
        conditions = [self.where] if self.where else []
        for axis, levels in self.axes.items():
            if axis not in survey.groups:
                raise InputError(
                    f"population.axes names {axis}, which {survey.label} lacks. "
                    f"Use one of: {', '.join(survey.groups)}."
                )
            known = survey.groups[axis]
            if not levels or not set(levels) <= set(known):
                raise InputError(f"population.axes.{axis} must list some of: {', '.join(known)}.")
            conditions.append(" OR ".join(f"({known[level]})" for level in levels))
        return conditions

    def name(self, survey: Survey, instrument: Instrument) -> str:
        """The people in words. A label must not hide how the survey itself was restricted."""
        people = survey.people.get(survey.eligible)
        if self.label:
            name = Template(self.label).safe_substitute(people=people or "respondents")
        else:
            stated = [f"{axis} {' or '.join(levels)}" for axis, levels in self.axes.items()]
            if (self.min_total, self.max_total) != (None, None):
                stated.append("totals from {} to {}".format(*self.totals(instrument)))
            stated += [self.where] if self.where else []
            name = " with ".join(filter(None, [people or "respondents", " and ".join(stated)]))
        return name if people or survey.eligible == "TRUE" else f"{name} where {survey.eligible}"
