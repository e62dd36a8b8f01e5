"""SKOS and SKOS-XL, with the usual ways of marking what is deprecated."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, BNode, Graph, Literal, Namespace, URIRef
from rdflib.store import Store

from curatorium.catalog.vocabularies.editions import Entry, usual_language
from curatorium.catalog.vocabularies.models import in_language
from curatorium.catalog.vocabularies.readers.rdf import RELATIVE, read_graph, syntax_of
from curatorium.catalog.vocabularies.readers.reading import LONGEST_NOTE, Reading, own_uri
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.terms.text import storable

XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
GETTY = Namespace("http://vocab.getty.edu/ontology#")
ISO = Namespace("http://purl.org/iso25964/skos-thes#")
_CONTENTIOUS = URIRef("https://w3id.org/culco#ContentiousIssue")
_MEANINGS = {
    "type": [RDF.type],
    "preferred": [SKOS.prefLabel, XL.prefLabel],
    "alternative": [SKOS.altLabel, XL.altLabel],
    "hidden": [SKOS.hiddenLabel, XL.hiddenLabel],
    "form": [XL.literalForm],
    "name": [RDFS.label],
    "broader": [SKOS.broader, GETTY.broaderPreferred, ISO.broaderGeneric, ISO.broaderPartitive],
    "narrower": [SKOS.narrower, ISO.narrowerGeneric, ISO.narrowerPartitive],
    "links": [SKOS.exactMatch, OWL.sameAs],  # a close match is another concept
    "near": [SKOS.closeMatch, SKOS.broadMatch, SKOS.narrowMatch, SKOS.relatedMatch],
    "note": [SKOS.scopeNote, SKOS.definition],
    "value": [RDF.value],
    "deprecated": [OWL.deprecated],
    "replaced_by": [DCTERMS.isReplacedBy],
    "replaces": [DCTERMS.replaces],
}
_MEANING_OF = {predicate: meaning for meaning, predicates in _MEANINGS.items() for predicate in predicates}
_NO_CONCEPTS = {
    *(SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection, ISO.ConceptGroup, ISO.ThesaurusArray),
    *(XL.Label, OWL.Ontology, RDF.Property, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty),
}


class _Statements(Store):
    """Only what a thesaurus needs. rdflib's own store indexes every triple three ways."""

    def __init__(self) -> None:
        super().__init__()
        self.said: dict[str, dict[Any, list[Any]]] = {meaning: defaultdict(list) for meaning in _MEANINGS}

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, value = triple
        if meaning := _MEANING_OF.get(predicate):
            self.said[meaning][subject].append(value)

    def of(self, subject: Any, meaning: str) -> list[Any]:
        return self.said[meaning].get(subject, [])

    def turn_round(self, meaning: str, into: str) -> None:
        for subject, values in self.said[meaning].items():
            for value in values:
                self.said[into][value].append(subject)

    def texts(self, subject: Any, meaning: str, through: str = "form") -> list[list[str]]:
        """Each with its language. A label or a note may be a record of its own, which holds the text."""
        literals = (
            one
            for value in self.of(subject, meaning)
            for one in ([value] if isinstance(value, Literal) else self.of(value, through))
            if isinstance(one, Literal)
        )
        return [[str(one), (one.language or "").lower()] for one in literals]

    def concepts(self) -> list[Any]:
        """Many files give their concepts no type, or one of their own. Some describe what they map to."""
        said = self.said
        typed = {subject for subject, types in said["type"].items() if SKOS.Concept in types}
        mapped_to = {one for meaning in ("links", "near") for some in said[meaning].values() for one in some}
        parents = {one for some in said["broader"].values() for one in some}
        foreign = mapped_to.difference(parents, said["broader"], said["links"], said["near"])
        own = {_namespace(one) for one in {*typed, *said["preferred"]} - foreign}
        return sorted(
            one
            for one in {*typed, *said["preferred"]}
            if (one in typed or _NO_CONCEPTS.isdisjoint(self.of(one, "type")))
            and (one not in foreign or _namespace(one) in own)
        )


def _namespace(uri: str) -> str:
    return uri.rpartition("/")[0]


def read_skos(path: Path, base: str, language: str = "") -> Reading:
    """`base` begins the URI of a concept that has none of its own, and `language` chooses among notes."""
    read_graph(path, Graph(said := _Statements()))
    said.turn_round("narrower", into="broader")
    said.turn_round("replaces", into="replaced_by")
    reading, notes = Reading(syntax_of(path)), {}

    def uri(node: Any) -> str:
        if isinstance(node, BNode):
            return own_uri(base, min(said.texts(node, "preferred"), default=[node])[0])
        return (
            base + node.removeprefix(RELATIVE).lstrip("#")
            if node.startswith(RELATIVE)
            else storable(str(node))
        )

    def uris(node: Any, meaning: str) -> list[str]:
        return [uri(one) for one in said.of(node, meaning)]

    for node in said.concepts():
        successors = set(uris(node, "replaced_by"))
        is_deprecated = any(str(one).lower() in ("true", "1") for one in said.of(node, "deprecated"))
        entry = Entry(
            uri(node),
            preferred=said.texts(node, "preferred") or said.texts(node, "name"),
            alternative=said.texts(node, "alternative"),
            hidden=said.texts(node, "hidden"),
            broader=uris(node, "broader"),
            links=uris(node, "links"),
            retired=is_deprecated or bool(successors) or GETTY.ObsoleteSubject in said.of(node, "type"),
            replaced_by=successors.pop() if len(successors) == 1 else "",  # one that was split has no heir
        )
        if entry.uri in notes:
            reading.remark(Message("Left out, as an earlier concept has the same identifier"), entry.uri)
            continue
        notes[entry.uri] = sorted(said.texts(node, "note", through="value"))
        reading.add(entry)
    if not reading.entries and any(_CONTENTIOUS in types for types in said.said["type"].values()):
        raise Refused(
            Message(
                "This is a glossary of contentious terms. "
                "Load it under Contentious terms, or by `curatorium glossary add`."
            )
        )
    if not reading.entries:
        raise Refused(Message("The file is RDF, but holds no SKOS concept that has a label."))
    language = language or usual_language(reading.entries)
    for entry in reading.entries:
        if written := notes[entry.uri]:
            entry.note = storable(in_language(written, language) or written[0][0]).strip()[:LONGEST_NOTE]
    return reading
