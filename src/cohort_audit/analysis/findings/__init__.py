"""Descriptive analyses, one module for each question. The paper's are all here."""
