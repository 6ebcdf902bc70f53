"""What calls cost, or are likely to."""

from collections.abc import Sequence
from statistics import fmean

from cohort_audit.generation.plan import Request
from cohort_audit.generation.responses import Response, amount, reported_cost
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.models import Price

_CHARACTERS_A_TOKEN = 4
_TOKENS_AN_ITEM = 4  # A code, a comma, and a share of the key and the spacing.


def cost_of(response: Response, request: Request, price: Price | None) -> float | None:
    """The provider's figure; else the price of its token counts; else that of the text's length."""
    reported = reported_cost(response.usage)
    if reported is not None or price is None or (response.reply is None and not response.usage):
        return reported
    sent = amount(response.usage, "prompt_tokens") or _prompt_tokens(request)
    # Gemini counts thinking tokens in the total alone.
    received = max(
        amount(response.usage, "completion_tokens") or 0,
        (amount(response.usage, "total_tokens") or 0) - sent,
    )
    return price.of(sent, received or len(response.reply or "") / _CHARACTERS_A_TOKEN)


def expected_cost(
    requests: Sequence[Request], battery: Sequence[Instrument], price: Price
) -> float:
    """The cost of one call whose reply is the bare answer, with no reasoning."""
    items = sum(len(instrument.items) for instrument in battery)
    return price.of(fmean(map(_prompt_tokens, requests)), items * _TOKENS_AN_ITEM)


def _prompt_tokens(request: Request) -> float:
    return sum(len(message["content"]) for message in request.messages) / _CHARACTERS_A_TOKEN
