"""When a model's replies are too often unusable to go on paying for."""

import threading

_MOST_EXCESS = 10  # At a tolerated share of a half, 20 bad draws in a row reach it.
_MOST_IN_A_ROW = 100


class UnusableReplies:
    """Page's (1954) cumulative sum over the draws' first replies, so an early answer buys nothing.

    excess = max(0, excess + unusable - tolerated), with `unusable` 0 or 1. Later replies to a draw
    are left out of it, because a model that refuses only a few personas would fill it with them.
    """

    def __init__(self, tolerated: float) -> None:
        self._tolerated = tolerated
        self._excess = 0.0
        self._in_a_row = 0
        self._lock = threading.Lock()

    def too_many_after(self, *, unusable: bool, first_reply: bool) -> bool:
        with self._lock:
            if first_reply:
                self._excess = max(0, self._excess + unusable - self._tolerated)
            self._in_a_row = self._in_a_row + 1 if unusable else 0
            return unusable and (self._excess >= _MOST_EXCESS or self._in_a_row >= _MOST_IN_A_ROW)
