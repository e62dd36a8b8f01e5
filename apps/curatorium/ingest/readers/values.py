"""The rules that every format shares for turning source text into values and records."""

import re
from collections.abc import Iterable
from typing import Any

from curatorium.ingest.readers import limits
from curatorium.ingest.records import Record, Rejected, Value
from curatorium.terms.text import fold, storable

# People whom a record names, but who did not make the object.
_NOT_A_MAKER = re.compile(
    r"\b(sitters?|donors?|patrons?|owners?|collectors?|collected|commission\w*|dedicatee|dedicated|subject"
    r"|depicted|person in photograph|lenders?|vendor|seller|dealer|retail\w*|recipient|addressee|honoree"
    r"|associated|user|used by|worn by|made for|restore\w+|culture|excavat\w+|expedition|correspondent"
    r"|avbildad|givare|bestallare|agare|geportretteerde|opdrachtgever|schenker|dargestellte\w*|auftraggeber\w*"
    r"|stifter\w*|vorbesitzer\w*|commanditaire|donateur|donatrice)\b"
)
_FORMER = re.compile(
    r"\b((former|previous|once|traditional)(ly)? (attribut|ascribed|given|as\b)|formerly$|rejected attribution"
    r"|tidigare (attribu|tillskriv)|(voorheen|vroeger) toegeschreven|verworpen toeschrijving"
    r"|(fruher|ehemals)\w* zu(geschrieben|schreibung)|ancienne(ment)? attribu)"
)
# Role terms that are really qualifiers, and how the wording says them.
_QUALIFYING_ROLES = [
    (re.compile(pattern), words)
    for pattern, words in (
        (r"kopia efter|kopie (naar|nach)|copie d.apres|copy after", "Copy after"),
        (r"efter|naar( .*)?|nach|d.apres|artist after", "After"),
        (r"tillskriven|attribuerad( till)?|toegeschreven aan|zugeschrieben|attribuee? a|attributed", "Attributed to"),
        (r"(hans )?(atelje|verkstad)( av)?|atelier( van| de)?|werkplaats van|werkstatt|workshop", "Workshop of"),
        (r"(hans )?skola|school( van)?|schule|ecole de", "School of"),
        (r"(hans )?krets|omgeving van|umkreis|entourage de|circle", "Circle of"),
        (r"efterfoljare( till)?|navolger van|nachfolger?|suiveur de|follower", "Follower of"),
        (r"(hans )?(art|maner)|manier van|maniere de|manner", "Manner of"),
        (r"mojligen|mogelijk", "Possibly"),
        (r"troligen|waarschijnlijk|wohl", "Probably"),
    )
]  # fmt: skip
_QUALIFYING_WORDS = re.compile(r"\b(after|attributed|ascribed|possibly|probably|pseudo|copy)\b| of$")
_CONJUNCTION = re.compile(r"^(and|&)\b\s*|\s*\b(and|&)$", re.IGNORECASE)
_AUTHORITY_PAGES = (
    ("vocab.getty.edu/page/", "vocab.getty.edu/"),
    ("https://vocab.getty.edu/", "http://vocab.getty.edu/"),
    ("https://www.wikidata.org/wiki/", "http://www.wikidata.org/entity/"),
)
_YEAR = re.compile(
    r"(?P<minus>[-−])?\+?(?P<digits>\d{1,3}(?:[, \u00a0\u202f'’]\d{3})+|\d{1,9})"
    r"(?:[.,]0{1,2}|-\d\d-\d\d(?:[T ].*)?|-(?:0\d|1[0-2]))?\s*(?P<era>B\.?C\.?(?:E\.?)?|A\.?D\.?|C\.?E\.?)?",
    re.IGNORECASE,
)


def maker(
    name: str, qualifier: str = "", suffix: str = "", role: str = "", authority: str = "", language: str = ""
) -> Value | None:
    """A creator with every qualifier in its wording, or None for someone who did not make the object."""
    if not name or _FORMER.match(fold(name)):
        return None
    if not (qualifier or suffix or role or authority):
        return Value(name, language)
    about = fold(f"{role} {qualifier}")
    if _NOT_A_MAKER.search(about) or _FORMER.search(about) or _FORMER.search(fold(suffix)):
        return None
    qualifier, suffix = _CONJUNCTION.sub("", qualifier), _CONJUNCTION.sub("", suffix)
    if qualifier:
        qualifier = _in_english(qualifier) or qualifier
    if implied := _in_english(role) or (role if _QUALIFYING_WORDS.search(fold(role)) else ""):
        qualifier = qualifier if fold(implied) in fold(qualifier) else f"{qualifier} {implied}".strip()
        role = ""
    wording = name if fold(name).startswith(f"{fold(qualifier)} ") else f"{qualifier} {name}".strip()
    if suffix:
        wording += suffix if suffix.startswith(",") else f" {suffix}"
    return Value(wording, language, qualifier, role, authority_uri(authority))


def _in_english(term: str) -> str:
    folded = fold(term)
    return next((words for pattern, words in _QUALIFYING_ROLES if pattern.fullmatch(folded)), "")


def authority_uri(address: str) -> str:
    """The URI of the concept, where the source links to the page about it."""
    for page, concept in _AUTHORITY_PAGES:
        address = address.replace(page, concept)
    return address if is_url(address) else ""


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def year_of(text: str) -> int | None:
    """The signed year in "1850", "-500", "500 BCE" or "1850-03-01"."""
    if not (match := _YEAR.fullmatch(text)):
        return None
    year = int(re.sub(r"\D", "", match["digits"]))
    return -year if match["minus"] or (match["era"] or "").upper().startswith("B") else year


def dated(wording: str, begin: str, end: str, warnings: list[str], language: str = "") -> Value | None:
    """A date as written, with the source's years where they can be right. Years alone word themselves."""
    first, last = year_of(begin), year_of(end)
    for text, year in ((begin, first), (end, last)):
        if text and year is None:
            warnings.append(f"“{text[:60]}” is not a year, and was left out.")
    if not first and not last:  # museums write 0 for "not known"
        first = last = None
    if first is not None and last is not None and first > last:
        warnings.append(f"The years {first} to {last} run backwards, and were left out.")
        first = last = None
    wording = wording or _years_in_words(first, last)
    return Value(wording, language, year_begin=first, year_end=last) if wording else None


def _years_in_words(first: int | None, last: int | None) -> str:
    begin, end = ("" if year is None else f"{-year} BCE" if year < 0 else str(year) for year in (first, last))
    if first is not None and last is not None and first < 0 <= last:
        end += " CE"
    return begin if begin == end else f"{begin}–{end}" if begin and end else begin or end


def distinct(values: Iterable[Value | None]) -> list[Value]:
    """The first value for each wording and language."""
    kept: dict[tuple[str, str], Value] = {}
    for value in values:
        if value and value.wording:
            kept.setdefault((value.wording, value.language), value)
    return list(kept.values())


def cleaned(node: Any) -> Any:
    """A copy of a source record without NUL and lone surrogates."""
    if isinstance(node, str):
        return storable(node)
    if isinstance(node, list):
        return [cleaned(item) for item in node]
    if isinstance(node, dict):
        return {storable(key): cleaned(item) for key, item in node.items()}
    return node


CLEANED = "Characters that cannot be stored (NUL, or half of a surrogate pair) were replaced with �."


def checked(record: Record) -> Record | Rejected:
    if not record.external_id:
        return Rejected(record.place, "It has no id.", record.raw)
    if len(record.external_id) > limits.ID_CHARACTERS:
        return Rejected(record.place, f"Its id is longer than {limits.ID_CHARACTERS} characters.", record.raw)
    return record
