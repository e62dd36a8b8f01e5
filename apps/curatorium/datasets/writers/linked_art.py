"""Linked Art JSON-LD: an array with a HumanMadeObject for each object."""

import re
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

from curatorium.catalog.fields import (
    CREATOR,
    CULTURE,
    DESCRIPTION,
    FIELDS,
    INSCRIPTION,
    MEDIUM,
    ORIGIN,
    PERIOD,
    STYLE,
    TECHNIQUE,
    TITLE,
)
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.queries import ClaimsByField
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.writers.jsonl import JsonArray
from curatorium.imports.readers.linked_art import IDENTIFIER_OF, OWN_URN
from curatorium.terms.languages import language_name

Node = dict[str, Any]
_CONTEXT = "https://linked.art/ns/v1/linked-art.json"
_WEB_ADDRESS = re.compile(r'https?://[^\s<>"{}|\\^`]+')
_FOUND = re.compile("found|find|excavat|discover|collected", re.IGNORECASE)  # roles of a place
# Concepts in Getty's Art & Architecture Thesaurus.
_AAT = {
    "Primary name": 300404670,
    "Accession number": 300312355,
    "Local number": 300404621,
    "Type of work": 300435443,
    "Style": 300015646,
    "Culture": 300055768,
    "Period": 300081446,
    "Material statement": 300435429,
    "Description": 300435416,
    "Inscription": 300435414,
    "Credit line": 300026687,
    "Rights statement": 300435434,
    "Note": 300027200,
    "Web page": 300264578,
    "Digital image": 300215302,
    "Machine-generated": 300456841,
}
_STATEMENTS = {
    CULTURE.name: "Culture",
    MEDIUM.name: "Material statement",
    PERIOD.name: "Period",
    DESCRIPTION.name: "Description",
    INSCRIPTION.name: "Inscription",
}
# These have a place of their own in the model. Any other field is a note under its label.
_STRUCTURED = (TITLE.name, CREATOR.name, ORIGIN.name, TECHNIQUE.name, STYLE.name)
_AS_CONCEPTS = (*_STRUCTURED[1:], CULTURE.name, MEDIUM.name, PERIOD.name)


def write_linked_art(selection: Selection, path: Path, progress: Progress) -> int:
    with closing(JsonArray(path, ensure_ascii=False)) as array:
        for obj, claims in selection.with_claims(progress):
            array.add(_object(obj, claims, str(selection.collection)))
    return array.count


def _node(type: str, **parts: Any) -> Node:
    return {"type": type, **{name: part for name, part in parts.items() if part}}


def _kinds(*labels: str) -> list[Node]:
    return [_node("Type", id=f"http://vocab.getty.edu/aat/{_AAT[label]}", _label=label) for label in labels]


def _text(type: str, content: str, *kinds: str, language: str = "") -> Node:
    spoken = language and [_node("Language", _label=language_name(language), notation=language)]
    return _node(type, content=content, classified_as=_kinds(*kinds), language=spoken)


def _statement(content: str, *kinds: str, language: str = "") -> Node:
    return _text("LinguisticObject", content, *kinds, language=language)


def _thing(type: str, claim: Claim, **parts: Any) -> Node:
    """“Workshop of Rubens” is not Rubens, so a qualified name is not given its authority's id."""
    return _node(type, id=_is_concept(claim) and claim.authority, _label=claim.wording, **parts)


def _is_concept(claim: Claim) -> bool:
    return not claim.qualifier and bool(_WEB_ADDRESS.fullmatch(claim.authority))


def _concepts(type: str, claims: list[Claim], **parts: Any) -> list[Node]:
    """Beside their statements, which cannot bear an identifier."""
    return [_thing(type, claim, **parts) for claim in claims if _is_concept(claim)]


def _identifier_notes(sure: ClaimsByField) -> list[Node]:
    """For the identifiers that no node can be given."""
    return [
        _statement(claim.authority, "Note")
        | {"identified_by": [_text("Name", f"{IDENTIFIER_OF}{name}: {claim.wording}")]}
        for name, claims in sure.items()
        for claim in claims
        if claim.authority and not (name in _AS_CONCEPTS and _is_concept(claim))
    ]


