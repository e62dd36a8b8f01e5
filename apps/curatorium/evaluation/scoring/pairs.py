"""Marking a run that answered pairs. The reference is each pair's answer as it now stands."""

from dataclasses import replace

from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import APPROVED, Status
from curatorium.catalog.vqa.queries import works_in
from curatorium.core.accounts.models import User
from curatorium.evaluation.scoring.marking import Marking
from curatorium.inference.proposals.models import Run
from curatorium.review.workbench.comparing import answers_in

PAIR_DIMENSIONS = {
    "language": "Language",
    "country": "Country",
    "kind": "Kind of question",
    "property": "Subject",
    "reference": "Review of the pair",
}


def pair_slices(language: str, country: str, kind: str, subject: str, reviewed: bool) -> dict[str, str]:
    values = (language, country, kind, subject, "reviewed" if reviewed else "unreviewed")
    return dict(zip(PAIR_DIMENSIONS, values, strict=True))


def mark_pairs(run: Run, user: User | None = None) -> Marking:
    """Only those in the user's languages."""
    marking = Marking()
    names = dict(
        Object.objects.filter(pk__in=run.proposals.values("object")).values_list("pk", "external_id")
    )
    for answer in answers_in(run.proposals.order_by("object", "pair")):
        pair = answer.pair
        if not works_in(user, pair.language):
            continue
        is_void = pair.status == Status.REJECTED or answer.is_outdated
        marking.add(
            answer.proposal,
            replace(answer.case, references=()) if is_void else answer.case,
            answer.verdict,
            object=names[pair.object_id],
            slices=pair_slices(
                pair.language, pair.shelf.country, pair.kind, pair.property, pair.status in APPROVED
            ),
        )
    return marking
