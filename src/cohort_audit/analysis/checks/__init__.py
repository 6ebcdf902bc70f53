"""The six checks. They follow Keough's "A Validity Ladder"; docs/methods.md gives each rule."""

from cohort_audit.analysis.checks.coherence import coherence
from cohort_audit.analysis.checks.gaps import gaps
from cohort_audit.analysis.checks.level import level, screening
from cohort_audit.analysis.checks.precision import precision
from cohort_audit.analysis.checks.structure import structure

__all__ = ["CHECKS", "coherence", "gaps", "level", "precision", "screening", "structure"]

CHECKS = (precision, coherence, gaps, level, screening, structure)
