"""Reads a reply that was asked for as JSON, in whatever form it came, and checks what it quotes."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.image_text import TextLine
from curatorium.core.translation import Message
from curatorium.inference.evidence import Evidence, EvidenceKind, Facts, stored_evidence
from curatorium.inference.proposals.answers import Answer, read_answer, read_value
from curatorium.inference.requests import Reply
from curatorium.terms.text import fold, storable

_LONGEST_REPLY, _LONGEST_REASON = 4000, 240
_KEYS = {"value": "value", "answer": "value", "reason": "reason", "quotation": "quote", "quote": "quote"}
# A key and what follows it: in JSON, whole or broken, or in lines such as "Reason: …". A string ends at a
# quotation mark that stands before the next key, since models forget to escape those inside.
_ENTRY = r"""(?:^|(?<=[{,])|(?<=["”])\s)[\s*#>-]*(?P<key>["'“]?)(?P<name>%s)["'”*]*\s*:[ \t*]*(?:
    \s*(?P<mark>["'“])(?P<string>(?:\\.|[^\\])*?)
        (?:(?P<closed>["'”])(?=\s*(?:,\s*["'“}]|,?\s*(?:\w+|["']\w+["'])\s*:|,?[ \t]*\n|}|,?\s*\Z))|\\?\Z)
    | \s*(?P<list>\[[^\]]*\])
    | (?P<bare>[^\n{}]*?)(?=,\s*["']?\w+["']?\s*:|,?[ \t]*(?:\n|}|\Z))
)"""
_QUOTED = re.compile(r"""["“„«「]([^"“”«»「」]+)["”“»」]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)""")


class _Part(NamedTuple):
    text: str
    written: str  # as it stands in the reply
    at: int
    is_whole: bool
    is_delimited: bool  # by JSON, so that no sentence need be cut from it


def read_reasoned(field: str, reply: Reply, facts: Facts) -> tuple[Answer, dict[str, Any]]:
    """The answer, and its reason and quotation as `Proposal.evidence` holds them. `facts` are masked."""
    text = storable(reply.text)[:_LONGEST_REPLY]
    parts = _parts(field, text)
    if not (value := parts.get("value")):
        before = text[: min((part.at for part in parts.values()), default=None)]
        opening = re.sub(r"```\w*", "", before).strip()
        if opening.startswith(("{", "[")):
            return Answer(None, None, Message("The reply holds no value.")), stored_evidence([])
        value = _Part(opening, opening.partition("\n")[0], 0, bool(parts), is_delimited=False)
    logprobs, cut_off = _logprobs_of(value, text, reply), reply.truncated and not value.is_whole
    answer = (read_value if value.is_delimited else read_answer)(field, value.text, logprobs, cut_off)
    reason, quotation = (parts[key].text if key in parts else "" for key in ("reason", "quote"))
    return answer, _checked(" ".join(reason.split()), quotation, answer.value or "", facts)


def _parts(field: str, text: str) -> dict[str, _Part]:
    """The first of each key counts, and a key inside a string is none."""
    own = (field, FIELDS[field].label, FIELDS[field].prompt.answer_start.removesuffix(":"))
    keys = {name.lower(): "value" for name in own if name} | _KEYS
    pattern = re.compile(_ENTRY % "|".join(map(re.escape, keys)), re.I | re.M | re.S | re.X)
    parts: dict[str, _Part] = {}
    for entry in pattern.finditer(text):
        is_json = bool(entry["key"] or entry["mark"])
        if entry["mark"]:
            said, written = _unescaped(entry["string"]), entry["string"]
        elif written := entry["list"]:
            said = "; ".join(map(_unescaped, re.findall(r'"((?:\\.|[^"\\])*)"', written))) or written[1:-1]
        else:
            said = written = entry["bare"].strip()
            said = "" if said in ("null", "None") else said
        is_whole = bool(entry["closed"] or entry["list"]) or entry.end() < len(text)
        part = _Part(said, written, entry.start(), is_whole, is_json)
        if (key := keys.get(entry["name"].lower())) and (written or key not in parts):
            parts.setdefault(key, part)
    return parts


def _unescaped(string: str) -> str:
    with suppress(ValueError):
        return storable(json.loads(f'"{string}"', strict=False))
    return re.sub(r"""\\(["'])""", r"\1", string)


def _logprobs_of(value: _Part, text: str, reply: Reply) -> Sequence[float] | None:
    """Those of the value's own tokens, since the reason's would drown them."""
    if value.written == text.strip():
        return reply.token_logprobs
    if not (reply.tokens and reply.token_logprobs and value.written):
        return None
    spelt, key = "".join(reply.tokens), text[value.at : text.find(value.written, value.at)].strip()
    if (begin := spelt.find(value.written, max(0, spelt.find(key) + len(key)))) < 0:
        return None
    tokens = zip(reply.tokens, accumulate(map(len, reply.tokens)), reply.token_logprobs, strict=False)
    end = begin + len(value.written)
    return [logprob for token, after, logprob in tokens if after > begin and after - len(token) < end]


def _checked(reason: str, quotation: str, value: str, facts: Facts) -> dict[str, Any]:
    """A quotation that is in no source is dropped, and so is a reason that rests on one."""
    whole = quoted_in(quotation, facts)
    pieces = [] if whole else _quoted(quotation) or re.split(r"\.{3}|…", quotation)
    found = {words: quoted_in(words, facts) for words in (*pieces, *_quoted(reason))}
    invented = (words for words, item in found.items() if not item and fold(words) not in fold(value))
    if any(fold(words).strip(" .") in fold(reason) for words in invented if words.strip(" .")):
        reason = ""
    if len(reason) > _LONGEST_REASON:
        reason = reason[:_LONGEST_REASON].rstrip() + "…"
    said = Evidence(EvidenceKind.MODEL, reason) if reason else None
    return stored_evidence(filter(None, [whole, *(found[words] for words in pieces), said]), reason)


def _quoted(text: str) -> list[str]:
    return [double or single for double, single in _QUOTED.findall(text)]


def quoted_in(quotation: str, facts: Facts) -> Evidence | None:
    """The source's own words for it, with their place. Case, spacing and punctuation may differ."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", quotation))
    if sum(map(len, words)) < 2:
        return None
    spelt = (f"(?:{'|'.join({word, unicodedata.normalize('NFD', word)})})" for word in words)
    pattern = re.compile(r"(?<![a-z\d])" + r"[\W_]*".join(spelt) + r"(?![a-z\d])", re.I)
    for name in facts.record:
        if found := next(filter(None, map(pattern.search, facts.wordings(name))), None):
            return Evidence(EvidenceKind.RECORD, found[0], field=name)
    for image, grouped in groupby(facts.text_read, lambda line: line.image):
        lines = list(grouped)
        if found := pattern.search("\n".join(line.text for line in lines)):
            left, top, right, bottom = zip(*(line.box for line in _touched(lines, found)), strict=True)
            box = (min(left), min(top), max(right), max(bottom))
            return Evidence(EvidenceKind.LABEL, found[0].replace("\n", " "), image=image, box=box)
    return None


def _touched(lines: Sequence[TextLine], found: re.Match[str]) -> Iterator[TextLine]:
    ends = accumulate(len(line.text) + 1 for line in lines)
    for line, end in zip(lines, ends, strict=True):
        if end - 1 > found.start() and end - 1 - len(line.text) < found.end():
            yield line
