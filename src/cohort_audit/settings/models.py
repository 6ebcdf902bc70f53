"""Which model answers, who serves it, and how it decodes."""

import datetime
import re
from typing import Literal

from pydantic import Field, JsonValue

from cohort_audit.settings.record import record


@record
class LocalWeights:
    """An open model that runs on this machine, and what its chat template is told."""

    revision: str = "main"
    dtype: Literal["float32", "bfloat16"] = "float32"
    # Null tells the template nothing.
    date: datetime.date | None = datetime.date(2026, 1, 1)  # It stands in for today's date.
    thinking: Literal[False] | None = False  # The reply's first tokens are forced, so none can.


@record
class Price:
    """Dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


@record
class Model:
    """A chat model."""

    id: str = Field(min_length=1)
    aliases: dict[str, str] = Field(default_factory=dict)  # Provider -> its own id for the model.
    local: LocalWeights | None = None
    price: Price | None = None
    host: str | None = None  # On a router, the host to use in place of the first that answers.
    parameters: dict[str, JsonValue] = Field(default_factory=dict)  # Sent as they are.
    reasoning_tokens: int = Field(default=0, ge=0)  # In a typical call, for the cost's estimate.
    applies_sampling: bool | None = None  # Whether temperature works. Null judges by the id.
    max_unusable: float = Field(default=0.5, gt=0, le=1)  # Above this share of draws, a run stops.
    retired: dict[str, datetime.date] = Field(default_factory=dict)  # Provider -> the last day.


@record
class Provider:
    """An OpenAI-compatible chat endpoint. The defaults describe a user's own URL."""

    name: str = "custom"
    base_url: str | None = None
    key_env: str | None = None  # The environment variable that holds the key.
    key_origin: str | None = None  # The only scheme and host that the key may be sent to.
    key_header: str | None = None  # Where the key goes, if not as a Bearer token.
    token_limit: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    max_temperature: float | None = None  # Above it, the provider silently uses this.
    ignores: tuple[str, ...] = ()  # Parameters that the provider accepts and does not apply.
    ignores_while_thinking: tuple[str, ...] = ()  # The same, unless thinking is switched off.
    headers: dict[str, str] = Field(default_factory=dict)
    reports_cost: bool = False
    routes: bool = False  # It picks among hosts, and takes OpenRouter's `provider` rules.

    def __post_init__(self) -> None:
        # Settings are written to receipts, so they may hold no secret.
        if secret := [h for h in self.headers if re.search("(?i)key|auth|token|secret", h)]:
            raise ValueError(
                f"the header {secret[0]} would put a secret in the receipts; name its variable "
                f"with provider.key_env, and set provider.key_header={secret[0]}"
            )


@record
class Decoding:
    """Sampling parameters. What is left unset is not sent."""

    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
