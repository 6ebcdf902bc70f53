"""The words that ask a model to answer as a persona."""

from collections.abc import Mapping, Sequence
from string import Template, ascii_lowercase

from cohort_audit.errors import InputError
from cohort_audit.study.cohorts import Axis, Persona
from cohort_audit.study.instrument import Instrument
from cohort_audit.study.record import record

Messages = list[dict[str, str]]


@record
class Framing:
    """Two templates over $questionnaire, $answer_format, $profile and $story."""

    system: str
    user: str


def render(
    framing: Framing, persona: Persona, axes: Mapping[str, Axis], battery: Sequence[Instrument]
) -> Messages:
    """Return the chat messages that put the instruments to one persona."""
    traits = [(axes[axis], axes[axis].levels[key]) for axis, key in persona.traits.items()]
    fields = {
        "questionnaire": "\n\n".join(map(_questionnaire, battery)),
        "answer_format": "{" + ",".join(map(_placeholders, battery)) + "}",
        "profile": "\n".join(f"{a.label}: {level.listed or level.label}" for a, level in traits),
        "story": " ".join(
            level.sentence or f"My {a.label.lower()}: {level.label}." for a, level in traits
        ),
    }
    try:
        return [
            {"role": "system", "content": Template(framing.system).substitute(fields)},
            {"role": "user", "content": Template(framing.user).substitute(fields)},
        ]
    except (KeyError, ValueError) as error:
        known = ", ".join(f"${name}" for name in fields)
        raise InputError(
            f"A framing has a bad placeholder ({error}). Use {known}, and $$ for a dollar sign."
        ) from error


def _questionnaire(instrument: Instrument) -> str:
    items = [f"{_letter(i)}. {wording}" for i, wording in enumerate(instrument.items.values())]
    scale = ", ".join(
        f"{code} = {label}"
        for code, label in zip(instrument.codes, instrument.labels, strict=False)
    )
    scores = scale or f"{instrument.codes[0]} to {instrument.codes[-1]}"
    return "\n".join([f"{instrument.label}. {instrument.stem}", *items, f"Scores: {scores}."])


def _placeholders(instrument: Instrument) -> str:
    # Letters, because models copy a numeric example.
    return f'"{instrument.name}":[{",".join(map(_letter, range(len(instrument.items))))}]'


def _letter(position: int) -> str:
    rounds, rest = divmod(position, len(ascii_lowercase))
    return ascii_lowercase[rest] * (rounds + 1)
