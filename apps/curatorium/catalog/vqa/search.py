"""Finding pairs by their words. The index names the entities that may have one, and their pairs are read."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from curatorium.catalog.glossaries.occurrences import follow_pairs
from curatorium.catalog.models import Object
from curatorium.catalog.search.queries import matching, nearest_first, words_sought
from curatorium.catalog.vqa.models import Pair, PairWords
from curatorium.core import bulk
from curatorium.terms.text import searchable

SEARCHED = ("question", "answer", "options", "turns", "image_name", "published")
ENTITIES_AT_ONCE = 500
MOST_MISSES = 10_000  # pairs read in vain for one page, as when an entity has the words in different pairs
Place = tuple[int, int]  # an object's id, and a pair's


def text_of(question: str, answer: str, options: Any, turns: Any, image_name: str, published: Any) -> str:
    """With the entity's name as the pair has it, which in most of CulturalGround is in its image's alone."""
    text = f"{question} {answer} {image_name.rpartition('/')[2].rsplit('.', 1)[0]}"
    if options or turns:
        text = " ".join([text, *(options or ()), *(said for turn in turns or () for said in turn)])
    return f"{text} {published['label']}" if published and "label" in published else text


def words_by_entity(texts: Iterable[tuple[int, str]], objects: QuerySet[Any]) -> list[tuple[int, str]]:
    """Folding is slow, so each of an entity's words is folded once."""
    said = defaultdict(list)
    for pk, text in texts:
        said[pk].append(text)
    named = objects.filter(pk__in=list(said)).order_by("pk").values_list("pk", "external_id", "title")
    return [
        (pk, searchable(" ".join(dict.fromkeys(" ".join([*names, *said[pk]]).split()))))
        for pk, *names in named
    ]


def index(texts: Iterable[tuple[int, str]]) -> None:
    """Given each new pair's object and `text_of`."""
    rows = words_by_entity(texts, Object.objects.all())
    bulk.insert_values(PairWords, ["object", "search_text"], rows)
    follow_pairs([pk for pk, _ in rows])


def reindex(object_ids: Collection[int]) -> None:
    """Call with the collection locked, once a change to these objects' titles or pairs is saved."""
    PairWords.objects.filter(object__in=object_ids).delete()
    rows = Pair.objects.filter(object__in=object_ids).values_list("object", *SEARCHED)
    index((pk, text_of(*parts)) for pk, *parts in rows)


def find(
    pairs: QuerySet[Pair], text: str, after: Place, size: int, are_few: bool
) -> tuple[list[int], Place | None]:
    """The ids of the next that hold every word, by entity, and where to go on unless that was all.

    There may be fewer than `size`, or none, before the end.
    """
    rows, words = matching(PairWords.objects.all(), text), words_sought(text)
    if are_few:
        rows = rows.filter(object__in=pairs.values("object"))
    else:  # not EXISTS, which the planner may turn into a join that reads every pair
        first = Subquery(pairs.filter(object=OuterRef("object")).values("object")[:1])
        rows = rows.alias(first_pair=first).filter(first_pair__isnull=False)
    found: list[Place] = []
    misses, at_once = 0, min(size + 1, ENTITIES_AT_ONCE)
    while misses < MOST_MISSES:
        if not (entities := _entities(rows, after[0], at_once)):
            return [pk for _, pk in found], None
        theirs = pairs.filter(object__in=entities).order_by("object", "pk")
        for obj, pk, name, title, *parts in theirs.values_list(
            "object", "pk", "object__external_id", "object__title", *SEARCHED
        ):
            if (obj, pk) <= after:
                continue
            held = searchable(f"{name} {title} {text_of(*parts)}")
            if not all(word in held for word in words):
                misses += 1
            elif len(found) == size:
                return [pk for _, pk in found], found[-1]
            else:
                found.append((obj, pk))
        after, at_once = (entities[-1] + 1, 0), min(2 * at_once, ENTITIES_AT_ONCE)
    return [pk for _, pk in found], after


def _entities(rows: QuerySet[PairWords], start: int, count: int) -> list[int]:
    ahead = PairWords.objects.filter(object__gte=start).order_by("object")
    for some in nearest_first(rows.filter(object__gte=start).order_by("object"), ahead):
        if ids := list(some.values_list("object", flat=True)[:count]):
            return ids
    return []
