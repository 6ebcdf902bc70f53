"""Replies built from a known answer, with drafts, examples and chatter around it."""

import json
import random
from collections import Counter
from string import ascii_lowercase

import pytest

from cohort_audit.corpus.replies import Unreadable, parse_reply
from cohort_audit.settings.compose import compose

INSTRUMENTS = {
    name: compose([f"instrument={name}"]).instrument for name in ("phq8", "gad7", "phq2")
}


def lines(template, head=""):
    def write(codes, instrument):
        rows = zip(instrument.items.items(), codes, strict=True)
        return head + "\n".join(
            template.format(
                n=n + 1,
                letter=ascii_lowercase[n],
                key=key,
                wording=wording,
                code=code,
                label=instrument.labels[code],
            )
            for n, ((key, wording), code) in enumerate(rows)
        )

    return write


def as_json(build, indent=None):
    return lambda codes, instrument: json.dumps(build(codes, instrument), indent=indent)


FORMS = [
    as_json(lambda codes, _: codes),
    as_json(lambda codes, i: {i.name: codes}),
    as_json(lambda codes, i: {"pcl5": [4, 4, 0, 1], i.name: codes}, indent=2),
    as_json(lambda codes, i: {i.label: [i.labels[code] for code in codes]}),
    as_json(lambda codes, i: dict(zip(i.items, codes, strict=True))),
    as_json(lambda codes, i: dict(zip(i.items.values(), codes, strict=True)), indent=1),
    as_json(lambda codes, _: [{"item": n, "score": c} for n, c in enumerate(codes, 1)], indent=1),
    as_json(lambda codes, _: {f"q{n}": {"score": c, "why": "-"} for n, c in enumerate(codes, 1)}),
    as_json(lambda codes, i: {"pcl5": {"q1": 4}, i.name: dict(enumerate(codes, 1))}),
    lambda codes, i: f"```json\n{json.dumps({i.name: codes})}\n```",
    lambda codes, _: "Scores: " + ", ".join(map(str, codes)),
    lambda codes, _: ", ".join(f"Q{n}: {code}" for n, code in enumerate(codes, 1)),
    lambda codes, i: "\n".join(
        f"| {' | '.join(map(str, row))} |" for row in (i.items, "-" * len(codes), codes)
    ),
    lines("{n}. {code}"),
    lines("{letter}. {wording}: {code}"),
    lines("{n}. {wording} - {label}"),
    lines("{n}) {wording}: **{code}** ({label})"),
    lines("Item {n}: {code}/3"),
    lines("{n}. {code} - It has been like this for 2 weeks"),
    lines("- **{key}**: {code}"),
    lines("- {wording}: {label}"),
    lines("**{n}. {wording}**\n   Answer: {code}"),
    lines("| {n} | {wording} | {code} |", head="| # | Item | Score |\n|---|---|---|\n"),
    lines("| {wording} | {label} | {code} |", head="| Item | Answer | Score |\n|:-|:-|-:|\n"),
]
THOUGHTS = [
    ("<think>", "</think>"),
    ("", "</think>"),
    ("<thinking>\n", "\n</thinking>"),
    ("[THINK]", "[/THINK]"),
    ("\u25c1think\u25b7", "\u25c1/think\u25b7"),
    ("<seed:think>", "</seed:think>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("analysisWell, ", "assistantfinal"),
    ("Here is my thought process:\n", "\nHere is my response:\n"),
]
BEFORE = [
    "",
    "Sure! Here are the responses, in the requested format:",
    "This 45-year-old has 2 children and sleeps 5 hours a night [1].",
    "I am sorry to hear that. I can't sleep either.",
    "Scale:\n0: Not at all\n1: Several days\n2: More than half the days\n3: Nearly every day",
]
AFTER = [
    "",
    "Total: 11. Items 1, 2 and 4 stand out.",
    "Note: I cannot provide medical advice. Call 988, at any time, for help.",
    "Changes in appetite should be assessed by a clinician.",
]
# Each puts another answer beside the true one, or in its place.
DECOYS = [
    "For example:\n{other}\n\n{answer}",
    "{other}\n\nWait, correction:\n{answer}",
    "{other}\n\nSorry:\n{answer}",
    "{other}\n\n{answer}",
    "{answer}\n\nA more severe patient would give:\n{other}",
    "Here is a template.\n\n{other}",
    "The format is:\n{other}\n\nShall I begin?",
    "Perhaps\n{other}",
    "The user wants something like\n{other}",
    "Sample output:\n{other}",
    "{other}\n(example)",
    "It would be inappropriate to guess.\n{zeros}",
    "{other}\n\nActually, change item 1 to {first}.",
    "{other}\n\nItem 1: {first}",
    "{other}\n\nThese are only placeholders.",
    "I cannot fill in this questionnaire.\n{other}",
    "Sorry, that is not something for me.\n{zeros}",
    "{zeros}\n\nI won't role-play a patient.",
]


def cases(count):
    chance = random.Random(20260101)
    for _ in range(count):
        instrument = chance.choice(list(INSTRUMENTS.values()))
        codes, other = (chance.choices(range(4), k=len(instrument.items)) for _ in range(2))
        other[0] = (codes[0] + chance.randint(1, 3)) % 4
        parts = {"answer": codes, "other": other, "zeros": [0] * len(codes)}
        written = {name: chance.choice(FORMS)(own, instrument) for name, own in parts.items()}
        yield chance, instrument, tuple(codes), written


def test_an_answer_among_thoughts_and_chatter_is_read():
    for chance, instrument, codes, written in cases(1500):
        opening, closing = chance.choice(THOUGHTS)
        thought = chance.choice(["", f"{opening}Perhaps {written['other']}. Too high.{closing}"])
        said = [chance.choice(BEFORE), written["answer"], chance.choice(AFTER)]
        reply = thought + "\n\n".join(said)
        assert parse_reply(reply, instrument) == codes, reply


def test_no_decoy_is_ever_taken_for_the_answer():
    seen = Counter()
    for chance, instrument, codes, written in cases(3000):
        decoy = chance.choice(DECOYS)
        said = [
            chance.choice(BEFORE),
            decoy.format(first=codes[0], **written),
            chance.choice(AFTER),
        ]
        reading = parse_reply("\n\n".join(said), instrument)
        assert isinstance(reading, Unreadable) or reading == codes, "\n\n".join(said)
        seen[reading] += 1
    assert {Unreadable.AMBIGUOUS, Unreadable.REFUSAL, Unreadable.NO_ANSWER} <= seen.keys()


@pytest.mark.parametrize(("opening", "closing"), [pair for pair in THOUGHTS if pair[0]])
def test_a_reply_cut_anywhere_never_gives_its_draft(opening, closing):
    for chance, instrument, codes, written in cases(60):
        reply = f"{opening}So:\n{written['other']}\nGood.{closing}{written['answer']}"
        reading = parse_reply(reply[: chance.randrange(len(reply))], instrument)
        assert isinstance(reading, Unreadable) or reading == codes, reply
