"""Microdata to a Reference."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from cohort_audit.errors import InputError
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.settings.instrument import Instrument, band_of
from cohort_audit.settings.population import Population
from cohort_audit.settings.survey import Survey
from cohort_audit.stats.arrays import Floats, Ints, Mask, moments, sum_by
from cohort_audit.stats.psychometrics.graded import GradedModel
from cohort_audit.survey.design import Design
from cohort_audit.survey.estimates import Anchor, anchor, distribution
from cohort_audit.survey.item_sums import (
    FEWEST_ITEMS,
    MAX_ITEMS,
    graded_model,
    item_sums,
    norms_for,
    pattern_tails,
)
from cohort_audit.survey.microdata import CYCLE, read_microdata
from cohort_audit.survey.reference import (
    FEWEST_PRIVATE,
    Cells,
    Cross,
    ItemSums,
    Patterns,
    Reference,
)
from cohort_audit.survey.respondents import Respondents, Sample, respondents_of
from cohort_audit.survey.validation import Validation, validate

MAX_PSUS = 400
MAX_CELLS = 5_000
# What can change a Reference's values. Labels, addresses and other cycles cannot.
_RECIPE = (
    *("join_on", "codes", "missing", "weight", "stratum", "psu", "eligible"),
    *("groups", "crosses", "checks", "public"),
)


def fingerprint(survey: Survey, instrument: Instrument, population: Population) -> str:
    """Hash the settings that decide a Reference's values."""
    described = asdict(survey)
    cycles = {name: survey.catalogue[name] for name in _cycles_read(survey)}
    recipe = [
        {key: described[key] for key in _RECIPE},
        sorted(survey.cycles),
        {name: (cycle.years, cycle.files) for name, cycle in cycles.items()},
        survey.items_of(instrument.name),
        [getattr(instrument, key) for key in ("codes", "reversed", "bands", "threshold")],
        [list(instrument.items), repr(instrument.gateway)],
        [population.conditions(survey), population.totals(instrument)],
    ]
    return hashlib.sha256(json.dumps(recipe).encode()).hexdigest()


def checked_respondents(
    survey: Survey,
    instrument: Instrument,
    population: Population,
    folder: Path,
    where: str = "TRUE",
    say: Say = quiet,
) -> tuple[Respondents, list[Validation]]:
    """Read the survey, pass its published checks, and make the population the eligible."""
    conditions = [where, *population.conditions(survey)]
    data = read_microdata(survey, _cycles_read(survey), folder, conditions, say)
    say("Checking against published figures")
    validation = validate(data, survey, survey.codes or instrument.codes)
    return respondents_of(data, survey, instrument, population), validation


def _cycles_read(survey: Survey) -> list[str]:
    """The survey's own cycles, and whatever others its published checks need."""
    return sorted({*survey.cycles, *(name for c in survey.checks.values() for name in c.cycles)})


def build_reference(
    survey: Survey, instrument: Instrument, population: Population, folder: Path, say: Say = quiet
) -> Reference:
    people, validation = checked_respondents(survey, instrument, population, folder, say=say)
    say(f"Reducing {survey.title} to aggregates")
    codes = {axis: people.levels(axis, levels) for axis, levels in survey.groups.items()}
    fewest = 1 if survey.public else FEWEST_PRIVATE
    members = {
        axis: _shown(
            {level: (codes[axis] == at) & people.eligible for at, level in enumerate(levels)},
            people,
            fewest,
        )
        for axis, levels in survey.groups.items()
    }

    def anchor_of(member: Mask) -> Anchor:
        found = anchor(people, member)
        return replace(found, gateway=None) if found.gateway and found.gateway.n < fewest else found

    if survey.file and population.is_everyone:
        _require_members(survey, codes, people.eligible)
    crosses = list(survey.crosses or [tuple(survey.groups)])
    crosses += [(axis,) for axis in survey.groups if not any(axis in c for c in crosses)]
    grouped = replace(people, sample=_with_few_psus(people.sample))
    patterns, pattern = _patterns(people)
    graded = graded_model(patterns, instrument.codes[0], len(instrument.codes))
    return Reference(
        fingerprint=fingerprint(survey, instrument, population),
        sources=people.sample.data.sources,
        validation=validation,
        everyone=anchor_of(people.eligible),
        anchors={
            axis: {level: anchor_of(member) for level, member in levels.items()}
            for axis, levels in members.items()
        },
        distribution=np.array(distribution(people, people.eligible)),
        design=grouped.sample.design,
        crosses=[_cross(grouped, survey, {axis: codes[axis] for axis in axes}) for axes in crosses],
        recorded=_recorded(people.sample, survey, codes),
        patterns=patterns,
        joint=_cells(people, survey, codes)[0],
        graded=graded,
        item_sums=_item_sums(people, members, patterns, pattern, graded),
        fewest=fewest,
    )


