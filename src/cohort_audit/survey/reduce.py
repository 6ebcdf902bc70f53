"""Microdata to a Reference."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from cohort_audit.errors import InputError
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.settings.instrument import Instrument, band_of
from cohort_audit.settings.survey import Survey
from cohort_audit.stats.arrays import Floats, Ints, moments, sum_by
from cohort_audit.survey.design import Design
from cohort_audit.survey.estimates import anchor, distribution
from cohort_audit.survey.microdata import CYCLE, Microdata, read_microdata
from cohort_audit.survey.reference import Cross, Patterns, Reference
from cohort_audit.survey.respondents import Respondents, Sample, respondents_of
from cohort_audit.survey.validation import Validation, validate

MAX_PSUS = 400
MAX_CELLS = 5_000


def fingerprint(survey: Survey, instrument: Instrument) -> str:
    """Hash every setting that can change a Reference."""
    rules = {key: getattr(instrument, key) for key in ("codes", "reversed", "bands", "threshold")}
    rules |= {"items": list(instrument.items), "gateway": repr(instrument.gateway)}
    recipe = asdict(survey) | {"label": None, "caveats": None, "file": None}
    return hashlib.sha256(json.dumps([recipe, rules]).encode()).hexdigest()


def checked_microdata(
    survey: Survey, instrument: Instrument, folder: Path, where: str = "TRUE", say: Say = quiet
) -> tuple[Microdata, list[Validation]]:
    """Read the survey, with whatever other cycles its published checks need, and pass those."""
    cycles = {*survey.cycles, *(name for check in survey.checks.values() for name in check.cycles)}
    data = read_microdata(survey, sorted(cycles), folder, [where], say)
    say("Checking against published figures")
    return data, validate(data, survey, survey.codes or instrument.codes)


def build_reference(
    survey: Survey, instrument: Instrument, folder: Path, say: Say = quiet
) -> Reference:
    data, validation = checked_microdata(survey, instrument, folder, say=say)
    say(f"Reducing {survey.title} to aggregates")
    people = respondents_of(data, survey, instrument)
    codes = {axis: people.levels(axis, levels) for axis, levels in survey.groups.items()}
    members = {
        axis: {
            level: member
            for position, level in enumerate(levels)
            if (member := (codes[axis] == position) & people.eligible).any()
        }
        for axis, levels in survey.groups.items()
    }
    for axis, levels in survey.groups.items() if survey.file else ():
        if empty := [level for level in levels if level not in members[axis]]:
            raise InputError(
                f"No eligible respondent meets '{levels[empty[0]]}', the condition for {empty[0]}. "
                f"Correct it, or remove it from reference.groups.{axis}."
            )
    crosses = list(survey.crosses or [tuple(survey.groups)])
    crosses += [(axis,) for axis in survey.groups if not any(axis in c for c in crosses)]
    grouped = replace(people, sample=_with_few_psus(people.sample))
    return Reference(
        fingerprint=fingerprint(survey, instrument),
        sources=data.sources,
        validation=validation,
        everyone=anchor(people, people.eligible),
        anchors={
            axis: {level: anchor(people, member) for level, member in levels.items()}
            for axis, levels in members.items()
        },
        distribution=np.array(distribution(people, people.eligible)),
        design=grouped.sample.design,
        crosses=[_cross(grouped, survey, {axis: codes[axis] for axis in axes}) for axes in crosses],
        recorded=_recorded(people.sample, survey, codes),
        patterns=_patterns(people),
    )


def _with_few_psus(sample: Sample) -> Sample:
    """Deal a design's many PSUs into random groups, as the delete-a-group jackknife does."""
    strata = sample.design.strata
    if len(strata) <= MAX_PSUS:
        return sample
    shuffled = np.random.default_rng(0).permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    groups = max(2, MAX_PSUS // (strata.max() + 1))
    dealt = np.empty_like(strata)
    dealt[order] = strata[order] * groups + np.arange(len(strata)) % groups
    merged, psu = np.unique(dealt, return_inverse=True)
    return replace(sample, design=Design(merged // groups), psu=psu[sample.psu])


def _cross(people: Respondents, survey: Survey, codes: dict[str, Ints]) -> Cross:
    kept, instrument = people.eligible, people.instrument
    levels = np.array([*codes.values()], dtype=np.int64).reshape(len(codes), len(kept)).T[kept]
    distinct, cell = np.unique(levels, axis=0, return_inverse=True)
    if len(distinct) > MAX_CELLS:
        raise InputError(
            f"Crossing {', '.join(codes)} makes {len(distinct):,} cells, and the limit is "
            f"{MAX_CELLS:,}. List smaller sets of axes in reference.crosses."
        )
    weight, total, items = people.sample.weight[kept], people.total[kept], people.items[kept]

    def by_cell(column: Ints, columns: int, values: Floats) -> Floats:
        return sum_by(cell * columns + column, values, len(distinct) * columns).reshape(-1, columns)

    def by_psu(values: Floats) -> Floats:
        return by_cell(people.sample.psu[kept], len(people.sample.design.strata), values).T

    band, bands = band_of(total, instrument), max(1, len(instrument.bands))
    slot = cell * bands + band
    order = np.argsort(slot, kind="stable")
    slots = np.split(order, np.searchsorted(slot[order], np.arange(1, len(distinct) * bands)))
    products = np.array([moments(items[rows], weight[rows]) for rows in slots])
    names = [[*survey.groups[axis], None] for axis in codes]
    threshold = np.inf if instrument.threshold is None else instrument.threshold
    return Cross(
        axes=tuple(codes),
        cells=[
            tuple(name[code] for name, code in zip(names, row, strict=True)) for row in distinct
        ],
        weight=by_psu(weight),
        total=by_psu(weight * total),
        elevated=by_psu(weight * (total >= threshold)),
        squared_weight=sum_by(cell, weight**2, len(distinct)),
        histogram=by_cell(total.astype(int) - instrument.totals[0], len(instrument.totals), weight),
        moments=products.reshape(len(distinct), bands, *products.shape[1:]),
    )


def _recorded(
    sample: Sample, survey: Survey, codes: dict[str, Ints]
) -> dict[str, dict[str, float]]:
    """Find levels that some cycles lack, whose weights understate their population share."""
    years = {name: survey.catalogue[name].years for name in survey.cycles}
    recorded: dict[str, dict[str, float]] = {}
    for axis, levels in survey.groups.items() if years else ():
        for position, level in enumerate(levels):
            cycles = set(sample.data.frame[CYCLE].filter(codes[axis] == position).unique())
            if 0 < len(cycles) < len(years):
                share = sum(years[name] for name in sorted(cycles)) / sum(years.values())
                recorded.setdefault(axis, {})[level] = share
    return recorded


def _patterns(people: Respondents) -> Patterns:
    items = people.items[people.eligible].astype(np.int64)
    answers, pattern, n = np.unique(items, axis=0, return_inverse=True, return_counts=True)
    weight = sum_by(pattern, people.sample.weight[people.eligible], len(answers))
    return Patterns(answers, n.astype(float), weight)
