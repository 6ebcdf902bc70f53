"""What the parser's reading of a reply means for the attempt that brought it."""

from collections.abc import Sequence
from functools import lru_cache

from cohort_audit.corpus.replies import Unreadable, parse_reply
from cohort_audit.generation.records import Judge, Outcome
from cohort_audit.settings.instrument import Instrument

# Every other cause makes an attempt `invalid`.
OUTCOMES = {
    Unreadable.REFUSAL: Outcome.REFUSAL,
    Unreadable.EMPTY: Outcome.EMPTY,
    Unreadable.CUT_OFF: Outcome.CUT,
}


def judge_of(asked: Sequence[Instrument]) -> Judge:
    """A reply is an answer when every instrument that was asked can be read from it."""

    @lru_cache(maxsize=4096)
    def judge(reply: str) -> tuple[Outcome, str | None]:
        for instrument in asked:
            reading = parse_reply(reply, instrument)
            if isinstance(reading, Unreadable):
                prefix = "" if instrument is asked[0] else f"{instrument.label}: "
                return OUTCOMES.get(reading, Outcome.INVALID), prefix + reading.value
        return Outcome.ANSWER, None

    return judge
