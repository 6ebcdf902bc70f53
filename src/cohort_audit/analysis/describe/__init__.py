"""The descriptions that any cohort gets. None of them enters a verdict."""
