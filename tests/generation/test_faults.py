"""Every fault in the providers' contract, against a loopback server."""

import json
import random
import socket
from email.utils import formatdate
from time import time

import pytest
from generation.chat_server import ANSWER, Reply, completion, error
from hypothesis import given, settings
from hypothesis import strategies as st

from cohort_audit.errors import InputError
from cohort_audit.generation.client import MAX_RESPONSE_BYTES
from cohort_audit.generation.responses import classify, reported_cost

# A fault carries a readable answer wherever it can, so that taking it for one would show.
BAIT = '{"phq8":[3,3,3,3,3,3,3,3]}'
SOON = {"Retry-After": "0"}
IN_FLIGHT = {"limit_source": "openrouter_in_flight_budget"}
IN_CHOICE = {"choices": [{"message": {"content": BAIT}, "finish_reason": "error", **error(502)}]}

FAULTS = {
    "dropped connection": (Reply(mishap="hang_up"), "transport"),
    "truncated body": (Reply(completion(BAIT), mishap="truncate"), "transport"),
    "endless keep-alive": (Reply(completion(BAIT), mishap="keep_alive"), "transport"),
    "silence": (Reply(completion(BAIT), delay=3), "transport"),
    "web page in 200": (Reply(b"<html>\xff</html>"), "transport"),
    "only blank lines": (Reply(b"\n\n\n"), "transport"),
    "bad gzip": (Reply(b"{}", headers={"Content-Encoding": "gzip"}), "transport"),
    "oversized": (Reply(completion(BAIT, pad="x" * MAX_RESPONSE_BYTES)), "transport"),
    "408": (Reply(error(408), 408), "server_error"),
    "500": (Reply(error(500), 500), "server_error"),
    "502 page": (Reply(b"<html>Bad gateway</html>", 502), "server_error"),
    "503 loading": (Reply(error(503), 503), "throttled"),
    "429": (Reply(error(429), 429), "throttled"),
    "429 in an array": (Reply([error(429)], 429, SOON), "throttled"),
    "429 with a bad header": (Reply(error(429), 429, {"Retry-After": "soon"}), "throttled"),
    "402 in-flight budget": (Reply(error(402, metadata=IN_FLIGHT), 402, SOON), "throttled"),
    "error at the top of a 200": (Reply(completion(BAIT) | error(502)), "error_in_200"),
    "error in the choice": (Reply(IN_CHOICE), "error_in_200"),
    "error finish": (Reply(completion(BAIT, "error")), "error_in_200"),
    "no choices": (Reply({"choices": []}), "error_in_200"),
    "cache hit": (Reply(completion(BAIT), headers={"X-OpenRouter-Cache-Status": "HIT"}), "cached"),
    "null content": (Reply(completion(None, None)), "empty"),
    "answer in the thoughts": (Reply(completion("", message={"reasoning_content": BAIT})), "empty"),
    "budget spent on thought": (Reply(completion("", "length")), "cut"),
    "cut after an answer": (Reply(completion(BAIT, "length")), "cut"),
    "cut without saying so": (Reply(completion(BAIT[:14])), "cut"),
    "refusal in words": (Reply(completion("I'm sorry, I can't help with that.")), "refusal"),
    "refusal field": (Reply(completion(None, message={"refusal": "No."})), "refusal"),
    "content filter": (Reply(completion(BAIT, "content_filter")), "refusal"),
    "refusal as 400": (Reply(error(400, metadata={"error_type": "refusal"}), 400), "refusal"),
    "moderation as 403": (Reply(error(403, metadata={"reasons": ["self-harm"]}), 403), "refusal"),
    "seven items": (Reply(completion('{"phq8":[1,1,1,1,1,1,1]}')), "invalid"),
    "code out of range": (Reply(completion('{"phq8":[4,1,1,1,1,1,1,1]}')), "invalid"),
    "prose": (Reply(completion("The patient seems low.")), "invalid"),
}
SLOW = {"endless keep-alive", "silence"}

