"""The eight checks. docs/checks.md gives each rule."""

from cohort_audit.analysis.checks.coherence import coherence
from cohort_audit.analysis.checks.gaps import gaps
from cohort_audit.analysis.checks.level import level, screening
from cohort_audit.analysis.checks.mix import mix
from cohort_audit.analysis.checks.precision import precision
from cohort_audit.analysis.checks.spread import spread
from cohort_audit.analysis.checks.structure import structure

CHECKS = (mix, level, screening, spread, gaps, coherence, structure, precision)
BY_NAME = {check.name: check for check in CHECKS}
