"""Fills one model's missing draws from a hosted endpoint, on threads."""

import itertools
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from cohort_audit.errors import InputError
from cohort_audit.generation.client import Client, Exchange
from cohort_audit.generation.costs import cost_of, expected_cost
from cohort_audit.generation.endpoint import endpoint, price_of
from cohort_audit.generation.inventory import Inventory
from cohort_audit.generation.meter import Meter
from cohort_audit.generation.pacing import Pacer
from cohort_audit.generation.plan import Request, battery, route
from cohort_audit.generation.records import FORMAT, REPLIED, UNUSABLE, HostedAttempt, Outcome
from cohort_audit.generation.responses import Judge
from cohort_audit.generation.store import Writer, claim
from cohort_audit.settings.schema import Settings

_REFRESH_SECONDS = 0.25
_HOPELESS = 100  # Unusable replies, with no answer among them, that end a run.
_FATAL = {
    Outcome.NO_CREDIT: "Add credit or raise the account's limit, then rerun.",
    Outcome.BAD_KEY: "Check the key and what it may use. A custom URL is sent one only if you add "
    "provider.key_env=VARIABLE (and, with a named provider, provider.key_origin=null).",
    Outcome.REJECTED: "Check the model's id, the URL and the parameters.",
}


def ask_hosted(
    requests: Sequence[Request],
    settings: Settings,
    inventory: Inventory,
    meter: Meter,
    judge: Judge,
) -> str | None:
    """Ask for each missing draw. Return why the work stopped early, if it did."""
    provider = endpoint(settings)
    setup = {"cohort-audit": version("cohort-audit"), "provider": provider.name}
    with (
        closing(Client(provider, judge, settings.timeout, settings.concurrency)) as client,
        Writer(inventory.store, requests[0].model, setup) as writer,
    ):
        return _Collector(requests, settings, inventory, meter, client, writer).run()


