"""Storing an edition of a vocabulary, in small transactions that may be repeated."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from curatorium.catalog.vocabularies.keys import plain, unqualified, uri_key
from curatorium.catalog.vocabularies.models import Concept, Key, Vocabulary, in_language
from curatorium.catalog.vocabularies.queries import note_new_vocabulary
from curatorium.core import bulk
from curatorium.core.batches import batches

Writing = Callable[[int], AbstractContextManager[Any]]  # a transaction, told how many concepts are done
_AT_ONCE = 900
_MOST_TAILS = 5


@dataclass(slots=True)
class Entry:
    """A concept as a file gives it."""

    uri: str
    preferred: list[list[str]] = field(default_factory=list)
    alternative: list[list[str]] = field(default_factory=list)
    hidden: list[list[str]] = field(default_factory=list)
    broader: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    note: str = ""
    retired: bool = False
    replaced_by: str = ""


def usual_language(entries: Sequence[Entry]) -> str:
    """English where most concepts have it, and otherwise the commonest."""
    counts = Counter(language for entry in entries for language in {tag for _, tag in entry.preferred})
    english = sum(uses for tag, uses in counts.items() if tag.partition("-")[0] == "en")
    return "en" if english * 2 > len(entries) else max(sorted(counts), key=counts.__getitem__, default="")


def store_edition(
    vocabulary: Vocabulary, entries: Sequence[Entry], writing: Writing = lambda _: transaction.atomic()
) -> dict[str, int]:
    """What it drops is retired and not deleted, so that the catalogue's links to it keep their meaning."""
    counts = Counter(added=0, changed=0, dropped=0)
    language = vocabulary.language or usual_language(entries)
    held = {uri: (pk, digest) for uri, pk, digest in vocabulary.concepts.values_list("uri", "pk", "digest")}
    for done, batch in enumerate(batches(entries, _AT_ONCE)):
        changed = []
        for entry in batch:
            pk, digest = held.pop(entry.uri, (None, ""))
            if (concept := concept_of(vocabulary, entry, language, pk)).digest != digest:
                changed.append(concept)
        counts.update("changed" if concept.pk else "added" for concept in changed)
        keys = [list(keys_of(concept)) for concept in changed]
        with writing(done * _AT_ONCE + len(batch)):
            _write(changed, keys)
    for dropped in batches((pk for pk, digest in held.values() if digest), _AT_ONCE):
        counts["dropped"] += len(dropped)
        with writing(len(entries)):
            Concept.objects.filter(pk__in=dropped).update(retired=True, digest="")
            Key.objects.filter(concept__in=dropped, kind__in=[Key.NAME, Key.TAIL]).delete()
    with writing(len(entries)):
        Vocabulary.objects.filter(pk=vocabulary.pk).update(
            edition=F("edition") + 1,
            language=language,
            concept_count=sum(not entry.retired for entry in entries),
            loaded=timezone.now(),
        )
    bulk.analyse(Key, "vocabulary_id", "kind", "key", "concept_id")
    bulk.analyse(Concept, "vocabulary_id", "uri")
    vocabulary.refresh_from_db()
    note_new_vocabulary()
    return dict(counts)


def keep_identifiers(vocabulary: Vocabulary, entries: Sequence[Entry], unnamed: Collection[str]) -> None:
    """A table without ids has only labels to go by. A concept is the same if they and its broader term are.

    Failing that, it is the same if it alone had and has the label, now perhaps as an alternative one.
    """
    if not unnamed or not (held := list(vocabulary.concepts.filter(uri__startswith=vocabulary.base))):
        return
    given = {entry.uri for entry in entries} - set(unnamed)
    old: list[Concept | Entry] = [one for one in held if one.uri not in given]
    new: list[Concept | Entry] = [one for one in entries if one.uri in unnamed]
    renamed: dict[str, str] = {}

    def marks(
        some: list[Concept | Entry], step: int, among: Sequence[Concept | Entry]
    ) -> dict[Any, list[str]]:
        labels, found = {one.uri: plain(one.preferred[0][0]) for one in among}, defaultdict(list)
        for one in some:
            parents = frozenset(map(labels.get, one.broader)) if step == 0 else None
            for key in {plain(text) for text, _ in one.preferred + one.alternative * (step == 2)}:
                found[key, parents].append(one.uri)
        return found

    for step in range(3):
        before, taken = marks(old, min(step, 1), held), set(renamed.values())
        for mark, uris in marks(new, step, entries).items():
            earlier = before.get(mark, [])
            if len(uris) == len(earlier) == 1 and uris[0] not in renamed and earlier[0] not in taken:
                taken.add(renamed.setdefault(uris[0], earlier[0]))
        old, new = (
            [one for one in old if one.uri not in taken],
            [one for one in new if one.uri not in renamed],
        )
    in_use = {one.uri for one in held} | {one.uri for one in entries}
    for uri in {one.uri for one in new} & set(renamed.values()):  # made from a label that another had first
        renamed[uri] = next(fresh for n in count(2) if (fresh := f"{uri}-{n}") not in in_use)
    for entry in entries:
        entry.uri = renamed.get(entry.uri, entry.uri)
        entry.broader = sorted(renamed.get(uri, uri) for uri in entry.broader)
        entry.replaced_by = renamed.get(entry.replaced_by, entry.replaced_by)


def concept_of(vocabulary: Vocabulary, entry: Entry, language: str, pk: int | None = None) -> Concept:
    wordings = (in_language(entry.preferred, tag) for tag in (language, "", "en"))
    return Concept(
        pk=pk,
        vocabulary_id=vocabulary.pk,
        label=next(filter(None, wordings), entry.preferred[0][0]),
        digest=hashlib.blake2b(repr((entry, language)).encode(), digest_size=16).hexdigest(),
        **{name: getattr(entry, name) for name in Entry.__slots__},
    )


def keys_of(concept: Concept) -> Iterator[tuple[int, bytes]]:
    yield from ((Key.URI, key) for key in {uri_key(uri) for uri in (concept.uri, *concept.links)})
    yield from ((Key.BROADER, uri_key(uri)) for uri in concept.broader)
    if concept.retired and not concept.replaced_by:
        return
    labels = {text for text, _ in concept.preferred + concept.alternative + concept.hidden}
    bare = {plain(unqualified(text)[0]) for text in labels}
    names = bare | {plain(text) for text in labels}
    tails = {
        name.split(" ", skipped)[-1]
        for name in bare
        for skipped in range(1, min(name.count(" "), _MOST_TAILS) + 1)
    }
    yield from ((Key.NAME, name.encode()) for name in names)
    yield from ((Key.TAIL, tail.encode()) for tail in tails - names)


def _write(concepts: list[Concept], keys: list[list[tuple[int, bytes]]]) -> None:
    known, new = [one for one in concepts if one.pk], [one for one in concepts if not one.pk]
    if known:
        Key.objects.filter(concept__in=known).delete()
        columns = ["label", "digest", *Entry.__slots__[1:]]
        Concept.objects.bulk_create(known, update_conflicts=True, update_fields=columns, unique_fields=["pk"])
    bulk.insert(new)
    rows = ((one.vocabulary_id, one.pk, *key) for one, own in zip(concepts, keys, strict=True) for key in own)
    bulk.insert_values(Key, ["vocabulary", "concept", "kind", "key"], rows)
