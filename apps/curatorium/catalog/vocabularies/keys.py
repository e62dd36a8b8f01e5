"""The forms in which labels and identifiers are compared."""

import hashlib
import re
import unicodedata
from functools import cache

from curatorium.terms.text import fold, storable

_KEY_LETTERS = 200
_BRACKETED = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）]")
_APOSTROPHES = re.compile("['`´‘’ʻʼʾʿ\u00ad\u200b-\u200f]")
_NO_LETTER = re.compile(r"[\W_]")
_SCHEME = re.compile(r"^https?://(?:www\.)?", re.IGNORECASE)
_SAME_RECORD = [
    (re.compile(r"^vocab\.getty\.edu/(?:page/)?(\w+/\d+).*"), r"vocab.getty.edu/\1"),
    (re.compile(r"^(?:m\.)?wikidata\.org/(?:wiki|entity)/"), "wikidata.org/entity/"),
    (re.compile(r"^(?:sws\.)?geonames\.org/(\d+).*"), r"geonames.org/\1"),
]


@cache
def _mark_or_space(character: str) -> str:
    """Thai and Indic marks are parts of words."""
    return character if unicodedata.category(character).startswith("M") else " "


def plain(text: str) -> str:
    """Folded words, without punctuation."""
    folded = fold(_APOSTROPHES.sub("", storable(text)))
    words = _NO_LETTER.sub(lambda found: _mark_or_space(found[0]), folded).split()
    return " ".join(words)[:_KEY_LETTERS] or folded[:_KEY_LETTERS]


def unqualified(label: str) -> tuple[str, list[str]]:
    """ "Córdoba (Spain)" is "Córdoba", qualified by "Spain"."""
    bare = " ".join(_BRACKETED.sub(" ", label).split())
    return (bare, _BRACKETED.findall(label)) if bare else (label, [])


def uri_key(uri: str) -> bytes:
    """The same for http and https, and for a record's page and its lasting address."""
    address = _SCHEME.sub("", storable(uri).strip()).rstrip("/")
    for pattern, lasting in _SAME_RECORD:
        address = pattern.sub(lasting, address)
    return hashlib.blake2b(address.encode(), digest_size=12).digest()
