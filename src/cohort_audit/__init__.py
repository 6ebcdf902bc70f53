"""Audit language-model patients against a national health survey."""
