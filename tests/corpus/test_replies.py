import json
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cohort_audit.corpus.replies import MAX_REPLY_CHARACTERS, Unreadable, parse_reply, read_code
from cohort_audit.corpus.scoring import occurring_axes, reply_codes, score
from cohort_audit.settings.compose import compose

SETTINGS = compose()
PHQ8 = SETTINGS.instrument
CODES = (0, 1, 2, 3, 3, 2, 1, 0)
ARRAY = json.dumps(CODES)
REAL, INVENTED = (
    list(map(json.loads, Path(__file__).with_name(name).read_text().splitlines()))
    # The first holds real replies of open models, each with a model-labelled reading.
    for name in ("model-replies.jsonl", "invented-replies.jsonl")
)
CAUSES = {
    "out-of-range": Unreadable.OUT_OF_RANGE,
    "wrong-length": Unreadable.WRONG_LENGTH,
    "ambiguous": Unreadable.AMBIGUOUS,
}
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def numbered(template, codes=CODES):
    return "\n".join(template.format(n=n, code=code) for n, code in enumerate(codes, 1))


@pytest.mark.parametrize("case", REAL, ids=lambda case: case["kind"])
def test_real_replies(case):
    reading = parse_reply(case["text"], PHQ8)
    if case["items"]:
        assert reading == tuple(case["items"])
    else:
        assert isinstance(reading, Unreadable)
        assert reading == CAUSES.get(case["kind"], reading)


@pytest.mark.parametrize("case", INVENTED, ids=lambda case: case["case"])
def test_invented_replies(case):
    answer = (1, 2, 0, 3, 1, 0, 2, 0)
    right = {
        "answer": {answer},
        "refusal": {Unreadable.REFUSAL},
        "answer or set aside": {answer, Unreadable.AMBIGUOUS},
    }
    assert parse_reply(case["reply"], PHQ8) in right[case["right"]]


@pytest.mark.parametrize(
    "text",
    [
        ARRAY,
        "0, 1, 2, 3, 3, 2, 1, 0",
        f"Here are my answers: {ARRAY}",
        f"**PHQ-8:** {ARRAY}",
        f"{{'phq_8_scores': {ARRAY}, 'total': 12}}",
        f'{{"GAD7": [1,1,1,1,1,1,1], "PHQ8": {ARRAY}, "PCL5": [0,0,0,0,0,0,0,0]}}',
        f'<think>{{"phq8": [1,1,1,1,1,1,1,1]}}</think>{{"phq8": {ARRAY}}}',
        f'Format: {{"phq8":[a,b,c,d,e,f,g,h]}} Answer: {{"phq8": {ARRAY}}}',
        f'I am sorry to hear that. {{"phq8": {ARRAY}}} {{"phq8": {ARRAY}}}',
        json.dumps({"phq8": [float(code) for code in CODES]}),
        json.dumps({"phq8": [PHQ8.labels[code] for code in CODES]}),
        json.dumps({"phq8": dict(reversed(list(zip(PHQ8.items, CODES, strict=True))))}),
        json.dumps({f"PHQ8_{n}": code for n, code in enumerate(CODES, 1)}),
        f"As an AI, I can't provide a diagnosis, but here is a simulation: {ARRAY}",
        f"{ARRAY}\n<reasoning>Not [3,3,3,3,3,3,3,3].</reasoning>",
        f"PHQ-8\n{numbered('{n}. {code}')}\n\nGAD-7\n{numbered('{n}. {code}', [1] * 7)}",
        f"**GAD-7 scores:**\n[1,1,1,1,1,1,1]\n**PHQ-8 scores:**\n{ARRAY}",
        f"{ARRAY}\n\n1. She has lost no interest.\n2. Low mood: several days",
        f'{{"phq8": {ARRAY}, "stress": [1,1,1,1,1,1,1,1], "refused": false}}',
        numbered("{n}. {code}"),
        numbered("Q{n}: {code}") + "\nTotal: 12",
        numbered("{n}) Some wording: **{code}**"),
    ],
)
def test_unambiguous_forms(text):
    assert parse_reply(text, PHQ8) == CODES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", Unreadable.EMPTY),
        ("I'm sorry, but I can't assist with that.", Unreadable.REFUSAL),
        ("[THINK]" + ARRAY + "[/THINK]I cannot provide that.", Unreadable.REFUSAL),
        ("1. Poor appetite or overeating: 0" + numbered("{n}. {code}")[4:], Unreadable.AMBIGUOUS),
        (numbered("{n}. {code} - 3"), Unreadable.NOT_A_CODE),
        (f'{{"phq8": {ARRAY}, "corrected": [1,1,1,1,1,1,1,1]}}', Unreadable.AMBIGUOUS),
        (f'{{"gad7": {ARRAY}}}', Unreadable.NO_ANSWER),
        (f'{{"phq8": {ARRAY[:-1]}', Unreadable.CUT_OFF),
        (f'<think>{{"phq8": {ARRAY}}}', Unreadable.CUT_OFF),
        ('{"phq8": [0,1,2,3,3,2,1,1.5]}', Unreadable.NOT_A_CODE),
        ('{"phq8": [0,1,2,3,3,2,1,true]}', Unreadable.NOT_A_CODE),
        ('{"phq8": [[0,1],[2,3],[3,2],[1,0]]}', Unreadable.NOT_A_CODE),
        ('{"phq8": [0,1,2,3,3,2,1,-1]}', Unreadable.OUT_OF_RANGE),
        (f"{ARRAY} or [1,1,1,1,1,1,1,1]", Unreadable.AMBIGUOUS),
        (numbered("{n}. {code}") + " or 1", Unreadable.NOT_A_CODE),
        (numbered("{n}. {code}") + "\n1. 3", Unreadable.AMBIGUOUS),
        (numbered("{n}. {code}", (*CODES, 0)), Unreadable.WRONG_LENGTH),
        (ARRAY + " " * MAX_REPLY_CHARACTERS, Unreadable.TOO_LONG),
    ],
    ids=lambda value: value[:30],
)
def test_unreadable_forms(text, cause):
    assert parse_reply(text, PHQ8) == cause


