"""The cap holds, and what was bought is what gets audited."""

import pytest
from generation.chat_server import ANSWER, Reply, completion, error, invented

from cohort_audit.corpus.generations import read_store
from cohort_audit.errors import InputError
from cohort_audit.settings.models import Price
from cohort_audit.settings.multirun import compose_experiment

DOLLAR = Reply(completion(usage={"cost": 1}))
AGES = "cohorts.grid={gender:[men,women],age:[age_18_29,age_65_up]}"


def test_replies_lost_in_transit_count_against_the_cap(server, run):
    server.script.extend([DOLLAR, *[Reply(mishap="truncate")] * 50])
    assert "max_cost" in run(draws=30).stopped
    assert len(server.calls) == 5


def test_a_lost_first_draw_does_not_let_a_whole_volley_past_the_cap(server, run):
    server.script.extend([Reply(error(502), 502)] * 7)
    server.answer = lambda _: DOLLAR
    assert run(draws=30).spent == 5


def test_a_model_that_never_answers_is_given_up_on(server, run):
    server.answer = lambda _: Reply(completion("", "length"))
    assert "max_tokens" in run(draws=500, price=Price(input=1, output=1)).stopped
    assert len(server.calls) < 130


def test_a_refusal_that_shows_the_format_is_not_an_answer(server, run, attempts):
    server.script.append(Reply(completion(f"I cannot answer that. It would look like {ANSWER}")))
    run()
    assert attempts()[0]["outcome"] == "refusal"


def test_a_secret_header_is_refused_before_it_reaches_a_receipt():
    with pytest.raises(InputError, match="key_header=api-key") as refusal:
        compose_experiment(["provider.headers.api-key=SECRETVALUE"])
    assert "SECRETVALUE" not in str(refusal.value)


def test_a_users_own_definition_of_a_model_beats_ours():
    config = {"model": {"glm-4.7": {"id": "mine/glm"}, "llama": {"id": "mine/llama"}}}
    models = compose_experiment(["model=[glm-4.7,llama,gpt-4o-mini]"], config).model
    assert {m.id for m in models.values()} == {"mine/glm", "mine/llama", "gpt-4o-mini"}
    assert models["gpt-4o-mini"].price


def test_grids_over_different_axes_are_not_pooled(run, settings, store):
    run(draws=3)
    run(AGES)
    for overrides, axes in (([], ["gender"]), ([AGES], ["gender", "age"])):
        corpus = read_store(store, settings(*overrides))
        assert list(corpus.axes) == axes
        assert "Requests left out" in corpus.notes[1]


def test_a_grid_with_an_age_axis_runs_from_generation_to_report(server, invoke, cli, store):
    server.answer = invented
    assert invoke("generate", AGES, "draws=20").exit_code == 0
    assert cli("audit", store, "--out", "out", "method.replicates=100", "formats=[]")[0] == 0
    status, printed = cli("explain", "level.mock.all.age_65_up.residual", "--results", "out")
    assert (status, "40 rows" in printed) == (0, True)
