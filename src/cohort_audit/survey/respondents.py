"""Scored respondents within their sampling design."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.population import Population
from cohort_audit.settings.survey import Survey
from cohort_audit.stats.arrays import Floats, Ints, Mask, sum_by
from cohort_audit.survey.design import Design
from cohort_audit.survey.microdata import CYCLE, Microdata


@dataclass(frozen=True)
class Sample:
    """Everyone with a positive weight. Eligibility is a mask, so that no PSU is lost."""

    data: Microdata
    design: Design
    psu: Ints
    weight: Floats

    def psu_totals(self, domain: Mask, values: Floats) -> Floats:
        """Weighted totals of each column of `values` in each PSU, over the domain."""
        weighted = values[domain] * self.weight[domain, None]
        return sum_by(self.psu[domain], weighted, len(self.design.strata))


@dataclass(frozen=True)
class Respondents:
    """A sample's answers to one instrument."""

    sample: Sample
    instrument: Instrument
    items: Floats  # Scored, with NaN where missing.
    total: Floats
    eligible: Mask  # In the population, with every item answered.

    def levels(self, axis: str, conditions: dict[str, str]) -> Ints:
        """Each respondent's position among an axis's levels, or -1."""
        member = np.array([self.sample.data.where(text) for text in conditions.values()])
        if (shared := (member.sum(axis=0) > 1) & self.eligible).any():
            both = np.array(list(conditions))[member[:, shared.argmax()]]
            raise InputError(
                f"{shared.sum():,} respondents are in several levels of {axis} "
                f"({' and '.join(both)}). Make the conditions exclusive."
            )
        return np.where(member.any(axis=0), member.argmax(axis=0), -1)


def sample_of(data: Microdata, survey: Survey) -> Sample:
    """Weight the survey's cycles by their years, and number its strata and PSUs."""
    if survey.cycles:
        data = replace(data, frame=data.frame.filter(pl.col(CYCLE).is_in(survey.cycles)))
    weight = data.numbers(survey.weight) if survey.weight else np.ones(data.frame.height)
    if (weight < 0).any() or np.isinf(weight).any() or not (weight > 0).any():
        raise InputError(
            f"The weight {survey.weight} must be positive, or blank or 0 to leave out."
        )
    if survey.cycles:
        years = {name: survey.catalogue[name].years for name in survey.cycles}
        weight = weight * data.frame[CYCLE].replace_strict(years).to_numpy() / sum(years.values())
    data, weight = replace(data, frame=data.frame.filter(weight > 0)), weight[weight > 0]

    everyone = np.arange(len(weight))
    stratum = _numbered(data, survey.stratum) if survey.stratum else np.zeros_like(everyone)
    unit = _numbered(data, survey.psu) if survey.psu else everyone
    # PSU numbers repeat across strata.
    _, first, psu = np.unique(stratum * len(unit) + unit, return_index=True, return_inverse=True)
    if (lonely := np.bincount(stratum[first]) == 1).any():
        name = data.column(survey.stratum or "1")[int(lonely[stratum].argmax())]
        raise InputError(
            f"Stratum {name} has a single PSU, so its variance is unknown. Give the whole survey "
            "file and select people with `eligible`, or merge that stratum with a neighbour."
        )
    return Sample(data, Design(stratum[first]), psu, weight)


def respondents_of(
    data: Microdata, survey: Survey, instrument: Instrument, population: Population
) -> Respondents:
    """Score the instrument for everyone in the survey. The eligible are in the population."""
    variables = survey.items_of(instrument.name) or ()
    if not len(variables) == len(set(variables)) == len(instrument.items):
        raise InputError(
            f"{survey.label} names {len(set(variables))} items, and the {instrument.label} has "
            f"{len(instrument.items)}. Correct reference.items, or choose another instrument."
        )
    sample = sample_of(data, survey)
    items = answers(sample.data, survey, variables, instrument.codes)
    for column, name in enumerate(instrument.items):
        items[:, column] = instrument.item_score(name, items[:, column])
    total = items.sum(axis=1)
    eligible = sample.data.where(survey.eligible) & ~np.isnan(total)
    if not eligible.any():
        raise InputError(
            f"No one in {survey.label} meets '{survey.eligible}' and answered every item. "
            "Check reference.eligible and reference.items."
        )
    lowest, highest = population.totals(instrument)
    eligible &= (lowest <= total) & (total <= highest)
    for condition in population.conditions(survey):
        eligible &= sample.data.where(condition)
    if not eligible.any():
        raise InputError(
            f"{survey.title} has no {population.name(survey, instrument)}. "
            "Widen the conditions under `population`."
        )
    return Respondents(sample, instrument, items, total, eligible)


def answers(
    data: Microdata, survey: Survey, variables: tuple[str, ...], codes: tuple[int, ...]
) -> Floats:
    """Read items as the instrument's codes. Blanks, negatives and missing codes become NaN."""
    own = survey.codes or codes
    if len(own) != len(codes):
        raise InputError(f"reference.codes needs {len(codes)} codes, one for each of {codes}.")
    raw = np.column_stack([data.numbers(variable) for variable in variables])
    matches = raw[..., None] == np.array(own)
    valid = matches.any(axis=-1)
    if (stray := ~valid & (raw >= 0) & ~np.isin(raw, survey.missing)).any():
        raise InputError(
            f"The survey's {variables[stray.any(axis=0).argmax()]} holds codes outside "
            f"{list(own)}, such as {raw.T[stray.T][0]:g}. List its answer codes in order as "
            "reference.codes, and its codes for no answer as reference.missing."
        )
    if not survey.codes and valid.any() and not (raw == own[0]).any():
        raise InputError(
            f"No answer in the survey is {own[0]}, so its codes may start higher than "
            f"{list(own)}. List them in order as reference.codes."
        )
    return np.where(valid, np.array(codes)[matches.argmax(axis=-1)], np.nan)


def _numbered(data: Microdata, variable: str) -> Ints:
    column = data.column(variable)
    if column.null_count():
        raise InputError(
            f"{variable} is blank for {column.null_count():,} weighted respondents. "
            "Fill it in, or set their weight to 0."
        )
    return column.rank("dense").to_numpy().astype(np.int64) - 1
