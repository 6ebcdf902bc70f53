"""The running count of draws, calls and spend."""

import time
from dataclasses import dataclass, field
from datetime import timedelta

from cohort_audit.provenance.files import Say


@dataclass
class Meter:
    """One command's work so far. Threads update it under a lock of their own."""

    say: Say
    wanted: int
    answered: int = 0
    calls: int = 0
    spent: float = 0.0
    at_risk: float = 0.0  # What calls that were lost in transit may have been billed.
    uncosted: int = 0  # Replies whose cost is unknown.
    _began: float = field(default_factory=time.monotonic)

    def show(self, model: str, aside: str = "") -> None:
        rate = self.answered / max(time.monotonic() - self._began, 1e-3)
        parts = [f"{model}: {self.answered:,} of {self.wanted:,} draws", f"{rate:,.1f} a second"]
        if self.calls > self.answered:
            parts.append(f"{self.calls - self.answered:,} failed calls")
        if self.spent:
            parts.append(f"{dollars(self.spent)} spent")
        if rate:
            parts.append(f"{timedelta(seconds=round((self.wanted - self.answered) / rate))} left")
        self.say(", ".join(parts) + aside)


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"
