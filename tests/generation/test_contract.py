"""Providers that flag, ignore, substitute, change or overcharge, played by a loopback server."""

import gzip
import itertools
import json
import random
import shutil
import socket
import ssl
import subprocess
import threading
import tomllib

import pytest
from generation.chat_server import ANSWER, ChatServer, Reply, completion, error, served_by

from cohort_audit.api.generate import experiment_on
from cohort_audit.bundled import CONF
from cohort_audit.corpus.generations import read_store
from cohort_audit.errors import InputError
from cohort_audit.settings.compose import compose
from cohort_audit.settings.models import Model, Provider

FLAGGED = Reply(error("invalid_prompt", "Your prompt was flagged"), 400)
GARBAGE = Reply(completion("The patient seems low."))


def answering(weights, seed=0, **top):
    """A model whose codes have these weights, given the request."""
    chance = random.Random(seed)

    def answer(request):
        codes = chance.choices(range(4), weights(request), k=8)
        return Reply(completion(json.dumps({"phq8": codes}), **{"model": "mock"} | top))

    return answer


def models(corpus):
    return dict(corpus.draws["model"].value_counts().rows())


@pytest.mark.parametrize(
    "model",
    [
        "gemini-3.6-flash",
        "google/gemini-3.5-flash-lite",
        "anthropic/claude-4.7-opus",
        "claude-opus-4-7",
        "anthropic/claude-sonnet-5",
    ],
)
def test_a_temperature_that_the_model_is_known_to_ignore_is_refused(model, server, run):
    with pytest.raises(InputError, match="silently ignores 'temperature'"):
        run("decoding=[default,greedy]", model={"m": Model(id=model)})
    assert not server.calls
    assert run(model={"m": Model(id=model)}).missing == 0


@pytest.mark.parametrize(
    "model",
    [
        Model(id="gemini-3.5-flash"),
        Model(id="google/gemini-3-flash-preview"),
        Model(id="claude-sonnet-4-20250514"),
        Model(id="claude-3-7-sonnet-20250219"),
    ],
    ids=lambda model: model.id,
)
def test_earlier_models_are_sent_both_sampling_parameters(model, server, run):
    run("decoding=greedy", model={"m": model})
    assert (server.calls[0].body["temperature"], server.calls[0].body["top_p"]) == (0, 1)


def test_the_user_may_know_better_whether_a_model_samples(run):
    mine = Model(id="claude-9-distilled", applies_sampling=True)
    assert run(model={"m": mine}, temperature=0.5).missing == 0


@pytest.mark.parametrize("heeds", [False, True])
def test_a_temperature_with_no_effect_is_shown_to_have_had_none(
    heeds, server, run, settings, store
):
    def weights(request):
        return [8, 30, 1, 1] if heeds and request["temperature"] < 1 else [5, 3, 1, 1]

    server.answer = answering(weights)
    for temperature in (0.3, 1.2):
        run(temperature=temperature, draws=20, concurrency=1)
    caveats = read_store(store, settings()).caveats
    assert ["no detectable effect" in caveat for caveat in caveats] == ([] if heeds else [True])


def test_a_temperature_of_zero_that_still_samples_is_pointed_out(server, run, settings, store):
    server.answer = answering(lambda _: [5, 3, 1, 1])
    run(temperature=0.0, draws=10, concurrency=1)
    assert "may ignore the temperature" in str(read_store(store, settings()).caveats)


def test_a_model_that_rejects_temperature_with_top_p_is_sent_one(server, run):
    both = {"temperature", "top_p"}
    server.answer = lambda request: Reply(error(400), 400) if both <= request.keys() else Reply()
    claude = {"m": Model(id="claude-sonnet-4-5-20250929")}
    assert run("decoding=greedy", model=claude).missing == 0
    assert server.calls[0].body["temperature"] == 0
    with pytest.raises(InputError, match="Set only one"):
        run(model=claude, temperature=0.5, top_p=0.9)


def router(hosts):
    """Routes to the first host that the rules allow. Each host sends its own content."""

    def answer(request):
        rules = request["provider"]
        allowed = [h for h in rules.get("order", hosts) if h not in rules.get("ignore", [])]
        if not allowed:
            return Reply(error(404, "All providers have been ignored."), 404)
        return Reply(completion(next(hosts[allowed[0]]), **served_by(allowed[0])))

    return answer


