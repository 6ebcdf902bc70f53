"""Where an answer's person fit ranks among real people who have the same total."""

from dataclasses import dataclass

import numpy as np

from cohort_audit.stats.arrays import Floats, Ints, sum_by
from cohort_audit.stats.grouping import runs_of_at_least
from cohort_audit.stats.psychometrics.graded import GradedModel, person_fit

TAIL = 0.05
_STRATUM_SIZE = 100  # Rare totals are pooled until they hold this many respondents.
_TIE = 1e-9


@dataclass(frozen=True)
class Norms:
    """A survey's model, and the fit of each of its answer patterns. Categories count from 0."""

    model: GradedModel
    stratum_of: Ints  # For each possible total; -1 at the two ends.
    strata: Ints
    fit: Floats
    weight: Floats

    def tails(self, patterns: Ints) -> Floats:
        """For each pattern: whether it can be ranked, then its share in the top and bottom tails.

        A pattern that a share t of its stratum gives, with a share b beyond it, straddles
        percentiles, so it counts in proportion: min(max((5% - b) / t, 0), 1).
        """
        fit, strata = person_fit(self.model, patterns), self.stratum_of[patterns.sum(axis=1)]
        shares = np.zeros((len(patterns), 3))
        for stratum in range(self.stratum_of.max() + 1):
            own, peers = strata == stratum, np.flatnonzero(self.strata == stratum)
            peers = peers[np.argsort(self.fit[peers])]
            mass = np.append(0, self.weight[peers].cumsum()) / self.weight[peers].sum()
            below = mass[np.searchsorted(self.fit[peers], fit[own] - _TIE)]
            tied = mass[np.searchsorted(self.fit[peers], fit[own] + _TIE)] - below
            beyond = np.column_stack([1 - below - tied, below])
            shares[own, 0] = 1
            shares[own, 1:] = np.clip((TAIL - beyond) / np.maximum(tied, 1e-12)[:, None], 0, 1)
        return shares


def norms_of(model: GradedModel, patterns: Ints, respondents: Floats, weight: Floats) -> Norms:
    """Stratify by total. The lowest and highest are reached in one way only, so have no rank."""
    totals, highest = patterns.sum(axis=1), model.intercepts.size
    at_total = sum_by(totals, respondents, highest + 1)
    stratum_of = np.pad(runs_of_at_least(at_total[1:-1], _STRATUM_SIZE), 1, constant_values=-1)
    return Norms(model, stratum_of, stratum_of[totals], person_fit(model, patterns), weight)
