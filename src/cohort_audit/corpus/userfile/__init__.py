"""A user's file of synthetic patients. `cohort_file` passes it once through four steps:

1. `columns`: which column plays which role.
2. `rows`: those columns in memory, with a row for each questionnaire.
3. `answers`: each row's items and total, or why it has none.
4. `patients`: who gave each answer, in which run, and with what weight.

A step imports only from the steps before it, and from `remarks` and `origins`. `rewriting`
adds rows and weights to a file in its own layout.
"""
