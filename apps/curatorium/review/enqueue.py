"""Putting objects in the queue, with what the queues sort them by."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from django.db import transaction
from django.db.models import Exists, Min, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from curatorium.catalog.fields import TOMBSTONE, FieldKind, field_kind, fields_of
from curatorium.catalog.models import Claim, Collection, Object
from curatorium.catalog.queries import ClaimsByField, current_claims
from curatorium.core import bulk
from curatorium.core.accounts.models import User
from curatorium.core.batches import batches, collecting_rarely
from curatorium.inference.proposals.models import SOURCE_TASK, Proposal, Run
from curatorium.inference.proposals.outside import Arrival, record_outside_run
from curatorium.judging.cases import Case, Label
from curatorium.judging.queries import references_in
from curatorium.judging.rules.contradictions import find_contradiction
from curatorium.review.decisions import lock_objects, schedule_auto_accept
from curatorium.review.models import Item, draw
from curatorium.review.queries import house_rules, standing_decisions
from curatorium.review.states import add_to_strata, guessed_regions, settle_items, stratum_ids

_UNSTATED_CONFIDENCE = 0.5
_SCRIPTS = {"CJK": "Han", "HIRAGANA": "Japanese", "KATAKANA": "Japanese"}


def enqueue(run: Run, object_ids: Iterable[int] | None = None) -> None:
    """Queue these objects of the run, or all of them, unless every proposal failed."""
    proposals = run.proposals.exclude(status=Proposal.Status.FAILED)
    if object_ids is not None:
        proposals = proposals.filter(object__in=object_ids)
    for batch in batches(proposals.order_by("object_id").values_list("object", flat=True).distinct(), 5000):
        with transaction.atomic():
            # By object alone: a planner that has not met this run would rather read all of its items.
            standing = Item.objects.filter(object__in=batch).values_list("object", "run")
            queued = {pk for pk, of_run in standing if of_run == run.pk}
            _insert(run, [pk for pk in batch if pk not in queued])
            if queued:
                _reopen(run, queued)
    schedule_auto_accept()


def _insert(run: Run, ids: Sequence[int]) -> None:
    columns, of_run = ["run", "collection", "object", "draw"], (run.pk, run.collection_id)
    if run.task == SOURCE_TASK:
        bulk.insert_values(Item, [*columns, "from_source"], ((*of_run, pk, draw(), True) for pk in ids))
        return
    places, weights, share = _places(run, ids), _weights(run, ids), house_rules().audit_share
    rows = ((*of_run, pk, drawn := draw(), drawn < share, *places[pk], *weights[pk]) for pk in ids)
    bulk.insert_values(Item, [*columns, "audit", "stratum", "uncatalogued", "sureness", "suspicion"], rows)


def _reopen(run: Run, object_ids: set[int]) -> None:
    """A retry can add a proposal to an item that was finished."""
    undecided = run.proposals.filter(
        ~Exists(
            standing_decisions().filter(item__run=run, object=OuterRef("object"), field=OuterRef("field"))
        ),
        object__in=object_ids,
        status=Proposal.Status.PROPOSED,
    )
    finished = run.items.filter(state__in=[Item.State.DONE, Item.State.MACHINE])
    if items := list(finished.filter(object__in=undecided.values("object"))):
        lock_objects(None, (item.object_id for item in items))
        settle_items(items)
        Item.objects.filter(pk__in=[item.pk for item in items]).update(state=Item.State.OPEN)


def after_judging(run: Run, object_ids: Iterable[int]) -> None:
    items = list(run.items.filter(object__in=object_ids, from_source=False).order_by("pk"))
    weights = _weights(run, [item.object_id for item in items])
    for item in items:
        item.sureness, item.suspicion = weights[item.object_id]
    Item.objects.bulk_update(items, ["sureness", "suspicion"])
    schedule_auto_accept()


def _proposals_for(run: Run, object_ids: Iterable[int]) -> QuerySet[Proposal]:
    return run.proposals.filter(object__in=object_ids).exclude(value="")


def _places(run: Run, ids: Sequence[int]) -> dict[int, tuple[int, bool]]:
    """Each object's stratum, which this counts it in, and whether it is uncatalogued."""
    claims = Claim.objects.filter(current=True)
    tagged = claims.filter(object__in=ids).exclude(language="").order_by("-pk")
    languages, keys, unsure = dict(tagged.values_list("object", "language")), {}, set()
    objects = Object.objects.filter(pk__in=ids)
    rows = objects.values_list("pk", "region", "title", "creator", "date")
    guessed = guessed_regions(run.pk, [pk for pk, region, *_ in rows if not region])
    for pk, region, title, creator, date in rows:
        if not (region or creator or date):
            unsure.add(pk)  # most are seen to be catalogued without a look at their claims
        keys[pk] = region or guessed.get(pk, ""), languages.get(pk) or _script_of(title)
    telling = claims.filter(object__in=unsure, field__in=TOMBSTONE)
    uncatalogued = unsure.difference(telling.values_list("object", flat=True))
    strata = _grow_strata(run.collection_id, Counter(keys.values()))
    return {pk: (strata[key], pk in uncatalogued) for pk, key in keys.items()}