def _shown(members: dict[str, Mask], people: Respondents, fewest: int) -> dict[str, Mask]:
    """The levels with enough respondents. If too few are left over, subtracting the levels from
    everyone would show those, so the smallest level is left out with them."""
    sizes = {level: size for level, member in members.items() if (size := member.sum()) >= fewest}
    if sizes and 0 < people.eligible.sum() - sum(sizes.values()) < fewest:
        del sizes[min(sizes, key=sizes.__getitem__)]
    return {level: members[level] for level in sizes}


def _require_members(survey: Survey, codes: dict[str, Ints], eligible: Mask) -> None:
    for axis, levels in survey.groups.items():
        for position, (level, condition) in enumerate(levels.items()):
            if position not in codes[axis][eligible]:
                raise InputError(
                    f"No eligible respondent meets '{condition}', the condition for {level}. "
                    f"Correct it, or remove it from reference.groups.{axis}."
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


def _cells(people: Respondents, survey: Survey, codes: dict[str, Ints]) -> tuple[Cells, Ints]:
    """The cells of these axes, and each eligible respondent's."""
    kept, totals = people.eligible, people.instrument.totals
    levels = np.array([*codes.values()], dtype=np.int64).reshape(len(codes), len(kept)).T[kept]
    distinct, cell = np.unique(levels, axis=0, return_inverse=True)
    weight, total = people.sample.weight[kept], people.total[kept].astype(int) - totals[0]
    names = [[*survey.groups[axis], None] for axis in codes]
    cells = Cells(
        axes=tuple(codes),
        cells=[tuple(n[code] for n, code in zip(names, row, strict=True)) for row in distinct],
        histogram=_by_cell(cell, total, len(totals), weight),
        squared_weight=np.bincount(cell, weight**2).astype(float),
        respondents=np.bincount(cell).astype(float),
    )
    return cells, cell


def _cross(people: Respondents, survey: Survey, codes: dict[str, Ints]) -> Cross:
    cells, cell = _cells(people, survey, codes)
    if (count := len(cells.cells)) > MAX_CELLS:
        raise InputError(
            f"Crossing {', '.join(codes)} makes {count:,} cells, and the limit is "
            f"{MAX_CELLS:,}. List smaller sets of axes in reference.crosses."
        )
    kept, instrument = people.eligible, people.instrument
    weight, total, items = people.sample.weight[kept], people.total[kept], people.items[kept]

    def by_psu(values: Floats) -> Floats:
        return _by_cell(cell, people.sample.psu[kept], len(people.sample.design.strata), values).T

    band, bands = band_of(total, instrument), max(1, len(instrument.bands))
    slot = cell * bands + band
    order = np.argsort(slot, kind="stable")
    slots = np.split(order, np.searchsorted(slot[order], np.arange(1, count * bands)))
    products = np.array([moments(items[rows], weight[rows]) for rows in slots])
    threshold = np.inf if instrument.threshold is None else instrument.threshold
    return Cross(
        **vars(cells),
        weight=by_psu(weight),
        total=by_psu(weight * total),
        elevated=by_psu(weight * (total >= threshold)),
        moments=products.reshape(count, bands, *products.shape[1:]),
    )


def _by_cell(cell: Ints, column: Ints, columns: int, values: Floats) -> Floats:
    return sum_by(cell * columns + column, values, (cell.max() + 1) * columns).reshape(-1, columns)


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


def _patterns(people: Respondents) -> tuple[Patterns, Ints]:
    """The distinct answers, and each eligible respondent's."""
    items = people.items[people.eligible].astype(np.int64)
    answers, pattern, n = np.unique(items, axis=0, return_inverse=True, return_counts=True)
    weight = sum_by(pattern, people.sample.weight[people.eligible], len(answers))
    return Patterns(answers, n.astype(float), weight), pattern


def _item_sums(
    people: Respondents,
    members: dict[str, dict[str, Mask]],
    patterns: Patterns,
    pattern: Ints,
    graded: GradedModel | None,
) -> dict[str, dict[str, ItemSums]]:
    if not FEWEST_ITEMS <= patterns.answers.shape[1] <= MAX_ITEMS:
        return {}
    codes, kept = people.instrument.codes, people.eligible
    answers = patterns.answers - codes[0]
    tails = pattern_tails(norms_for(graded, patterns, codes[0]), answers)

    def sums(member: Mask) -> ItemSums:
        weight = (people.sample.weight * member)[kept]
        by_pattern = csr_array(sum_by(pattern, weight, len(answers))[None])
        return item_sums(by_pattern, (weight @ weight)[None], answers, len(codes), tails)[0]

    return {
        axis: {level: sums(member) for level, member in levels.items()}
        for axis, levels in members.items()
    }
