import numpy as np
import polars as pl
import pytest
from invented import ITEMS, settings_for

from cohort_audit.survey.lookup import respondents_for


@pytest.fixture(scope="session")
def respondents(mirror):
    return respondents_for(settings_for())


@pytest.fixture(scope="session")
def whole_survey(respondents):
    """NHANES respondents with their weights. A level is blank where it is unknown."""
    groups, sample = settings_for().reference.groups, respondents.sample
    levels = {
        axis: np.array([*own, None])[respondents.levels(axis, own)].tolist()
        for axis, own in groups.items()
    }
    frame = pl.DataFrame(levels).with_columns(
        *pl.DataFrame(np.nan_to_num(respondents.items).astype(int), ITEMS),
        sample_weight=sample.weight,
        psu=sample.psu,
    )
    return frame.filter(respondents.eligible)


@pytest.fixture(scope="session")
def adults(whole_survey):
    """Those whose levels a cohort can have."""
    return whole_survey.filter(pl.col("race").ne_missing("other"))
