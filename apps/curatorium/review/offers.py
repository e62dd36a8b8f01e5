"""The queue “Changes in the source”: it offers what a source says now, and not what it said once."""

from collections.abc import Collection, Mapping

from curatorium.catalog.claims import Change, repeats, wordings
from curatorium.catalog.models import Object
from curatorium.imports.models import Import
from curatorium.imports.offers import last_offers
from curatorium.inference.proposals.models import SOURCE_TASK, Proposal, Run
from curatorium.review.enqueue import enqueue
from curatorium.review.field_state import FieldState, Key, field_states, restate
from curatorium.review.models import Decision, Item
from curatorium.review.states import settle_items


def source_changed(fields: Collection[Key]) -> None:
    """Call with their objects locked and saved."""
    decisions = Decision.objects.filter(object__in={pk for pk, _ in fields})
    reconsider(set(decisions.values_list("object", "field")).intersection(fields))
    settle_items([], relocated={pk for pk, _ in fields})


def reconsider(fields: Collection[Key]) -> None:
    """Bring these fields, and the offers for them, into line with the decisions and the source."""
    objects = Object.objects.in_bulk({pk for pk, _ in fields})
    states = field_states(objects)
    restate(objects, states, fields)
    renew_offers({key: states[key] for key in fields})


def renew_offers(states: Mapping[Key, FieldState]) -> None:
    wanted = {key: record for key, record in last_offers(states).items() if _is_news(states[key])}
    touched = set()
    for offer in Proposal.objects.filter(run__task=SOURCE_TASK, object__in={pk for pk, _ in states}):
        if (key := (offer.object_id, offer.field)) not in states:
            continue
        is_wanted = key in wanted and offer.evidence["source"] == wanted[key].source_id
        if is_wanted:
            del wanted[key]
        is_decided = any(one.proposal_id == offer.pk for one in states[key].decisions)
        status = Proposal.Status.PROPOSED if is_wanted or is_decided else Proposal.Status.WITHDRAWN
        if status != offer.status:
            touched.add((offer.run_id, offer.object_id))
            _set_status(offer, status)
    for run, pk in touched:
        _settle(Item.objects.get(run=run, object=pk))
    for record in set(wanted.values()):
        _offer(record, {key: states[key] for key in wanted if wanted[key] == record})


def _is_news(state: FieldState) -> bool:
    """Whether the source differs from a reviewed value, which was chosen without sight of the source's."""
    said = {claim.pk for claim in state.in_source}
    seen = said and any(said == Change(**one.result).before for one in state.reviews)
    return bool(state.reviews) and not seen and not repeats(state.in_source, state.due)


def _set_status(offer: Proposal, status: str) -> None:
    if offer.decisions.exists():  # undone, but history needs the offer
        offer.status = status
        offer.save(update_fields=["status"])
    else:
        offer.delete()


def _settle(item: Item) -> None:
    offers = Proposal.objects.filter(run=item.run_id, object=item.object_id)
    if offers.exists() or item.decisions.exists() or item.flags.exists():
        settle_items([item])
    else:
        item.delete()


def _offer(record: Import, states: Mapping[Key, FieldState]) -> None:
    """As the proposals of a run that is named for the file."""
    run, _ = Run.objects.get_or_create(
        collection=record.collection,
        task=SOURCE_TASK,
        name=f"{record.source.name[:160]} (import {record.pk})",
        defaults={"started_by": record.source.user},
    )
    said = {key: "; ".join(wordings(state.in_source)) for key, state in states.items()}
    Proposal.objects.bulk_create(
        Proposal(
            run=run,
            object_id=pk,
            field=name,
            status=Proposal.Status.PROPOSED,
            value=value,
            best_guess=value,
            evidence={"source": record.source_id},
        )
        for (pk, name), value in said.items()
    )
    ids = {pk for pk, _ in states}
    settle_items(run.items.filter(object__in=ids))
    enqueue(run, ids)
