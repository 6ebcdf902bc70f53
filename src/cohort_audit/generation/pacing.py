"""When a thread may make its next call: under the cost cap, and backing off with the others."""

import random
import threading
import time
from dataclasses import dataclass

from cohort_audit.generation.meter import Meter, dollars
from cohort_audit.generation.records import REPLIED, Outcome
from cohort_audit.settings.schema import Settings

MAX_BACKOFF_SECONDS = 30
MAX_RETRY_AFTER_SECONDS = 900
_PRICE_JUMP = 10  # The least rise in the cost of a call that the cap allows for.


@dataclass(frozen=True)
class Stop:
    """Why no more calls are made."""

    reason: str
    only_this_model: bool = False


class Pacer:
    """Admits calls. Throttling pauses every thread and halves the calls in flight.

    Calls overlap only while the cap would hold if each cost the most that it could. Otherwise they
    go one at a time, for as long as the dearest so far would fit.
    """

    def __init__(self, settings: Settings, meter: Meter, expected_cost: float) -> None:
        self.stopped: Stop | None = None
        self._settings = settings
        self._meter = meter
        self._changed = threading.Condition()
        self._halt = threading.Event()
        self._in_flight = 0
        self._window = settings.concurrency
        self._dearest_call = expected_cost
        self._worst_call = expected_cost
        self._priced_calls = 0  # Those that showed their cost, or that an answer has none.
        self._paused_at = self._resume_at = 0.0
        self._pauses = 0  # Since the last reply.

    @property
    def pause_left(self) -> float:
        return max(0.0, self._resume_at - time.monotonic())

    def stop(self, reason: str, *, only_this_model: bool = False) -> None:
        """Admit no more calls. The first reason stands."""
        with self._changed:
            self.stopped = self.stopped or Stop(reason, only_this_model)
            self._halt.set()
            self._changed.notify_all()

    def admit(self) -> bool:
        """Wait for a turn. False means that the run has stopped."""
        with self._changed:
            while not self.stopped:
                if pause := self.pause_left:
                    self._changed.wait(pause)
                elif self._in_flight < self._slots() and self._affordable():
                    self._in_flight += 1
                    return True
                elif self._in_flight:
                    self._changed.wait()
                else:
                    cap = dollars(self._settings.max_cost or 0)
                    self.stop(f"The next call could pass max_cost ({cap}). Raise it to go on.")
            return False

    def settle(
        self, began: float, outcome: Outcome, cost: float | None, retry_after: float | None
    ) -> bool:
        """Count a finished call, and say whether it paused the run."""
        with self._changed:
            self._in_flight -= 1
            self._meter.calls += 1
            self._meter.answered += outcome is Outcome.ANSWER
            self._meter.spent += cost or 0
            self._dearest_call = max(self._dearest_call, cost or 0)
            self._changed.notify_all()
            if outcome is Outcome.TRANSPORT or (outcome is Outcome.CUT and cost is None):
                self._meter.at_risk += self._dearest_call
            if outcome in REPLIED:
                self._priced_calls += bool(cost) or outcome is Outcome.ANSWER
                self._meter.uncosted += cost is None
                self._window = min(self._window + 1, self._settings.concurrency)
                self._pauses = 0
            elif outcome is Outcome.THROTTLED or retry_after is not None:
                self._pause(began, retry_after)
                return True
            return False

    def allow_for(self, cost: float) -> None:
        """Take note that a call could cost this much."""
        with self._changed:
            self._worst_call = max(self._worst_call, cost)

    def back_off(self, faults: int) -> None:
        """Delay one thread after its own fault."""
        self._halt.wait(self._delay(faults))

    def _slots(self) -> int:
        """Where a cap is at stake, each reply opens one more slot, so one cheap reply opens one."""
        at_stake = self._settings.max_cost is not None and self._dearest_call > 0
        if at_stake or not self._priced_calls:
            return min(self._window, 1 + self._priced_calls)
        return self._window

    def _affordable(self) -> bool:
        cap, spent = self._settings.max_cost, self._meter.spent + self._meter.at_risk
        worst = max(self._worst_call, _PRICE_JUMP * self._dearest_call)
        reserved = (self._in_flight + 1) * worst if self._in_flight else self._dearest_call
        return cap is None or (spent < cap and spent + reserved <= cap)

    def _pause(self, began: float, retry_after: float | None) -> None:
        now = time.monotonic()
        if began >= self._paused_at:  # Calls that were already on their way are the same event.
            self._paused_at = now
            self._pauses += 1
            self._window = max(1, self._window // 2)
        wait = self._delay(self._pauses) if retry_after is None else retry_after
        if wait > MAX_RETRY_AFTER_SECONDS:
            self.stop(f"The provider asks for a wait of {wait / 60:,.0f} minutes. Rerun after it.")
        elif self._pauses > 2 * (self._settings.retries + 1):
            self.stop("The provider keeps asking for a wait. Check its limits, and rerun later.")
        else:
            self._resume_at = max(self._resume_at, now + wait)

    def _delay(self, times: int) -> float:
        longest = min(self._settings.backoff * 2.0 ** (times - 1), MAX_BACKOFF_SECONDS)
        return longest * random.SystemRandom().uniform(0.5, 1)
