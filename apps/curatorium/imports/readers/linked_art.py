"""Linked Art: a record for each HumanMadeObject."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from curatorium.catalog.fields import (
    CREATOR,
    CULTURE,
    DESCRIPTION,
    INSCRIPTION,
    MEDIUM,
    ORIGIN,
    PERIOD,
    STYLE,
    TECHNIQUE,
    TITLE,
)
from curatorium.core.translation import Message
from curatorium.imports.readers.column_names import own_field_named
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.makers import maker, makers_in, qualifies
from curatorium.imports.readers.values import (
    best_authority,
    dated,
    distinct,
    english_first,
    is_url,
    knowledge_labels,
    listed,
    located,
    objects,
    once_each,
    plain_text,
    term_list,
    text_at,
)
from curatorium.imports.records import ImageRef, Record, Value

OWN_URN = "urn:curatorium:"
IDENTIFIER_OF = "Identifier of the "  # then a field's name, a colon and a wording
_OBJECTS = ("HumanMadeObject", "ManMadeObject", "DigitalObject")
# Concepts in Getty's Art & Architecture Thesaurus.
_ACCESSION_NUMBER = "300312355"
_TYPE_OF_WORK = "300435443"
_CULTURE = "300055768"
_STYLE = "300015646"
_PERIOD = "300081446"
_MAKER_STATEMENT = "300435446"
_MAKER_NAME = "300435417"
_PLACE_STATEMENT = ("300435448", "300404655")
_MATERIAL_STATEMENT = "300435429"
_DESCRIPTION = ("300435416", "300080091", "300411780")
_INSCRIPTION = ("300435414", "300028702", "300028705", "300435415", "300435420")  # signatures and marks too
_CREDIT_LINE = ("300026687", "300435418")
_RIGHTS_STATEMENT = ("300435434", "300055547")
_WEB_PAGE = "300264578"
_DIGITAL_IMAGE = "300215302"
_MACHINE_MADE = "300456841"
Node = dict[str, Any]

_PRIMARY_NAME = "300404670"
_SORT_NAME = "300451544"
_LEFT_OUT = Message("Statements marked as machine-made were left in the source record only.")


def recognises(node: Node) -> bool:
    in_context = "@context" in node and "linked.art" in str(node["@context"]) and "@graph" not in node
    return in_context or node.get("type") in _OBJECTS[:2]


def name_of(node: Node) -> str:
    return "Linked Art"


def what_it_is(node: Node) -> str:
    kind = text_at(node, "type")
    return (
        ""
        if kind in _OBJECTS
        else Message(
            "it is a Linked Art %(kind)s, and holds no object records.", kind=kind[:40] or "document"
        )
    )


def records(row: SourceRow, warnings: list[str]) -> Iterator[Record]:
    node = _without_machine_made(row.source, row.warnings)
    events = objects(node, "produced_by") + objects(node, "created_by")
    parts = events + objects(events, "part") + objects(events, "consists_of")
    concepts = objects(node, "classified_as") + objects(node, "shows", "classified_as")
    titles = names_of(node) or [Value(text_at(node, "_label"))]
    materials = [name for each in objects(node, "made_of") for name in concept_of(each)]
    cultures = classified_as(concepts + objects(events, "influenced_by"), _CULTURE)
    dates = once_each(_dates(events if objects(events, "timespan") else parts, row.warnings))
    periods = statements_of(node, _PERIOD)
    during = [name for each in objects(events, "during") for name in concept_of(each)]
    dating = {one.wording for one in dates + periods}
    fields = {
        TITLE.name: distinct(titles),
        CREATOR.name: once_each(_creators(node, events, row.warnings)),
        CULTURE.name: once_each(_in_words(cultures, statements_of(node, _CULTURE))),
        ORIGIN.name: once_each(_origins(node, parts)),
        PERIOD.name: dates + once_each(periods + [one for one in during if one.wording not in dating]),
        MEDIUM.name: once_each(statements_of(node, _MATERIAL_STATEMENT) or materials),
        STYLE.name: once_each(classified_as(concepts, _STYLE)),
        TECHNIQUE.name: once_each(name for each in objects(events, "technique") for name in concept_of(each)),
        DESCRIPTION.name: once_each(statements_of(node, *_DESCRIPTION)),
        INSCRIPTION.name: once_each(statements_of(node, *_INSCRIPTION) + _worded(objects(node, "carries"))),
    }
    for note in objects(node, "referred_to_by"):  # as we export a museum's own fields
        if own := own_field_named(text_at(next(iter(objects(note, "identified_by")), None), "content")):
            fields[own] = distinct([*fields.get(own, ()), *_worded([note])])
    _identify(fields, node, {CULTURE.name: cultures, MEDIUM.name: materials, PERIOD.name: during})
    rights = [
        text_at(kind, "id")
        if is_url(text_at(kind, "id")) and "getty" not in text_at(kind, "id")
        else name_in(right)
        for right in objects(node, "subject_to") + objects(node, "shows", "subject_to")
        for kind in objects(right, "classified_as")[:1] or [{}]
    ]
    rights += [value.wording for value in statements_of(node, *_RIGHTS_STATEMENT)]
    notices = [
        name_in(each) for each in objects(node, "subject_to") + objects(node, "subject_to", "classified_as")
    ]
    numbers = [each for each in objects(node, "identified_by") if _ACCESSION_NUMBER in kinds_of(each)]
    pages = objects(node, "subject_of") + objects(node, "subject_of", "digitally_carried_by")
    yield Record(
        row.place,
        _external_id(text_at(node, "id", "@id")),
        fields,
        [ImageRef(url) for url in _images(node)],
        accession_number=text_at(next(iter(numbers), None), "content", "value"),
        object_type=next((value.wording for value in classified_as(concepts, _TYPE_OF_WORK)), ""),
        credit_line=next((value.wording for value in statements_of(node, *_CREDIT_LINE)), ""),
        rights=next(filter(None, rights), ""),
        source_url=next(
            (url for page in pages if _WEB_PAGE in kinds_of(page) for url in _addresses(page)), ""
        ),
        knowledge_labels=knowledge_labels(
            notices + [value.wording for value in statements_of(node, *_RIGHTS_STATEMENT)]
        ),
        raw=row.source,
        warnings=row.warnings,
    )


def _in_words(concepts: list[Value], statements: list[Value]) -> list[Value]:
    """A concept that a statement repeats takes that one's place and language."""
    said = {one.wording for one in statements}
    return [one for one in concepts if one.wording not in said] + statements


