"""Collecting draws from models into the store."""
