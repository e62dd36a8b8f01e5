"""What a person may type as a value's identifier."""

import re

from curatorium.catalog.vocabularies.queries import concepts_at, vocabularies_in_use
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.terms.text import storable

_GETTY = r"(?:(?:https?://)?vocab\.getty\.edu/(?:page/)?)?(?:getty )?{}[/: ]\s*({})(?:-place|-agent)?/?"
_FORMS = {
    "http://vocab.getty.edu/aat/{}": _GETTY.format("aat", r"3\d{8}"),
    "http://vocab.getty.edu/ulan/{}": _GETTY.format("ulan", r"5\d{8}"),
    "http://vocab.getty.edu/tgn/{}": _GETTY.format("tgn", r"[1-9]\d{6}"),
    "http://www.wikidata.org/entity/Q{}": r"(?:(?:https?://)?(?:www\.|m\.)?wikidata\.org/(?:wiki|entity)/"
    r"|wikidata[: ]\s*)?q([1-9]\d{0,11})",
    "https://sws.geonames.org/{}/": r"(?:(?:https?://)?(?:www\.|sws\.)?geonames\.org/|geonames[: ]\s*)"
    r"([1-9]\d{0,8})(?:/\S*)?",
}
_KNOWN = {lasting: re.compile(form, re.IGNORECASE | re.ASCII) for lasting, form in _FORMS.items()}
_GETTY_PAGE = re.compile(
    r"https?://www\.getty\.edu/vow/(ulan|tgn|aat)FullDisplay\?\S*subjectid=(\d{1,12})",
    re.IGNORECASE | re.ASCII,
)
# A record's address has a host with a dot, and something after it.
_ADDRESS = re.compile(r"https?://([\w-]+(?:\.[\w-]+)+)(?::\d{1,5})?/[^\s<>\"]{1,480}", re.IGNORECASE)
_KNOWN_HOST = re.compile(
    r"\b(?:vocab\.getty\.edu|www\.getty\.edu|wikidata\.org|geonames\.org)", re.IGNORECASE
)
_LAST_PART = re.compile(r"[^/#]*/?$")


def known_authority(text: str) -> str:
    """The lasting address of a Getty, Wikidata or GeoNames record, from its page or its id. Else empty."""
    if page := _GETTY_PAGE.fullmatch(text):
        return f"http://vocab.getty.edu/{page[1].lower()}/{page[2]}"
    found = ((lasting, form.fullmatch(text)) for lasting, form in _KNOWN.items())
    return next((lasting.format(record[1]) for lasting, record in found if record), "")


def authority_link(text: str, label: str) -> str:
    """The identifier to store. Where we know an authority's form, or hold its concepts, a slip is refused."""
    if not (text := storable(text).strip()):
        return ""
    concept = concepts_at([text]).get(text)
    if concept and concept.uri == text:
        return text
    if known := known_authority(text):
        return known
    if concept and text not in concept.links:  # its own, as a browser writes it
        return concept.uri
    if (address := _ADDRESS.fullmatch(text)) and not _KNOWN_HOST.search(address[1]):
        for vocabulary in () if concept else vocabularies_in_use():
            sample = None if vocabulary.service else vocabulary.concepts.values_list("uri", flat=True)[:1]
            if sample and _LAST_PART.sub("", sample[0]) == _LAST_PART.sub("", text):
                raise Refused(
                    Message(
                        "“%(address)s” is not in “%(vocabulary)s”. "
                        "If it is new, an admin can load a new edition.",
                        address=text,
                        vocabulary=vocabulary,
                    )
                )
        return text
    raise Refused(
        Message(
            "The %(field)s's authority “%(text)s” is not a ULAN, TGN, AAT or Wikidata record, "
            "nor the address of one in GeoNames or another thesaurus. "
            "Paste its address, or write it like “ulan 500115493” or “Q5580”.",
            field=label,
            text=text[:100],
        )
    )
