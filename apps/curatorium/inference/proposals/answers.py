"""Reads a model's raw reply as a value with a confidence, or as an abstention with a reason."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from curatorium.catalog.fields import FIELDS, FieldKind, field_kind
from curatorium.core.translation import Message
from curatorium.inference.proposals.sentences import has_lead_in, only_describes, value_in, without_assent
from curatorium.terms.dates import read_dating
from curatorium.terms.denials import asserted_in, denies
from curatorium.terms.options import without_tags
from curatorium.terms.places import Kind, read_places
from curatorium.terms.text import fold, storable

_LONGEST_VALUE = 200

# A full stop ends a sentence, unless it closes an initial or an abbreviation.
_SENTENCE_END = re.compile(
    r"(?<=[^\W_]{2})(?<!\b(?:ca|st|mr|dr|jr|sr|co|no|mt|fl))(?<!\b(?:mrs|ste))(?<!\bapprox)[\"”)]?(\.)(?:\s|$)|[。\n]",
    re.I,
)
_ABBREVIATION = re.compile(r"(?:\b[^\W\d]\.[^\W\d]|\b(?:jr|sr|co|inc|ltd|bros|chr))\.$", re.IGNORECASE)
_WRAPPED = re.compile(r"""["“«「'‘`]([^"“”«»「」`]*)["”»」'’`]|["“]([^"“”]*)""")

_UNKNOWN = fold(
    "unknown|unidentified|anonymous|unclear|uncertain|unsure|unspecified|undetermined|undated|unavailable|"
    "none|n/a|null|inconnue?|unbekannt|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|onbekend|неизвест\\w*|"
    "不明|未知|不詳|不详|佚名|미상|غير معروف|مجهول|अज्ञात"
)
_CANNOT_TELL = re.compile(
    r"\b(?:i(?: am|'m)? (?:\w+ )?(?:cannot|can't|could not|couldn't|do not|don't|not|unable|sorry|have no)"
    r"|as an ai|(?:cannot|can not|can't|unable to|impossible to|not possible to|difficult to|hard to)"
    r" (?:\w+ ){0,2}(?:tell|say|know|answer|determin|identif|provid|assist|help)\w*"
    r"|(?:no|not enough|insufficient) (?:\w+ )?(?:information|idea|indication|answer)"
    r"|not (?:\w+ly )?(?:known|sure|clear|certain|specified|visible|provided|available|applicable|given"
    r"|stated|mentioned|identifi\w+)|does not (?:provide|show|contain|specify))\b|^sorry\b"
)
# Words that fit any object, and so say nothing of this one.
_EMPTY_WORDS = """
    a an the of in from by and or is it its this that very some same s yes no not maybe probably possibly
    likely object objects item thing piece work artwork art artifact artefact museum collection image picture
    photo answer ancient old antique historic historical past traditional various other several many different
    name title artist artists maker creator author culture cultural civilization people country place region
    world century period era age time times date year style technique method material medium
"""
_ROLES = """
    artist maker painter sculptor potter carver craftsman craftsmen craftsperson artisan designer manufacturer
    weaver photographer master workshop
