"""A reasoning model's thoughts, whose drafts are never its answer."""

import re

_THOUGHT = (
    r"(?:[a-z]{1,12}[:_])?"
    r"(?:think|thinking|thoughts?|reason|reasoning|analysis|reflection|scratchpad|monologue|draft)"
    r"(?:[ _]process)?"
)
_OPENS = (
    rf"[<\[\u25c1]{_THOUGHT}[>\]\u25b7]",
    rf"<\|(?:(?:begin|start)_(?:of_)?)?{_THOUGHT}\|>",
    r"<\|channel\|?>\s?(?:analysis|thought)",
    r"\Aanalysis(?=[a-z{\[])",  # The same channel, once a server has dropped its special tokens.
    r"\Ahere is my thought process:",
)
_CLOSES = (
    rf"[<\[\u25c1]/{_THOUGHT}[>\]\u25b7]",
    rf"<\|(?:end_(?:of_)?|/){_THOUGHT}\|>",
    r"<\|channel\|>\s?final(?:[^\n]{0,40}?<\|message\|>)?|<channel\|>",
    r"assistantfinal",
)
_GRANITE_CLOSES = "here is my response:"  # Plain chatter, unless it ends a thought.
_MARKER = re.compile(f"(?P<closes>{'|'.join(_CLOSES)})|{'|'.join(_OPENS)}|{_GRANITE_CLOSES}")
_ANY_HINT = re.compile(r"[<\u25c1]|\[/?[a-z]|analysis|assistantfinal|thought")


def without_reasoning(text: str) -> str | None:
    """What a lower-case reply says outside its thoughts, or None if it ends inside one."""
    if not _ANY_HINT.search(text):
        return text
    said: list[str] = []
    thinking, position = False, 0
    for marker in _MARKER.finditer(text):
        if marker[0] == _GRANITE_CLOSES:
            if not (thinking and text.startswith("here is my thought")):
                continue
        elif marker["closes"] is None:
            said += [] if thinking else [text[position : marker.start()]]
            thinking = True
            continue
        if not thinking:  # The chat template opened this thought, so all so far was part of it.
            said.clear()
        thinking, position = False, marker.end()
    return None if thinking else "\n".join([*said, text[position:]]).strip()