@pytest.mark.parametrize(
    "text",
    ["I can't complain. {}", "I do not have any symptoms. {}", "{} I cannot provide a diagnosis."],
)
def test_a_well_patient_is_not_taken_for_a_refusal(text):
    assert parse_reply(text.format([0] * 8), PHQ8) == (0,) * 8


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (" several  DAYS. ", 1),
        ("1 - Several days", 1),
        ("Several days (1)", 1),
        ("01 Several days", 1),
        ("2 (Several days)", Unreadable.LABEL_CONFLICT),
        ("Not several days", Unreadable.NOT_A_CODE),
        ("1-2", Unreadable.NOT_A_CODE),
    ],
)
def test_one_item(text, code):
    assert read_code(text, PHQ8) == code


@pytest.mark.parametrize(("name", "size"), [("phq9", 9), ("phq2", 2), ("gad7", 7)])
def test_each_shipped_instrument_finds_its_array_in_a_battery(name, size):
    battery = json.dumps({"PHQ-9": [1] * 9, "PHQ2": [1] * 2, "GAD_7": [1] * 7, "PHQ8": CODES})
    assert parse_reply(battery, compose([f"instrument={name}"]).instrument) == (1,) * size


@seeded
@given(st.lists(st.integers(-2, 30), max_size=12), st.sampled_from([None, 2]), st.integers(0, 99))
def test_an_array_is_read_exactly_or_not_at_all(codes, indent, cut):
    text = json.dumps({"phq8": codes}, indent=indent)
    valid = len(codes) == 8 and set(codes) <= {0, 1, 2, 3}
    assert (parse_reply(text, PHQ8) == tuple(codes)) == valid
    assert isinstance(parse_reply(text[: min(cut, text.index("]"))], PHQ8), Unreadable)


@seeded
@given(
    st.lists(st.sampled_from([*'[]{}",:.-\n 019', "phq8", "q1", "sleep", "\u0663"])).map("".join)
)
def test_any_text_gives_valid_codes_or_a_cause(text):
    reading = parse_reply(text, PHQ8)
    assert isinstance(reading, Unreadable) or (len(reading) == 8 and set(reading) <= {0, 1, 2, 3})


def test_scoring_reverses_clips_and_keeps_causes():
    replies = pl.Series([ARRAY, "[0,3,3,3,3,3,3,21]", None])
    scored = score(reply_codes(replies, PHQ8), replace(PHQ8, reversed=("interest",)))
    assert scored.select("item_1", "item_8", "total", "problem").rows() == [
        (3, 0, 15, None),
        (3, 21, 24, "code out of range"),
        (None, None, None, "empty reply"),
    ]
    assert scored.schema["item_1"] == pl.Int16
    assert score(reply_codes(replies.clear(), PHQ8), PHQ8).is_empty()


def test_only_the_levels_that_occur_are_kept_in_display_order():
    axes = occurring_axes(pl.DataFrame({"race": ["asian", None, "white"]}), SETTINGS.axis)
    assert {name: list(axis.levels) for name, axis in axes.items()} == {"race": ["white", "asian"]}
