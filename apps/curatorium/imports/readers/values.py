"""The rules that every format shares for turning source text into values and records."""

import html
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from curatorium.core.translation import Message
from curatorium.imports.readers import limits
from curatorium.imports.records import Record, Rejected, Value, is_url

_AUTHORITY_PAGES = (
    ("vocab.getty.edu/page/", "vocab.getty.edu/"),
    ("https://vocab.getty.edu/", "http://vocab.getty.edu/"),
    ("https://www.wikidata.org/wiki/", "http://www.wikidata.org/entity/"),
)
_LINE_BREAK = re.compile(r"<(br|/p|/div|/li)\s*/?>", re.IGNORECASE)
_INLINE_TAG = re.compile(
    r"</?(a|b|i|u|p|em|strong|span|div|small|sub|sup|nobr|ul|ol|li|cite|font|img)(\s[^<>]*|/)?>",
    re.IGNORECASE,
)
_ITALICS = re.compile(r"<(i|em)>([^<>]*)</\1>", re.IGNORECASE)
_PARAGRAPH = re.compile(r"</p>|<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,10};")
_BEFORE_THE_ERA = re.compile(r"\bB\.? ?C\b|\bB\.?C\.?E\b")
_IN_THE_ERA = re.compile(r"(?<![A-Z.])(A\.? ?D|C\.?E)\b")
_DOUBT = re.compile(r"possibl|probabl|presum|attribut|perhaps|said to|reported|alleged", re.IGNORECASE)
_KNOWLEDGE_LABEL = re.compile(r"^(?i:TK)[\s_-]|^BC [A-Z]|(?i:traditional knowledge|localcontexts)")
_YEAR = re.compile(
    r"(?P<minus>[-−–(])?\+?(?P<digits>\d{1,3}(?:[,. \u00a0\u202f'’]\d{3}){1,2}|\d{1,9})"
    r"(?:[.,]0{1,2}|-\d\d-\d\d(?:[T ].*)?|-(?:0\d|1[0-2])|(?P<trailing>[-)]))?"
    r"\s*(?P<era>B\.?C\.?(?:E\.?)?|A\.?D\.?|C\.?E\.?)?",
    re.IGNORECASE,
)
# Whichever way round its day and month stand, a date has one year.
_DAY = re.compile(
    r"(\d{4})[/.]\d\d?[/.]\d\d?|(?:\d\d?[-/. ]+(?:\d\d?|[^\W\d]{3,9})|[^\W\d]{3,9}\.? \d\d?)[-/., ]+(\d{4})"
)
_YEAR_AS_A_NUMBER = re.compile(r"\d{3,4}[.,]0|[12][,. \u202f]\d{3}|\d\.\d{1,3}E\+0?3")
_NOT_IN_AN_ID = re.compile("[\n\r\ufffd]")
_EXPONENT = re.compile(r"-?\d(?:\.\d{1,15})?[eE]\+?0?\d")


@cache
def term_list(vocabulary: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(
        files(__package__).joinpath(f"mappings/{vocabulary}.toml").read_text(encoding="utf-8")
    )


def plain_text(markup: str) -> str:
    """The words in a piece of HTML. Other text in angle brackets, such as "<unknown>", stays."""
    if "<" in markup:
        markup = _INLINE_TAG.sub("", _LINE_BREAK.sub("\n", markup))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), markup).replace("\xa0", " ").strip()


def decoded(text: str) -> str:
    """A cell without entities, italics or paragraphs. Other angle brackets may be what someone typed."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return plain_text(text) if _PARAGRAPH.search(text) else _ITALICS.sub(r"\2", text)


def listed(node: Any) -> list[Any]:
    """JSON-LD writes a list of one as the item alone."""
    return node if isinstance(node, list) else [] if node is None else [node]


def objects(node: Any, *path: str) -> list[dict[str, Any]]:
    """The JSON objects at a path, passing through lists and over anything of another shape."""
    found = [item for item in listed(node) if isinstance(item, dict)]
    for key in path:
        found = [item for parent in found for item in objects(parent.get(key))]
    return found


def text_at(node: Any, *keys: str) -> str:
    """The first text under any of the keys."""
    for key in keys if isinstance(node, dict) else ():
        for item in listed(node.get(key)):
            if isinstance(item, str | int | float) and (text := str(item).strip()):
                return text
    return ""


def best_authority(addresses: Iterable[str]) -> str:
    """Getty's vocabularies first, then Wikidata, then any other."""
    uris = [uri for uri in map(authority_uri, addresses) if uri]
    return min(uris, key=lambda uri: ("vocab.getty.edu" not in uri, "wikidata.org" not in uri), default="")


