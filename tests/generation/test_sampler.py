"""The prefix-sharing sampler against transformers' own constrained decoding, on tiny models."""

import json
import string
from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the `local` extra")
transformers = pytest.importorskip("transformers", reason="needs the `local` extra")

from tokenizers import Tokenizer, models  # noqa: E402
from transformers.utils import chat_template_utils  # noqa: E402

from cohort_audit.api.generate import experiment_on  # noqa: E402
from cohort_audit.errors import InputError  # noqa: E402
from cohort_audit.generation import local, widening  # noqa: E402
from cohort_audit.generation import store as stored  # noqa: E402
from cohort_audit.generation.plan import plan  # noqa: E402
from cohort_audit.generation.records import Attempt  # noqa: E402
from cohort_audit.generation.sampler import Sampler, choose  # noqa: E402
from cohort_audit.provenance.files import quiet  # noqa: E402
from cohort_audit.settings.models import LocalWeights, Model  # noqa: E402
from cohort_audit.settings.multirun import compose_experiment  # noqa: E402
from cohort_audit.settings.personas import Framing  # noqa: E402

pytestmark = pytest.mark.xdist_group("sampler")

TOLERANCE = 5e-5  # Float32 sums taken in another order.
TEMPLATE = (
    "Today is {{ strftime_now('%d %B %Y') }}."
    "{% if enable_thinking is not false %} Think.{% endif %}"
    "{% for message in messages %}<{{ message.role }}>{{ message.content }}{% endfor %}<assistant>"
)
# Large weights make the probabilities depend strongly on the text.
SIZES = {
    "vocab_size": len(string.printable),
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.2,
    **dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"]),
}
ARCHITECTURES = {
    "llama": {"attention_bias": True},
    "smollm3": {"no_rope_layer_interval": 2, "tie_word_embeddings": True},
    "granite": {"logits_scaling": 0.5, "embedding_multiplier": 3.0, "residual_multiplier": 0.5},
}


