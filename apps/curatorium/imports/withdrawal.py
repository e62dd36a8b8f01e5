"""Reversing an import, object by object, while leaving everybody's later work in place."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import CASCADE, F, Q

from curatorium.catalog import withholding
from curatorium.catalog.claims import is_reviewed, replace_claims, save_changed, source_claims
from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, Image, Object, ObjectImage, Source
from curatorium.catalog.vqa.facts import fact_changed
from curatorium.core.erasing import erase, links_to
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message
from curatorium.imports import offers
from curatorium.imports.catalog_writer import replace_views
from curatorium.imports.merge_plan import ADDRESSES, COLUMN, VIEWS
from curatorium.imports.models import Entry, Import, Problem, WebImage
from curatorium.imports.pipeline import IMPORTERS, Report
from curatorium.imports.readers import all_targets
from curatorium.terms.image_names import is_label

BATCH = 250
# Their rows follow from the object, if they cascade.
_DERIVED_APPS = ("catalog", "ingest", "search", "memory", "vqa")
# A model's work, which goes with its object unless a person has decided or flagged it.
UNDECIDED = ("proposals.Proposal", "review.Item")
_REASONS: dict[str, str] = {
    "review.Decision": Message("The object stays, because it has been reviewed."),
    "catalog.Hold": Message("The object stays, because someone has withheld it."),
    "review.Suggestion": Message("The object stays, because a community has made a suggestion about it."),
}

Change = dict[str, Any]


def run_withdrawal(lease: Lease) -> None:
    """Each entry is deleted as it is reversed, so an interrupted withdrawal goes on where it stopped."""
    record = Import.objects.select_related("source").get(withdrawal=lease.job)
    if importer := IMPORTERS.get(record.job.kind):  # objects that came from Wikidata have none
        importer.take_out(lease, record)
    if lease.job.total is None:
        lease.report(total=record.entries.count())
    while ids := list(record.entries.order_by("pk").values_list("object", flat=True)[:BATCH]):
        with lease.checkpoint(done=F("done") + len(ids)):
            _withdraw(record, ids)


def _withdraw(record: Import, ids: list[int]) -> None:
    objects = Object.objects.filter(pk__in=ids).order_by("pk").select_for_update().in_bulk()
    entries, later = _entries(record, ids)
    work = _work_on([entry.object_id for entry in entries if entry.created])
    counts: Counter[str] = Counter()
    removed, undone, notes = [], [], []
    for entry in entries:
        obj, heirs = objects[entry.object_id], later[entry.object_id]
        kept: list[str] = []
        if entry.created and heirs:
            heirs[0].created = True  # so withdrawing that one too removes the object
            kept.append(
                Message(
                    "The object stays, because a later import, %(source)s, has it too.", source=heirs[0].of
                )
            )
        elif entry.created and obj.pk in work:
            kept.append(work[obj.pk])
        elif entry.created:
            removed.append(obj.pk)
            continue
        before = {name: _current_ids(obj, name) for name in entry.changes if name in FIELDS}
        for key, change in entry.changes.items():
            if heir := next((heir for heir in heirs if _speaks_of(heir, key)), None):
                kept += _hand_over(heir, key, change)
            else:
                kept += _reverse(record, obj, key, change)
            undone += [(obj.pk, key)] if key in FIELDS else []
        if entry.changes:
            save_changed(obj)
            fact_changed(obj, [name for name, ids in before.items() if ids != _current_ids(obj, name)])
        if entry.created or entry.changes:
            counts["kept" if kept else "restored"] += 1
        notes += [Problem(kind=Problem.Kind.KEPT, place=obj.external_id, text=why) for why in kept]
    Entry.objects.bulk_update([heir for heirs in later.values() for heir in heirs], ["created", "changes"])
    Entry.objects.filter(pk__in=[entry.pk for entry in entries]).delete()
    offers.source_changed.send(Import, fields=undone)
    offers.objects_going.send(Import, ids=removed)
    erase(Object.objects.filter(pk__in=removed))
    withholding.follow_import([obj for pk, obj in objects.items() if pk not in removed])
    Report(counts + Counter(removed=len(removed)), notes).save(record)


def note_kept(record: Import, why: str) -> None:
    """Said once, however often the withdrawal is resumed."""
    record.problems.get_or_create(kind=Problem.Kind.KEPT, text=why)


def _current_ids(obj: Object, name: str) -> list[int]:
    return list(obj.claims.filter(field=name, current=True).values_list("pk", flat=True))


def _entries(record: Import, ids: list[int]) -> tuple[list[Entry], defaultdict[int, list[Entry]]]:
    """The import's last entry for each object, and those that other imports have made since."""
    own: dict[int, Entry] = {}
    later: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in Entry.objects.filter(object__in=ids).order_by("pk").prefetch_related("of__source"):
        if entry.of_id == record.pk:
            own[entry.object_id], later[entry.object_id] = entry, []
        elif entry.object_id in own:
            later[entry.object_id].append(entry)
    return list(own.values()), later


