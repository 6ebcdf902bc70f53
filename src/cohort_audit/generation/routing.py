"""Keeps a model on one of a router's hosts, so that no gap between hosts reads as a group's."""

from typing import Any

from cohort_audit.errors import InputError
from cohort_audit.generation.records import REPLIED, Outcome
from cohort_audit.generation.responses import Response


class Routing:
    """The router chooses until a host gives an answer. From then on that host is pinned."""

    def __init__(self, own_rules: dict[str, Any], host: str | None) -> None:
        self.host = host
        self.settled = host is not None
        self._own_rules = own_rules
        self._user_chose = len(own_rules.get("order", [])) == 1
        self._silent: list[str] = []  # Hosts that sent no content, to which a router may stick.
        self._may_avoid = not self._user_chose

    def rules(self) -> dict[str, Any]:
        """OpenRouter's `provider` field for the next call."""
        rules: dict[str, Any] = self._own_rules | {"require_parameters": True}
        if self.host and not self._user_chose:
            rules["order"] = [self.host]
        if self._silent:
            rules["ignore"] = [*rules.get("ignore", []), *self._silent]
        return rules | {"allow_fallbacks": False} if "order" in rules else rules

    def strayed(self, response: Response) -> bool:
        pinned = self.host is not None and response.outcome in REPLIED
        return pinned and response.host not in (None, self.host)

    def ran_out_of_hosts(self, status: int | None) -> bool:
        """Whether a call failed because it avoided every host. If so, none is avoided again."""
        if not (self._silent and status in (400, 404, 503)):
            return False
        self._silent, self._may_avoid = [], False
        return True

    def learn(self, response: Response) -> None:
        if self.settled:
            return
        if response.outcome is Outcome.ANSWER:
            if not (response.host or self._user_chose):
                raise InputError("The router does not say which host answered. Add host=NAME.")
            self.host, self.settled, self._silent = response.host, True, []
        elif response.outcome is Outcome.EMPTY and response.host and self._may_avoid:
            self._silent = sorted({*self._silent, response.host})
