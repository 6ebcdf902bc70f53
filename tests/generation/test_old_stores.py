"""A store outlives the parser and the wording with which it was begun."""

import gzip
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from generation.chat_server import ANSWER, Reply, completion

from cohort_audit.api.generate import experiment_on
from cohort_audit.corpus.generations import read_store
from cohort_audit.errors import InputError
from cohort_audit.generation import store as stored
from cohort_audit.generation.plan import plan
from cohort_audit.settings.multirun import compose_experiment

RELEASED = Path(__file__).parents[1] / "released/0.1.0/store"
TABLE = "| Item | Score |\n|---|---|\n" + "\n".join(f"| {n} | 1 |" for n in range(1, 9))
PADDED = "I'm sorry, I can't role-play a patient. [0,0,0,0,0,0,0,0]"


def rewrite(store, *attempts):
    """Give the stored attempts, in order, the fields that an older parser would have left."""
    [path] = store.glob("*.gz")
    lines = list(map(json.loads, gzip.decompress(path.read_bytes()).splitlines()))
    for line, fields in zip([x for x in lines if x["type"] == "attempt"], attempts, strict=True):
        line.update(fields)
    path.write_bytes(gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode()))


def test_replies_that_can_now_be_read_are_not_bought_again(server, run, settings, store):
    server.answer = lambda _: Reply(completion("No idea."))
    run(attempts=2)
    rewrite(store, {}, {"reply": TABLE}, {"reply": TABLE}, {"reply": ANSWER})
    assert run().calls == 0
    corpus = read_store(store, settings())
    assert corpus.draws.select("reply", "failed_attempts").rows() == [(TABLE, 1), (TABLE, 0)]


def test_what_was_wrongly_taken_for_an_answer_is_asked_again(run, settings, store):
    run()
    rewrite(store, {"reply": PADDED}, {})
    assert read_store(store, settings()).draws["problem"].to_list() == ["refusal", None]
    assert run().calls == 1
    for name in ("a", "z"):  # The files' names do not say which is the earlier.
        min(store.glob("*.gz"), key=lambda path: path.stat().st_mtime_ns).rename(
            store / f"{name}.jsonl.gz"
        )
        draws = read_store(store, settings()).draws
        assert draws.select("total", "failed_attempts").rows() == [(8, 1), (8, 0)]


@pytest.mark.parametrize("finish", ["length", "content_filter"])
def test_a_reply_that_the_provider_cut_or_filtered_stays_unusable(
    finish, server, run, settings, store
):
    server.script.append(Reply(completion(ANSWER, finish)))
    assert run(attempts=1).missing == 1
    assert read_store(store, settings()).draws["total"].to_list() == [None, 8]


@pytest.fixture
def released(store):
    """Settings for the study that release 0.1.0 stored. Nothing here calls its endpoint."""
    shutil.copytree(RELEASED, store)
    lines = [line for line in stored.read(stored.files(store)[0]) if hasattr(line, "payload")]
    grid = {axis: sorted({line.traits[axis] for line in lines}) for axis in lines[0].traits}
    return lambda *overrides: replace(
        compose_experiment(["model=invented", "draws=7", *overrides], {"cohorts": {"grid": grid}}),
        base_url=lines[0].payload["endpoint"],
    )


def test_a_reworded_questionnaire_stops_the_run_and_says_how_to_go_on(released, store):
    with pytest.raises(InputError, match=r"(?s)another wording.*instrument=phq8-0\.1\.0.*--store"):
        experiment_on(released(), store).check()
    old = experiment_on(released("instrument=phq8-0.1.0"), store)
    old.check()
    [need] = old.needs()
    assert need.planned - need.missing == read_store(store, released()).draws["total"].count()
    experiment_on(released(), store.parent / "new").check()


def test_an_edited_framing_is_not_taken_for_a_rewording(run, settings):
    clinical = settings().framing["clinical"]
    bare = replace(clinical, system=clinical.system.replace("$questionnaire\n\n", ""))
    for framing in (bare, clinical, replace(clinical, user="Be this: $profile")):
        assert run(framing={"clinical": framing}).added == 2


@pytest.mark.parametrize(
    ("words", "first_id"),
    [
        (["study=paper-design-0.1.0"], "9a1fd3ff5c9db80159575897"),
        (["study=temperature-control-0.1.0"], "06306cf9ee835e2674e12038"),
        (["instrument=phq9-0.1.0"], "a61124d2d3e4763e27e82a27"),
        (["instrument=phq2-0.1.0"], "3323dec9ea45a39e1061b7ac"),
    ],
)
def test_the_shipped_old_wording_gives_the_keys_of_release_0_1_0(words, first_id):
    first, *_ = next(iter(plan(compose_experiment([*words, "model=mock"])).values()))
    assert first.id == first_id
