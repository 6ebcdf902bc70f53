"""What a chat endpoint's response amounts to, judged by its body as well as its status."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from cohort_audit.generation.records import UNUSABLE, Judge, Outcome

T = TypeVar("T")

_NO_CREDIT = {
    "billing_error",
    "credit_balance_exhausted",
    "insufficient_quota",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
}
_REFUSED = {"content_filter", "content_policy_violation", "prohibited_content", "refusal", "safety"}
_CUT_SHORT = {"length", "max_tokens", "max_tokens_exceeded", "model_length"}
_FAILED_MIDWAY = {"abort", "aborted", "error", "insufficient_system_resource"}


@dataclass(frozen=True)
class Response:
    """The facts of one call."""

    outcome: Outcome
    cause: str | None = None  # The parser's reason, or the provider's message.
    reply: str | None = None
    host: str | None = None
    served_model: str | None = None
    fingerprint: str | None = None
    finish_reason: str | None = None
    usage: dict[str, Any] | None = None


def classify(status: int, headers: Mapping[str, str], body: str, judge: Judge) -> Response:
    """Tell an answer from each kind of failure. No body, however malformed, raises."""
    try:
        parsed = msgspec.json.decode(body)
    except (ValueError, RecursionError):
        parsed = None
    if isinstance(parsed, list) and parsed:  # Gemini wraps its errors in an array.
        parsed = parsed[0]
    choice = _find(parsed, dict, "choices", 0)
    error = (_find(parsed, dict) or {}).get("error") or (choice or {}).get("error")
    reply = _text(_find(choice, object, "message", "content"))
    finish = _find(choice, str, "finish_reason")
    ending = (finish or "").partition(":")[0].lower()  # Gemini adds a reason after a colon.
    declined = _find(choice, str, "message", "refusal")

    cause = None
    if status != 200 or error or ending in _FAILED_MIDWAY:
        outcome = _fault(status, error, "Retry-After" in headers)
        cause = _find(error, str, "message") or _find(error, str) or _find(parsed, str, "message")
        reply = None if outcome in UNUSABLE else reply  # No parser may take it for an answer.
    elif parsed is None:
        outcome, cause = Outcome.TRANSPORT, "the body is not JSON"
    elif choice is None:
        outcome, cause = Outcome.ERROR_IN_200, "the body has no choices"
    elif headers.get("X-OpenRouter-Cache-Status") == "HIT":
        outcome = Outcome.CACHED
    elif ending in _REFUSED or declined:
        outcome = Outcome.REFUSAL
    elif ending in _CUT_SHORT:
        outcome = Outcome.CUT
    elif not (reply and reply.strip()):
        outcome = Outcome.EMPTY
    else:
        outcome, cause = judge(reply)
    return Response(
        outcome=outcome,
        cause=cause and cause[:300],
        reply=reply,
        host=_host(parsed),
        served_model=_find(parsed, str, "model"),
        fingerprint=_find(parsed, str, "system_fingerprint"),
        finish_reason=finish,
        usage=_find(parsed, dict, "usage"),
    )


def reported_cost(usage: dict[str, Any] | None) -> float | None:
    """OpenRouter's charge, plus the host's own when the user brought their own key."""
    cost = amount(usage, "cost")
    if cost is not None and (cost == 0 or _find(usage, bool, "is_byok")):
        cost += amount(usage, "cost_details", "upstream_inference_cost") or 0
    return cost


def amount(usage: dict[str, Any] | None, *path: str) -> float | None:
    """A count or a cost from `usage`, if it holds a credible one."""
    value = _find(usage, object, *path)
    return float(value) if isinstance(value, int | float) and 0 <= value < 1e12 else None


def _fault(status: int, error: object, retry_after: bool) -> Outcome:
    paths = [("code",), ("type",), ("metadata", "error_type"), ("metadata", "provider_code")]
    labels = {_find(error, str, *path) for path in paths}
    message = (_find(error, str, "message") or "").lower()
    code = _find(error, int, "code") if status == 200 else status
    in_flight = _find(error, str, "metadata", "limit_source") == "openrouter_in_flight_budget"
    if code == 402 and retry_after and in_flight:
        return Outcome.THROTTLED
    if code == 402 or labels & _NO_CREDIT or "credit balance is too low" in message:
        return Outcome.NO_CREDIT
    if labels & _REFUSED or _is_flagged(error, code):
        return Outcome.REFUSAL
    if "max_tokens_exceeded" in labels:
        return Outcome.CUT
    if code in (401, 403):
        return Outcome.BAD_KEY
    if code in (429, 529) or status == 503:
        return Outcome.THROTTLED
    if status == 200:
        return Outcome.ERROR_IN_200
    return Outcome.SERVER_ERROR if status >= 500 or status in (408, 409) else Outcome.REJECTED


def _is_flagged(error: object, code: int | None) -> bool:
    """Whether moderation or a guardrail stopped this one prompt."""
    # Only OpenAI's own code counts. OpenRouter's `error_type` of that name is a malformed message.
    codes = (_find(error, str, "code"), _find(error, str, "metadata", "provider_code"))
    evidence = (_find(error, list, "metadata", name) for name in ("reasons", "patterns"))
    return "invalid_prompt" in codes or (code == 403 and any(evidence))


def _host(parsed: object) -> str | None:
    offered = _find(parsed, list, "openrouter_metadata", "endpoints", "available") or []
    chosen = next((each for each in offered if _find(each, bool, "selected")), parsed)
    return _find(chosen, str, "provider")


def _text(content: object) -> str | None:
    if isinstance(content, list):  # Typed parts, of which thoughts are not the reply.
        texts = [part for part in content if _find(part, str, "type") == "text"]
        return "".join(_find(part, str, "text") or "" for part in texts)
    return _find(content, str)


def _find(tree: Any, kind: type[T], *path: str | int) -> T | None:
    """The value at `path`, if it is there and of that kind."""
    try:
        for step in path:
            tree = tree[step]
    except (KeyError, IndexError, TypeError):
        return None
    return tree if isinstance(tree, kind) else None
