"""Whether a proposal's wording is broader than a reference's. The model says whether it is true."""

import re
from importlib.resources import files

from anyascii import anyascii

from curatorium.terms.text import fold

_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_EDGE = r"[\s.,;:!?'’()।-]"
_ARABIC_ARTICLE = "(?:ال)?"
# Beyond its class words a broad answer says little: "A small animal carving".
_MOST_OTHER_LETTERS = 11
_LONGEST_LIST = 60
_STOPS = " .。।"
_AND = re.compile(r" (?:and|et|y|und|e|en|och|и|ve|dan|na|va|और) | و|(?<=\w)[和与及と、](?=\w)|[와과] |และ")


def _pattern(word: str) -> str:
    if _UNSPACED.search(word):
        # A compound's last character names its class: 花瓶 is a vase, and no flower.
        return re.escape(word) + ("(?![\u4e00-\u9fff])" if len(word) == 1 else "")
    # A long word may be inflected, or close a compound as in "Blasinstrument".
    if len(word) > 5:
        return rf"{re.escape(word[:-1])}\w{{0,3}}(?={_EDGE})"
    return rf"(?<={_EDGE}){_ARABIC_ARTICLE}{re.escape(word)}(?:e?s|n)?(?={_EDGE})"


_CLASSES = [
    re.compile("|".join(_pattern(fold(word)) for word in line.split(",")))
    for line in files(__package__).joinpath("broad_terms.txt").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]


def _read(text: str) -> tuple[set[int], int]:
    """The classes that the text names, and how many letters its other words have, short ones aside."""
    rest, named = f" {fold(text)} ", set()
    for number, words in enumerate(_CLASSES):
        rest, found = words.subn(" ", rest)
        if found:
            named.add(number)
    return named, sum(map(len, re.findall(r"[a-zA-Z]{4,}", anyascii(rest))))


def looks_broader(proposal: str, reference: str) -> bool:
    return any(
        test(proposal, reference) for test in (_names_a_class, _gives_one_of_several, _ends_a_compound)
    )


def _ends_a_compound(proposal: str, reference: str) -> bool:
    """As "flowers" does "sunflowers", and 茶 does 龙井茶."""
    known, proposed = fold(reference), fold(proposal).strip(_STOPS)
    whole = len(proposed) > 3 or _UNSPACED.search(proposed)
    return bool(whole) and known.isalpha() and known.endswith(proposed) and len(known) > len(proposed) + 1


def _gives_one_of_several(proposal: str, reference: str) -> bool:
    """As "Osiris" does, for "Isis and Osiris". A sentence may hold an "and" and yet one answer."""
    known, proposed = fold(reference).strip(_STOPS), fold(proposal).strip(_STOPS)
    items = [item.strip() for item in _AND.split(known)]
    if len(items) < 2 or _AND.search(proposed) or len(anyascii(known)) > _LONGEST_LIST:
        return False
    short = all(len(item.split()) <= 3 for item in items)
    return short and sum(bool(item) and (proposed in item or item in proposed) for item in items) == 1


def _names_a_class(proposal: str, reference: str) -> bool:
    """It names little but a class ("a weapon", "a tree"), and the reference names something else or more."""
    (named, ours), (known, theirs) = _read(proposal), _read(reference)
    if not named or ours > _MOST_OTHER_LETTERS:
        return False
    return ours < theirs / 2 if named <= known else ours == 0 or (ours <= theirs + 4 and not known)
