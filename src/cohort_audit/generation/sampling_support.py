"""Which hosted models apply `temperature` and `top_p`, as their makers' migration guides say."""

import re
from typing import Any

from cohort_audit.errors import InputError
from cohort_audit.settings.models import Model

# As in claude-sonnet-4-5-20250929, anthropic/claude-4.7-opus and gemini-3.6-flash.
_VERSION = re.compile(r"(claude|gemini)-(?:[a-z]+-)?([0-9])(?![0-9])(?:[.-]([0-9])(?![0-9]))?")
_IGNORED_FROM = {"claude": (4, 7), "gemini": (3, 6)}


def ignores_sampling(model_id: str) -> bool:
    """Whether the model is known to accept the sampling parameters and not apply them."""
    family, version = _version(model_id)
    if family is None:
        return False
    return version >= _IGNORED_FROM[family] or "gemini-3.5-flash-lite" in model_id.lower()


def require_applied(payload: dict[str, Any], model: Model) -> None:
    """Refuse sampling parameters that would only mislabel the draws, or fail every call."""
    sent = [name for name in ("temperature", "top_p", "top_k") if name in payload]
    applies = model.applies_sampling
    if sent and not (not ignores_sampling(payload["model"]) if applies is None else applies):
        raise InputError(
            f"{payload['model']} silently ignores '{sent[0]}', so its draws would be mislabelled. "
            "Remove the setting (and decoding=greedy), or choose another model. If this model "
            "does apply it, give the model `applies_sampling: true` in a --config file."
        )
    if _takes_only_one(payload) and payload["top_p"] != 1:
        raise InputError(f"{payload['model']} rejects temperature with top_p. Set only one.")


def as_sent(payload: dict[str, Any]) -> dict[str, Any]:
    """The body of a call. A top_p of 1 cuts nothing, so it stays home where it is unwelcome."""
    unsent = ("endpoint", "top_p") if _takes_only_one(payload) else ("endpoint",)
    return {name: value for name, value in payload.items() if name not in unsent}


def _takes_only_one(payload: dict[str, Any]) -> bool:
    family, version = _version(payload["model"])
    both = "temperature" in payload and "top_p" in payload
    return both and family == "claude" and (4, 1) <= version <= (4, 6)


def _version(model_id: str) -> tuple[str | None, tuple[int, int]]:
    found = _VERSION.search(model_id.lower())
    return (found[1], (int(found[2]), int(found[3] or 0))) if found else (None, (0, 0))
