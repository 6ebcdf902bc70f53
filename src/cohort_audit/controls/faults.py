"""Faults to plant. Each changes who is drawn, or what is done to their answers."""

from dataclasses import replace

import numpy as np

from cohort_audit.controls.respondents import Population
from cohort_audit.errors import InputError
from cohort_audit.settings.controls import Fault
from cohort_audit.stats.arrays import Floats, Ints

_NEWTON_STEPS = 25


def planted(people: Population, fault: Fault, count: int, rng: np.random.Generator) -> Ints:
    """Draw `count` answers for each persona, with the fault in them."""
    shift = np.full(len(people.traits), fault.shift)
    for axis, factor in fault.scale_gaps.items():
        shift += (factor - 1) * _effects(people, axis)
    if shift.any():
        people = _tilted(people, shift)
    if fault.cut_from is not None:
        people = replace(people, weight=people.weight * (people.total < fault.cut_from))
    answers = people.draw(count, rng)
    if fault.textbook:
        answers = _textbook(people)[answers.sum(axis=2)]
    return rng.permuted(answers, axis=1) if fault.shuffle_items else answers


def _effects(people: Population, axis: str) -> Floats:
    """Each persona's level's mean less the grand mean, with personas weighted equally."""
    if axis not in people.traits.columns:
        raise InputError(f"A fault scales the gaps in {axis}. Add that axis to cohorts.grid.")
    means = people.means(people.total * 1.0)
    level = np.unique(people.traits[axis].to_numpy(), return_inverse=True)[1]
    return np.asarray((np.bincount(level, means) / np.bincount(level))[level] - means.mean())


def _tilted(people: Population, shift: Floats) -> Population:
    """Move each persona's mean by exponential tilting, so that every answer stays a real one."""
    total = people.total * 1.0
    target = np.maximum(people.means(total) + shift, total.min() + 0.05)
    for _ in range(_NEWTON_STEPS):
        mean = people.means(total)
        step = np.clip((target - mean) / (people.means(total**2) - mean**2), -0.2, 0.2)
        people = replace(
            people,
            weight=people.weight * np.exp((total - mean[people.persona]) * step[people.persona]),
        )
    return people


def _textbook(people: Population) -> Ints:
    """For each total, the perfect Guttman pattern: the commonest symptom steps come first."""
    lowest, highest, items = people.items.min(), people.items.max(), people.items.shape[1]
    reached = people.items[..., None] > np.arange(lowest, highest)
    order = np.argsort(-np.tensordot(people.weight, reached, axes=1).ravel(), kind="stable")
    steps = np.eye(items, dtype=np.int64)[order // (highest - lowest)]
    # Rows of zeros come first, so that the row number is the total.
    none = np.zeros((lowest * items + 1, items), np.int64)
    return np.asarray(np.vstack([none, steps]).cumsum(axis=0) + lowest)
