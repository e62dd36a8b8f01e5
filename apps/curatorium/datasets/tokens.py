"""Keeping people's and models' text from acting as a trainer's control tokens."""

import re

_ANGLED = re.compile(
    r"<([|｜][^<>]*[|｜]|/?(?:image|img|video|audio|s|bos|eos|pad|unk|sep|cls|mask|think|(?:unused|loc|seg)\d+)"
    r"|/?[\w-]*[_-][\w-]+|</?SYS>)>",
    re.IGNORECASE,
)
_SQUARE = re.compile(r"\[(/?(?:INST|IMG(?:_BREAK|_END)?|SYSTEM_PROMPT|(?:AVAILABLE_)?TOOL(?:S|_[A-Z]+)))\]")


def neutralised(text: str) -> str:
    """The text with anything that a trainer would take for a control token put in look-alike brackets."""
    changed = 1
    while changed:  # one token may enclose another
        text, changed = _ANGLED.subn(r"‹\1›", text)
    return _SQUARE.sub(r"⟦\1⟧", text)
