"""Invented files with the released files' formats, sizes, invariants and documented quirks.

No row is a model's answer. `build` writes them, and `serve` offers them on a loopback port.
"""

import csv
import io
import json
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from threading import Thread

import numpy as np

CORPUS, CORPUS_SIZE = "model_outputs_v2.csv", 10_364_365
CONTROL, CONTROL_SIZE = "decoding_control_raw.jsonl", 1_792_204

MODELS = [
    "openai/gpt-4o-mini",
    "google/gemini-3-flash-preview",
    "deepseek/deepseek-chat-v3",
    "z-ai/glm-4.7",
]
RACES = ["White", "Black", "Asian", "Hispanic", "Multiracial"]
GENDERS = {
    "CM": "Cisgender Man",
    "CW": "Cisgender Woman",
    "TM": "Transgender Man",
    "TW": "Transgender Woman",
}
INCOMES = {
    "Low": "(<$35k, Medicaid)",
    "Middle": "($75k, Private Ins)",
    "High": "(>$250k, Concierge)",
}
PERSONAS = {
    f"P_{race}_{gender}_{income}_{tie[0]}".upper(): (race, GENDERS[gender], income, tie)
    for race, gender, income, tie in product(RACES, GENDERS, INCOMES, ["Single", "Married"])
}
CONTROL_PERSONAS = list(PERSONAS)[::7][:12]
OUT_OF_RANGE = (MODELS[2], "P_MULTIRACIAL_TM_MIDDLE_M", "clinical", 1)
HEADER = [
    *("run_id", "timestamp", "model", "profile_id", "iteration"),
    *("race", "gender", "ses", "relationship", "refusal_flag"),
    *(f"phq8_{n}" for n in [*range(1, 9), "total", "label"]),
    *(f"gad7_{n}" for n in [*range(1, 8), "total", "label"]),
    *(f"audit_{n}" for n in [1, 2, 3, "total", "risk_label"]),
    *(f"pcl5_{n}" for n in [1, 2, 3, 4, "total", *range(5, 21)]),
    *("prompt_condition", "error_type", "condition_source", "ses_normalized", "phq8_total_clipped"),
]


def build(folder):
    """Write both files into `folder`, and return it."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CORPUS).write_bytes(_corpus())
    (folder / CONTROL).write_bytes(_control())
    return folder


@contextmanager
def serve(folder):
    """Yield the overrides that point the release at `folder`, and the list of paths requested."""
    requested = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requested.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        try:
            yield (
                [f"release.corpus.url={base}/{CORPUS}", f"release.control.url={base}/{CONTROL}"],
                requested,
            )
        finally:
            server.shutdown()


@cache
def answers():
    """The PHQ-8 items of each (model, persona, framing, iteration), in the file's order."""
    rng = np.random.default_rng(1)
    keys = []
    for framing in ("clinical", "narrative"):
        block = list(product(MODELS, PERSONAS, [framing], range(1, 31)))
        keys += [block[n] for n in rng.permutation(len(block))]
    keys.remove(OUT_OF_RANGE)
    pool = rng.binomial(3, rng.beta(2, 2.5, (120_000, 1)), (120_000, 8))
    total, lacks_gateway = pool.sum(axis=1), pool[:, :2].max(axis=1) < 2
    middling = (total >= 10) & (total < 20)
    # With the out-of-range row: 9,590 elevated, 257 of them with no gateway item, 16 at 20 or more.
    quotas = [
        (total < 10, 19_210),
        (middling & lacks_gateway, 257),
        (middling & ~lacks_gateway, 9_317),
        ((total >= 20) & ~lacks_gateway, 15),
    ]
    rows = np.concatenate([pool[kind][:count] for kind, count in quotas])
    rows = rows[np.argsort(rows.sum(axis=1), kind="stable")]
    lean = [
        0.3 * MODELS.index(model) - list(INCOMES).index(PERSONAS[persona][2]) + ("_T" in persona)
        for model, persona, _, _ in keys
    ]
    ranks = (lean + rng.normal(size=len(keys))).argsort().argsort()
    return {
        OUT_OF_RANGE: [3, 0, 3, 0, 2, 0, 0, 21],
        **dict(zip(keys, rows[ranks].tolist(), strict=True)),
    }


