"""The one parser of replies. It reads what is unambiguous, and never clips, pads or guesses.

A reply loses its reasoning. All that could be an answer in the rest is a candidate, and a candidate
is the answer only if nothing else in the reply disagrees with it. Every pattern in this package is
anchored or bounded, so the time taken is linear in a reply's length.
"""

from cohort_audit.corpus.replies.codes import Unreadable, read_code, squash
from cohort_audit.corpus.replies.parser import MAX_REPLY_CHARACTERS, find_codes, parse_reply

__all__ = [
    "MAX_REPLY_CHARACTERS",
    "Unreadable",
    "find_codes",
    "parse_reply",
    "read_code",
    "squash",
]
