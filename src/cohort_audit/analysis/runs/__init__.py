"""Runs beside each other: what changed between two, and which of many is nearest."""
