"""One small cohort, and ways to write it again."""

import json
from dataclasses import replace

import numpy as np
import polars as pl

from cohort_audit.corpus.userfile.cohort_file import read_cohort
from cohort_audit.settings.compose import compose
from cohort_audit.settings.record import validate
from cohort_audit.settings.userfile import Layout

DEFAULTS = compose()
PHQ8 = DEFAULTS.instrument
ITEMS = [f"phq8_{n}" for n in range(1, 9)]
CODES = np.random.default_rng(0).integers(0, 4, (24, 8))
TOTALS = CODES.sum(axis=1).tolist()
WIDE = pl.DataFrame(
    {"id": range(24), "sex": ["F", "M"] * 12, "race": ["White", "Latina", "African American"] * 8}
).hstack(pl.DataFrame(CODES, ITEMS))
ONLY = WIDE.drop(ITEMS)
LONG = WIDE.unpivot(ITEMS, index=["id", "sex", "race"], variable_name="item")
LABELS = dict(enumerate(PHQ8.labels))
ANSWERS = pl.col(ITEMS)


def read(source, where=None, **layout):
    return read_cohort(source, replace(DEFAULTS, file=validate(Layout, layout)), where=where)


def renamed(names):
    return WIDE.rename(dict(zip(ITEMS, names, strict=True)))


def with_column(name, values):
    return WIDE.with_columns(pl.Series(name, (list(values) * 24)[:24]))


def replied(key, codes):
    return ONLY.with_columns(raw=pl.Series(json.dumps({key: row}) for row in codes.tolist()))


def content(corpus):
    """The draws, without what depends on how the file was laid out."""
    return corpus.draws.drop("reply", "line", "details", strict=False)


CLEAN = content(read(WIDE))