def _identify(fields: dict[str, list[Value]], node: Node, concepts: dict[str, list[Value]]) -> None:
    """A statement has no identifier itself. That is on a concept of the same name, or in a note of ours."""
    known = {(name, one.wording): one.authority for name, found in concepts.items() for one in found}
    for note in objects(node, "referred_to_by"):
        if (title := name_in(note)).startswith(IDENTIFIER_OF):
            name, _, wording = title.removeprefix(IDENTIFIER_OF).partition(": ")
            known[name, wording] = text_at(note, "content")
    for name, values in fields.items() if known else ():
        fields[name] = [
            one._replace(authority=one.authority or known.get((name, one.wording), "")) for one in values
        ]


def _external_id(uri: str) -> str:
    """Curatorium's own export makes a URN of an id that is no URI."""
    return unquote(uri.rpartition(":")[2]) if uri.startswith(OWN_URN) else uri


def _without_machine_made(node: Any, warnings: list[str]) -> Any:
    """A model's statement must not enter the catalogue as a museum's."""
    if isinstance(node, list):
        return [kept for item in node if (kept := _without_machine_made(item, warnings)) is not None]
    if not isinstance(node, dict):
        return node
    marked = _MACHINE_MADE in kinds_of(node) | kinds_of(
        {"classified_as": objects(node, "assigned_by", "classified_as")}
    )
    if marked and node.get("type") not in _OBJECTS:
        warnings.extend({_LEFT_OUT} - set(warnings))
        return None
    return {key: _without_machine_made(value, warnings) for key, value in node.items()}


def _qualifier(node: Node) -> str:
    known = term_list("aat")["qualifiers"]
    named = [name for each in objects(node, "classified_as") if qualifies(name := name_in(each))]
    coded = [known[code] for code in sorted(kinds_of(node)) if code in known]
    return next(iter(named + coded), "").removesuffix(" By").removesuffix(" by")


def _creators(node: Node, events: list[Node], warnings: list[str]) -> list[Value | None]:
    makers = [each for event in events for each in _makers(event, "", warnings)]
    statements = statements_of([node, *events], _MAKER_STATEMENT)[:1]
    return makers or [
        each for value in statements for each in makers_in(value.wording, language=value.language)
    ]


def _makers(event: Node, qualifier: str, warnings: list[str]) -> Iterator[Value | None]:
    qualifier = _qualifier(event) or qualifier
    roles = [
        each for each in objects(event, "technique") if event.get("part") is None and "timespan" not in event
    ]
    role = next(filter(None, map(name_in, objects(event, "classified_as") + roles)), "")
    role = "" if qualifier and qualifies(role) else role
    stated = next((value.wording for value in statements_of(event, _MAKER_NAME)), "")

    def named(actor: Node, words: str) -> Value | None:
        if not (name := name_in(actor) or stated):
            warnings.append(
                Message("The maker %(id)s has no name here, and was left out.", id=text_at(actor, "id")[:200])
            )
        # The Getty keeps the words around a name in statements of its own.
        holders = [actor, event] if len(objects(event, "carried_out_by")) == 1 else [actor]
        prefix, suffix = (
            next((each.wording for each in statements_of(holders, f"producer-name-{part}")), "")
            for part in ("prefix", "suffix")
        )
        return maker(name, words or prefix, suffix, role, best_authority(uris_of(actor)))

    for actor in objects(event, "carried_out_by"):
        yield named(actor, qualifier)
    for source in objects(event, "influenced_by"):
        if text_at(source, "type") == "Person":
            yield named(source, qualifier or "Influenced by")
    for part in objects(event, "part") + objects(event, "consists_of"):
        yield from _makers(part, qualifier, warnings)
    for assignment in objects(event, "attributed_by") + objects(event, "assigned_by"):
        words = _qualifier(assignment)
        if not words and "attributed_by" in event and objects(assignment, "assigned"):
            # The model uses the same shape for a doubtful attribution and for a rejected one.
            warnings.append(Message("An attribution that doesn’t say whether it still holds was left out."))
            continue
        for assigned in objects(assignment, "assigned"):
            if text_at(assigned, "type") == "Production":
                yield from _makers(assigned, words, warnings)
            elif text_at(assignment, "assigned_property") in ("carried_out_by", "influenced_by"):
                masters = [] if name_in(assigned) else objects(assigned, "formed_by", "influenced_by")
                is_source = masters or assignment["assigned_property"] == "influenced_by"
                yield from (
                    named(each, words or "Influenced by" * bool(is_source)) for each in masters or [assigned]
                )


