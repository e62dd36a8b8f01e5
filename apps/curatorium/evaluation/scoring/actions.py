from django.db import transaction

from curatorium.catalog.models import Object
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message, joined
from curatorium.datasets.models import Snapshot
from curatorium.evaluation.scoring.cells import Cell
from curatorium.evaluation.scoring.models import Scoring
from curatorium.inference.proposals.models import Run
from curatorium.review.assignments import fitting, make_queue
from curatorium.review.models import NamedQueue

SCORE_RUN = "score run"


@transaction.atomic
def start_scoring(run: Run, snapshot: Snapshot | None, by: User) -> Scoring:
    """In the background. Asking again while it runs starts nothing new."""
    by.require(Permission.PROPOSE)
    if snapshot and not snapshot.collections.filter(pk=run.collection_id).exists():
        raise Refused(
            Message(
                "“%(snapshot)s” holds nothing from “%(collection)s”, which %(run)s is about.",
                snapshot=snapshot,
                collection=run.collection,
                run=run,
            )
        )
    if going := Scoring.objects.filter(run=run, snapshot=snapshot, job__state=Job.State.RUNNING).first():
        return going
    return Scoring.objects.create(run=run, snapshot=snapshot, job=start_job(SCORE_RUN, Queue.MODELS, {}, by))


def queue_cell(cell: Cell, by: User) -> NamedQueue:
    marks = list(filter(cell.takes, cell.visible_marks(by)[0]))
    if any(mark.pair_id for mark in marks):
        raise Refused(Message("Questions are reviewed in the workbench, where each slice is a filter."))
    objects = Object.objects.filter(pk__in={mark.object_id for mark in marks if mark.object_id})
    return make_queue(by, fitting(joined([cell.name, f"({cell.score.about.model})"])), objects)
