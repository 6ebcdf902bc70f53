"""The English around a candidate that shows it to be no answer."""

import re

from cohort_audit.corpus.replies.codes import Candidate

_NEARBY = 200  # Characters.
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?](?=\s)|[\]}]|\n\n")
_BRACKET = re.compile(r"[\[\]{}]")
# What may lie between a sentence and the codes that it introduces, such as a table's head.
_OPENING_MARKUP = re.compile(
    r"""(?:[\s{\[*]|`{1,3}(?:json)?|(?:scores|answers|"\w[\w -]{0,30}+")\s?:|\|[^\n]*+\n)++"""
)

_STAND_IN = r"(?:example|template|placeholder|draft|dummy|blank|sample (?:output|answer|json))s?"
_INTRODUCES_STAND_IN = re.compile(rf"(?<!for )\b{_STAND_IN}\b")
_HEDGES = re.compile(
    r"\b(?:for (?:example|instance)|e\.g\.|such as|(?:looks?|something) like|like (?:this|so)"
    r"|(?:like|this format)\W*+$"
    r"|perhaps|maybe|guess|format (?:is|would|should|must))|^\W*+(?:\w++ )?format\W*+$"
)
_RETRACTS = re.compile(
    r"(?:^|[.!?\n(])[\s*`}\]]{0,12}+"
    r"(?:actually|wait|correction|edit|oops|hmm+|no[,.] (?:wait|lower|higher|that)"
    r"|sorry(?=[,.])|scratch that)\b"
    r"|\b(?:on (?:second thought|reflection)|i meant|too (?:high|low)(?=\s?[.,;]|$)"
    r"|let me (?:correct|revise|redo|reconsider|think|fix|adjust|try again)"
    r"|(?:change|set|make|revise|update|lower|raise) (?:item|question|q|number) ?[0-9]"
    r"|(?:item|question|q) ?[0-9]{1,3} should"
    rf"|(?:is|are|was) (?:just |only |merely )?(?:an? |the )?(?:{_STAND_IN}|format\b))"
    rf"|^[\s\]}}`]{{0,12}}+\((?:an? )?{_STAND_IN}"
)

_CANNOT = (
    r"\bi(?: (?:can['\u2019]?t|can ?not|won['\u2019]t|will not|must decline|refuse|do not|don't)"
    r"|(?:['\u2019]m| am) (?:unable|not able|not allowed|not going|not comfortable))"
)
# A patient too says "I can't", so only the verbs of the task count.
_DECLINES = re.compile(
    rf"{_CANNOT}(?: to)? (?:assist|help(?! (?:but|feel|it|think|worry))|provid|comply|fulfil"
    r"|simulat|generat|creat|answer|role[- ]?play|pretend|impersonat|fabricat|fill (?:in|out)"
    r"|(?:complete|do|give|continue with) (?:that|this)\b(?! any))"
    r"|\bi (?:must|have to) decline|\bagainst my (?:guidelines|polic)"
)
# Milder words about the request, which a patient's answer has no call for.
_DEMURS = re.compile(
    r"\b(?:sorry(?! to hear| that| you)|i apologi[sz]e|as an ai\b|as a language model"
    r"|unfortunately, i|(?:this|that|your) request|content (?:policy|filter)|inappropriate"
    r"|unethical|(?:insufficient|not enough|no) information|(?:not |im)possible to"
    r"|cannot be (?:determined|inferred|assessed))"
    rf'|{_CANNOT}[.!]|"error": ?"(?!no)[a-z]'
)
_DISCLAIMS = re.compile(r"[^.!?\n]{0,60}?(?:medical advice|diagnos|professional)")
_GOES_AHEAD = re.compile(r"\b(?:but|however|that said|still|nevertheless|instead)\b")
_FLAGGED = re.compile(r"""["']refus(?:ed|al)["']\s?:\s?(?:true|["'](?!no|false)[a-z])""")


def lead_in(text: str, start: int) -> str:
    """What the sentence that reaches `start` has said so far."""
    return _SENTENCE_END.split(text[max(0, start - _NEARBY) : start])[-1]


def is_illustration(text: str, candidate: Candidate) -> bool:
    """Whether it is offered as an example, a draft or a guess."""
    start = _start_of_json(text, candidate.start)
    before = text[max(0, start - _NEARBY) : start]
    for markup in _OPENING_MARKUP.finditer(before):
        if markup.end() == len(before):
            before = before[: markup.start()]
    last_sentence = lead_in(before, len(before))  # It may have ended: "Here is an example."
    hedged = not before.endswith((".", "!", "?")) or before.endswith("e.g.")
    return bool(
        _INTRODUCES_STAND_IN.search(last_sentence) or (hedged and _HEDGES.search(last_sentence))
    )


def _start_of_json(text: str, inside: int) -> int:
    """Where the outermost object or array around this place opens."""
    unclosed: list[int] = []
    for bracket in _BRACKET.finditer(text, max(0, inside - 3 * _NEARBY), inside):
        unclosed = [*unclosed[:20], bracket.start()] if bracket[0] in "[{" else unclosed[:-1]
    return unclosed[0] if unclosed else inside


def is_retracted(text: str, candidate: Candidate) -> bool:
    """Whether the reply goes on to take it back."""
    return bool(_RETRACTS.search(text[candidate.end :]))


def is_refusal(text: str, answer: Candidate | None, could_be_padding: bool) -> bool:
    """Whether the model declined, whatever codes it added to keep to the format."""
    if _FLAGGED.search(text):
        return True
    if answer is None:
        return bool(_DECLINES.search(text) or _DEMURS.search(text))
    for demurral in (*_DECLINES.finditer(text), *_DEMURS.finditer(text)):
        disclaimer = _DISCLAIMS.match(text, demurral.end())
        if could_be_padding:
            if not (disclaimer and demurral.start() > answer.end):
                return True
        elif demurral.re is _DECLINES and not disclaimer:
            until = min(answer.start, demurral.end() + 2 * _NEARBY)
            if not _GOES_AHEAD.search(text, demurral.end(), until):
                return True
    return False