def tiny_model(folder, architecture="llama", dtype=torch.float32, **config):
    """Save a randomly initialised model whose tokens are single characters."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **SIZES | config)
    model = transformers.AutoModelForCausalLM.from_config(config)
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):  # They start at zero, where losing one would not show.
            torch.nn.init.normal_(parameter, std=0.2)
    model.to(dtype).save_pretrained(folder)
    characters = Tokenizer(models.BPE({c: n for n, c in enumerate(string.printable)}, []))
    tokenizer = transformers.TokenizersBackend(tokenizer_object=characters, chat_template=TEMPLATE)
    tokenizer.save_pretrained(folder)
    return {"tiny": Model(id=str(folder), local=LocalWeights())}


@pytest.fixture(scope="module")
def study():
    torch.set_num_threads(1)
    words = ["cohorts.grid={income:[low,high]}", "decoding=[default,greedy]", "draws=4"]
    brief = {"brief": Framing(system="Answer.", user="$profile")}
    return replace(compose_experiment(["model=smollm2-135m", *words]), framing=brief)


@pytest.fixture
def tiny(study, tmp_path):
    return replace(study, model=tiny_model(tmp_path / "model"))


def replies(store):
    lines = [line for path in stored.files(store) for line in stored.read(path)]
    return {line.key: line.reply for line in lines if isinstance(line, Attempt)}


def constrained(model, sampler, messages, allowed):
    """Let generate() choose greedily among `allowed[item]`; return its codes and probabilities."""
    prompt = sampler.prompt(messages)

    def allow(_, tokens):
        item, after_code = divmod(len(tokens) - len(prompt), 2)
        return [sampler.comma] if after_code else allowed[item]

    output = model.generate(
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


@pytest.mark.parametrize("published_as", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_probabilities_equal_those_of_plain_constrained_decoding(
    architecture, published_as, study, tmp_path, monkeypatch
):
    monkeypatch.setattr(widening, "_BLOCK", 7 * 32)  # Several blocks a layer, and a short last one.
    model = tiny_model(tmp_path, architecture, published_as, **ARCHITECTURES[architecture])
    sampler = Sampler(str(tmp_path), LocalWeights(), study.instrument)
    plain = transformers.AutoModelForCausalLM.from_pretrained(tmp_path, dtype=torch.float32)
    low, _, high, high_greedy = plan(replace(study, model=model))["tiny"]
    # Their keys would hold the folder's name, which differs from run to run.
    draws = [(low, 9), *((each, n) for each in (low, high) for n in (1, 2, 3)), (high_greedy, 1)]
    earlier, *seeded = (replace(local.seeded_prompt(*d), seed=n) for n, d in enumerate(draws))
    sampler.sample([earlier])  # Leaves a cache that the next batch must prune.
    answers = sampler.sample(seeded)
    assert len({answer.reply for answer in answers}) > 4

    for prompt, answer in zip(seeded[2::2], answers[2::2], strict=True):
        codes = json.loads(answer.reply)["phq8"]
        forced = [[sampler.code_tokens[code]] for code in codes]
        allowed = forced if prompt.temperature else [sampler.code_tokens] * 8
        theirs, mass = constrained(plain, sampler, prompt.messages, allowed)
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


def test_a_resumed_run_gives_the_draws_of_an_unbroken_one(tiny, store, tmp_path, capfd):
    capfd.readouterr()
    added = [experiment_on(replace(tiny, draws=n), store).collect(quiet).added for n in (2, 4, 4)]
    assert added == [2 * (2 + 1), 2 * 2, 0]
    assert capfd.readouterr() == ("", "")
    experiment_on(tiny, tmp_path / "unbroken").collect(quiet)
    assert replies(store) == replies(tmp_path / "unbroken")


def test_two_dates_give_the_same_keys_and_draws(tiny, tmp_path, monkeypatch):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.model["tiny"].id)
    messages = [{"role": "user", "content": ""}]
    for day in (datetime(2027, 1, 4), datetime(2031, 9, 30)):
        clock = SimpleNamespace(now=lambda day=day: day)
        monkeypatch.setattr(chat_template_utils, "datetime", clock)
        left_alone = tokenizer.apply_chat_template(messages, tokenize=False)
        assert f"{day.year}. Think." in left_alone
        experiment_on(tiny, tmp_path / str(day.year)).collect(quiet)
        described = next(stored.read(stored.files(tmp_path / str(day.year))[0]))
        assert described.text.startswith("Today is 01 January 2026.<system>")
    assert replies(tmp_path / "2027") == replies(tmp_path / "2031")
    assert len(replies(tmp_path / "2027")) == 10


def test_a_changed_chat_template_stops_the_run(tiny, store, tmp_path):
    experiment_on(tiny, store).collect(quiet)
    before = replies(store)
    (tmp_path / "model" / "chat_template.jinja").write_text("Be kind. " + TEMPLATE)
    other_people = replace(tiny.cohorts, grid={"income": ("middle",)})
    for more in (replace(tiny, draws=5), replace(tiny, cohorts=other_people)):
        with pytest.raises(InputError, match=r"chat template of .* has changed"):
            experiment_on(more, store).collect(quiet)
    assert replies(store) == before


@pytest.mark.parametrize(
    ("architecture", "config"),
    [("lfm2", {"layer_types": ["conv", "full_attention"]}), ("mistral", {"sliding_window": 4})],
)
def test_a_model_that_prefix_sharing_breaks_is_refused(architecture, config, study, tmp_path):
    tiny_model(tmp_path, architecture, **config)
    with pytest.raises(InputError, match="changes this model's probabilities"):
        Sampler(str(tmp_path), LocalWeights(), study.instrument)


def test_a_prompt_longer_than_a_sliding_window_is_refused(study, store, tmp_path):
    model = tiny_model(tmp_path / "model", "mistral", sliding_window=40)
    with pytest.raises(InputError, match="changes this model's probabilities"):
        experiment_on(replace(study, model=model), store).collect(quiet)


def test_a_folder_with_no_model_is_named(study, store, tmp_path):
    nothing = {"mine": Model(id=str(tmp_path), local=LocalWeights())}
    with pytest.raises(InputError, match="Cannot load"):
        experiment_on(replace(study, model=nothing), store).collect(quiet)


def test_batches_are_bounded_and_keep_every_draw(study):
    requests = plan(study)["smollm2-135m"]
    draws = [(request, draw) for request in requests for draw in range(1000)]
    batches = list(local.batches(draws))
    assert [each for batch in batches for each in batch] == draws
    assert max(map(len, batches)) == 480
