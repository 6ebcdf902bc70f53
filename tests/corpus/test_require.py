import pytest

from cohort_audit.cli.audit import unmet


@pytest.mark.parametrize(
    ("level", "precision", "required", "short"),
    [
        ("pass", "not_applicable", ["all"], 0),
        ("pass", "not_applicable", ["precision"], 1),
        ("pass", "not_applicable", ["all", "precision"], 1),
        ("unresolved", "pass", ["all"], 1),
        ("fail", "pass", ["precision"], 0),
        ("not_applicable", "not_applicable", ["all"], 1),
        ("fail", "fail", [], 0),
    ],
)
def test_all_means_every_check_that_applies(level, precision, required, short):
    verdicts = [
        {"model": "m", "framing": "all", "check": check, "verdict": verdict, "reason": ""}
        for check, verdict in (("level", level), ("precision", precision))
    ]
    assert len(unmet(verdicts, required)) == short
