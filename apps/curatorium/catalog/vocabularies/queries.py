"""Reading vocabularies. Nothing here asks a service."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from textwrap import shorten

from curatorium.catalog.vocabularies.keys import plain, uri_key
from curatorium.catalog.vocabularies.models import Concept, Key, Vocabulary
from curatorium.core.accounts.models import folded_name
from curatorium.core.batches import batches

_AT_ONCE = 900
_none_until = 0.0


def vocabularies_in_use() -> list[Vocabulary]:
    """That there are none is believed for a second, so that a site without any pays next to nothing."""
    global _none_until
    if time.monotonic() < _none_until:
        return []
    if not (found := list(Vocabulary.objects.filter(edition__gt=0))):
        _none_until = time.monotonic() + 1
    return found


def note_new_vocabulary() -> None:
    global _none_until
    _none_until = 0


def vocabularies_of(field: str) -> list[Vocabulary]:
    """Oldest first."""
    return [one for one in vocabularies_in_use() if field in one.fields]


def find_vocabulary(name: str) -> Vocabulary | None:
    """In any letter case, and whether or not it is in use."""
    return next((one for one in Vocabulary.objects.all() if folded_name(one.name) == folded_name(name)), None)


def by_key(
    vocabularies: Sequence[Vocabulary], kind: int, keys: Iterable[bytes]
) -> dict[bytes, list[Concept]]:
    known = {one.pk: one for one in vocabularies}
    rows: list[tuple[bytes | memoryview, int]] = []
    for batch in batches(set(keys) if known else (), _AT_ONCE):
        rows += Key.objects.filter(vocabulary__in=known, kind=kind, key__in=batch).values_list(
            "key", "concept"
        )
    concepts: dict[int, Concept] = {}
    for ids in batches({pk for _, pk in rows}, _AT_ONCE):
        concepts |= Concept.objects.in_bulk(ids)
    found = defaultdict(list)
    for key, pk in sorted(rows, key=lambda row: row[1]):
        if concept := concepts.get(pk):
            concept.vocabulary = known[concept.vocabulary_id]
            found[bytes(key)].append(concept)
    return dict(found)


def concepts_named(field: str, texts: Iterable[str]) -> dict[str, list[Concept]]:
    """All that bear each text as a label, whatever its case, accents, punctuation and bracketed qualifier.

    Several are namesakes. A deprecated concept's label gives its successor. A text with none is left out.
    """
    if not (vocabularies := vocabularies_of(field)):
        return {}
    keys = {text: plain(text).encode() for text in texts}
    found = by_key(vocabularies, Key.NAME, keys.values())
    return {text: named for text, key in keys.items() if (named := standing(found.get(key, [])))}


def standing(concepts: Iterable[Concept]) -> list[Concept]:
    """With each retired one changed for its successor, if it has one."""
    return list(dict.fromkeys(filter(None, map(successor, concepts))))


def successor(concept: Concept) -> Concept | None:
    seen = {concept.uri}
    while concept.retired:
        if not concept.replaced_by or concept.replaced_by in seen:
            return None
        seen.add(concept.replaced_by)
        if not (following := concept.vocabulary.concepts.filter(uri=concept.replaced_by).first()):
            return None
        concept = following
    return concept


def concepts_at(uris: Iterable[str], field: str | None = None) -> dict[str, Concept]:
    """By their own URIs, or by a link that one concept alone has. Retired ones too. The rest are left out."""
    vocabularies = vocabularies_in_use() if field is None else vocabularies_of(field)
    keys = {uri: uri_key(uri) for uri in uris if uri} if vocabularies else {}
    found = by_key(vocabularies, Key.URI, keys.values())
    chosen = {}
    for uri, key in keys.items():
        linked = sorted(found.get(key, []), key=lambda one: (one.retired, one.vocabulary_id))
        own = [one for one in linked if uri_key(one.uri) == key]
        rivals = {(one.retired, one.vocabulary_id) for one in linked[:2]}
        if own or (linked and len(rivals) == len(linked[:2])):
            chosen[uri] = (own or linked)[0]
    return chosen


def ancestors(concepts: Iterable[Concept], levels: int = 50) -> dict[Concept, list[Concept]]:
    """Each one's broader concepts, nearest first. It takes a query for each level."""
    asked = level = list(concepts)
    known: dict[tuple[int, str], Concept] = {(one.vocabulary_id, one.uri): one for one in asked}
    for _ in range(levels):
        wanted = defaultdict[int, set[str]](set)
        for one in level:
            wanted[one.vocabulary_id] |= {uri for uri in one.broader if (one.vocabulary_id, uri) not in known}
        level = [
            one
            for vocabulary, uris in wanted.items()
            for batch in batches(uris, _AT_ONCE)
            for one in Concept.objects.filter(vocabulary=vocabulary, uri__in=batch)
        ]
        known |= {(one.vocabulary_id, one.uri): one for one in level}

    def above(concept: Concept) -> list[Concept]:
        line, depth = [concept], {concept: 0}
        for one in line:
            for uri in one.broader if depth[one] < levels else ():
                if (parent := known.get((one.vocabulary_id, uri))) and parent not in depth:
                    depth[parent] = depth[one] + 1
                    line.append(parent)
        return line[1:]

    return {one: above(one) for one in asked}


def broader_terms(concepts: Iterable[Concept], language: str = "") -> dict[Concept, str]:
    """What tells each from its namesakes: "Andalusia, Spain", or failing that the start of its note."""
    return {
        one: ", ".join(parent.label_in(language) if language else parent.label for parent in above[:3])
        or shorten(one.note, 100, placeholder="…")
        for one, above in ancestors(concepts, levels=2).items()
    }
