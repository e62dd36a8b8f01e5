"""Columns of identifiers, such as "Culture URI" beside "Culture", and which value each one belongs to."""

import re
from collections.abc import Collection, Sequence
from itertools import dropwhile
from operator import not_

from curatorium.catalog.fields import FIELDS, PERIOD, FieldKind
from curatorium.imports.readers.column_names import column_key, target_named, words_in
from curatorium.imports.readers.samples import Sample, is_image_file, is_uri
from curatorium.imports.readers.values import authority_uri, best_authority
from curatorium.imports.records import Value

_ADDRESSES = {
    "aat": "http://vocab.getty.edu/aat/{}",
    "tgn": "http://vocab.getty.edu/tgn/{}",
    "ulan": "http://vocab.getty.edu/ulan/{}",
    "wikidata": "http://www.wikidata.org/entity/{}",
    "geonames": "https://sws.geonames.org/{}/",
    "viaf": "http://viaf.org/viaf/{}",
    "gnd": "https://d-nb.info/gnd/{}",
}
_LINKS = {"url", "urls", "link", "links"}  # beside a title, that is the object's web page
_SURE = {"uri", "uris", "iri", "authority", "authorities", "qid", "normdaten", *_ADDRESSES}
_WORDS = {*_LINKS, *_SURE, "id", "ids", "identifier", "identifiers", "concept", "getty", "thesaurus"}
_CODE = re.compile(
    rf"(?:({'|'.join(_ADDRESSES)})[:/ ]\s*)?(Q\d{{1,12}}|\d{{1,22}}(?:-?[\dX])?)(?:\.0)?", re.I
)
_GETTY_NUMBERS = {"300": "aat", "500": "ulan"}  # of nine digits
_BETWEEN_URIS = re.compile(r"[,\s]\s*(?=https?://|urn:)")
_BETWEEN_TERMS = re.compile(r"\s*[;|]\s*")


def identifier_in(text: str, column: str = "") -> str:
    """The URI that a cell gives or abbreviates. A bare number needs a column named for its vocabulary."""
    text = text.strip().removeprefix("<").removesuffix(">")
    if is_uri(text):
        return authority_uri(text) or text
    if not (found := _CODE.fullmatch(text)):
        return ""
    code, named = found[2].upper(), (word for word in _words(column) if word in _ADDRESSES)
    shaped = "wikidata" if code[0] == "Q" else _GETTY_NUMBERS.get(code[:-6], "")
    vocabulary = (found[1] or next(named, shaped)).lower()
    return (
        _ADDRESSES[vocabulary].format(code)
        if vocabulary and (vocabulary == "wikidata") == (code[0] == "Q")
        else ""
    )


def _words(column: str) -> list[str]:
    return words_in(
        re.sub("(?i)geonames|uris|urls|(?<![a-z])ids", lambda found: found[0].capitalize(), column)
    )


def slots_in(cell: Sequence[str]) -> list[str]:
    """Commas and spaces part URIs too."""
    return [one for text in cell for one in _BETWEEN_URIS.split(text)]


def holds_identifiers(column: str, sample: Sample) -> bool:
    def is_one(cell: str) -> bool:
        first = next(filter(None, slots_in(_BETWEEN_TERMS.split(cell.strip("[]'\"").split('"')[0]))), "")
        return not is_image_file(first) and bool(identifier_in(first.strip("',"), column))

    return sample.share(column, is_one) > 0.5


def _subject(column: str) -> str:
    """The name without the words that say "identifier", if it has any."""
    words = _words(column)
    return " ".join(word for word in words if word not in _WORDS) if _WORDS.intersection(words) else ""


def column_described(column: str, worded: Collection[str]) -> str:
    """Gives "Potter 2" for "Potter 2 URI"."""
    key, number = column_key(_subject(column)), re.sub(r"\D", "", column)
    alike = (one for one in worded if key and key == "".join(words_in(one)))
    return next((one for one in alike if re.sub(r"\D", "", one) == number), "")


def identifier_columns(name: str, worded: Collection[str], sample: Sample) -> list[str]:
    """Those named for the field, or for one of its `worded` columns, unless their cells say otherwise."""
    field, found = FIELDS[name], []
    targets = {name, *["date"] * (field is PERIOD)}
    for column in sample.columns if worded else ():
        words, subject = set(_words(column)), _subject(column)
        is_named = column_key(subject) in field.keys or target_named(subject) in targets
        is_page = field.kind is FieldKind.TEXT and words.isdisjoint(_SURE)
        if subject and not is_page and (is_named or column_described(column, worded)):
            is_empty = not sample.values(column)  # so far
            if holds_identifiers(column, sample) or (is_empty and not words.isdisjoint(_SURE)):
                found.append(column)
    return found


def identified(values: list[Value], wordings: Sequence[str], uris: Sequence[str]) -> list[Value] | None:
    """Each value with the URI that stands in the same place as its wording. None where that is unclear."""
    if len(wordings) != len(uris):  # a cell may end in its separator
        wordings, uris = list(filter(None, wordings)), list(dropwhile(not_, uris[::-1]))[::-1]
    if len(wordings) == 1 < len(uris):
        if len(terms := _BETWEEN_TERMS.split(wordings[0])) == 1:  # one thing, in several vocabularies
            uris = [best_authority(uris) or uris[0]] if all(uris) else uris
        elif len(terms) == len(
            uris
        ):  # "Silk; gold" is one statement, until each of its terms has an identifier
            parted = (
                [Value(term) for term in terms] if one.wording == wordings[0] else [one] for one in values
            )
            values, wordings = [one for each in parted for one in each], terms
    if len(wordings) != len(uris):
        return None
    known = {text: uri for text, uri in zip(wordings, uris, strict=True) if text and uri}

    def uri_of(value: Value) -> str:
        """A reader may have put a qualifier before the wording, or the country after it."""
        bare = value.wording.removeprefix(f"{value.qualifier} ")
        texts = (value.wording, bare, *[bare.rpartition(", ")[0]] * (bare not in wordings))
        return value.authority or next((known[text] for text in texts if text in known), "")

    return [value._replace(authority=uri_of(value)) for value in values]
