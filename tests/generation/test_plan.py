import sys

import pytest

from cohort_audit.api.generate import generate
from cohort_audit.errors import InputError
from cohort_audit.generation.plan import plan
from cohort_audit.settings.multirun import compose_experiment


def requests(*overrides):
    return [request for own in plan(compose_experiment(overrides)).values() for request in own]


@pytest.mark.parametrize(
    ("study", "draws"),
    [
        ("open-models", 3 * 240 * 31),
        ("paper-design", 28_800),
        ("temperature-control", 2_880),
        ("symptom-control", 1_200),
    ],
)
def test_each_study_plans_its_design(study, draws):
    assert sum(request.draws for request in requests(f"study={study}")) == draws


def test_the_keys_of_the_bundled_generations_hold():
    first = requests("study=open-models")[0]
    assert (first.id, first.key(1)) == ("a8382d9947ecb2dddc6e0741", "bf5ba727d0d9640b070a5def")


def test_configs_and_ids_mix_in_a_list_of_models():
    models = compose_experiment(["model=[glm-4.7,llama3.2,a/b]"]).model
    assert [(name, bool(model.price)) for name, model in models.items()] == [
        ("glm-4.7", True),
        ("llama3.2", False),
        ("a/b", False),
    ]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["draws=100000"], "The limits are"),
        (["decoding=greedy", "temperature=1"], "sets its own temperature"),
        (["framing.clinical.user=Anyone"], "very same prompt"),
        (["framing.clinical.user=$who"], "bad placeholder"),
        (["model.gpt-4o-mini.parameters.n=5"], "Remove 'n'"),
        (["model.gpt-4o-mini.parameters.seed=5"], "all draws the same"),
        (["model.twin.id=openai/gpt-4o-mini"], "very same requests"),
        (["provider=ollama", "host=x"], "has no hosts"),
    ],
)
def test_a_plan_that_would_mislead_is_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        requests("model=gpt-4o-mini", *overrides)


def test_without_torch_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match="Install the `local` extra"):
        generate(model="smollm2-135m", store=tmp_path)
