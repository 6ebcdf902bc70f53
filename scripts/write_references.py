"""Reduce the raw survey files to every Reference that is shipped: `write_references.py FOLDER`."""

import sys
from itertools import product
from pathlib import Path

from cohort_audit.settings.compose import compose
from cohort_audit.survey.lookup import write_reference

SURVEYS = [
    *product(["nhanes-2005-2018", "nhanes-2021-2023"], ["phq8", "phq9", "phq2"]),
    ("nhanes-2017-2020", "phq8"),
]
POPULATIONS = ["adults", "screen-positive"]

for (survey, instrument), population in product(SURVEYS, POPULATIONS):
    choices = [f"reference={survey}", f"instrument={instrument}", f"population={population}"]
    print(write_reference(compose(choices), Path(sys.argv[1])))
