"""Finding and replacing words inside a value. {1} to {9} stand for any number, in any script's digits."""

import re
from functools import lru_cache

from curatorium.terms.phrases import UNSPACED

SLOT = re.compile(r"\{([1-9])\}")
NUMBER = re.compile(r"\d+")
# \w leaves out accents that are written apart, Arabic vowels and Indic vowel signs.
LETTER = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0970-\u0dff])"
_STRAY = re.compile(r"\(\s*\)|^[\s,;]+|[\s,;]+$|\s+(?=[,;)])|(?<=\s)\s+|(?<=,)\s*,")


@lru_cache(maxsize=4096)
def pattern_of(phrase: str) -> re.Pattern[str]:
    """It matches whole words and numbers. A phrase in lower case is also found with a capital."""
    parts, seen = [], set()
    for at, piece in enumerate(SLOT.split(phrase)):
        if at % 2:
            parts.append(f"(?P=n{piece})" if piece in seen else rf"(?<!\d)(?P<n{piece}>\d+)(?!\d)")
            seen.add(piece)
        elif at == 0 and piece[:1].islower():
            parts.append(f"(?i:{re.escape(piece[0])}){re.escape(piece[1:])}")
        else:
            parts.append(re.escape(piece))
    first, last = phrase[:1], phrase[-1:]
    # The "C." of "B.C." is no word of its own.
    start = rf"(?<!{LETTER})(?<!{LETTER}\.)" if re.match(LETTER, first) else r"(?<!\d)" * first.isdecimal()
    ends_a_word = re.match(LETTER, last) or re.search(rf"\.{LETTER}\.$", phrase)
    end = f"(?!{LETTER})" if ends_a_word else r"(?!\d)" * last.isdecimal()
    return re.compile(start + "".join(parts) + end)


def replace_phrase(find: str, write: str, text: str) -> str:
    if not pattern_of(find).search(text):
        return text
    # "Inuit" to "Inuit people" must leave "Inuit people" alone.
    done = [match.span() for match in pattern_of(write).finditer(text)] if len(write) > len(find) else []

    def replacement(match: re.Match[str]) -> str:
        if any(start <= match.start() and match.end() <= end for start, end in done):
            return match[0]
        written = SLOT.sub(lambda slot: match[f"n{slot[1]}"], write)
        keeps_capital = (
            find[0].islower() and match[0][0].isupper() and not write.partition(" ")[0].endswith(".")
        )
        return written[:1].upper() + written[1:] if keeps_capital else written

    replaced = pattern_of(find).sub(replacement, text)
    return replaced if write else _STRAY.sub("", replaced)


def without_numbers(text: str) -> str:
    """The form of a value, whatever date it gives."""
    return NUMBER.sub("0", text)