def authority_uri(address: str) -> str:
    """The URI of the concept, where the source links to the page about it."""
    for page, concept in _AUTHORITY_PAGES:
        address = address.replace(page, concept)
    return address if is_url(address) else ""


def located(place: str, how: str = "", language: str = "", authority: str = "") -> Value | None:
    """An origin. Doubt ("Probably made in") joins the wording; what the place is ("Found") is its role."""
    if not place:
        return None
    if how and _DOUBT.search(how):
        return Value(f"{how} {place}", language, qualifier=how, authority=authority)
    return Value(place, language, role=how, authority=authority)


def year_of(text: str) -> int | None:
    """The signed year in "1850", "-500", "500 BCE", "1850-03-01", or a spreadsheet's "1,850" and "(500)"."""
    if text.isdecimal() and len(text) < 10:
        return int(text)
    if day := _DAY.fullmatch(text):
        return int(day[1] or day[2])
    if not (match := _YEAR.fullmatch(text)):
        return int(float(text)) if _EXPONENT.fullmatch(text) and float(text).is_integer() else None
    year = int(re.sub(r"\D", "", match["digits"]))
    is_before = match["minus"] or match["trailing"] or (match["era"] or "").upper().startswith("B")
    return -year if is_before else year


def dated(wording: str, begin: str, end: str, warnings: list[str], language: str = "") -> Value | None:
    """A date as written, with the source's years where they can be right. Years alone word themselves."""
    if len(wording) < 10 and wording[:1].isdecimal() and _YEAR_AS_A_NUMBER.fullmatch(wording):
        wording = str(year_of(wording) or wording)  # a spreadsheet's 1,881 or a data frame's 1881.0
    if len(wording) == 5 and wording.isdecimal():
        warnings.append(
            Message(
                "The date “%(wording)s” looks like a spreadsheet’s count of days. Check its format.",
                wording=wording,
            )
        )
    if not (begin or end):
        return Value(wording, language) if wording else None
    first, last = year_of(begin), year_of(end)
    for text, year in ((begin, first), (end, last)):
        if text and year is None:
            warnings.append(Message("“%(text)s” is not a year, and was left out.", text=text[:60]))
    if not first and not last:  # museums write 0 for "not known"
        first = last = None
    # "(500)" and "500-" are negative to a spreadsheet, but a cataloguer's "(1850)" and "1850-" are not.
    if not _BEFORE_THE_ERA.search(wording) and not {begin[-1:], end[-1:]}.isdisjoint(")-"):
        warnings.append(
            Message(
                "It is unclear whether “%(begin)s to %(end)s” is BCE, so the years were left out.",
                begin=begin,
                end=end,
            )
        )
        wording, first, last = wording or f"{begin} {end}".strip(), None, None
    unsigned = first is not None and last is not None and min(first, last) > 0
    if unsigned and _BEFORE_THE_ERA.search(wording) and not _IN_THE_ERA.search(wording):
        warnings.append(
            Message(
                "The years %(first)s to %(last)s don’t fit “%(wording)s”, and were left out.",
                first=str(first),
                last=str(last),
                wording=wording[:60],
            )
        )
        first = last = None
    if first is not None and last is not None and first > last:
        warnings.append(
            Message(
                "The years %(first)s to %(last)s run backwards, and were left out.",
                first=str(first),
                last=str(last),
            )
        )
        first = last = None
    wording = wording or years_in_words(first, last)
    return Value(wording, language, year_begin=first, year_end=last) if wording else None


def years_in_words(first: int | None, last: int | None) -> str:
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


def once_each(values: Iterable[Value | None]) -> list[Value]:
    """One value for each wording. A name that reads the same in two languages belongs to neither."""
    kept: dict[str, Value] = {}
    for value in distinct(values):
        kept[value.wording] = kept[value.wording]._replace(language="") if value.wording in kept else value
    return list(kept.values())


def english_first(language: str) -> int:
    """A sort key, for where one language has to be chosen."""
    return {"en": 0, "mul": 1, "": 1}.get(language.partition("-")[0], 2) * 2 + ("-" in language)


def checked(record: Record) -> Record | Rejected:
    if not record.external_id:
        return Rejected(record.place, Message("It has no id."), record.raw)
    if len(record.external_id) > limits.ID_CHARACTERS:
        return Rejected(
            record.place,
            Message("Its id is longer than %(most)s characters.", most=limits.ID_CHARACTERS),
            record.raw,
        )
    if _NOT_IN_AN_ID.search(record.external_id):
        return Rejected(record.place, Message("Its id holds a line break or a lost character."), record.raw)
    return record


def knowledge_labels(texts: Iterable[str]) -> list[str]:
    """The Traditional Knowledge and Biocultural Labels among statements of rights."""
    return list(dict.fromkeys(text for text in texts if _KNOWLEDGE_LABEL.search(text)))
