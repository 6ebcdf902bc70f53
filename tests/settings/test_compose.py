from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cohort_audit.bundled import CONF
from cohort_audit.errors import InputError
from cohort_audit.settings.compose import compose
from cohort_audit.settings.record import plain

CHOICES = [
    f"{path.parent.name}={path.stem}"
    for group in ("study", "reference", "instrument", "method", "cohorts")
    for path in sorted((CONF / group).glob("*.yaml"))
]


@pytest.mark.parametrize("choice", CHOICES)
def test_every_config_composes_and_survives_being_written_out(choice):
    composed = compose([choice])
    assert compose([choice], plain(composed)) == composed


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("drwas=3", "Did you mean 'draws'"),
        ("method.tolerance.levl=1", "Did you mean 'level'"),
        ("draws=many", "Bad setting 'draws'"),
        ("method=later", "Use one of: paper, sound"),
        ("draws=1,2", "use `sweep`"),
        ("draws", "Write key=value"),
        ("reference.cycles=[J,P]", "J and P overlap"),
        ("reference.cycles=[K]", "no cycle K"),
        ("instrument.threshold=40", "must lie within"),
    ],
)
def test_a_bad_override_names_its_cause(override, cause):
    with pytest.raises(InputError, match=cause):
        compose([override])


def test_an_unknown_key_in_a_users_experiment_is_not_silently_added(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/mine.yaml").write_text("# @package _global_\ndrwas: 5\n")
    with pytest.raises(InputError, match="Unknown setting 'drwas'"):
        compose([f"hydra.searchpath=['file://{tmp_path}']", "study=mine"])


def test_overrides_beat_the_file_and_a_partial_block_extends_ours(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("draws: 5\nseed: 1\ninstrument: {threshold: 15}\n")
    composed = compose(["draws=7"], path)
    assert (composed.draws, composed.seed, composed.instrument.threshold) == (7, 1, 15)
    assert len(composed.instrument.items) == 8


def test_an_interpolation_stays_text():
    assert compose(['title="${oc.env:HOME}"']).title == "${oc.env:HOME}"
    assert compose(config={"title": "${oc.env:HOME}"}).title == "${oc.env:HOME}"


@pytest.mark.parametrize(
    "text",
    [
        "a: &a [1,1,1,1,1,1,1,1,1]\n"
        + "".join(
            f"{b}: &{b} [{','.join([f'*{a}'] * 9)}]\n"
            for a, b in zip("abcdefghi", "bcdefghij", strict=True)
        ),
        "a: &a {b: *a}",
        "a: " + "[" * 5000 + "]" * 5000,
    ],
    ids=["aliases", "cycle", "nesting"],
)
def test_a_config_that_expands_without_bound_is_refused(tmp_path, text):
    (path := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match="config"):
        compose(config=path)


@settings(max_examples=30)
@given(
    st.sampled_from(["", "+", "~", "++"]),
    st.sampled_from(
        ["draws", "method", "reference", "axis.race", "file.items", "hydra.x", "study"]
    ),
    st.text("ab1,[]{}:'$=./ ", max_size=6) | st.sampled_from(["7", "null", "[a,b]"]),
)
def test_any_override_changes_its_own_key_alone_or_is_an_input_error(prefix, key, value):
    before = compose()
    with suppress(InputError):
        after = compose([f"{prefix}{key}={value}"])
        changed = {name for name in vars(before) if getattr(before, name) != getattr(after, name)}
        assert changed <= {key.split(".")[0]}


def test_only_the_studies_that_are_reproduced_ask_for_every_format():
    assert compose().formats == ("svg",)
    for study in ("open-models", "symptom-control", "paper"):
        assert compose([f"study={study}"]).formats == ("svg", "png", "md", "tex")