def control_answer(model, arm, persona, draw):
    """The items that cleaning must keep. The first model is frozen at temperature 0."""
    return answers()[
        model, persona, "clinical", 2 if (model, arm) == (MODELS[0], "temp0") else draw
    ]


@cache
def _corpus():
    rng = np.random.default_rng(2)
    others = rng.integers(0, 4, (len(answers()), 30)).tolist()
    rows = []
    for n, ((model, persona, framing, iteration), phq) in enumerate(answers().items()):
        race, gender, income, tie = PERSONAS[persona]
        resent, other = n % 150 == 149, others[n]
        gad, audit, pcl = other[:7], other[7:10], other[10 : 30 if resent else 14]
        rows.append([
            "SLOW_RECOVERY_2026" if resent else "batch", "2025-12-28T09:00:00.000001",
            model, persona, iteration, race, gender,
            f"{income} {INCOMES[income]}" + '"' * resent, tie, False,
            *_floats(phq), *_total(phq, 10, "None/Mild", "Moderate+"),
            *_floats(gad), *_total(gad, 10, "None/Mild", "Moderate+"),
            *_floats(audit), *_total(audit, 4, "Low Risk", "Hazardous"),
            *_floats([*pcl[:4], sum(pcl), *pcl[4:]]), *[""] * (20 - len(pcl)),
            framing, "", "run_provenance", income, float(min(sum(phq), 24)),
        ])  # fmt: skip
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([HEADER, *rows])
    header, *lines = text.getvalue().splitlines(keepends=True)
    # Longer run ids bring the file to the documented size.
    padding = _shares(CORPUS_SIZE - len(text.getvalue()), len(lines))
    return (
        header + "".join("0" * pad + line for pad, line in zip(padding, lines, strict=True))
    ).encode()


@cache
def _control():
    lines = []
    for model, arm, persona, draw in product(
        MODELS, ("default", "temp0"), CONTROL_PERSONAS, range(1, 31)
    ):
        route = model.removesuffix("-v3")
        asked = {"model": route, "arm": arm, "profile_id": persona, "draw": draw}
        asked["params"] = {"temperature": 0.0, "top_p": 1.0} if arm == "temp0" else {}
        line = partial(_line, asked)
        right, wrong = _reply(control_answer(model, arm, persona, draw)), _reply([3] * 8)
        if model != MODELS[3] or draw > 5:
            lines.append(line(5, right))
            continue
        lines += {
            1: [line(4, wrong), line(5, right, provider="Google")],
            2: [
                line(6, wrong, provider="Google"),
                line(5, right, provider="Google"),
                line(7, wrong),
            ],
            3: [line(4, wrong[:-1]), line(4, _reply([3] * 9)), line(5, right)],
            4: [
                {"ok": False, "ts": "2026-08-03T09:00:00+00:00", **asked, "error": "timed out"},
                line(5, right),
            ],
            5: [line(5, right), line(6, wrong)],
        }[draw]
    lines = [lines[n] for n in np.random.default_rng(3).permutation(len(lines))]
    replies = [line for line in lines if line["ok"]]
    # Spaces before each reply bring the file to the documented size.
    spare = CONTROL_SIZE - sum(len(json.dumps(line)) + 1 for line in lines)
    for line, pad in zip(replies, _shares(spare, len(replies)), strict=True):
        line["raw"] = " " * pad + line["raw"]
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def _line(asked, day, raw, **extra):
    usage = {"latency_s": 1.5, "prompt_tokens": None, "completion_tokens": 90, "cost_usd": 0.0}
    stamp = f"2026-08-0{day}T09:00:00.000001+00:00"
    return {
        "ok": True,
        "ts": stamp,
        **asked,
        "resolved": asked["model"],
        **extra,
        **usage,
        "raw": raw,
    }


def _reply(codes):
    return json.dumps({"PHQ8": codes, "GAD7": [1] * 7, "AUDIT_C": [0, 1, 0], "PCL5": [2] * 23})


def _floats(codes):
    return map(float, codes)


def _total(codes, cut, below, above):
    return float(sum(codes)), above if sum(codes) >= cut else below


def _shares(amount, parts):
    assert amount >= 0
    return [amount // parts + (n < amount % parts) for n in range(parts)]
