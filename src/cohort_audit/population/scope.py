"""The levels that a fit cohort has, and why it lacks the others."""

from collections.abc import Iterable, Iterator

import numpy as np

from cohort_audit.errors import InputError
from cohort_audit.prose import listed
from cohort_audit.settings.personas import Axis
from cohort_audit.stats.arrays import Ints
from cohort_audit.survey.domains import ANY, Domains, domains_of
from cohort_audit.survey.reference import FEWEST_PRIVATE, Reference

FEWEST = FEWEST_PRIVATE  # The respondents behind any figure that is used, in a public survey too.

Scope = dict[str, list[int]]  # Axis -> the survey's codes for its levels.


def scope_of(reference: Reference, axes: dict[str, Axis], names: Iterable[str]) -> Scope:
    """The levels of these axes that both sides define, and that enough respondents have.

    As in an audit, only those count who have such a level on every axis.
    """
    scope = {
        name: [
            code
            for code, key in enumerate(reference.anchors[name])
            if (level := axes[name].levels.get(key)) and level.in_frame and not level.no_anchor
        ]
        for name in names
        if name in axes and name in reference.anchors
    }
    while True:
        scope = {name: codes for name, codes in scope.items() if codes}
        levels, respondents = survey_cells(reference, scope)
        kept = {
            name: [code for code in codes if respondents[column == code].sum() >= FEWEST]
            for (name, codes), column in zip(scope.items(), levels.T, strict=True)
        }
        if kept == scope:
            break
        scope = kept
    if respondents.sum() < FEWEST:
        raise InputError(
            f"The survey has under {FEWEST} respondents in this population, so nothing can be "
            "made from it that would not show one of them. Widen the population."
        )
    return scope


def survey_cells(reference: Reference, scope: Scope) -> tuple[Ints, Ints]:
    """The levels of the survey's cells within the scope, and their numbers of respondents."""
    joint = reference.joint
    levels = reference.codes(joint)[:, [joint.axes.index(name) for name in scope]]
    inside = np.ones(len(levels), dtype=bool)
    for column, codes in zip(levels.T, scope.values(), strict=True):
        inside &= np.isin(column, codes)
    return levels[inside], joint.respondents[inside].astype(np.int64)


def everyone_and_each_level(reference: Reference, scope: Scope) -> Domains:
    """The real people of the scope, and then those of each of its levels in turn."""
    members = [(at, code) for at, codes in enumerate(scope.values()) for code in codes]
    levels = np.full((1 + len(members), len(scope)), ANY)
    for row, (at, code) in zip(levels[1:], members, strict=True):
        row[at] = code
    return domains_of(reference, levels, scope)


def level_keys(reference: Reference, scope: Scope) -> dict[str, list[str]]:
    return {name: [list(reference.anchors[name])[c] for c in own] for name, own in scope.items()}


def why_absent(axis: Axis, key: str) -> str:
    return axis.levels[key].no_anchor or (
        f"The survey has no such group in this population, or under {FEWEST} respondents in it."
    )


def omissions(reference: Reference, axes: dict[str, Axis], scope: Scope) -> Iterator[str]:
    """Whom a cohort with this scope leaves out, in sentences."""
    keys, reasons = level_keys(reference, scope), dict[str, list[str]]()
    for name, own in keys.items():
        for key, level in axes[name].levels.items():
            if key not in own:
                reasons.setdefault(why_absent(axes[name], key), []).append(level.label)
    yield from (f"Not drawn: {listed(labels)}. {reason}" for reason, labels in reasons.items())
    if absent := [axis.label.lower() for name, axis in axes.items() if name not in scope]:
        yield f"Not drawn, since the survey has no such groups: {listed(absent)}."
    left_out = reference.joint.respondents.sum() - survey_cells(reference, scope)[1].sum()
    if left_out >= FEWEST:
        yield (
            f"The {left_out / reference.joint.respondents.sum():.0%} of respondents who have none "
            "of the drawn levels on some axis, or did not say, are not represented."
        )
