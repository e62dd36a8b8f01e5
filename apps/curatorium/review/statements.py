"""What a person says of a field: a wording, and what qualifies and supports it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache

from django.utils.translation import override
from rapidfuzz.distance import OSA

from curatorium.catalog.models import Claim
from curatorium.catalog.vocabularies.authorities import authority_link
from curatorium.catalog.vocabularies.keys import plain
from curatorium.catalog.vocabularies.queries import concepts_at, concepts_named
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, translated
from curatorium.terms.languages import UNDETERMINED, language_typed
from curatorium.terms.makers import Maker, parse_makers
from curatorium.terms.text import fold, storable

LONGEST_VALUE = 5000
MOST_VALUES = 50
# Translators: each stands before a maker's name, in the catalogue's own wording.
_QUALIFIERS = (
    Message("attributed to"),
    Message("probably"),
    Message("possibly"),
    Message("workshop of"),
    Message("circle of"),
    Message("follower of"),
    Message("style of"),
    Message("after"),
    Message("formerly attributed to"),
    Message("found in"),
)


@dataclass(frozen=True)
class Statement:
    wording: str
    qualifier: str = ""  # joins the wording, unless it is part of it already
    citation: str = ""
    authority: str = ""
    language: str = ""
    role: str = ""
    year_begin: int | None = None
    year_end: int | None = None

    @property
    def unqualified(self) -> str:
        return _without(self.qualifier, self.wording) if self.qualifier.strip() else self.wording

    @classmethod
    def of(cls, claim: Claim) -> "Statement":
        """The claim's content, to keep or restore it."""
        return cls(**{part.name: getattr(claim, part.name) for part in fields(cls)})


def as_stored(typed: Statement, claims: Sequence[Claim], label: str) -> Statement:
    """`claims` are all that the field has held."""
    if typed in map(Statement.of, claims):
        return typed
    if same := next((one for one in claims if one.current and one.wording == typed.wording), None):
        # Not every form shows these, so an unchanged wording keeps them.
        hidden = ("language", "role", "year_begin", "year_end")
        typed = replace(typed, **{part: getattr(typed, part) or getattr(same, part) for part in hidden})
    # What an import once said may name any authority, and write a language in any way.
    known = [
        part
        for part in ("authority", "language")
        if any(getattr(one, part) == getattr(typed, part) for one in claims)
    ]
    rest = checked(replace(typed, **dict.fromkeys(known, "")), label)  # type: ignore[arg-type]
    return replace(rest, **{part: getattr(typed, part) for part in known})


def edited(held: Claim, typed: Statement) -> Statement:
    """What a person means who changes some of a value's boxes, and leaves the rest as they were filled."""
    typed = _with_one_qualifier(held, typed)
    is_left = held.authority and typed.authority == held.authority
    return replace(typed, authority="") if is_left and _names_another(held, typed.unqualified) else typed


def _names_another(held: Claim, wording: str) -> bool:
    """Without a vocabulary to say, only a slip mended or words added or dropped leave it the same thing."""
    old, new = plain(Statement.of(held).unqualified), plain(wording)
    if old == new:
        return False
    linked = concepts_at([held.authority], held.field).get(held.authority)
    if linked and (named := concepts_named(held.field, [wording])):
        return linked not in named[wording]
    fewer, more = sorted(({*old.split()}, {*new.split()}), key=len)
    return not fewer <= more and OSA.distance(old, new) > len(old) // 5


def _with_one_qualifier(held: Claim, typed: Statement) -> Statement:
    """The wording's box shows it, and so does its own."""
    if typed.wording.split() == held.wording.split():
        typed = replace(typed, wording=held.wording)  # a browser changes its line breaks
    if not held.qualifier:
        return typed
    if fold(typed.qualifier) != fold(held.qualifier):
        return replace(typed, wording=_without(held.qualifier, typed.wording))
    if typed.wording != held.wording and (written := _qualifier_in(typed.wording)):
        return replace(
            typed, qualifier=typed.qualifier if fold(written) == fold(typed.qualifier) else written
        )
    return typed


def _qualifier_in(wording: str) -> str:
    makers = parse_makers(wording)
    return makers[0].qualifier if len(makers) == 1 else ""


@cache
def qualifiers_offered(language: str) -> list[str]:
    """The English ones, after each translation that the parser reads alike. Any other would hide a doubt."""

    def reading(qualifier: str) -> list[Maker]:
        return [replace(one, qualifier="") for one in parse_makers(f"{qualifier} Rembrandt")]

    with override(language):
        own = [said for one in _QUALIFIERS if reading(said := translated(one)) == reading(one)]
    return list(dict.fromkeys([*own, *(one.template for one in _QUALIFIERS)]))


def _phrase(words: str) -> str:
    """Whole words, where the script parts them."""
    inner = r"\s+".join(map(re.escape, words.split()))
    return ("(?<![a-z])" if words[0].isalpha() else "") + inner + ("(?![a-z])" if words[-1].isalpha() else "")


def _without(qualifier: str, wording: str) -> str:
    phrase = _phrase(qualifier)
    rest = re.sub(rf"\s*\({phrase}\)|,\s*{phrase}$|{phrase}:?", " ", wording, count=1, flags=re.IGNORECASE)
    return wording if rest == wording else " ".join(rest.split())


def checked(statement: Statement, label: str) -> Statement:
    wording, qualifier, citation = (
        storable(text).strip() for text in (statement.wording, statement.qualifier, statement.citation)
    )
    if not 0 < len(wording) <= LONGEST_VALUE:
        raise Refused(
            Message(
                "A corrected %(field)s needs a value of 1 to %(most)s characters.",
                field=label,
                most=LONGEST_VALUE,
            )
        )
    if max(len(qualifier), len(citation)) > LONGEST_VALUE:
        raise Refused(
            Message(
                "The %(field)s's qualifier and source take %(most)s characters at most.",
                field=label,
                most=LONGEST_VALUE,
            )
        )
    if fold(qualifier) and not re.search(_phrase(fold(qualifier)), fold(wording)):
        wording = f"{qualifier[0].upper()}{qualifier[1:]} {wording}"
    authority = authority_link(statement.authority, label)
    statement = replace(statement, language=_language(storable(statement.language).strip()))
    return replace(statement, wording=wording, qualifier=qualifier, citation=citation, authority=authority)


def _language(text: str) -> str:
    if text and not (code := language_typed(text[:100])):
        said = Message("“%(text)s” is not a language. Give its name, or a code such as fr.", text=text[:100])
        raise Refused(said)
    return code if text and code and code != UNDETERMINED else ""
