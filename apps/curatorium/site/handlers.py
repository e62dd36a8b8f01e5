"""The jobs that span apps: importing and withdrawing, which both reach the review queue."""

from collections.abc import Sequence
from functools import partial

from curatorium.ingest.importing import run_import
from curatorium.ingest.models import Import
from curatorium.ingest.offers import SOURCE_TASK, Offer
from curatorium.ingest.withdrawing import run_withdrawal
from curatorium.jobs.kinds import handles
from curatorium.proposals.models import Proposal, Run
from curatorium.review.models import Item
from curatorium.review.queries import proposals_in
from curatorium.review.queue import enqueue
from curatorium.review.states import settle_items


class ReviewQueue:
    """Puts an import's offers before reviewers, as the proposals of a run named for its file."""

    def offer(self, record: Import, offers: Sequence[Offer]) -> None:
        if not offers:
            return
        run, _ = Run.objects.get_or_create(
            collection=record.collection,
            task=SOURCE_TASK,
            name=f"{record.source.name[:160]} (import {record.pk})",
            defaults={"started_by": record.source.user},
        )
        Proposal.objects.bulk_create(
            Proposal(
                run=run,
                object=offer.obj,
                field=offer.field,
                status=Proposal.Status.PROPOSED,
                value=offer.wording,
                best_guess=offer.wording,
                evidence=offer.evidence(record.source),
            )
            for offer in offers
        )
        enqueue(run, {offer.obj.pk for offer in offers})

    def take_back(self, fields: Sequence[tuple[int, str]]) -> None:
        offered = Proposal.objects.filter(run__task=SOURCE_TASK, object__in={pk for pk, _ in fields})
        overtaken = set(fields)
        for proposal in offered.filter(decisions=None):
            if (proposal.object_id, proposal.field) not in overtaken:
                continue
            proposal.delete()
            for item in Item.objects.filter(run=proposal.run_id, object=proposal.object_id):
                if proposals_in(item) or item.decisions.exists() or item.flags.exists():
                    settle_items([item])
                else:
                    item.delete()


handles("import")(partial(run_import, reviewers=ReviewQueue()))
handles("withdraw import")(partial(run_withdrawal, reviewers=ReviewQueue()))
