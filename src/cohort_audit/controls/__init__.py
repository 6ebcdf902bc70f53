"""Auditing the auditor: cohorts of real respondents, as they are and with faults planted."""
