"""A user's file of synthetic patients, read in a few steps."""
