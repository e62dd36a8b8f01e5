"""The `proposals` format: one JSON object a line, in which runs leave and other systems' runs arrive."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from curatorium.catalog.fields import proposed_fields
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.inference.evidence import Evidence, EvidenceKind
from curatorium.inference.proposals.models import VQA, Proposal
from curatorium.terms.encodings import (
    BAD_BYTES,
    bounded_lines,
    encoding_name,
    open_text,
    unicode_encoding,
)
from curatorium.terms.text import storable

LONGEST_LINE = 1_000_000
LONGEST_TEXT = 5000  # as for a value that a reviewer types
MOST_LISTED = 100
_SHAPE = Message("The format has one whole proposal on each line.")
_PROPOSED, _ABSTAINED = Proposal.Status.PROPOSED.value, Proposal.Status.ABSTAINED.value


class Said(NamedTuple):
    """The columns of a Proposal that a line gives."""

    field: str
    status: str
    value: str
    best_guess: str
    confidence: float | None
    alternatives: list[str]
    evidence: dict[str, Any]


class Asked(NamedTuple):
    """What a line says of the pair that it answers. Any of it may be empty."""

    pair: str
    question: str
    language: str
    image: str


class Line(NamedTuple):
    number: int
    external_id: str = ""
    proposal: Said | None = None
    fault: str = ""
    asked: Asked | None = None
    authority: str = ""  # of the value, and unchecked


def proposal_line(proposal: Proposal, evidence: Sequence[Evidence]) -> dict[str, Any]:
    pair, asked = proposal.pair, {}
    if pair:
        asked = {"pair": pair.pk, "question": proposal.evidence["question"], "language": pair.language}
        asked["image"] = pair.image_name or None
    return {
        "external_id": proposal.object.external_id,
        "field": proposal.field,
        **asked,
        "value": proposal.value or None,
        **({"authority": proposal.authority} if proposal.authority else {}),
        "best_guess": proposal.best_guess or None,
        "confidence": proposal.confidence,
        "alternatives": proposal.alternatives,
        "evidence": [{"kind": item.kind.value, "text": item.text} for item in evidence],
    }


def read_lines(path: Path, encoding: str = "") -> Iterator[Line]:
    try:
        with open_text(path, encoding or unicode_encoding(path)) as file:
            for number, text in enumerate(bounded_lines(file, LONGEST_LINE), 1):
                if len(text.rstrip("\r\n")) > LONGEST_LINE:
                    yield Line(
                        number,
                        fault=Message(
                            "It is longer than %(most)s characters. %(shape)s",
                            most=LONGEST_LINE,
                            shape=_SHAPE,
                        ),
                    )
                elif BAD_BYTES in text:
                    yield Line(
                        number,
                        fault=Message("It is not %(encoding)s.", encoding=encoding_name(file.encoding)),
                    )
                elif text := text.lstrip("\ufeff").strip():
                    yield _read_line(number, text)
    except (OSError, UnicodeError, LookupError) as error:
        raise Refused(
            Message(
                "%(file)s cannot be read: %(cause)s.", file=path.name, cause=getattr(error, "strerror", error)
            )
        ) from error


def _read_line(number: int, text: str) -> Line:
    try:
        row = _decode(text)
        if not isinstance(row, dict):
            raise Refused(Message("It is not a JSON object. %(shape)s", shape=_SHAPE))
        field, asked = _text(row, "field").lower(), None
        if field == VQA or (not field and row.keys() & {"question", "pair"}):
            row, asked = _about_a_pair(row), Asked(*(_text(row, key, LONGEST_LINE) for key in Asked._fields))
        if not (external_id := _text(row, "external_id")):
            raise Refused(Message("It has no external_id."))
        authority = row["authority"] if isinstance(row.get("authority"), str) else ""
        return Line(number, external_id, _proposal(row), asked=asked, authority=authority)
    except (ValueError, RecursionError) as error:
        return Line(
            number,
            fault=Message(
                "It is not JSON (%(cause)s). %(shape)s",
                cause=getattr(error, "msg", "nested too deeply"),
                shape=_SHAPE,
            ),
        )
    except Refused as refusal:
        return Line(number, fault=str(refusal))


def _about_a_pair(row: dict[str, Any]) -> dict[str, Any]:
    """A published id, such as Q1_P131, names its entity. An `answer` is never read: it may be the key."""
    published = _text(row, "id")
    entity = found[0] if (found := re.match(r"Q\d+(?=_)", published)) else published
    return {"external_id": entity} | row | {"field": VQA}


def _constant(name: str) -> float | None:
    return None if name == "NaN" else float(name)


# Numbers stay as typed, so that the id 1990.10 keeps its zero. NaN is how pandas writes a gap.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=_constant).decode


def _proposal(row: dict[str, Any]) -> Said:
    if (field := _text(row, "field")).lower() not in (*proposed_fields(), VQA):
        raise Refused(
            Message(
                "“%(name)s” is not a field. The fields are %(fields)s.",
                name=field[:80],
                fields=", ".join(proposed_fields()),
            )
        )
    if "value" not in row:
        raise Refused(Message("It has no value. For an abstention, give null."))
    value = _text(row, "value")
    status = _PROPOSED if value else _ABSTAINED
    best_guess = _text(row, "best_guess") or value
    return Said(
        field.lower(), status, value, best_guess, _confidence(row), _alternatives(row), _evidence(row)
    )


def _listed(row: dict[str, Any], key: str) -> list[Any]:
    """Other systems use these names for things of their own, which are passed over like any other key."""
    given = row.get(key)
    if isinstance(given, list) and len(given) > MOST_LISTED:
        raise Refused(
            Message(
                "It has %(count)s entries under %(key)s, and the limit is %(most)s.",
                count=len(given),
                key=key,
                most=MOST_LISTED,
            )
        )
    return given if isinstance(given, list) else []


def _alternatives(row: dict[str, Any]) -> list[str]:
    texts = (
        _text({"alternative": one}, "alternative")
        for one in _listed(row, "alternatives")
        if isinstance(one, str)
    )
    return list(dict.fromkeys(filter(None, texts)))


def _evidence(row: dict[str, Any]) -> dict[str, Any]:
    """A kind that is not one of ours is the other system's own say."""
    items = [
        Evidence(EvidenceKind(one["kind"] if one.get("kind") in list(EvidenceKind) else "model"), text)
        for one in _listed(row, "evidence")
        if isinstance(one, dict) and isinstance(one.get("text"), str) and (text := _text(one, "text"))
    ]
    return {"items": [item.dump() for item in items]} if items else {}


def _text(row: dict[str, Any], key: str, longest: int = LONGEST_TEXT) -> str:
    value = row.get(key)
    if value is None:
        return ""
    if not isinstance(value, str):
        raise Refused(Message("Its %(key)s is not text.", key=key))
    if len(value := value.strip()) > longest:
        raise Refused(
            Message(
                "Its %(key)s has %(count)s characters, and the limit is %(most)s.",
                key=key,
                count=len(value),
                most=longest,
            )
        )
    return storable(value)


def _confidence(row: dict[str, Any]) -> float | None:
    given = row.get("confidence")
    if given is None:
        return None
    try:
        number = float(given) if isinstance(given, str) else -1
    except ValueError:
        number = -1
    if 0 <= number <= 1:
        return number
    raise Refused(Message("Its confidence is not a number from 0 to 1."))
