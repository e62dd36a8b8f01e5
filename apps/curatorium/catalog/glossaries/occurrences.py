"""Keeping the record of where contentious terms occur in step with claims, pairs and glossaries."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from curatorium.catalog.glossaries.finder import PAIRS, Finder
from curatorium.catalog.glossaries.models import ClaimOccurrence, PairOccurrence
from curatorium.catalog.glossaries.queries import current_finder
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vqa.models import Pair
from curatorium.core.batches import batches
from curatorium.core.jobs.leases import Lease

CHECK_JOB = "find_contentious_terms"
_AT_ONCE = 500
Row = tuple[int, int, str, int]  # an object, a claim or pair of its, a term's key, and the digest
_OWNERS: dict[Any, str] = {ClaimOccurrence: "claim_id", PairOccurrence: "pair_id"}


def digests_in(finder: Finder, text: str, field: str, language: str) -> dict[int, str]:
    """Of the terms in it, each with the term's key."""
    return {_digest(key, field, text): key for key in finder.keys_in(text, field, language)}


def _digest(*parts: str) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest(), signed=True)


def pair_text(question: str, answer: str, options: Any, turns: Any) -> str:
    return " | ".join([question, *(options or ()), answer, *(said for turn in turns or () for said in turn)])


def follow_claims(claims: Collection[Claim]) -> None:
    """These have just become current."""
    if claims and (finder := current_finder()):
        said = ((one.object_id, one.pk, one.wording, one.field, one.language) for one in claims)
        _add(ClaimOccurrence, _rows(finder, said))


def follow_objects(ids: Collection[int]) -> None:
    """An import has just written claims of theirs in bulk."""
    if ids and (finder := current_finder(fresh=True)):
        _bring_in_line(finder, ClaimOccurrence, ids)


def follow_pairs(object_ids: Collection[int]) -> None:
    """Pairs of these objects have just been added or changed."""
    if object_ids and (finder := current_finder(fresh=True)):
        _bring_in_line(finder, PairOccurrence, object_ids)


def check_everything(lease: Lease) -> None:
    """After a change to the glossaries. It reads outside transactions, and resumes where it stopped."""
    after, done, total = lease.job.params.get("after", 0), lease.job.done, Object.objects.count()
    objects = Object.objects.order_by("pk").values_list("pk", flat=True)
    while (finder := current_finder(fresh=True)) and (ids := list(objects.filter(pk__gt=after)[:_AT_ONCE])):
        wrong = {
            model: {row[0] for row in _due(finder, model, ids) ^ _stored(model, ids).keys()}
            for model in _OWNERS
        }
        after, done = ids[-1], done + len(ids)
        with lease.checkpoint(done=done, total=max(total, done), params={"after": after}):
            for model, object_ids in wrong.items():
                _bring_in_line(finder, model, object_ids)


def _bring_in_line(finder: Finder, model: Any, object_ids: Iterable[int]) -> None:
    for ids in batches(object_ids, _AT_ONCE):
        stored, due = _stored(model, ids), _due(finder, model, ids)
        for gone in batches((pk for row, pk in stored.items() if row not in due), _AT_ONCE):
            model.objects.filter(pk__in=gone).delete()
        _add(model, due - stored.keys())


def _stored(model: Any, ids: list[int]) -> dict[Row, int]:
    rows = model.objects.filter(object__in=ids).values_list("pk", "object", _OWNERS[model], "term", "digest")
    return {row[1:]: row[0] for row in rows}


def _due(finder: Finder, model: Any, ids: list[int]) -> set[Row]:
    if model is ClaimOccurrence:
        claims = Claim.objects.filter(object__in=ids, current=True).order_by()
        return set(_rows(finder, claims.values_list("object", "pk", "wording", "field", "language")))
    pairs = Pair.objects.filter(object__in=ids)
    rows: Any = pairs.values_list("object", "pk", "language", "question", "answer", "options", "turns")
    said = ((obj, pk, pair_text(*parts), PAIRS, language) for obj, pk, language, *parts in rows.iterator())
    return set(_rows(finder, said))


def _rows(finder: Finder, said: Iterable[tuple[int, int, str, str, str]]) -> Iterator[Row]:
    for obj, pk, text, field, language in said:
        for digest, key in digests_in(finder, text, field, language).items():
            yield obj, pk, key, digest


def _add(model: Any, rows: Iterable[Row]) -> None:
    columns = "object_id", _OWNERS[model], "term", "digest"
    made = [model(**dict(zip(columns, row, strict=True))) for row in sorted(rows)]
    model.objects.bulk_create(made, ignore_conflicts=True, batch_size=_AT_ONCE)