def _object(obj: Object, claims: ClaimsByField, collection: str) -> Node:
    sure = {name: [claim for claim in claims[name] if not claim.machine_made] for name in FIELDS}
    guesses = [claim for name in FIELDS for claim in claims[name] if claim.machine_made]
    date = next((claim for claim in sure[PERIOD.name] if claim.year_begin is not None), None)
    worded = [claim for name in _STATEMENTS for claim in sure[name] if claim != date]
    unmapped = [claim for name in FIELDS if name not in (*_STATEMENTS, *_STRUCTURED) for claim in sure[name]]
    found = [_thing("Place", claim) for claim in sure[ORIGIN.name] if _FOUND.search(claim.role)]
    notices = [("Credit line", obj.credit_line), ("Rights statement", obj.rights)]
    notices += [("Rights statement", label) for label in obj.knowledge_labels]
    numbers = [("Local number", obj.external_id), ("Accession number", obj.accession_number)]
    urn = f"{OWN_URN}{quote(collection, safe='')}:{quote(obj.external_id, safe='')}"
    return {"@context": _CONTEXT} | _node(
        "HumanMadeObject",
        id=obj.external_id if _WEB_ADDRESS.fullmatch(obj.external_id) else urn,
        _label=obj.title,
        identified_by=[
            *(
                _text("Name", claim.wording, *["Primary name"] * (not at), language=claim.language)
                for at, claim in enumerate(sure[TITLE.name])
            ),
            *(_text("Identifier", number, kind) for kind, number in numbers if number),
        ],
        classified_as=[
            *[_node("Type", _label=obj.object_type, classified_as=_kinds("Type of work"))]
            * bool(obj.object_type),
            *(_thing("Type", claim, classified_as=_kinds("Style")) for claim in sure[STYLE.name]),
            *_concepts("Type", sure[CULTURE.name], classified_as=_kinds("Culture")),
        ],
        made_of=_concepts("Material", sure[MEDIUM.name]),
        produced_by=_production(sure, date),
        encountered_by=found and [_node("Encounter", took_place_at=found)],
        referred_to_by=[
            *(
                _statement(claim.wording, _STATEMENTS[claim.field], language=claim.language)
                for claim in worded
            ),
            *map(_note, unmapped),
            *(_statement(text, kind) for kind, text in notices if text),
            *_identifier_notes(sure),
            *map(_guess, guesses),
            *(_credit(claim) for held in sure.values() for claim in held if claim.is_credited),
        ],
        subject_of=[
            _node("LinguisticObject", digitally_carried_by=page)
            for page in _online(obj.source_url, "Web page")
        ],
        representation=[
            _node("VisualItem", digitally_shown_by=image)
            for view in obj.views.all()
            for image in _online(view.name, "Digital image")
        ],
    )


def _online(address: str, kind: str) -> list[list[Node]]:
    """Nothing unless it is a web address."""
    point = [_node("DigitalObject", id=address)]
    found = [_node("DigitalObject", classified_as=_kinds(kind), access_point=point)]
    return [found] if _WEB_ADDRESS.fullmatch(address) else []


def _note(claim: Claim) -> Node:
    note = _statement(claim.wording, "Note", language=claim.language)
    return note | {"identified_by": [_text("Name", FIELDS[claim.field].label)]}


def _credit(claim: Claim) -> Node:
    label = FIELDS[claim.field].label
    return _statement(f"{label} “{claim.wording}”: suggested by {claim.source.name}", "Note")


def _guess(claim: Claim) -> Node:
    """Only ever a marked note, so that a reader who ignores the mark still finds no maker, place or date."""
    note = _statement(claim.wording, "Note", "Machine-generated", language=claim.language)
    return note | {
        "identified_by": [_text("Name", f"{FIELDS[claim.field].label}, suggested by a machine")],
        "referred_to_by": [_statement(claim.source.description, "Note")],
    }


def _production(sure: ClaimsByField, date: Claim | None) -> Node | None:
    production = _node(
        "Production",
        part=[
            _node(
                "Production",
                carried_out_by=[_thing("Actor", claim)],
                classified_as=claim.role and [_node("Type", _label=claim.role)],
            )
            for claim in sure[CREATOR.name]
        ],
        took_place_at=[
            _thing("Place", claim) for claim in sure[ORIGIN.name] if not _FOUND.search(claim.role)
        ],
        technique=[_thing("Type", claim) for claim in sure[TECHNIQUE.name]],
        during=_concepts("Period", sure[PERIOD.name]),
        timespan=date
        and _node(
            "TimeSpan",
            identified_by=[_text("Name", date.wording, language=date.language)],
            begin_of_the_begin=_instant(date.year_begin, "01-01T00:00:00Z"),
            end_of_the_end=_instant(date.year_end, "12-31T23:59:59Z"),
        ),
    )
    return production if len(production) > 1 else None


def _instant(year: int | None, rest: str) -> str:
    return "" if year is None else f"{'-' * (year < 0)}{abs(year):04}-{rest}"
