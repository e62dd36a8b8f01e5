"""What a person says of a field: a wording, and what qualifies and supports it."""

import re
from dataclasses import dataclass, fields, replace

from curatorium.catalog.models import Claim
from curatorium.core.errors import Refused
from curatorium.terms.text import fold, storable

LONGEST_VALUE = 5000
MOST_VALUES = 50
_GETTY = re.compile(
    r"(?:(?:https?://)?vocab\.getty\.edu/(?:page/)?)?(ulan|tgn|aat)[/: ]\s*(\d{1,12})(?:-place|-agent)?/?"
    r"|https?://www\.getty\.edu/vow/(ulan|tgn|aat)FullDisplay\?\S*subjectid=(\d{1,12})",
    re.IGNORECASE | re.ASCII,
)
_WIKIDATA = re.compile(
    r"(?:(?:https?://)?(?:www\.|m\.)?wikidata\.org/(?:wiki|entity)/|wikidata[: ]\s*)?q(\d{1,12})",
    re.IGNORECASE | re.ASCII,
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

    @classmethod
    def of(cls, claim: Claim) -> "Statement":
        """The claim's content, to keep or restore it."""
        return cls(**{part.name: getattr(claim, part.name) for part in fields(cls)})


def checked(statement: Statement, label: str) -> Statement:
    """The statement as it is stored."""
    wording, qualifier, citation = (
        storable(text).strip() for text in (statement.wording, statement.qualifier, statement.citation)
    )
    if not 0 < len(wording) <= LONGEST_VALUE:
        raise Refused(f"A corrected {label} needs a value of 1 to {LONGEST_VALUE:,} characters.")
    if max(len(qualifier), len(citation)) > LONGEST_VALUE:
        raise Refused(f"The {label}'s qualifier and source take {LONGEST_VALUE:,} characters at most.")
    if not re.search(rf"(?<![a-z]){re.escape(fold(qualifier))}(?![a-z])", fold(wording)) and qualifier:
        wording = f"{qualifier[0].upper()}{qualifier[1:]} {wording}"
    authority = authority_link(statement.authority, label)
    return replace(statement, wording=wording, qualifier=qualifier, citation=citation, authority=authority)


def authority_link(text: str, label: str) -> str:
    """The lasting address of a ULAN, TGN, AAT or Wikidata record, from its page's address or its id."""
    if not (text := storable(text).strip()):
        return ""
    if getty := _GETTY.fullmatch(text):
        vocabulary, number = filter(None, getty.groups())
        return f"http://vocab.getty.edu/{vocabulary.lower()}/{number}"
    if wikidata := _WIKIDATA.fullmatch(text):
        return f"http://www.wikidata.org/entity/Q{wikidata[1]}"
    raise Refused(
        f"The {label}'s authority “{text[:100]}” is not a ULAN, TGN, AAT or Wikidata record. "
        "Paste its address, or write it like “ulan 500115493” or “Q5580”."
    )