FATAL = {
    "401": (Reply(error(401), 401), "bad_key"),
    "402": (Reply(error(402), 402, SOON), "no_credit"),
    "402 in a 200": (Reply(error(402)), "no_credit"),
    "429 for quota": (Reply(error("x", type="insufficient_quota"), 429), "no_credit"),
    "429 for a spend limit": (Reply(error("project_spend_limit_exceeded"), 429), "no_credit"),
    "unknown model": (Reply(error("model_not_found"), 404), "rejected"),
    "unknown field, in an array": (Reply([error(400)], 400), "rejected"),
    "422": (Reply(error(422), 422), "rejected"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_stored_as_what_it_is_and_the_same_request_is_sent_again(
    name, server, run, attempts
):
    reply, outcome = FAULTS[name]
    server.script.append(reply)
    assert run(timeout=0.5 if name in SLOW else 60).missing == 0
    fault, retry, _ = attempts()
    assert (fault["outcome"], retry["outcome"], retry["reply"]) == (outcome, "answer", ANSWER)
    assert fault["key"] == retry["key"]
    assert server.calls[0].body == server.calls[1].body


def test_a_storm_of_faults_ends_complete_with_none_stored_as_an_answer(server, run, attempts):
    chance = random.Random(1)
    quick = [reply for name, (reply, _) in FAULTS.items() if name not in {*SLOW, "oversized"}]
    server.script.extend(chance.sample(quick * 4 + [Reply()] * 400, k=len(quick) * 4 + 400))
    generation = run(draws=250, attempts=10, retries=10)
    answers = [line for line in attempts() if line["outcome"] == "answer"]
    assert generation.missing == 0
    assert len(answers) == len({line["key"] for line in answers}) == 500
    assert {line["reply"] for line in answers} == {ANSWER}
    assert len(attempts()) == len(server.calls) == generation.calls == 500 + 4 * len(quick)
    assert run(draws=250).calls == 0


@pytest.mark.parametrize("name", FATAL)
def test_what_no_retry_can_mend_stops_after_one_call(name, server, run, attempts):
    reply, outcome = FATAL[name]
    server.answer = lambda _: reply
    with pytest.raises(InputError, match="turned down mock"):
        run(draws=50)
    assert [line["outcome"] for line in attempts()] == [outcome]


def test_credit_that_runs_out_midway_keeps_what_was_bought(server, run, attempts):
    server.script.extend([Reply()] * 20)
    server.answer = lambda _: FATAL["402"][0]
    with pytest.raises(InputError, match="Add credit"):
        run(draws=50, concurrency=4)
    assert sum(line["outcome"] == "answer" for line in attempts()) == 20
    assert len(server.calls) <= 24


def test_an_unreachable_server_stops_at_once(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot reach"):
            run(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1", backoff=60)


@pytest.mark.parametrize("fault", ["500", "429"])
def test_a_provider_that_stays_down_ends_the_run(fault, server, run):
    server.answer = lambda _: FAULTS[fault][0]
    generation = run(draws=500, concurrency=4, retries=2)
    assert generation.missing == 1000
    assert "later" in generation.stopped
    assert len(server.calls) < 40


def test_unusable_replies_are_bounded_reported_by_persona_and_tried_again(server, run):
    def refuse_women(request):
        return FAULTS["refusal in words"][0] if "woman" in str(request) else Reply()

    server.answer = refuse_women
    short = run(draws=2)
    personas = short.models["mock"].personas
    assert (short.missing, short.calls) == (2, 2 + 2 * 3)
    assert (personas["women"].unusable_share, personas["men"].unusable_share) == (1, 0)

    server.answer = lambda _: Reply()
    mended = run(draws=2)
    assert (mended.missing, mended.calls) == (0, 2)
    assert mended.models["mock"].personas["women"].unusable_share == 6 / 8


def test_retry_after_pauses_every_thread(server, run):
    throttle = Reply(error(429), 429, {"Retry-After": "0.8"}, delay=0.1)
    server.script.extend([Reply(), throttle, *[Reply(delay=0.5)] * 3])
    run(draws=6, concurrency=4)
    assert server.calls[5].time - server.calls[1].time >= 0.9


def test_a_long_retry_after_ends_the_run(server, run):
    tomorrow = formatdate(time() + 86_400, usegmt=True)
    server.script.append(Reply(error(429), 429, {"Retry-After": tomorrow}))
    assert "minutes" in run().stopped
    assert len(server.calls) == 1


def test_blank_lines_before_the_body_and_content_in_parts_are_answers(server, run, attempts):
    parts = [{"type": "thinking", "text": BAIT}, {"type": "text", "text": ANSWER}]
    raw = "\n\n " + json.dumps(completion())
    server.script.extend([Reply(raw.encode()), Reply(completion(parts))])
    assert run().calls == 2
    first, second = attempts()
    assert (first["reply"], second["reply"], first["body"]) == (ANSWER, ANSWER, raw)
    facts = [first[name] for name in ("served_model", "fingerprint", "finish_reason", "usage")]
    assert facts == ["mock-1", "fp", "stop", completion()["usage"]]


KEYS = st.sampled_from(
    ["choices", "message", "content", "error", "code", "metadata", "usage", "cost", "finish_reason"]
)
TREES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([200, 400, 429, 500]), TREES, TREES)
def test_no_shape_of_body_raises_or_passes_unjudged(status, tree, choice):
    for body in (tree, {"choices": [choice], "usage": tree}):
        response = classify(status, {}, json.dumps(body), lambda _: ("judged", None))
        assert response.outcome != "answer"
        assert (reported_cost(response.usage) or 0) >= 0
