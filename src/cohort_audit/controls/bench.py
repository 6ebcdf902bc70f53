"""Cohorts of real respondents, ready to be judged."""

import zlib
from dataclasses import replace

import numpy as np

from cohort_audit.analysis.cohort.cohort import Cohort, cohorts
from cohort_audit.analysis.evidence import evidence_for
from cohort_audit.controls.faults import planted
from cohort_audit.controls.respondents import Pool, as_corpus, pool_of
from cohort_audit.corpus.corpus import Corpus
from cohort_audit.provenance.files import Say
from cohort_audit.settings.controls import Fault
from cohort_audit.settings.schema import Settings
from cohort_audit.survey.lookup import reference_for, respondents_for


class Bench:
    """One population's respondents and Reference, read once."""

    def __init__(self, settings: Settings, say: Say) -> None:
        self.settings = settings
        self.people = respondents_for(settings, say=say)
        reference = reference_for(settings, say)
        assert reference
        self.reference = reference
        self._pools: dict[tuple[str, ...], Pool] = {}
        anyone = self.pool(())
        self._evidence = evidence_for(
            as_corpus(anyone, np.arange(1), anyone.items[:1], settings), settings
        )

    def pool(self, axes: tuple[str, ...]) -> Pool:
        if axes not in self._pools:
            self._pools[axes] = pool_of(self.people, axes, self.reference, self.settings)
        return self._pools[axes]

    def draw(
        self, name: str, axes: tuple[str, ...], fault: Fault, size: int, grid: bool = False
    ) -> Cohort:
        """A cohort from a resurveyed population. The name seeds it."""
        rng = np.random.default_rng([self.settings.seed, zlib.crc32(name.encode())])
        pool = self.pool(axes).resurveyed(rng)
        return self.cohort(planted(pool, fault, size, grid, self.settings, rng))

    def cohort(self, corpus: Corpus) -> Cohort:
        return next(iter(cohorts(replace(self._evidence, corpus=corpus, memo={})).values()))
