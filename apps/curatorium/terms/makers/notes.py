"""Telling a name from the qualifiers, roles, dates and descriptions written around it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import takewhile

from curatorium.terms.makers import vocabulary as words
from curatorium.terms.makers.lifespans import split_off_dates
from curatorium.terms.makers.vocabulary import Attribution, key

_LONGEST_PHRASE = 5
_LONGEST_CREDIT = 16
_BESIDE_NAMES = {
    phrase.split()[0]
    for phrases in (words.PARTICLES, words.AND, words.OR, words.ALIAS, words.GENERATIONS, words.QUALIFIERS)
    for phrase in phrases
    if phrase
}
_IN_NAMES = words.PARTICLES.union(
    words.FIRM,
    words.PEERAGES,
    words.HONORIFICS,
    " ".join(words.GENERATIONS).split(),
    ("cadet", "freres", "binti"),
)
_PEOPLES = ("artist", "artists", "culture", "people", "peoples", "tribe", "Tribe", "Peoples", "Culture")


@dataclass
class Notes:
    """What is gathered about one maker while the words around the name are taken away."""

    qualifiers: list[tuple[str, Attribution]] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    dates: list[str] = field(default_factory=list)
    generation: int | None = None
    unknown: bool = False
    called_last: bool = False


def read_brackets(inside: str, notes: Notes) -> None:
    if "?" in inside and not any(character.isalnum() for character in inside):
        notes.qualifiers.append(("?", Attribution.DOUBTED))
    biography = any(character.isdigit() for character in inside)
    inner = Notes()
    for piece in re.split("[,;]", re.sub("[()?]", " ", inside)):
        tokens = piece.split()
        if tokens and key(tokens[0]) in words.OR | words.AND:
            tokens = tokens[1:]
        if len(tokens) > 1 and tokens[0] == "formerly" and not phrase_length(tokens[1:], words.QUALIFIERS):
            tokens = tokens[1:]  # a former name, not a former attribution
        if name := read_piece(tokens, inner, follows_name=True):
            (inner.roles if name.islower() else inner.aliases).append(name)
    notes.qualifiers += inner.qualifiers
    notes.roles += inner.roles
    notes.descriptions += inner.descriptions
    notes.dates += inner.dates
    notes.generation = notes.generation or inner.generation
    # Beside a nationality or dates, the other words are places of birth and death.
    if not biography and not inner.descriptions:
        notes.aliases += inner.aliases


def read_piece(tokens: list[str], notes: Notes, *, follows_name: bool) -> str:
    """Note all that is not a name in a stretch between commas, and return the name that is left."""
    whole = key(" ".join(tokens))
    if follows_name and (whole in words.ROLES | words.BYSTANDERS or _is_role_pair(whole)):
        notes.roles.append(" ".join(tokens))
        return ""
    if follows_name and whole in words.ALIAS and tokens[0].islower():
        notes.called_last = True
        return ""
    tokens, dates = split_off_dates(tokens)
    if dates:
        notes.dates.append(dates)
    tokens = _take_credit(tokens, notes)
    if _describes_nobody(tokens, notes):
        return ""
    tokens = _take_qualifiers(tokens, notes)
    if _describes_nobody(tokens, notes):
        return ""
    for index in range(0 if follows_name else 1, min(len(tokens), 12)):
        size = phrase_length(tokens[index:], words.ALIAS)
        if size and tokens[index].islower() and tokens[index + size :]:
            notes.aliases.append(" ".join(tokens[index + size :]))
            tokens = tokens[:index]
            break
    name = " ".join(_take_generation(tokens, notes, follows_name=follows_name))
    return name if any(character.isalpha() for character in name) else ""


def _is_role_pair(phrase: str) -> bool:
    return all(role in words.ROLES for role in phrase.split(" and "))


def phrase_length(tokens: list[str], phrases: Collection[str], *, at_end: bool = False) -> int:
    for size in range(min(_LONGEST_PHRASE, len(tokens)), 0, -1):
        if key(" ".join(tokens[-size:] if at_end else tokens[:size])) in phrases:
            return size
    return 0


def _take_credit(tokens: list[str], notes: Notes) -> list[str]:
    """Take "Engraver:", "Painted by" and "Miniature after a painting by" from the front."""
    for index, token in enumerate(tokens[:_LONGEST_CREDIT]):
        if token.endswith(":") and key(" ".join(tokens[: index + 1])) not in words.QUALIFIERS:
            notes.roles.append(" ".join(tokens[: index + 1]).rstrip(":"))
            return tokens[index + 1 :]
        if token.casefold() == "by" or _ends_credit(tokens, index):
            lead, rest, at = tokens[: index + 1], [], 0
            while at < len(lead):
                if size := phrase_length(lead[at:], words.QUALIFIERS):
                    _note_qualifier(lead[at : at + size], notes)
                elif lead[at].casefold() != "by":
                    rest.append(lead[at])
                at += size or 1
            if rest:
                notes.roles.append(" ".join(rest))
            return tokens[index + 1 :]
    return tokens


def _ends_credit(tokens: list[str], index: int) -> bool:
    """Whether the name begins after this word of "Miniature in the style of" or "Woven at"."""
    lead, rest = tokens[: index + 1], tokens[index + 1 :]
    if not index or not tokens[index].islower() or all(map(str.islower, rest[:_LONGEST_CREDIT])):
        return False
    if any(word in ("by", "of", "to", "after") for word in takewhile(str.islower, rest)):
        return False
    if any(at + phrase_length(tokens[at:], words.QUALIFIERS) > len(lead) for at in range(len(lead))):
        return False  # within "anciennement attribué à"
    if not is_credit(lead) and lead[1:] != ["attributed", "to"]:
        return False
    size = phrase_length(lead, words.QUALIFIERS, at_end=True)
    return 0 < size < len(lead) or (
        tokens[index] in ("at", "in", "of", "for") and key(lead[0]) in words.CREDITS
    )


def is_credit(tokens: list[str]) -> bool:
    """Whether these words say what was done or how surely, and name nobody as yet."""
    first = key(tokens[0])
    opens = first in words.CREDITS or first in words.ROLES or phrase_length(tokens, words.QUALIFIERS) > 0
    # A name is followed by a particle, a conjunction or a qualifier, and not as in "Marble piers".
    describes = len(tokens) > 1 and tokens[1].isalpha() and key(tokens[1]) not in _BESIDE_NAMES
    plain = all(word.islower() or word in ",/&" for word in tokens[1:])
    return plain and (opens or describes or tokens[0].islower() or first in ("a", "an", "the"))


def is_note(name: str) -> bool:
    """Whether it has a plain word, as "Inscription refers to Ravoisie" has and "Jan van Eyck" has not."""
    plain = [word for word in re.findall(r"[^\s()]+", name) if word.isalpha() and word.islower()]
    return any(len(word) > 3 and key(word) not in _IN_NAMES for word in plain) or "to" in plain


def _note_qualifier(tokens: list[str], notes: Notes) -> None:
    written = " ".join(tokens)
    notes.qualifiers.append((written.rstrip(":"), words.QUALIFIERS[key(written)]))


def _take_qualifiers(tokens: list[str], notes: Notes) -> list[str]:
    for _ in range(_LONGEST_PHRASE):
        article = int(bool(tokens) and key(tokens[0]) in ("the", "a", "an", "his", "her"))
        article *= not phrase_length(tokens, words.QUALIFIERS)  # "à la manière de" has none
        if size := phrase_length(tokens[article:], words.QUALIFIERS):
            _note_qualifier(tokens[article : article + size], notes)
            tokens = tokens[article + size :]
        elif size := phrase_length(tokens, words.QUALIFIERS, at_end=True):
            _note_qualifier(tokens[-size:], notes)
            tokens = tokens[:-size]
    return tokens


def _describes_nobody(tokens: list[str], notes: Notes) -> bool:
    """Note "unknown French", "British School" or "Yoruba artist". "Berlin Painter" is somebody."""
    keys = [key(token) for token in tokens]
    phrase = f" {key(' '.join(tokens).replace('/ ', '/'))} "
    said = [form for form in words.UNKNOWN if f" {form} " in phrase]
    told = [
        token
        for token, word in zip(tokens, keys, strict=True)
        if word not in words.NOBODY and not any(word in form.split() for form in said)
    ]
    if said:
        notes.unknown = True
        told = _take_qualifiers(told, notes) if said != ["n/a"] else []
    else:
        parts = key(" ".join(told)).split()
        national = any(word in words.DEMONYMS for word in parts) and all(
            word in words.DEMONYMS or word in words.DEMONYM_MODIFIERS for word in parts
        )
        of_a_people = len(tokens) > 1 and tokens[-1] in _PEOPLES
        generic = len(tokens) == 1 and not told and keys[0] not in words.QUALIFIERS
        if not (national or of_a_people or generic):
            return False
    notes.descriptions.append(" ".join(told))
    return True


def _take_generation(tokens: list[str], notes: Notes, *, follows_name: bool) -> list[str]:
    for index in range(len(tokens)):
        size = phrase_length(tokens[index : index + 2], words.GENERATIONS)
        if not size:
            continue
        written = " ".join(tokens[index : index + size])
        rest = tokens[:index] + tokens[index + size :]
        if _is_generation(written, index, rest, follows_name=follows_name):
            notes.generation = words.GENERATIONS[key(written)]
            return rest
    return tokens


def _is_generation(written: str, index: int, rest: list[str], *, follows_name: bool) -> bool:
    """Tell "Jr." and "I" from the initials in "I. M. Pei" and "Smith, D. J.", and from "John Elder"."""
    word = key(written)
    if word in ("d j", "d y", "d a"):
        return written[0] == "d" and (index > 0 or follows_name)
    if word == "i":
        return written == "I" and (index > 0 or (follows_name and not rest))
    if word in ("elder", "younger", "senior", "pere", "jun", "de jonge", "le jeune"):
        return index == len(rest) and (index > 1 or (written.islower() and (follows_name or index > 0)))
    if word == "fils" and rest and key(rest[-1]) in words.AND:
        return False
    return index > 0 or follows_name or not word.isascii()
