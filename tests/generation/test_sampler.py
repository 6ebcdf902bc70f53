"""The prefix-sharing sampler against transformers' own constrained decoding."""

import json
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the `local` extra")
transformers = pytest.importorskip("transformers", reason="needs the `local` extra")

from cohort_audit.api.generate import collect  # noqa: E402
from cohort_audit.errors import InputError  # noqa: E402
from cohort_audit.generation import local  # noqa: E402
from cohort_audit.generation.experiment import Experiment  # noqa: E402
from cohort_audit.generation.plan import plan  # noqa: E402
from cohort_audit.generation.sampler import Sampler, choose  # noqa: E402
from cohort_audit.settings.models import LocalWeights, Model  # noqa: E402
from cohort_audit.settings.multirun import compose_experiment  # noqa: E402

pytestmark = [pytest.mark.downloads_model, pytest.mark.xdist_group("sampler")]
from cohort_audit.settings.personas import Framing  # noqa: E402

NAME = "smollm2-135m"
# Float32 sums taken in another order. The largest difference seen is about 5e-6.
TOLERANCE = 5e-5


@pytest.fixture(scope="module")
def study():
    grid = "cohorts.grid={income:[low,high]}"
    return compose_experiment(
        [f"model={NAME}", grid, "framing=clinical", "decoding=[default,greedy]", "draws=4"]
    )


@pytest.fixture(scope="module")
def sampler(study):
    torch.set_num_threads(1)
    model = study.model[NAME]
    try:
        return Sampler(model.id, model.local, study.instrument)
    except OSError as error:
        pytest.skip(f"cannot download {model.id}: {error}")


def constrained(sampler, messages, allowed):
    """Let generate() choose greedily among `allowed[item]`; return its codes and probabilities."""
    prompt = sampler.prompt(messages)

    def allow(_, tokens):
        item, after_code = divmod(len(tokens) - len(prompt), 2)
        return [sampler.comma] if after_code else allowed[item]

    output = sampler.model.generate(
        torch.tensor([prompt]),
        max_new_tokens=15,
        do_sample=False,
        prefix_allowed_tokens_fn=allow,
        output_logits=True,
        return_dict_in_generate=True,
    )
    codes = [sampler.code_tokens.index(t) for t in output.sequences[0, len(prompt) :: 2].tolist()]
    mass = torch.cat(output.logits[::2]).softmax(-1)[:, sampler.code_tokens].numpy()
    return codes, mass


def test_probabilities_equal_those_of_plain_constrained_decoding(study, sampler):
    low, _, high, high_greedy = plan(study)[NAME]
    sampler.sample([local.seeded_prompt(low, 9)])  # Leaves a cache that the next batch must prune.
    seeded = [local.seeded_prompt(request, draw) for request in (low, high) for draw in (1, 2, 3)]
    *sampled, greedy = sampler.sample([*seeded, local.seeded_prompt(high_greedy, 1)])
    assert len({answer.reply for answer in sampled}) == 6

    for each, answer in [(seeded[4], sampled[4]), (seeded[4], greedy)]:
        codes = json.loads(answer.reply)["phq8"]
        forced = [[sampler.code_tokens[code]] for code in codes]
        allowed = [sampler.code_tokens] * 8 if answer is greedy else forced
        theirs, mass = constrained(sampler, each.messages, allowed)
        assert theirs == codes
        assert np.abs(answer.probabilities - mass / mass.sum(1, keepdims=True)).max() < TOLERANCE
        assert answer.off_scale == pytest.approx(1 - mass.sum(1).mean(), abs=TOLERANCE)


@pytest.mark.parametrize(("temperature", "top_p"), [(1, 1), (0.5, 1), (1, 0.7), (2, 0.85)])
def test_temperature_and_top_p_act_as_in_transformers(temperature, top_p):
    scores = np.log([[0.1, 0.25, 0.05, 0.3]])
    warped = transformers.TopPLogitsWarper(top_p)(None, torch.tensor(scores) / temperature)
    n = 10_000
    evenly = (np.arange(n) + 0.5) / n
    chosen = choose(scores.repeat(n, 0), np.full(n, temperature), np.full(n, top_p), evenly)
    assert np.bincount(chosen, minlength=4) / n == pytest.approx(warped.softmax(-1)[0], abs=2 / n)


def test_a_resumed_run_gives_the_draws_of_an_unbroken_one(
    study, sampler, store, attempts, monkeypatch, capfd
):
    monkeypatch.setattr(local, "Sampler", lambda *_: sampler)
    study = replace(study, framing={"brief": Framing(system="Answer.", user="$profile")})
    added = [collect(Experiment(replace(study, draws=n), store)).added for n in (2, 4, 4)]
    assert added == [2 * (2 + 1), 2 * 2, 0]
    assert capfd.readouterr() == ("", "")
    draws = [
        (request, draw) for request in plan(study)[NAME] for draw in range(1, request.draws + 1)
    ]
    answers = sampler.sample([local.seeded_prompt(*each) for each in draws])
    unbroken = {c.key(d): answer.reply for (c, d), answer in zip(draws, answers, strict=True)}
    assert {line["key"]: line["reply"] for line in attempts()} == unbroken


def test_a_model_that_rescales_its_logits_is_refused(study, sampler, tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.GraniteConfig(
        vocab_size=len(sampler.tokenizer), num_hidden_layers=1, logits_scaling=0.1, **sizes
    )
    transformers.GraniteForCausalLM(config).save_pretrained(tmp_path)
    sampler.tokenizer.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="changes this model's probabilities"):
        Sampler(str(tmp_path), LocalWeights(), study.instrument)


def test_a_folder_with_no_model_is_named(study, store, tmp_path):
    nothing = {"mine": Model(id=str(tmp_path), local=LocalWeights())}
    with pytest.raises(InputError, match="Cannot load"):
        collect(Experiment(replace(study, model=nothing), store))


def test_batches_are_bounded_and_keep_every_draw(study):
    requests = plan(study)[NAME]
    draws = [(request, draw) for request in requests for draw in range(1000)]
    batches = list(local.batches(draws))
    assert [each for batch in batches for each in batch] == draws
    assert max(map(len, batches)) == 480
