"""Where hosted calls go, which key may go with them, and what the provider will honour."""

import os
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from cohort_audit.errors import InputError
from cohort_audit.settings.models import Model, Price, Provider
from cohort_audit.settings.schema import Settings


class ModelRejectedError(InputError):
    """The provider turned one model's requests down. Other models may still be served."""


def runs_locally(model: Model, settings: Settings) -> bool:
    """Open weights run here, unless the user has named somewhere to send them."""
    return model.local is not None and not (settings.provider or settings.base_url)


def endpoint(settings: Settings) -> Provider:
    """The provider in force, with its URL checked and no key that belongs to another host."""
    provider = settings.provider or (Provider() if settings.base_url else settings.default_provider)
    url = (settings.base_url or provider.base_url or "").rstrip("/")
    url = url.removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    # The URL is stored and shown, so it may hold no secret, and the message does not repeat it.
    if not sound or any(mark in url for mark in "@?#\\ "):
        raise InputError(
            "The base URL must look like http://127.0.0.1:8000/v1, with no password or query. "
            "To send a key, name its environment variable with provider.key_env=NAME."
        )
    at_home = provider.key_origin in (None, f"{parts.scheme}://{parts.netloc}")
    return replace(provider, base_url=url, key_env=provider.key_env if at_home else None)


def api_key(provider: Provider) -> str | None:
    """Read the provider's key from the environment."""
    if provider.key_env is None:
        return None
    key = os.environ.get(provider.key_env, "").strip()
    if not key:
        raise InputError(
            f"{provider.base_url} needs a key. Set the environment variable {provider.key_env}, "
            "or choose another endpoint with provider=NAME or --base-url."
        )
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{provider.key_env} holds characters that no key has. Set it again.")
    return key


def price_of(model: str, settings: Settings) -> Price | None:
    return settings.price or settings.model[model].price


def require_honoured(payload: dict[str, Any], provider: Provider) -> None:
    """Refuse a setting that the provider would accept and not apply, as it would mislabel a run."""
    if ignored := [name for name in provider.ignores if name in payload]:
        raise InputError(
            f"{provider.name} would silently ignore '{ignored[0]}'. Remove it from the study "
            "(json_mode=false removes response_format)."
        )
    ignored = [name for name in provider.ignores_while_thinking if name in payload]
    if ignored and payload.get("thinking") != {"type": "disabled"}:
        raise InputError(
            f"{provider.name} silently ignores '{ignored[0]}' while its models think. "
            "Add parameters.thinking.type=disabled."
        )
    if provider.max_temperature and payload.get("temperature", 0) > provider.max_temperature:
        raise InputError(
            f"{provider.name} silently caps the temperature at {provider.max_temperature:g}. "
            "Ask for no more than that."
        )