def _work_on(ids: list[int]) -> dict[int, str]:
    """Why each of these objects has to stay, if it does. A table added later counts as work by default."""
    by_hand = Claim.objects.filter(Q(confirmed=True) | ~Q(source__kind=Source.Kind.IMPORT), object__in=ids)
    withheld = Object.objects.filter(pk__in=ids, withheld=True, withheld_cause="")
    reasons = dict.fromkeys(withheld.values_list("pk", flat=True), _REASONS["catalog.Hold"])
    reasons |= dict.fromkeys(
        by_hand.values_list("object", flat=True),
        Message("The object stays, because it has been reviewed or edited."),
    )
    flagged = Object.objects.filter(pk__in=ids, items__flags__isnull=False)
    found = defaultdict[str, list[int]](
        list,
        {
            Message("The object stays, because someone has flagged it."): list(
                flagged.values_list("pk", flat=True)
            )
        },
    )
    for link in _links_to_work():
        model, column = link.model, link.name
        rows = model._base_manager.filter(**{f"{column}__in": ids}).values_list(column, flat=True)
        found[
            _REASONS.get(
                model._meta.label,
                Message(
                    "The object stays, because it has %(things)s.", things=model._meta.verbose_name_plural
                ),
            )
        ] += rows.distinct()
    for reason in (*_REASONS.values(), *found):
        reasons = dict.fromkeys(found[reason], reason) | reasons
    return reasons


def _links_to_work() -> list[Any]:
    def is_derived(link: Any) -> bool:
        return link.remote_field.on_delete is CASCADE and link.model._meta.app_label in _DERIVED_APPS

    return [
        link for link in links_to(Object) if not (is_derived(link) or link.model._meta.label in UNDECIDED)
    ]


def _speaks_of(entry: Entry, key: str) -> bool:
    has_column = key.startswith(COLUMN) and key.removeprefix(COLUMN) in entry.of.columns
    return has_column or key in entry.changes or key in entry.stated.split()


def _name(key: str) -> str:
    if key in FIELDS:
        return FIELDS[key].label.lower()
    return all_targets().get("image" if key in (VIEWS, ADDRESSES) else key, key).lower()


def _hand_over(heir: Entry, key: str, change: Change) -> list[str]:
    """A later import now answers for the value. Withdrawing that one goes back to before them both."""
    if theirs := heir.changes.get(key):
        theirs["was"] = change["was"]
        if "retired" in change:
            theirs["retired"] = change["retired"]
        return []
    heir.changes[key] = change
    if key.startswith(COLUMN):
        return []
    return [
        Message(
            "The %(field)s stays, because a later import, %(source)s, says the same.",
            field=_name(key),
            source=heir.of,
        )
    ]


def _reverse(record: Import, obj: Object, key: str, change: Change) -> list[str]:
    """Put one thing back as it was, or say why it stays."""
    if "retired" in change:  # which the object's type lacks, from before it was made a field
        return _reverse_field(obj, key, change)
    if key == VIEWS:
        _reverse_views(obj, change)
    elif key == ADDRESSES:
        _reverse_addresses(record, obj, change["was"])
    elif key.startswith(COLUMN):
        raw, column = obj.source_record, key.removeprefix(COLUMN)
        if change["was"] is None:
            raw.pop(column, None)
        else:
            raw[column] = json.loads(change["was"])
        obj.raw = json.dumps(raw, ensure_ascii=False)
    elif getattr(obj, key) == change["now"]:
        setattr(obj, key, change["was"])
    else:
        return [Message("The %(field)s stays, because someone has edited it since.", field=_name(key))]
    return []


def _reverse_field(obj: Object, name: str, change: Change) -> list[str]:
    """The source goes back to what it said before, even where the catalogue does not."""
    obj.claims.filter(pk__in=change["added"]).update(retracted=True)
    obj.claims.filter(pk__in=change["retired"]).update(retracted=False)
    obj.source_digests[name] = change["was"]
    current = list(obj.claims.filter(field=name, current=True))
    if not is_reviewed(obj, name, current):
        replace_claims(current, source_claims(obj, name))
    elif not change.get("reviewed") or [claim.pk for claim in current] == change["added"]:
        return [Message("The %(field)s stays, because it has been reviewed since.", field=_name(name))]
    return []


def _reverse_views(obj: Object, change: Change) -> None:
    images = Image.objects.in_bulk([pk for pk, *_ in change["was"]])
    old = [
        ObjectImage(image=images[pk], name=name, credit=by, licence=terms)
        for pk, name, by, terms in change["was"]
    ]
    since = obj.views.exclude(image__in=[*change["now"], *images]).select_related("image")
    _show(obj, [*old, *since])


def _reverse_addresses(record: Import, obj: Object, was: Sequence[list[Any]]) -> None:
    added = obj.web_images.exclude(url__in=[url for url, *_ in was])
    before = list(obj.views.select_related("image"))
    views = [view for view in before if view.name not in added.values_list("url", flat=True)]
    for url, _, credit, licence, *fetched in was:  # those that gave way to the new addresses' pictures
        if any(fetched) and not any(view.image_id in fetched for view in views):
            views.append(
                ObjectImage(image=Image.objects.get(pk=fetched[0]), name=url, credit=credit, licence=licence)
            )
    if views != before:
        order = {url: position for url, position, *_ in was}
        _show(obj, sorted(views, key=lambda view: order.get(view.name, -1)))
    added.delete()
    earlier = Entry.objects.filter(object=obj, of__lt=record.pk).order_by("pk").last()
    shown, known = {view.name for view in obj.views.all()}, {one.url for one in obj.web_images.all()}
    for url, position, credit, licence, *_ in was:
        if url not in known:
            state = WebImage.State.FETCHED if url in shown else WebImage.State.WAITING
            obj.web_images.create(
                of=record, url=url, position=position, credit=credit, licence=licence, state=state
            )
    obj.web_images.update(of=earlier.of_id if earlier else record.pk)


def _show(obj: Object, views: list[ObjectImage]) -> None:
    views = sorted(views, key=lambda view: is_label(view.name))
    replace_views([(obj, views)])
    obj.cover = views[0].image if views else None
