"""`python -m cohort_audit` is the command line."""

from cohort_audit.cli import main

main()