def _origins(node: Node, events: list[Node]) -> list[Value | None]:
    def places(found: list[Node], how: str) -> list[Value | None]:
        named = [each for each in objects(found, "took_place_at") if name_in(each)]
        return [located(name_in(place), how, authority=best_authority(uris_of(place))) for place in named]

    stated = statements_of([node, *events], *_PLACE_STATEMENT)
    return places(events, "") or [*stated] or places(objects(node, "encountered_by"), "Found")


def _dates(events: list[Node], warnings: list[str]) -> Iterator[Value | None]:
    for span in objects(events, "timespan"):
        begin, end = text_at(span, "begin_of_the_begin"), text_at(span, "end_of_the_end")
        # A span of whole years may end at the next one's first instant, or be shifted by a time zone.
        if end[:4] != begin[:4] and re.match(r"\d{4}-01-01T(00:00:00|[01].*[+-]\d\d:?\d\d$)", end):
            end = str(int(end[:4]) - 1)
        if end[:4] != begin[:4] and re.match(r"\d{4}-12-31T[12].*[+-]\d\d:?\d\d$", begin):
            begin = str(int(begin[:4]) + 1)
        for name in names_of(span) or [Value(text_at(span, "_label"))]:
            yield dated(name.wording, begin, end, warnings, name.language)


def _addresses(node: Node) -> list[str]:
    points = [uri for each in listed(node.get("access_point")) for uri in uris_of(each)[:1]]
    return list(filter(is_url, points or [text_at(node, "id")]))


def _images(node: Node) -> list[str]:
    pictures = objects(node, "representation")
    shown = [
        each
        for each in objects(pictures + objects(node, "shows"), "digitally_shown_by")
        if "access_point" in each
    ]
    direct = [
        each
        for each in pictures
        if _DIGITAL_IMAGE in kinds_of(each) or text_at(each, "format")[:6] == "image/"
    ]
    return list(dict.fromkeys(url for each in shown + direct for url in _addresses(each)[:1]))


def uris_of(node: Any) -> list[str]:
    """A reference is a bare URI, or an object with its own and those of its equivalents."""
    if not isinstance(node, dict):
        return [node] if isinstance(node, str) else []
    return [text_at(node, "id"), *(uri for each in listed(node.get("equivalent")) for uri in uris_of(each))]


def kinds_of(node: Node, key: str = "classified_as") -> set[str]:
    return {re.split("[/:]", uri)[-1] for each in listed(node.get(key)) for uri in uris_of(each)}


def _worded(nodes: list[Node]) -> list[Value]:
    languages = term_list("aat")["languages"]
    values = []
    for node in nodes:
        tags = [text_at(each, "notation") for each in objects(node, "language")]
        tags += [languages.get(code, "") for code in sorted(kinds_of(node, "language"))]
        values.append(Value(plain_text(text_at(node, "content", "value")), next(filter(None, tags), "")))
    return distinct(values)


def names_of(node: Node) -> list[Value]:
    """The primary names first, and English first among equals."""
    names = [each for each in objects(node, "identified_by") if text_at(each, "type") == "Name"]
    names = [name for name in names if _SORT_NAME not in kinds_of(name)]
    ranked = [(_PRIMARY_NAME not in kinds_of(name), value) for name in names for value in _worded([name])]
    ranked += [
        (True, Value(text_at(each, "@value"), text_at(each, "@language")))
        for each in objects(node, "notation")
    ]
    return distinct(
        value for _, value in sorted(ranked, key=lambda pair: (pair[0], english_first(pair[1].language)))
    )


def name_in(node: Node) -> str:
    return next((name.wording for name in names_of(node)), "") or text_at(node, "_label", "label")


def concept_of(node: Node) -> list[Value]:
    return [Value(name, authority=best_authority(uris_of(node)))] if (name := name_in(node)) else []


def classified_as(concepts: list[Node], kind: str) -> list[Value]:
    return [value for concept in concepts if kind in kinds_of(concept) for value in concept_of(concept)]


def statements_of(node: Any, *kinds: str) -> list[Value]:
    found = [each for each in objects(node, "referred_to_by") if not kinds_of(each).isdisjoint(kinds)]
    return sorted(_worded(found), key=lambda value: english_first(value.language))