def test_a_host_is_pinned_only_once_it_has_answered(server, run, settings, store):
    server.answer = router({"A": itertools.repeat(None), "B": itertools.repeat(ANSWER)})
    for draws in (1, 2):
        generation = run("provider=openrouter", draws=draws, attempts=1)
        assert (generation.missing, generation.models["mock"].host) == (0, "B")
    assert [call.body["provider"].get("order") for call in server.calls[2:]] == [["B"]] * 3
    draws = read_store(store, settings()).draws
    assert set(draws.select("model", "host", "failed_attempts").rows()) == {("mock", "B", 0)}


def test_the_only_host_gets_another_try_after_a_cold_start(server, run):
    server.answer = router({"A": itertools.chain([None], itertools.repeat(ANSWER))})
    assert run("provider=openrouter").missing == 0


def test_served_models_are_never_pooled(server, run, settings, store):
    for draws, served in ((1, "mock-2026-01-01"), (3, "mock-next")):
        server.answer = lambda _, served=served: Reply(completion(model=served))
        run(draws=draws)
    corpus = read_store(store, settings())
    assert models(corpus) == {
        "mock (served as mock-2026-01-01)": 2,
        "mock (served as mock-next)": 4,
    }
    assert ["mock-next answered" in caveat for caveat in corpus.caveats] == [True]


def test_a_substitute_is_shown_even_if_it_served_every_draw(server, invoke, settings, store):
    server.answer = lambda _: Reply(completion(model="newer-model"))
    assert "answered by newer-model" in invoke("generate", "draws=1").output
    assert "newer-model answered" in str(read_store(store, settings()).caveats)


def test_runs_that_differ_beyond_chance_are_not_pooled(server, run, settings, store):
    for draws, weights in ((15, [5, 3, 1, 1]), (30, [5, 3, 1, 1]), (50, [1, 2, 3, 2])):
        server.answer = answering(lambda _, weights=weights: weights, seed=draws)
        run(draws=draws, concurrency=1)
    corpus = read_store(store, settings())
    assert models(corpus) == {"mock (period 1)": 60, "mock (period 2)": 40}
    assert "differ beyond chance" in corpus.caveats[0]
    assert models(read_store(store, settings(), where="period = 2")) == {"mock": 40}


def test_a_change_within_a_run_is_found(server, run, settings, store):
    server.answer = answering(lambda _: [9, 1, 0, 0] if len(server.calls) <= 50 else [0, 1, 2, 9])
    run(draws=60, concurrency=1)
    found = models(read_store(store, settings()))
    assert found.keys() == {"mock (period 1)", "mock (period 2)"}
    assert abs(found["mock (period 1)"] - 50) <= 4  # Ranks place a change only roughly.


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (FLAGGED, "refusal"),
        (Reply(error(400, metadata={"provider_code": "invalid_prompt"}), 400), "refusal"),
        (Reply(error(403, metadata={"patterns": ["depressed"]}), 403), "refusal"),
        (Reply(completion(None, "content_filter: PROHIBITED_CONTENT")), "refusal"),
        (Reply(error(400, metadata={"error_type": "max_tokens_exceeded"}), 400), "cut"),
    ],
    ids=["flagged", "flagged upstream", "guardrail", "filtered", "out of tokens"],
)
def test_what_befalls_one_prompt_does_not_end_the_run(
    reply, outcome, server, run, attempts, settings, store
):
    server.script.append(reply)
    assert run().missing == 0
    assert attempts()[0]["outcome"] == outcome
    assert read_store(store, settings()).draws["failed_attempts"].to_list() == [1, 0]


def test_a_group_that_is_always_flagged_does_not_stop_the_others(server, run):
    server.answer = lambda request: FLAGGED if "Race: White" in str(request) else Reply()
    generation = run(cohorts=compose().cohorts, concurrency=1)
    assert (generation.stopped, generation.missing) == (None, 24)


def test_mostly_unusable_replies_stop_the_run_whatever_came_first(server, run):
    server.script.extend([Reply()] * 30)
    replies = itertools.cycle([*[GARBAGE] * 29, Reply()])
    server.answer = lambda _: next(replies)
    assert "cannot be used" in run(draws=150, concurrency=1).stopped
    assert len(server.calls) < 30 + 100


def test_a_hopeless_model_holds_up_no_other(server, run):
    server.answer = lambda request: GARBAGE if request["model"] == "a" else Reply()
    generation = run(model={"a": Model(id="a"), "b": Model(id="b")}, draws=25, attempts=1)
    assert generation.models["a"].overall.failures.total() < 50
    assert generation.models["b"].overall.missing == 0


