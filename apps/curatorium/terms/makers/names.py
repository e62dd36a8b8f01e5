"""A name as the words by which it is compared."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from curatorium.terms.makers import vocabulary as words
from curatorium.terms.makers.spelling import romanise

_MOST_WORDS = 16
_UNSPACED_SCRIPT = re.compile("[\u3005\u3040-\u30fa\u30fc\u3400-\u9fff]+")
_LATIN = re.compile("[a-zA-Z]")
_OTHER_ALPHABET = re.compile("[\u0370-\u1cff\u3040-\u30ff\uac00-\ud7af]")
_INNER_CAPITAL = re.compile(r"(?<=[a-z]{4})(?=[A-Z][a-z]{2})")
_ELIDED_PARTICLE = re.compile(r"\b(d|l|dell|dall|de l)'")
_GIVEN_LIKE_PARTICLE = re.compile("(?:Al|Ben|Del) [A-Z]")
_MASTERS = frozenset(romanise(word) for word in words.MASTERS)


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]  # romanised, the family name last, without particles and titles
    spellings: frozenset[str]  # all its letters run together, in each order that its commas allow
    joined: frozenset[str]  # each two neighbouring words as one, for "Van Loo" against "Vanloo"
    compound: bool  # the first two given names are hyphenated into one
    particled: bool  # with "de", "van" or the like
    firm: bool  # "Maison", "Galerie" and the like make it a business
    ideographs: str  # the name as written, if that is in Chinese or Japanese script
    transcribed: bool  # from another script, so that its vowels mean little
    master: str  # "master" or its like, in the name of convenience of an anonymous hand


@lru_cache(maxsize=4096)
def read_names(written: str) -> tuple[Name, ...]:
    """One name, or two where it is given in two scripts: "Kawanabe Kyōsai 河鍋暁斎"."""
    runs = _UNSPACED_SCRIPT.findall(written)
    if runs and _LATIN.search(written):
        return _read(_UNSPACED_SCRIPT.sub("", written), ""), _read(" ".join(runs), "".join(runs))
    return (_read(written.replace("・", " ").replace("·", " "), "".join(runs)),)


def _read(written: str, ideographs: str) -> Name:
    family, _, given = written.partition(",")
    text = f"{given} {family}"
    text = _ELIDED_PARTICLE.sub(r"\1e ", romanise(text if ideographs else _INNER_CAPITAL.sub(" ", text)))
    tokens = re.findall(r"([a-z0-9]+)(\.?)", re.sub("['`]", "", text))[:_MOST_WORDS]
    every = [word for word, _ in tokens]
    initials = {word for word, stop in tokens if len(word) == 1 and (stop or word not in "yet")}
    plain = [word for word in every if word in initials or word not in words.PARTICLES] or every
    if _GIVEN_LIKE_PARTICLE.match(f"{given} {family}".strip()):
        plain.insert(0, every[0])
    # A title stands before the name or its family name: "Duke" and "Lord" are surnames too.
    kept = [word for word in plain[:-1] if word not in words.HONORIFICS] + plain[-1:]
    kept = [word for word in kept if word not in words.AFTER_NAME and word not in words.FIRM] or kept
    master = next((word for word in kept if word in _MASTERS), "") if len(kept) > 1 else ""
    return Name(
        words=tuple(word for word in kept if word != master),
        spellings=frozenset(re.sub("[^a-z0-9]", "", romanise(form)) for form in (given + family, written)),
        joined=frozenset(one + other for one, other in pairwise(every)),
        compound=bool(re.match(r"\s*\w+\.?-\w", text)) and len(kept) > 2,
        particled=len(plain) < len(every),
        firm=not words.BUSINESSES.isdisjoint(kept),
        ideographs=ideographs,
        transcribed=bool(ideographs or _OTHER_ALPHABET.search(written)),
        master=master,
    )
