"""Notices a study that would be bought again only because its questionnaire was reworded."""

from collections.abc import Iterable, Sequence

from cohort_audit.bundled import CONF
from cohort_audit.errors import InputError
from cohort_audit.generation.plan import Request, battery
from cohort_audit.generation.records import RequestLine
from cohort_audit.settings.personas import questionnaire
from cohort_audit.settings.schema import Settings

_OLD_WORDING = "0.1.0"  # The release whose wording is shipped beside today's.


def refuse_rewording(
    requests: Sequence[Request], answered: Iterable[RequestLine], settings: Settings
) -> None:
    """Stop if the store has one of a model's prompts with another text for the questionnaire."""
    wording = questionnaire(battery(settings))
    planned = {(each.framing, each.persona, each.instruments): each for each in requests}
    for line in answered:
        request = planned.get((line.framing, line.persona, line.instruments))
        if request and line.payload["model"] == request.conditions["model"]:
            today, stored = _text(request.messages), _text(line.payload["messages"])
            if wording not in stored and _differs_only_within(today, wording, stored):
                raise InputError(_advice(request, settings))


def _text(messages: list[dict[str, str]]) -> str:
    return "\n".join(message["content"] for message in messages)


def _differs_only_within(today: str, wording: str, stored: str) -> bool:
    before, *after = today.split(wording)
    if not after or len(stored) <= len(before) + len(after[-1]):
        return False
    return stored.startswith(before) and stored.endswith(after[-1])


def _advice(request: Request, settings: Settings) -> str:
    study, instrument = (
        f"{name}-{_OLD_WORDING}" for name in (settings.name, settings.instrument.name)
    )
    shipped = ""
    if (CONF / "study" / f"{study}.yaml").is_file():
        shipped = f"; for a run of release {_OLD_WORDING}, name the study {study}"
    elif (CONF / "instrument" / f"{instrument}.yaml").is_file():
        shipped = f"; for a run of release {_OLD_WORDING}, add instrument={instrument}"
    return (
        f"The store holds draws of {request.model} that were asked with another wording of the "
        "questionnaire, so this run would buy the whole study again. Nothing was sent.\n"
        f"To finish that run, ask with its wording{shipped}.\n"
        "To start afresh with this wording, name a new folder with --store."
    )