"""
_ANYONE = "person man woman human someone somebody company famous local skilled native"
_MAKERS = frozenset(_ROLES.split())
_EMPTY = frozenset(_EMPTY_WORDS.split())
_EMPTY_FOR_MAKERS = _EMPTY | _MAKERS | {f"{role}s" for role in _MAKERS} | frozenset(_ANYONE.split())
_LOOP = re.compile(r"(\D{2,40}?)\1{3}|(?<!\w)(\w.{0,60}?)(?:\W+\2(?!\w)){2}|([^\W\d])\3{5}")
_NAMED_PERIOD = re.compile(r"\b(?:period|dynasty|era|age|epoch|reign|kingdom|empire|phase|horizon)\b")


@dataclass(frozen=True)
class Answer:
    value: str | None  # None is an abstention
    confidence: float | None  # the model's probability of its exact wording, where it gave one
    reason: str = ""  # why it is an abstention, or what is amiss with its value


def read_answer(field: str, text: str, token_logprobs: Sequence[float] | None, truncated: bool) -> Answer:
    reply = without_tags(storable(text).strip()[: 10 * _LONGEST_VALUE])
    sentence, is_whole = _answering_sentence(field, _without_label(field, without_assent(reply)))
    value = _value(field, sentence)
    # A title may hold a "not".
    is_denial = field_kind(field) is not FieldKind.TEXT and denies(value) and not cannot_tell(sentence)
    if is_denial and not (value := _value(field, asserted_in(value))):
        return Answer(None, None, Message("The reply says what the answer is not, and not what it is."))
    if reason := _fault(field, sentence, value, truncated and not is_whole):
        return Answer(None, None, reason)
    return Answer(value, _probability(token_logprobs))


def read_value(field: str, text: str, token_logprobs: Sequence[float] | None, truncated: bool) -> Answer:
    """A value that a reply sets apart, as JSON does. It stands as it is written, unless it is a sentence."""
    value, kind = " ".join(without_tags(text).split()), FIELDS[field].kind
    if kind is not FieldKind.TEXT and (has_lead_in(value, kind) or denies(value)):
        return read_answer(field, value, token_logprobs, truncated)
    if reason := _fault(field, value, value, truncated):
        return Answer(None, None, reason)
    return Answer(_with_century(value) if kind is FieldKind.DATE else value, _probability(token_logprobs))


def _probability(token_logprobs: Sequence[float] | None) -> float | None:
    total = sum(token_logprobs) if token_logprobs else math.nan
    return None if math.isnan(total) else math.exp(min(total, 0))


def read_pair_answer(open_question: str, text: str, truncated: bool) -> Answer:
    """The reply stands whole, since the judge reads which option it chooses."""
    if not (value := storable(text).strip()):
        return Answer(None, None, Message("It said nothing."))
    # Small models do this in languages that they do not know, and the judge can take it for agreement.
    if _repeats(open_question, value, truncated):
        return Answer(None, None, Message("It only repeated the question."))
    return Answer(value, None, Message("It was cut off at the most tokens allowed.") if truncated else "")


def _repeats(question: str, reply: str, truncated: bool) -> bool:
    """Once or many times, the last perhaps cut off."""
    asked, said = ("".join(filter(str.isalnum, fold(text))) for text in (question, reply))
    rest = said.replace(asked, "")
    return bool(asked) and (truncated or asked in said) and asked.startswith(rest)


def cannot_tell(reply: str) -> bool:
    return bool(_CANNOT_TELL.search(fold(reply).replace("’", "'")))


def _without_label(field: str, reply: str) -> str:
    """Without Markdown, or the "Country:" that a model may repeat."""
    reply = re.sub(r"\*+|^[#>•-]+\s+", "", reply).strip()
    label, colon, rest = reply.partition(":")
    return rest.strip() if colon and _says_nothing(field, label) and _words(label) else reply


def _answering_sentence(field: str, reply: str) -> tuple[str, bool]:
    first, kind = _first_sentence(reply), field_kind(field)
    second = _first_sentence(reply.removeprefix(first[0]).strip())
    return second if only_describes(first[0], kind) and has_lead_in(second[0], kind) else first


def _first_sentence(reply: str) -> tuple[str, bool]:
    """And whether it came to its end."""
    end = _SENTENCE_END.search(reply)
    return (reply[: end.end()].strip(), True) if end else (reply, False)


def _value(field: str, sentence: str) -> str:
    value = value_in(" ".join(sentence.split()), field_kind(field))
    for _ in range(2):  # the full stop may be inside the quotes, or outside
        value = value if _ABBREVIATION.search(value) else value.rstrip(".。,;: ")
        if wrapped := _WRAPPED.fullmatch(value):
            value = wrapped[wrapped.lastindex or 0].strip()
    if field_kind(field) is FieldKind.DATE:
        return re.sub(r"(?<=\d0)['’]s\b", "s", _with_century(value))
    return value[:1].upper() + value[1:] if value.islower() else value


def _with_century(date: str) -> str:
    """The question asks for a century, and models leave the word out."""
    return re.sub(r"^(\d\d?(?:st|nd|rd|th))$", r"\1 century", date)


def _fault(field: str, sentence: str, value: str, cut_off: bool) -> str:
    folded = fold(value)
    if not _words(value):
        return Message("The model gave no answer.")
    if cannot_tell(sentence) or _says_unknown(field, folded):
        return Message("The model said that it cannot tell.")
    if _LOOP.search(folded):
        return Message("The reply repeats itself.")
    if cut_off or len(value) > _LONGEST_VALUE:
        return Message("The reply ran on without reaching an answer.")
    if _says_nothing(field, value):
        return Message("The reply only repeats the question, or would fit any object.")
    return _wrong_kind(field, value)


def _says_unknown(field: str, folded: str) -> bool:
    rest, found = re.subn(rf"(?<!\w)(?:{_UNKNOWN})(?!\w)", " ", folded)
    # "Portrait of an Unknown Woman" is a title.
    return bool(found) and (field_kind(field) is not FieldKind.TEXT or _says_nothing(field, rest))


def _says_nothing(field: str, text: str) -> bool:
    prompt = FIELDS[field].prompt
    asked = set(_words(f"{prompt.question} {prompt.answer_start}"))
    words = {word for word in _words(text) if field_kind(field) is FieldKind.DATE or not word.isdecimal()}
    return words <= asked | (_EMPTY_FOR_MAKERS if field_kind(field) is FieldKind.NAME else _EMPTY)


def _wrong_kind(field: str, value: str) -> str:
    """Small models answer whichever question they can: "Roman" for the maker, "1920" for the country."""
    dating = read_dating(value)
    if field_kind(field) is FieldKind.DATE:
        if dating is None:
            # A script or a name that our tables lack is for a curator to read.
            is_possible = _NAMED_PERIOD.search(fold(value)) or not value.isascii()
            return "" if is_possible else Message("The reply is not a date or a period.")
        return Message("The reply is a date in the future.") if dating.years.begin > date.today().year else ""
    if field_kind(field) is FieldKind.TEXT:
        return ""
    is_date = dating is not None and not dating.unread
    if is_date and re.search(r"\d|centur|millenni", fold(value)):
        return Message("The reply is a date, which is not what was asked.")
    if field_kind(field) is FieldKind.NAME and (is_date or _is_land_or_people(value)):
        return Message("The reply is a place, a culture or a period, not a maker.")
    return ""


def _is_land_or_people(value: str) -> bool:
    reading = read_places(re.sub(r"(?<=an|ek)s\b", "", value))  # "Romans" and "Greeks" too
    # A town may be a maker (Sèvres, Caravaggio), and so may a nickname (El Greco, Lo Spagna).
    is_land = any(place.kind is not Kind.PLACE for place in reading.places)
    words = _words(value)
    is_nickname = words[0] in ("el", "il", "lo", "le", "la")
    # "Yoruba artist" is how museums credit a maker whose name was not recorded.
    is_credit = any(word.removesuffix("s") in _MAKERS for word in words)
    return is_land and not is_nickname and not is_credit and set(reading.unread) <= _EMPTY_FOR_MAKERS


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))
