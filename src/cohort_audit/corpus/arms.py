"""Labels for stored cells, under which unlike requests are never pooled."""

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
class Asked:
    """A cell as one host answered it, under the names that it was given."""

    model: str
    framing: str
    persona: str
    template: str | None
    prompt: str
    variant: Variant


def variant(request: dict[str, Any], host: str | None) -> Variant:
    settings = request | request.get("local", {}) | {"host": host}
    return tuple(
        (name, _text(value))
        for name, value in sorted(settings.items())
        if name not in ("messages", "local") and value is not None
    )


def arms_and_models(cells: Sequence[Asked]) -> list[tuple[str, str]]:
    """Give each cell its arm, and a model label that states whatever sets its requests apart."""
    variants: dict[str, set[Variant]] = defaultdict(set)
    for cell in cells:
        variants[cell.model].add(cell.variant)
    labels = {}
    for model, own in variants.items():
        controls = _controls(own)
        audited = [dict(each) for each in own - controls.keys()]
        names = sorted({name for each in audited for name in each})
        differing = [name for name in names if len({each.get(name) for each in audited}) > 1]
        for each in own:
            settings = dict(controls.get(each, each))
            details = ", ".join(f"{name} {settings.get(name, 'default')}" for name in differing)
            label = f"{model} ({details})" if details else _unreserved(model)
            labels[model, each] = (GREEDY if each in controls else MAIN, label)
    return [labels[cell.model, cell.variant] for cell in cells]


def framings(cells: Sequence[Asked]) -> list[str]:
    """Number the wordings of a framing whose template, or whose words for a persona, changed."""
    templates: dict[str, set[str]] = defaultdict(set)
    for cell in cells:
        templates[cell.framing] |= {cell.template} if cell.template else set()
    # A cell that records no template has that of any cell with its prompt, else the only one.
    by_prompt = {cell.prompt: cell.template for cell in cells if cell.template}
    prompts: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    groups = []
    for cell in cells:
        known = templates[cell.framing]
        template = by_prompt.get(cell.prompt) or (min(known) if len(known) == 1 else "")
        groups.append((cell.framing, template, cell.persona))
        prompts[groups[-1]].add(cell.prompt)
    wordings = [
        (group[1], sorted(prompts[group]).index(cell.prompt))
        for group, cell in zip(groups, cells, strict=True)
    ]
    found: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for cell, wording in zip(cells, wordings, strict=True):
        found[cell.framing].add(wording)
    return [
        f"{cell.framing} (wording {sorted(found[cell.framing]).index(wording) + 1})"
        if len(found[cell.framing]) > 1
        else _unreserved(cell.framing)
        for cell, wording in zip(cells, wordings, strict=True)
    ]


def _controls(variants: set[Variant]) -> dict[Variant, Variant]:
    """Pair a temperature-0 variant with the sampled one that is nearest to default sampling."""
    families: dict[Variant, list[Variant]] = defaultdict(list)
    for each in sorted(variants):
        families[tuple(pair for pair in each if pair[0] not in _SAMPLING)].append(each)
    controls = {}
    for family in families.values():
        greedy = [each for each in family if dict(each).get("temperature") == "0"]
        sampled = [each for each in family if each not in greedy]
        if greedy and sampled:
            controls[greedy[0]] = min(sampled, key=_distance_from_default)
    return controls


def _distance_from_default(each: Variant) -> tuple[float, int]:
    return sum(abs(float(dict(each).get(name, 1)) - 1) for name in _SAMPLING), len(each)


def _text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return text.removesuffix(".0") if isinstance(value, float) else text


def _unreserved(label: str) -> str:
    return f"'{label}'" if label == ALL else label
