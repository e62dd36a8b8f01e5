"""Whether two makers' names are one person's."""

import re
from enum import IntEnum

from curatorium.terms.makers import vocabulary as words
from curatorium.terms.makers.parsing import Maker
from curatorium.terms.makers.spelling import romanise, same_given_name, same_surname


class Identity(IntEnum):
    DIFFERENT = 0
    OPEN = 1  # the spelling cannot tell: a pseudonym, or another script
    VAGUER = 2
    SAME = 3


def _words(name: str) -> list[str]:
    surname, _, given = name.partition(",")
    found = re.findall(r"[a-z0-9]+", romanise(f"{given} {surname}"))
    return [w for w in found if len(w) == 1 or w not in words.PARTICLES | words.HONORIFICS] or found


def identify(proposed: Maker, catalogued: Maker) -> tuple[Identity, str]:
    one, other = sorted((_words(proposed.name), _words(catalogued.name)), key=len)
    if not one or not same_surname(one[-1], other[-1]):
        return (Identity.SAME, "the same name") if sorted(one) == sorted(other) else (Identity.OPEN, "")
    if proposed.generation and catalogued.generation and proposed.generation != catalogued.generation:
        return Identity.DIFFERENT, "another generation"
    if all(any(same_given_name(word, given) for given in other[:-1]) for word in one[:-1]):
        return Identity.SAME, "the same name"
    return Identity.DIFFERENT, "the given names differ"
