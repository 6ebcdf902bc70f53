"""The cells that a study asks for, each identified by all that changes its answers."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import product
from typing import Any

from cohort_audit.study.cohorts import personas
from cohort_audit.study.models import Decoding, Model
from cohort_audit.study.prompts import render
from cohort_audit.study.settings import Settings


@dataclass(frozen=True)
class Cell:
    """One request, to be answered many times. The names only label it."""

    model: str
    framing: str
    persona: str
    traits: dict[str, str]
    request: dict[str, Any]

    @cached_property
    def id(self) -> str:
        return _digest(self.request)

    def key(self, draw: int) -> str:
        """Identify one draw of this cell. Draws count from 1."""
        return _digest([self.id, draw])


def plan(settings: Settings) -> list[Cell]:
    """List the study's cells, with those that share a prompt next to each other."""
    cells = []
    for (name, model), (framing_name, framing), persona in product(
        settings.model.items(), settings.framing.items(), personas(settings.cohorts, settings.axis)
    ):
        messages = render(framing, persona, settings.axis, [settings.instrument])
        for decoding in settings.decoding.values():
            request = _request(model, decoding) | {"messages": messages}
            cells.append(Cell(name, framing_name, persona.id, persona.traits, request))
    return cells


def _request(model: Model, decoding: Decoding) -> dict[str, Any]:
    parameters = {name: value for name, value in asdict(decoding).items() if value is not None}
    return {"model": model.id, "local": model.local and asdict(model.local), **parameters}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
