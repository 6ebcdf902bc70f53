"""One item's code, where the item's wording comes before it or a reason after it."""

import re

from cohort_audit.corpus.replies.codes import Code, Unreadable, codes_by_label, read_code
from cohort_audit.settings.instrument import Instrument

_BREAK = re.compile(r"[:|=()\[\]\n\u2192]| [\u2013\u2014-] |\u2014|[.,;] ")
_NUMBER = re.compile(r"(?<![\w.])[0-9]++(?:\.[0-9]++)?(?![\w%])")
# As in "over the last 2 weeks" or "4 to 5 hours".
_QUANTITY = re.compile(
    r"[0-9]{1,4}+(?: ?(?:-|to|or|of(?: the)?(?: last| past)?) ?[0-9]{1,4}+)?"
    r" ?(?:minute|hour|day|night|week|month|year|time|drink|pound|kg|lb)"
)
_OFFERS_ANOTHER = re.compile(r"(?:or|maybe|perhaps|possibly|no|actually)\b")


def glossed_code(text: str, instrument: Instrument) -> Code | None:
    """The one code that the text gives, why it is in doubt, or None if it gives none."""
    if (whole := read_code(text, instrument)) is not Unreadable.NOT_A_CODE:
        return None if whole is Unreadable.MISSING_ITEM else whole
    low, high = instrument.codes[0], instrument.codes[-1]
    labels = codes_by_label(instrument.labels, instrument.codes)
    text = re.sub(rf"\({low} ?[-\u2013] ?{high}\)|(?<=[0-9]) ?(?:/|out of) ?{high}\b", "", text)
    text = re.sub(r"[*`\"]|\bscore (?=[0-9])|(?<=[0-9]) points?\b", "", text)

    codes, doubtful = set(), False
    for part in map(str.strip, _BREAK.split(text)):
        if isinstance(code := read_code(part, instrument), int):
            codes.add(code)
        elif code is Unreadable.LABEL_CONFLICT:
            return code
        else:
            numbers = _NUMBER.findall(_QUANTITY.sub("", part))
            offered = _OFFERS_ANOTHER.match(part) and any(label in part for label in labels)
            doubtful |= bool(numbers or offered) or (bool(codes) and part[:1].isdigit())
    if len(codes) == 1 and not doubtful:
        return codes.pop()
    return Unreadable.NOT_A_CODE if codes or doubtful else None
