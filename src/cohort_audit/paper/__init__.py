"""All that exists only to reproduce the paper: its release, estimators, ledger and figures."""