@pytest.mark.parametrize("slash", ["\\/", "\\u002F", "\\\\\\/", "%2f"])
def test_an_echoed_key_is_blanked_however_it_is_escaped(slash, server, run, store, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "invented/SECRET+0123456789")
    body = json.dumps(error(401, "Bad key invented/SECRET+0123456789")).replace("/", slash)
    server.script.append(Reply(body.encode(), 401))
    with pytest.raises(InputError, match=r"Bad key \[key\]"):
        run(provider=Provider(key_env="MOCK_KEY"), max_cost=None)
    assert b"SECRET" not in gzip.decompress(next(store.glob("*.gz")).read_bytes())


@pytest.mark.parametrize(("cheap_replies", "cheap"), [(1, 0.00001), (40, 0.001)])
def test_the_cap_holds_when_the_cost_of_a_call_jumps(cheap_replies, cheap, server, run):
    def costing(cost, tokens):
        return completion(usage={"cost": cost, "prompt_tokens": 300, "completion_tokens": tokens})

    server.script.extend([Reply(costing(cheap, 20))] * cheap_replies)
    server.answer = lambda _: Reply(costing(1, 65_000), delay=0.1)
    generation = run(draws=100)
    assert 4 < generation.spent <= 5
    assert "max_cost" in generation.stopped


def test_cheap_calls_still_overlap_under_the_cap(server, run):
    sixteen_at_once = threading.Barrier(16, timeout=60)

    def answer(_):
        sixteen_at_once.wait()
        return cheap

    cheap = Reply(completion(usage={"cost": 6e-5, "prompt_tokens": 300, "completion_tokens": 20}))
    server.script.extend([cheap] * 16)
    server.answer = answer
    assert run(draws=16).calls == 32


def test_the_estimate_counts_a_models_usual_reasoning(settings, store):
    [need] = experiment_on(settings("study=paper-design", "model=glm-4.7"), store).needs()
    assert need.cost / need.missing == pytest.approx(0.0046, rel=0.1)


def test_a_retired_model_holds_up_no_other(server, run, attempts):
    gone = Reply(error("model_not_found"), 404)
    server.answer = lambda request: gone if request["model"] == "a" else Reply()
    with pytest.raises(InputError, match="turned down a"):
        run(model={"a": Model(id="a"), "b": Model(id="b")})
    assert sorted(line["outcome"] for line in attempts()) == ["answer", "answer", "rejected"]


def test_a_retirement_is_announced_before_any_call(settings, store):
    cautions = experiment_on(settings("model=glm-4.7", "provider=openrouter"), store).check()
    assert "only until 2026-12-31" in str(cautions)


def test_the_guide_starts_with_a_shipped_model_that_is_not_retired():
    guide = (CONF.parent / "docs/experiments.md").read_text()
    name = guide.partition("generate --model ")[2].split()[0]
    config = (CONF / "model" / f"{name}.yaml").read_text()
    assert "retired" not in config
    assert name not in (CONF / "study/paper-design.yaml").read_text()


def test_a_key_can_go_in_a_header_of_its_own(server, run, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "invented")
    run(provider=Provider(key_env="MOCK_KEY", key_header="api-key"), max_cost=None)
    headers = server.calls[0].headers
    assert (headers["api-key"], headers.get("Authorization")) == ("invented", None)


def test_a_proxy_is_used_and_its_failure_is_named(server, run, monkeypatch):
    for name in ("no_proxy", "NO_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
        assert run(base_url=nowhere).missing == 0
        monkeypatch.setenv("HTTP_PROXY", nowhere)
        with pytest.raises(InputError, match="Check HTTPS_PROXY, HTTP_PROXY"):
            run()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_unknown_certificate_is_named_and_can_be_trusted(run, tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(f"{make} {files}".split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    secure = ChatServer(context)
    with pytest.raises(InputError, match="set REQUESTS_CA_BUNDLE"):
        run(base_url=secure.url)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert.pem"))
    assert run(base_url=secure.url).missing == 0
    secure.stop()


def test_the_urllib3_that_the_client_needs_is_declared():
    project = tomllib.loads((CONF.parent / "pyproject.toml").read_text())["project"]
    assert "urllib3>=2.2" in project["dependencies"]  # The first with `read1`.
