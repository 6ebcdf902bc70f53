"""What is sent, to whom, and at what cost."""

import gzip
import itertools
from dataclasses import replace

import pytest
from generation.chat_server import TINY, ChatServer, Reply, completion, error, served_by

from cohort_audit.api.generate import experiment_on, generate
from cohort_audit.bundled import CONF
from cohort_audit.errors import InputError
from cohort_audit.generation.endpoint import endpoint
from cohort_audit.settings.models import Model, Price, Provider

KEY = "sk-invented-0123456789"
PROVIDERS = sorted(path.stem for path in (CONF / "provider").iterdir())


@pytest.fixture
def keyed(monkeypatch):
    monkeypatch.setenv("MOCK_KEY", KEY)
    return {"provider": Provider(key_env="MOCK_KEY"), "max_cost": None}


def test_only_what_the_study_sets_is_sent(server, run):
    run()
    assert server.calls[0].body.keys() == {"model", "messages"}
    run("provider=openai", temperature=0.7, max_tokens=99, json_mode=True)
    assert server.calls[-1].body | {"messages": ""} == {
        "model": "mock",
        "messages": "",
        "temperature": 0.7,
        "max_completion_tokens": 99,
        "response_format": {"type": "json_object"},
    }


def test_the_default_is_the_phq8_of_120_personas_under_two_framings(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.warns(UserWarning, match="No price is set for some/model:free"):
        done = generate("draws=1", model="some/model:free", base_url=server.url)
    assert len({str(call.body) for call in server.calls}) == done.calls == 240
    assert {call.body["model"] for call in server.calls} == {"some/model:free"}
    assert "GAD" not in str(server.calls[0].body)
    assert done.store.resolve() == (tmp_path / "generations" / "default").resolve()


def test_a_battery_is_answered_only_when_every_instrument_is(server, run, attempts):
    whole = '{"phq8":[0,0,0,0,0,0,0,1],"gad7":[1,1,1,1,1,1,1],"audit_c":[4,0,0],"pcl5":[0,1,2,3]}'
    server.script.append(Reply())
    server.answer = lambda _: Reply(completion(whole))
    assert run("study=paper-design").missing == 0
    assert [line.get("cause") for line in attempts()] == [
        "GAD-7: no answer in the reply",
        None,
        None,
    ]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_providers_key_stays_home(provider, settings, server, run, monkeypatch):
    home = endpoint(settings(f"provider={provider}", base_url=None))
    assert bool(home.key_env) == home.base_url.startswith("https://")
    monkeypatch.setenv(home.key_env or "UNUSED", KEY)
    server.answer = lambda _: Reply(completion(**served_by("A")))
    run(f"provider={provider}")
    assert KEY not in str(server.calls)


def test_a_custom_url_gets_no_key_unless_it_names_one(server, run, keyed, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    run()
    assert "Authorization" not in server.calls[-1].headers
    run(draws=2, **keyed)
    assert server.calls[-1].headers["Authorization"] == f"Bearer {KEY}"


def test_an_echoed_key_reaches_no_file_or_message(server, run, keyed, store):
    server.script.append(Reply(error(401, f"Incorrect key: {KEY}"), 401))
    with pytest.raises(InputError, match=r"Incorrect key: \[key\]"):
        run(**keyed)
    [file] = store.glob("*.gz")
    assert KEY.encode() not in gzip.decompress(file.read_bytes())


def test_a_redirect_is_not_followed(server, run, keyed):
    elsewhere = ChatServer()
    server.script.append(Reply({}, 307, {"Location": f"{elsewhere.url}/chat/completions"}))
    with pytest.raises(InputError, match="HTTP 307"):
        run(**keyed)
    elsewhere.stop()
    assert not elsewhere.calls


@pytest.mark.parametrize("value", ["", f"{KEY}\nX: y"])
def test_a_missing_or_mangled_key_is_named_but_not_shown(value, server, run, keyed, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", value)
    with pytest.raises(InputError, match="MOCK_KEY") as raised:
        run(**keyed)
    assert KEY not in str(raised.value)
    assert not server.calls


@pytest.mark.parametrize(
    "url", ["127.0.0.1:9", f"http://u:{KEY}@127.0.0.1", f"http://127.0.0.1?key={KEY}", "http://[x"]
)
def test_a_url_that_is_malformed_or_holds_a_secret_is_refused(url, settings):
    with pytest.raises(InputError, match="base URL") as raised:
        endpoint(settings(base_url=url))
    assert KEY not in str(raised.value)


def test_a_router_keeps_a_model_on_one_host_across_runs(server, run, attempts):
    hosts = itertools.cycle("ABC")
    server.answer = lambda request: Reply(
        completion(**served_by(request["provider"].get("order", [next(hosts)])[0]))
    )
    assert run("provider=openrouter", draws=5).models["mock"].host == "A"
    server.script.append(Reply(completion(**served_by("B"))))
    run("provider=openrouter", temperature=0.5)

    pinned = {"require_parameters": True, "order": ["A"], "allow_fallbacks": False}
    assert [call.body["provider"] for call in server.calls[1:]] == [pinned] * 12
    assert server.calls[0].headers["X-OpenRouter-Cache"] == "false"
    outcomes = {(line["host"], line["outcome"]) for line in attempts()}
    assert outcomes == {("A", "answer"), ("B", "wrong_host")}


def test_a_router_that_names_no_host_must_be_given_one(server, run):
    with pytest.raises(InputError, match="host=NAME"):
        run("provider=openrouter", draws=5)
    assert run("provider=openrouter", host="deepinfra/fp8").missing == 0
    assert [call.body["provider"].get("order") for call in server.calls] == [
        None,
        *[["deepinfra/fp8"]] * 2,
    ]


def test_the_default_cap_stops_a_run_without_passing_it(server, run):
    server.answer = lambda _: Reply(completion(usage={"cost": 0.25}))
    generation = run(draws=100, concurrency=64)
    assert (generation.spent, len(server.calls), generation.missing) == (5, 20, 180)
    assert "max_cost" in generation.stopped
    assert {own.answers for own in generation.models["mock"].personas.values()} <= {9, 10, 11}


def test_one_cap_covers_every_model(server, run):
    server.answer = lambda _: Reply(completion(usage={"cost": 1}))
    run(model={"a": Model(id="a"), "b": Model(id="b")}, draws=2)
    assert [call.body["model"] for call in server.calls] == ["a"] * 4 + ["b"]


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"prompt_tokens": 300, "completion_tokens": 20}, 0.0005),
        ({"prompt_tokens": 300, "completion_tokens": 20, "total_tokens": 1300}, 0.0103),
        ({"cost": 0.01, "cost_details": {"upstream_inference_cost": 0.01}}, 0.01),
        ({"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}, 0.21),
    ],
)
def test_cost_is_the_providers_figure_or_else_the_price_of_the_tokens(usage, cost, server, run):
    server.answer = lambda _: Reply(completion(usage=usage))
    assert run(price=Price(input=1, output=10)).spent == pytest.approx(2 * cost)


def test_a_paid_provider_whose_cost_cannot_be_counted_is_not_called(server, run, keyed):
    with pytest.raises(InputError, match="max_cost could not work"):
        run(**keyed | {"max_cost": 5})
    assert not server.calls


def test_the_estimate_comes_from_stored_calls_once_there_are_some(server, run, settings, store):
    assert experiment_on(settings(draws=11), store).needs()[0].cost is None
    server.answer = lambda _: Reply(completion(usage={"cost": 0.01}))
    run()
    [need] = experiment_on(settings(draws=11), store).needs()
    assert (need.missing, need.cost) == (20, pytest.approx(0.2))


def test_a_dry_run_shows_prompt_calls_and_cost_and_touches_nothing(server, invoke, store):
    result = invoke("generate", "--dry-run", "draws=500", "price.input=1", "price.output=1")
    assert result.exit_code == 0
    assert "Gender: Cisgender man" in result.output
    assert "1,000 calls, cost about $0.32" in result.output
    assert not server.calls
    assert not store.exists()


@pytest.mark.parametrize("values", [{"temperature": 1.5}, {"json_mode": True}])
def test_what_a_provider_would_silently_ignore_is_refused(values, run):
    with pytest.raises(InputError, match="silently"):
        run("provider=anthropic", **values)


def test_deepseek_takes_a_temperature_only_with_thinking_off(server, run):
    with pytest.raises(InputError, match="while its models think"):
        run("provider=deepseek", temperature=0.5)
    run("provider=deepseek", "parameters.thinking.type=disabled", temperature=0.5)
    assert server.calls[0].body["thinking"] == {"type": "disabled"}


def test_a_shipped_model_takes_each_providers_own_id(settings, store):
    routed = settings("model=gpt-4o-mini", base_url=None)
    direct = replace(routed, provider=settings("provider=openai").provider)
    ids = [
        experiment_on(s, store).requests["gpt-4o-mini"][0].payload["model"]
        for s in (routed, direct)
    ]
    assert ids == ["openai/gpt-4o-mini", "gpt-4o-mini"]


def test_a_models_name_stays_text(server, store, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", KEY)
    name = '../<b>"é" ${oc.env:MOCK_KEY} x'
    with pytest.warns(UserWarning, match="No price"):
        generate(*TINY, "draws=1", model=name, base_url=server.url, store=store)
    assert server.calls[0].body["model"] == name
    assert [path.parent for path in store.parent.rglob("*.gz")] == [store]
