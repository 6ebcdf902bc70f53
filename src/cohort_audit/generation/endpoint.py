"""Where hosted calls go, and which key may go with them."""

import os
from dataclasses import replace
from urllib.parse import urlsplit

from cohort_audit.errors import InputError
from cohort_audit.study.models import Model, Price, Provider
from cohort_audit.study.settings import Settings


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
