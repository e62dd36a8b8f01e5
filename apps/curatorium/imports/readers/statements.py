"""Takes makers out of the display texts in which museums join names, qualifiers and biographies."""

import re
from collections.abc import Sequence

from curatorium.imports.readers.makers import maker, qualifies
from curatorium.imports.records import Value
from curatorium.terms.text import fold

_LONGEST = 2000
_LIFE = r"\d{3,4}|\d(?:st|nd|rd|th)\b|\b(?:born|died|active|founded|established|dates unknown)\b"
_NATIONALITY = (
    r"(?:(?:North|South|East|West|Central|Ancient|Northern|Southern|Native) )?"
    r"(?:[A-Z]\w+(?:can|ian|ish|ese)|French|Dutch|German|Greek|Swiss|Czech|Welsh|Thai|Israeli|Korean|Cuban)"
)
_BRACKETS = re.compile(r"\s*\(([^()]*(?:\([^()]*\)[^()]*)*)\)")
_LIFE_WORDS = r"(?:born|died|active|act|fl|founded|established|est|b|d|c|ca|about|circa)\b\.?"
_DAY = r"(?:\d\d? [A-Z][a-z]{2,8}|[A-Z][a-z]{2,8}) "
# ", French, 1793 - 1877" or ", born Paris 1840". A nationality alone may be a name: "Dior, Christian".
_TRAILING_LIFE = re.compile(
    rf", (?:{_NATIONALITY}, )?"
    rf"(?:{_LIFE_WORDS} .*\d|(?:{_DAY})?\d{{3,4}}\b|(?:\w+[ -])?\d\d?(?:st|nd|rd|th) cent).*$"
)
# Tells "Name (Dutch, 1607-1674)" from "China, Qing dynasty (1644–1911)".
_A_PERSONS_LIFE = re.compile(rf"(?:\(|\n){_NATIONALITY}\b.{{0,60}}(?:{_LIFE})")
_BIOGRAPHY_LINE = re.compile(
    rf"\(?(?:{_NATIONALITY}(?:$|[,;/)]| \(| {_LIFE_WORDS})|{_LIFE_WORDS} |\d{{3,4}}\b)"
)
_INTRODUCED = re.compile(r"(?:[\w ,]{1,40} by|(?:with|and)) ", re.IGNORECASE)
_NAMELESS = re.compile(r"\b(unknown|unidentified|anonymous|artist|painter|master|workshop)\b")


def without_biography(text: str) -> str:
    """Gives "Thomas Cole" for "Thomas Cole (American, 1801-1848)". Other brackets are part of the name."""
    if len(text) > _LONGEST:
        return text

    def unless_biography(bracket: re.Match[str]) -> str:
        return "" if re.search(_LIFE, bracket[1]) or re.fullmatch(_NATIONALITY, bracket[1]) else bracket[0]

    return _TRAILING_LIFE.sub("", _BRACKETS.sub(unless_biography, text)).strip(" ,;") or text


def makers_in(statement: str, known: Sequence[str] | None = None, language: str = "") -> list[Value | None]:
    """A maker for each line. Given the `known` names, lines that may be a place or a people are left out."""
    lines = [line.strip() for line in statement.splitlines() if line.strip()]
    makers = []
    for number, line in enumerate(lines):
        if number and _BIOGRAPHY_LINE.match(line) and not _is_known(line, known or ()):
            continue
        name = without_biography(line)
        qualifier = _leading_qualifier(name)
        following = "".join(lines[number + 1 : number + 2])
        has_life = _A_PERSONS_LIFE.search(f"{line}\n{following}"[:_LONGEST])
        is_named = qualifier or _INTRODUCED.match(name) or _NAMELESS.search(fold(name))
        if known is None or is_named or has_life or _is_known(name, known):
            makers.append(maker(name, qualifier, language=language))
    return makers


def _is_known(line: str, known: Sequence[str]) -> bool:
    return any(name and fold(name) in fold(line) for name in known)


def _leading_qualifier(name: str) -> str:
    words = name.split()
    for count in range(min(len(words) - 1, 4), 0, -1):
        start = " ".join(words[:count])
        is_phrase = re.fullmatch(r"(?i)(?!master|painter|city|museum|univ).*\b(after|to|of|by)", start)
        if (is_phrase or start.lower() in ("possibly", "probably")) and qualifies(start):
            return start
    return ""


def qualifier_in(caption: str, name: str) -> str:
    """Gives "Attributed to" for "Portrait, 1790. Attributed to Louis Trinquesse (French, …). Black chalk"."""
    for before in caption.split(name)[:-1] if name else ():
        words = re.search(r"(?:\. |\)[,;]? )([A-Za-z ]{2,40}) $", before[-50:])
        if words and qualifies(words[1]):
            return words[1].strip()
    return ""