class _Collector:
    def __init__(
        self,
        requests: Sequence[Request],
        settings: Settings,
        inventory: Inventory,
        meter: Meter,
        client: Client,
        writer: Writer,
    ) -> None:
        self._settings, self._inventory, self._meter = settings, inventory, meter
        self._client, self._writer = client, writer
        self._model, self._route = requests[0].model, route(requests[0].payload)
        self._provider = endpoint(settings)
        self._price = price_of(self._model, settings)
        expected = expected_cost(requests, battery(settings), self._price) if self._price else 0
        self._pacer = Pacer(settings, meter, expected)
        self._missing = inventory.missing_in_rounds(requests)
        self._lock = threading.Lock()
        self._host: str | None = None
        self._reached = self._tried = self._replied = self._answered = False
        self._unusable = itertools.count(1)
        self._given_up = 0  # Draws lost to faults since the last reply.
        self._error: Exception | None = None

    def run(self) -> str | None:
        # One draw goes first, so that a bad key or model costs one call and not a whole volley.
        if self._provider.routes:
            self._choose_host()
        self._in_threads(1, until=lambda: self._tried)
        self._in_threads(self._settings.concurrency, until=lambda: False)
        return self._pacer.stopped

    def _choose_host(self) -> None:
        with claim(self._inventory.store, [self._route], self._meter.say):
            self._inventory.refresh()
            self._host = self._inventory.hosts.get(self._route)
            self._in_threads(1, until=lambda: self._replied or self._host is not None)
            self._writer.sync()

    def _in_threads(self, count: int, until: Callable[[], bool]) -> None:
        finished = [threading.Event() for _ in range(count)]
        for event in finished:
            threading.Thread(target=self._work, args=(until, count, event), daemon=True).start()
        try:
            self._watch(finished)
        except KeyboardInterrupt:
            self._pacer.stop("Interrupted.")
            self._watch(finished)  # Calls in flight are paid for. A second Ctrl-C gives them up.
            raise
        if self._error:
            raise self._error

    def _watch(self, finished: list[threading.Event]) -> None:
        for event in finished:
            while not event.wait(_REFRESH_SECONDS):
                aside = ""
                if self._pacer.stopped:
                    aside = ". Stopping: waiting for the calls in flight"
                elif pause := self._pacer.pause_left:
                    aside = f". The provider asks for a wait: {pause:.0f} s"
                self._meter.show(self._model, aside)

    def _work(self, until: Callable[[], bool], threads: int, finished: threading.Event) -> None:
        try:
            while not (until() or self._pacer.stopped):
                with self._lock:
                    job = next(self._missing, None)
                if job is None:
                    break
                self._draw(*job, patience=max(2, threads))
                self._tried = True
        except Exception as error:
            self._error = self._error or error
            self._pacer.stop(str(error))
        finally:
            finished.set()

    def _draw(self, request: Request, draw: int, patience: int) -> None:
        """Send the same request until it is answered, or its attempts or retries are used up."""
        unusable = faults = 0
        while unusable < self._settings.attempts and self._pacer.admit():
            exchange, paused = self._attempt(request, draw)
            outcome = exchange.response.outcome
            if outcome is Outcome.ANSWER:
                self._answered = True
                return
            if outcome in UNUSABLE:
                unusable += 1
                if next(self._unusable) >= _HOPELESS and not self._answered:
                    self._pacer.stop(
                        f"None of {_HOPELESS} replies could be used: {_gist(exchange)} Read them "
                        "in the store, and change the prompt, json_mode or max_tokens."
                    )
                continue
            faults += 1
            if faults > self._settings.retries:
                with self._lock:
                    self._given_up += 1
                if self._given_up > patience:
                    self._pacer.stop(f"The calls keep failing: {_gist(exchange)} Rerun later.")
                return
            if not paused:
                self._pacer.back_off(faults)

    def _attempt(self, request: Request, draw: int) -> tuple[Exchange, bool]:
        routing = self._routing(request)
        payload = {name: value for name, value in request.payload.items() if name != "endpoint"}
        sent, began = datetime.now(UTC), time.monotonic()
        exchange = self._client.call(payload | {"provider": routing} if routing else payload)
        response = exchange.response
        if response.outcome in REPLIED and self._host and response.host not in (None, self._host):
            response = replace(response, outcome=Outcome.WRONG_HOST, cause=None)
            exchange = replace(exchange, response=response)
        cost = cost_of(response, request, self._price)
        attempt = HostedAttempt(
            format=FORMAT,
            key=request.key(draw),
            request=request.id,
            draw=draw,
            cost=cost,
            time=sent.isoformat(timespec="milliseconds"),
            seconds=round(time.monotonic() - began, 3),
            routing=routing,
            status=exchange.status,
            body=exchange.body,
            **vars(response),
        )
        self._writer.append(request, attempt)
        paused = self._pacer.settle(began, response.outcome, cost, exchange.retry_after)
        self._learn(exchange, request, routing)
        capped = self._provider.key_env and self._settings.max_cost is not None
        if capped and response.outcome is Outcome.ANSWER and cost is None:
            self._pacer.stop(
                "The provider reports no cost, so max_cost cannot work. Add price.input=X "
                "price.output=Y in dollars for a million tokens, or max_cost=null."
            )
        return exchange, paused

    def _routing(self, request: Request) -> dict[str, Any] | None:
        if not self._provider.routes:
            return None
        rules: dict[str, Any] = request.conditions.get("provider", {}) | {
            "require_parameters": True
        }
        if self._host and len(rules.get("order", [])) != 1:
            rules["order"] = [self._host]
        return rules | {"allow_fallbacks": False} if "order" in rules else rules

    def _learn(self, exchange: Exchange, request: Request, routing: dict[str, Any] | None) -> None:
        """Take note of the host, and stop at a response that no retry can mend."""
        response, url = exchange.response, self._provider.base_url
        if advice := _FATAL.get(response.outcome):
            if response.outcome is Outcome.REJECTED and self._host:
                advice += f" The model is kept on {self._host}; host=NAME starts afresh on another."
            model = request.conditions["model"]
            raise InputError(f"{url} turned down {model}: {_gist(exchange)} {advice}")
        self._reached |= exchange.connected
        if not self._reached:
            raise InputError(f"Cannot reach {url}: {response.cause}. Check the URL and the server.")
        if response.outcome not in REPLIED:
            return
        self._given_up = 0
        if routing and not self._host and (response.host or response.reply is not None):
            if not response.host and len(routing.get("order", [])) != 1:
                raise InputError(f"{url} does not say which host answered. Add host=NAME.")
            self._host, self._replied = response.host, True


def _gist(exchange: Exchange) -> str:
    response = exchange.response
    status = f"HTTP {exchange.status}, " if exchange.status else ""
    return f"{status}{(response.cause or response.outcome).rstrip('.')}."
