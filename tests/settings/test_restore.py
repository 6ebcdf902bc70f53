"""Recorded settings keep opening when today's have other keys."""

from dataclasses import is_dataclass

import pytest

from cohort_audit.settings.compose import compose
from cohort_audit.settings.record import plain
from cohort_audit.settings.restore import restore_settings


def with_a_key_since_lost(block):
    """Plain settings in which every block, at every depth, has one more key."""
    if is_dataclass(block):
        return with_a_key_since_lost(vars(block)) | {"since_lost": 1}
    if isinstance(block, dict):
        return {key: with_a_key_since_lost(value) for key, value in block.items()}
    if isinstance(block, tuple):
        return [with_a_key_since_lost(value) for value in block]
    return plain(block)


@pytest.mark.parametrize("study", ["paper", "controls", "paper-design"])
def test_a_lost_key_is_dropped_at_any_depth(study):
    settings = compose([f"study={study}"])
    assert restore_settings(with_a_key_since_lost(settings)) == settings


def test_a_gained_key_takes_the_default_of_the_config_that_was_chosen():
    settings = compose(["method=paper", "reference=nhanes-2021-2023", "seed=5"])
    recorded = plain(settings)
    del recorded["comparison"], recorded["method"]["out_of_range"], recorded["reference"]["cycles"]
    del recorded["method"]["tolerance"]["level"], recorded["axis"]["race"]["label"]
    assert restore_settings(recorded) == settings


def test_what_a_user_left_out_or_made_inherits_nothing_from_ours():
    survey = {"file": "mine.csv", "items": [f"q{n}" for n in range(8)], "weight": "w"}
    settings = compose(["~axis.age", "comparison=null"], {"reference": survey})
    recorded = plain(settings)
    del recorded["reference"]["eligible"]
    assert restore_settings(recorded) == settings
