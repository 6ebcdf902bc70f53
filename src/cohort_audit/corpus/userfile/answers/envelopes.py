"""The text of a reply, out of the list of messages in which a provider's API returns it."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from cohort_audit.errors import InputError

_MARKS = {"message", "role", "type", "content", "text", "finish_reason", "finishReason"}
_HOLDERS = ("message", "content", "parts", "text", "refusal")
_REASONING = ("thinking", "redacted_thinking", "reasoning")


def unpacked(replies: pl.Series) -> pl.Series:
    """Unpack OpenAI's `choices` and `output`, Anthropic's `content`, Gemini's `candidates`, or a
    chat's `messages`. Any other reply is left as it is."""
    packed = replies.filter(replies.str.starts_with("[{")).unique()
    return replies.replace(packed, list(map(_text_of, packed))) if len(packed) else replies


def _text_of(packed: str) -> str:
    try:
        messages = json.loads(packed)
        if not _MARKS & messages[0].keys():
            return packed
        text = "\n".join(_said(messages))
    except (ValueError, RecursionError):
        return packed
    if sum(isinstance(each, dict) and "index" in each for each in messages) > 1:
        raise InputError("A row holds several choices of reply. Save each in a row of its own.")
    return text


def _said(part: Any) -> Iterator[str]:
    """What the model said, apart from its reasoning."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, list):
        for each in part:
            yield from _said(each)
    elif (
        isinstance(part, dict)
        and part.get("role", "assistant") in ("assistant", "model")
        and part.get("type") not in _REASONING
        and not part.get("thought")
    ):
        yield from _said([part.get(key) for key in _HOLDERS])
