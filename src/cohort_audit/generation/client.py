"""One call to an OpenAI-compatible chat endpoint, bounded in time and size."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
import requests
import urllib3
from requests.adapters import HTTPAdapter

from cohort_audit.generation.endpoint import api_key
from cohort_audit.generation.records import Judge, Outcome
from cohort_audit.generation.responses import Response, classify
from cohort_audit.settings.models import Provider

MAX_RESPONSE_BYTES = 4_000_000

_CONNECT_SECONDS = 15
# Shorter keys are placeholders such as "none", which could well occur in a reply.
_SHORTEST_SECRET = 8
_CHECK_THE_URL = "Check the URL and the server."
_REMEDIES: dict[type, str] = {
    requests.exceptions.SSLError: "The secure connection failed. If your organisation signs its "
    "own certificates, set REQUESTS_CA_BUNDLE to the file that holds them. If the server does not "
    "use TLS, begin its URL with http://.",
    requests.exceptions.ProxyError: "The proxy failed. Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.",
}


@dataclass(frozen=True)
class Exchange:
    """A response and how it arrived."""

    response: Response
    status: int | None = None
    body: str | None = None
    retry_after: float | None = None
    remedy: str | None = None  # What to try, if no connection could be made.


class Client:
    """Sends requests from any thread over a pool of kept connections."""

    def __init__(self, provider: Provider, judge: Judge, timeout: float, connections: int) -> None:
        self._judge = judge
        self._timeout = timeout
        key = api_key(provider)
        self._echo = _spellings(key) if key and len(key) >= _SHORTEST_SECRET else None
        url = f"{provider.base_url}/chat/completions"
        headers = {**requests.utils.default_headers(), **provider.headers}
        if key and provider.key_header:
            headers[provider.key_header] = key
        elif key:
            headers["Authorization"] = f"Bearer {key}"
        self._template = requests.Request("POST", url, headers, json={}).prepare()
        # An adapter, unlike a session, follows no redirect, reads no .netrc and keeps no cookie,
        # so the key reaches this URL alone and one draw tells the server nothing of another.
        self._adapter = HTTPAdapter(pool_connections=1, pool_maxsize=connections)
        with requests.Session() as session:
            self._options: Any = session.merge_environment_settings(url, {}, True, None, None)

    def close(self) -> None:
        self._adapter.close()

    def call(self, payload: dict[str, Any]) -> Exchange:
        request = self._template.copy()
        request.prepare_body(msgspec.json.encode(payload), None)
        deadline = time.monotonic() + self._timeout
        timeout = (min(_CONNECT_SECONDS, self._timeout), self._timeout)
        try:
            with self._adapter.send(request, timeout=timeout, **self._options) as http:
                body = self._redact(_read(http.raw, deadline).decode(errors="replace"))
        except (OSError, urllib3.exceptions.HTTPError) as error:
            # Requests wraps a failure to connect, and no later one, in MaxRetryError.
            inner = error.args[0] if error.args else None
            unreachable = isinstance(inner, urllib3.exceptions.MaxRetryError)
            cause = self._redact(str(getattr(inner, "reason", error)))
            remedy = _REMEDIES.get(type(error), _CHECK_THE_URL) if unreachable else None
            return Exchange(Response(Outcome.TRANSPORT, cause), remedy=remedy)
        response = classify(http.status_code, http.headers, body, self._judge)
        return Exchange(response, http.status_code, body, _seconds(http.headers.get("Retry-After")))

    def _redact(self, text: str) -> str:
        return self._echo.sub("[key]", text) if self._echo else text


def _spellings(key: str) -> re.Pattern[str]:
    """The key with any of its characters escaped as in a URL or in JSON, which may be nested."""

    def spellings(character: str) -> str:
        plain = (r"\\{0,7}" if character in '/"\\' else "") + re.escape(character)
        return rf"(?:{plain}|(?:\\{{1,4}}u00|%)(?i:{ord(character):02x}))"

    return re.compile("".join(map(spellings, key)))


def _read(raw: urllib3.BaseHTTPResponse, deadline: float) -> bytearray:
    """Read a body against the clock, since keep-alive bytes reset the socket's own timeout."""
    body = bytearray()
    while chunk := raw.read1(1 << 16, decode_content=True):
        body += chunk
        if len(body) > MAX_RESPONSE_BYTES:
            raise ConnectionError(f"the response is over {MAX_RESPONSE_BYTES:,} bytes")
        if time.monotonic() > deadline and not raw.closed:
            raise TimeoutError("the response took longer than `timeout`")
    return body


def _seconds(retry_after: str | None) -> float | None:
    if retry_after is None:
        return None
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return urllib3.Retry().parse_retry_after(retry_after)
    return None
