"""A model's chat template, made to give the same text on every day."""

import json
import re
from datetime import date

from cohort_audit.errors import InputError
from cohort_audit.settings.models import LocalWeights

# The clock that transformers lends to templates. It cannot be replaced through an argument.
_CLOCK = re.compile(r"""strftime_now\s*\(\s*(?P<quote>["'])(?P<pattern>.*?)(?P=quote)\s*\)""")


def template_arguments(template: str, weights: LocalWeights) -> dict[str, str | bool]:
    """The arguments of `apply_chat_template` that fix the date and switch thinking off."""
    arguments: dict[str, str | bool] = {"chat_template": _on_date(template, weights.date)}
    if weights.thinking is not None:  # Templates know the switch by either name.
        arguments |= {"enable_thinking": weights.thinking, "thinking": weights.thinking}
    return arguments


def _on_date(template: str, day: date | None) -> str:
    if day is not None:
        template = _CLOCK.sub(lambda call: json.dumps(day.strftime(call["pattern"])), template)
    if re.search(r"strftime_now\s*\(", template):
        remedy = (
            "Serve the model and use --base-url."
            if day
            else "Set the model's local.date, for example to 2026-01-01."
        )
        raise InputError(
            f"This model's chat template reads the clock, so its prompt would vary. {remedy}"
        )
    return template
