"""What a thesaurus's column holds, by its name: "prefLabel@fr", "Used for", "Broader term ID"."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from babel import Locale, localedata

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.vocabularies.keys import plain
from curatorium.terms.languages import base_language, language_code

_NAMES = {
    "uri": "uri, url, iri, concept uri, term uri, permalink, pid, handle, persistent identifier, link",
    "id": "id, identifier, concept id, term id, code, notation, key, number, no, nr, term number, priref, "
    "record number, concept number, term code, identifiant, identificador, nummer",
    "preferred": "pref label, preferred label, preferred term, preferred name, preferred, pref term, "
    "label, term, name, concept, descriptor, heading, keyword, subject, main term, value, place name, "
    "authorised term, authorized term, authorised name, authorized name, approved term, standard term, "
    "terme préféré, terme retenu, término preferido, "
    "terme, libellé, nom, vedette, begriff, bezeichnung, vorzugsbezeichnung, deskriptor, voorkeursterm, "
    "naam, término, nombre, termine, termo, nome, термин, 名称, 用語",
    "alternative": "alt label, alternative label, alternate label, alternative term, alternate term, alt "
    "term, alternative name, alternate name, alt name, alternative, alternate, alt, synonym, variant, "
    "variant name, variant term, alias, aliases, used for, use for, uf, non preferred term, non preferred, "
    "also known as, aka, other name, entry term, synonyme, employé pour, synoniem, synoniemen, gebruikt "
    "voor, sinónimo, sinonimi, old term, old name, former term, former name, previous term, previous name, "
    "outdated term, other term, variant spelling, non pref, do not use, terme non préféré, terme rejeté, "
    "término no preferido, usado por, benutzt für, синоним, синонимы, 同義語, 同义词",
    "hidden": "hidden label, hidden term, hidden, misspelling",
    "broader": "broader, broader term, broader concept, bt, parent, parent term, parent concept, part of, "
    "within, terme générique, oberbegriff, ruimere term, bredere term, término general, "
    "located in, terme parent, término genérico, вышестоящий термин, 上位語, 上位词",
    "narrower": "narrower, narrower term, narrower concept, nt, children, terme spécifique, unterbegriff",
    "qualifier": "qualifier",
    "country": "country",
    "region": "region, province, state, state province, county, prefecture, district",
    "links": "exact match, same as, mapping, external uri, external link, wikidata, aat, tgn, ulan, getty, "
    "getty aat, geonames",
    "note": "scope note, note, definition, description, sn, comment, remark, définition, anmerkung, "
    "toelichting",
    "retired": "deprecated, obsolete, retired",
    "status": "status",
    "replaced_by": "replaced by, is replaced by, use, use instead, see",
    "language": "language, lang, language code, langue, sprache, taal, idioma",
}
_ROLES = {plain(name).replace(" ", ""): role for role, names in _NAMES.items() for name in names.split(", ")}
PLACES = ("country", "region")  # read as broader terms, in a table that has no others
_LABELS = ("preferred", "alternative", "hidden", "note")
_REFERENCES = ("broader", "narrower", "links", "replaced_by")
_PREFIX = re.compile(r"^(?:https?://\S+[#/]|(?:skos|skosxl|rdfs|owl|dct|dcterms|dc)[:_])", re.IGNORECASE)
_NOUNS = ("term", "name", "label", "concept", "place", "culture")  # as in "Parent culture"
_NUMBER = re.compile(r"(?<= )n[or]\.?$", re.IGNORECASE)  # "Term no." is not in Norwegian
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LEVEL = re.compile(r"(?:level|niveau|ebene|nivel|tier) ?\d+")


class Column(NamedTuple):
    role: str = ""  # empty where it is not read
    language: str = ""


@cache
def _own_names() -> dict[str, str]:
    """Languages as they call themselves."""
    codes = (
        *("ar", "da", "de", "el", "es", "fi", "fr", "it", "ja"),
        *("ko", "nl", "no", "pl", "pt", "ru", "sv", "tr", "zh"),
    )
    return {plain(Locale(code).language_name or code): code for code in codes}


def known_language(text: str) -> str:
    """Empty unless it is one. Any three letters look like a tag."""
    code = _own_names().get(plain(text)) or language_code(text) or ""
    is_known = localedata.exists(base_language(code)) or base_language(code) in Locale("en").languages
    is_tag = all(len(part) <= 4 for part in code.split("-"))  # and so do "non préféré" and the like
    return code if code and is_known and is_tag else ""


def _role(words: Sequence[str]) -> str:
    singular = (word.removesuffix("s") if len(word) > 2 else word for word in words)
    if role := _ROLES.get("".join(words)) or _ROLES.get("".join(singular)):
        return role
    stem = _role(words[:-1]) if 1 < len(words) < 6 else ""
    if stem in _REFERENCES and words[-1].removesuffix("s") in ("id", "uri", "url", "code", "label", "name"):
        return stem
    if stem in _LABELS + _REFERENCES and words[-1].removesuffix("s") in _NOUNS:
        return stem
    return stem if stem and words[-1].isdigit() else ""


@lru_cache(maxsize=4096)
def column_named(name: str) -> Column:
    written = _NUMBER.sub("number", _PREFIX.sub("", name.replace("(s)", "")))
    words = plain(_HUMP.sub(" ", written)).split() if len(name) < 100 else []
    if role := _role(words):
        return Column(role)
    if words[1:] and words[0] in _NOUNS and (role := _role([*words[1:], words[0]])) in _LABELS:
        return Column(role)  # "name_alt", which is not in Altai
    if _LEVEL.fullmatch(" ".join(words)):
        return Column("level")
    for size in (1, 2):
        for tag, rest in ((words[-size:], words[:-size]), (words[:size], words[size:])):
            role = _role(rest)
            if role in _LABELS + _REFERENCES and (language := known_language("-".join(tag))):
                return Column(role, language)
    # A column of one language's labels. No longer codes, since "age" and "war" are languages too.
    if words and len(words[0]) != 3 and (language := known_language(name)):
        return Column("preferred", language)
    return Column()


def columns_named(header: Sequence[str]) -> list[Column]:
    """Failing any other, the labels are under a field's name, such as "Culture" or "Place ID"'s "Place"."""
    columns = [column_named(name) for name in header]
    subjects = {"country", "countries", "people", "peoples", "city", "object name", "object type"}
    subjects |= {plain(name) for one in FIELDS.values() for name in (one.label, *one.synonyms.split(","))}
    names = [plain(name) for name in header]
    for role, endings in (("preferred", ("", " name", " term")), ("id", (" id",)), ("uri", (" uri",))):
        if not any(column.role in (role, "level") for column in columns):
            fitting = (
                at
                for at, name in enumerate(names)
                for end in endings
                if name.endswith(end) and name.removesuffix(end) in subjects - {""}
            )
            if (at := next((at for at in fitting if columns[at].role in ("", *PLACES)), None)) is not None:
                columns[at] = Column(role)
    return columns


def header_merit(cells: Sequence[str]) -> int:
    return len(set(columns_named(cells[:100])) - {Column()})