def _grow_strata(collection_id: int, counts: Counter[tuple[str, str]]) -> dict[tuple[str, str], int]:
    """Add to the totals of these regions and languages, and give their ids."""
    ids = stratum_ids(collection_id, counts)
    add_to_strata({ids[key]: Counter(total=count) for key, count in counts.items()})
    return ids


def _script_of(title: str) -> str:
    """Few catalogues state a language, and the title's script is the next best thing."""
    if title.isascii():
        return ""
    scripts = Counter(map(_script_of_letter, filter(str.isalpha, title[:60])))
    script = "Japanese" if "Japanese" in scripts else max(scripts, key=scripts.__getitem__, default="Latin")
    return "" if script in ("Latin", "") else f"{script} script"


@lru_cache(maxsize=8192)
def _script_of_letter(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return _SCRIPTS.get(name, name.title())


def _weights(run: Run, ids: Sequence[int]) -> dict[int, tuple[float, float]]:
    """Each object's sureness and suspicion."""
    said = _proposals_for(run, ids)
    said = said.annotate(sure=Coalesce("confidence", _UNSTATED_CONFIDENCE))
    sureness: dict[int, float] = dict(said.values_list("object").annotate(Min("sure")))
    suspicion: defaultdict[int, float] = defaultdict(float)
    judged = said.filter(verdicts__current=True).values_list("object", "field", "sure", "verdicts__label")
    for pk, field, sure, label in judged:
        if label == Label.UNSURE:
            sureness[pk] = 0.0
        # Any picture can be given another title, so a different one casts no doubt.
        elif (
            label == Label.INCORRECT
            and field_kind(field) is not FieldKind.TEXT
            and sure >= _UNSTATED_CONFIDENCE
        ):
            suspicion[pk] = max(suspicion[pk], sure)
    for pk, claims in current_claims(pk for pk, *_ in judged).items():
        if own_contradictions(claims):
            suspicion[pk] = 1.0
    return {pk: (sureness.get(pk, 0.0), suspicion[pk]) for pk in ids}


def own_contradictions(claims: ClaimsByField) -> list[str]:
    """Where the catalogue is at odds with itself."""
    record = {name: references_in(held) for name, held in claims.items()}
    found = (
        find_contradiction(Case(name, record[name][0].wording, (), record=record))
        for name in fields_of(FieldKind.NAME, FieldKind.CULTURE)
        if len(record.get(name, ())) == 1
    )
    return list(filter(None, found))


@collecting_rarely()
@transaction.atomic
def import_run(path: Path, collection: Collection, name: str, by: User | None, encoding: str = "") -> Arrival:
    """Record another system's proposals, and queue them for review."""
    arrival = record_outside_run(path, collection, name, by, encoding)
    enqueue(arrival.run)
    return arrival
