"""Labels for stored requests, under which unlike requests are never pooled."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cohort_audit.corpus.corpus import ALL, GREEDY, MAIN

_SAMPLING = ("temperature", "top_p")

# A request's settings apart from its messages, as sorted (name, text) pairs.
Variant = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class ServedRequest:
    """A request as one host answered it, under the names that it was given."""

    model: str
    framing: str
    persona: str
    template: str | None
    prompt: str
    variant: Variant


def variant(payload: dict[str, Any]) -> Variant:
    return tuple(
        (name, _text(value))
        for name, value in sorted((payload | payload.get("local", {})).items())
        if name not in ("messages", "local") and value is not None
    )


def series(payload: dict[str, Any]) -> str:
    """Identify the requests that differ from this one only in their prompt."""
    return str(variant(payload))


def family(payload: dict[str, Any]) -> str:
    """Identify those that differ only in their prompt, temperature and top_p."""
    return str(_apart_from_sampling(variant(payload)))


def arms_and_models(requests: Sequence[ServedRequest]) -> list[tuple[str, str]]:
    """Give each request its arm, and a model label that states whatever sets its requests apart."""
    variants: dict[str, set[Variant]] = defaultdict(set)
    for request in requests:
        variants[request.model].add(request.variant)
    labels = {}
    for model, own in variants.items():
        partners = _greedy_pairs(own)
        audited = [dict(each) for each in own - partners.keys()]
        names = sorted({name for each in audited for name in each})
        differing = [name for name in names if len({each.get(name) for each in audited}) > 1]
        for each in own:
            settings = dict(partners.get(each, each))
            details = ", ".join(f"{name} {settings.get(name, 'default')}" for name in differing)
            label = f"{model} ({details})" if details else _unreserved(model)
            labels[model, each] = (GREEDY if each in partners else MAIN, label)
    return [labels[request.model, request.variant] for request in requests]


def framings(requests: Sequence[ServedRequest]) -> list[str]:
    """Number the wordings of a framing whose template, or whose words for a persona, changed."""
    templates: dict[str, set[str]] = defaultdict(set)
    for request in requests:
        templates[request.framing] |= {request.template} if request.template else set()
    # A request that records no template has that of any request with its prompt, else the only one.
    by_prompt = {request.prompt: request.template for request in requests if request.template}
    prompts: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    groups = []
    for request in requests:
        known = templates[request.framing]
        template = by_prompt.get(request.prompt) or (min(known) if len(known) == 1 else "")
        groups.append((request.framing, template, request.persona))
        prompts[groups[-1]].add(request.prompt)
    wordings = [
        (group[1], sorted(prompts[group]).index(request.prompt))
        for group, request in zip(groups, requests, strict=True)
    ]
    found: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for request, wording in zip(requests, wordings, strict=True):
        found[request.framing].add(wording)
    return [
        f"{request.framing} (wording {sorted(found[request.framing]).index(wording) + 1})"
        if len(found[request.framing]) > 1
        else _unreserved(request.framing)
        for request, wording in zip(requests, wordings, strict=True)
    ]


def _greedy_pairs(variants: set[Variant]) -> dict[Variant, Variant]:
    """Pair a temperature-0 variant with the sampled one that is nearest to default sampling."""
    families: dict[Variant, list[Variant]] = defaultdict(list)
    for each in sorted(variants):
        families[_apart_from_sampling(each)].append(each)
    partners = {}
    for family in families.values():
        greedy = [each for each in family if dict(each).get("temperature") == "0"]
        sampled = [each for each in family if each not in greedy]
        if greedy and sampled:
            partners[greedy[0]] = min(sampled, key=_distance_from_default)
    return partners


def _apart_from_sampling(each: Variant) -> Variant:
    return tuple(pair for pair in each if pair[0] not in _SAMPLING)


def _distance_from_default(each: Variant) -> tuple[float, int]:
    return sum(abs(float(dict(each).get(name, 1)) - 1) for name in _SAMPLING), len(each)


def _text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return text.removesuffix(".0") if isinstance(value, float) else text


def _unreserved(label: str) -> str:
    return f"'{label}'" if label == ALL else label
