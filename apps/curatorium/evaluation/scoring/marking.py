"""How each proposal of a run fared, on fields or on pairs. A person's decision outranks the judge."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from curatorium.catalog.models import Object, Source
from curatorium.catalog.queries import current_claims
from curatorium.catalog.vqa.models import APPROVED, Status
from curatorium.catalog.vqa.queries import works_in
from curatorium.core.accounts.models import User
from curatorium.core.batches import batches
from curatorium.evaluation.scoring.marks import Mark
from curatorium.inference.judging.cases import Case, Label, Ruling
from curatorium.inference.judging.models import Verdict
from curatorium.inference.judging.queries import current_verdicts, holds, references_in
from curatorium.inference.judging.rules import settle
from curatorium.inference.judging.rules.choices import judge_choice, judge_yes_or_no
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.inference.proposals.queries import image_replaced
from curatorium.review.models import Action, Decision
from curatorium.review.queries import standing_decisions
from curatorium.review.workbench.comparing import answers_in
from curatorium.terms.text import fold

FIELD_DIMENSIONS = {"region": "Region", "country": "Country", "type": "Object type", "century": "Century"}
# How the notes begin on abstentions where the model did not decline, but said something of no use.
_UNREADABLE_NOTES = ("The reply ", "It only repeated")
PAIR_DIMENSIONS = {
    "language": "Language",
    "country": "Country",
    "kind": "Kind of question",
    "property": "Subject",
    "reference": "Review of the pair",
}


@dataclass
class Marking:
    """A run's marks as they are gathered, with what its provenance and baseline need."""

    marks: list[Mark] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)  # one for each mark
    judges: set[str] = field(default_factory=set)  # the models whose verdicts count
    precedents: set[int] = field(default_factory=set)  # the claims that memory's answers rest on
    waiting: list[tuple[int, Case]] = field(default_factory=list)  # for the judge, by the proposal's id
    unanswered: int = 0
    on_other_images: int = 0  # proposals that are left out, since their object's image was replaced

    def add(
        self,
        proposal: Proposal,
        case: Case,
        ruling: Verdict | Ruling | None,
        decision: Decision | None = None,
        audit: Decision | None = None,
        **about: Any,
    ) -> None:
        """`ruling` and `decision` were both reached on the case's references. `about` is of a Mark."""
        by_person = False
        if unjudgeable := _without_judging(proposal, case):
            outcome, reason = unjudgeable, proposal.note
        elif decision and (label := _persons_label(case, decision)):
            outcome, reason, by_person = label, "", True
        elif proposal.pair_id and _chooses_nothing(case):
            outcome, reason = "unreadable", "It chooses none of the answers offered."
        elif ruling:
            outcome, reason = ruling.label, ruling.reason
            if isinstance(ruling, Verdict) and ruling.judged_by:
                self.judges.add(ruling.judged_by)
        else:
            outcome, reason = "unjudged", ""
            self.waiting.append((proposal.pk, case))
        mark = Mark(
            item=str(proposal.pair_id or proposal.field),
            outcome=str(outcome),
            answer=proposal.value or proposal.raw_output[:200] * (outcome == "unreadable"),
            reference="; ".join(one.wording for one in case.references),
            question=case.question,
            reason=reason,
            object_id=proposal.object_id,
            pair_id=proposal.pair_id,
            by_person=by_person,
            **about,
        )
        self.marks.append(replace(mark, audit=_audited(mark, audit)) if audit else mark)
        self.cases.append(case)
        if mark.is_scored and (shown := proposal.evidence.get("shown")):
            self.precedents.update(pk for claims in shown["precedents"] for pk in claims)


def _without_judging(proposal: Proposal, case: Case) -> str | None:
    if proposal.status == Proposal.Status.FAILED:
        return "failed"
    if not case.references:
        return Label.NO_REFERENCE
    if proposal.status == Proposal.Status.ABSTAINED:
        return "unreadable" if proposal.note.startswith(_UNREADABLE_NOTES) else "abstained"
    return None


def _persons_label(case: Case, decision: Decision) -> Label | None:
    """None where they did not say whether it is right."""
    if decision.action != Action.CORRECT:
        return {"accept": Label.CORRECT, "reject": Label.INCORRECT}.get(decision.action)
    if fold(case.proposal) in (fold(one.wording) for one in case.references):
        return Label.CORRECT
    ruling = settle(case)
    return Label.PARTIAL if ruling and ruling.label in (Label.CORRECT, Label.PARTIAL) else Label.INCORRECT


def _audited(mark: Mark, decision: Decision) -> bool | None:
    """Reviewers keep the catalogue's value mostly when the proposal is wrong, so those must count too."""
    if decision.action == Action.CANNOT_TELL:
        return None
    if mark.is_scored and (mark.by_person or decision.proposal_right is None):
        return mark.is_right
    return decision.proposal_right


def _chooses_nothing(case: Case) -> bool:
    """Of a closed question. A judge model could only guess which answer was meant."""
    wording = case.references[0].wording

    def chooses(answer: str) -> bool:
        return bool(judge_choice(answer, wording, case.question) or judge_yes_or_no(answer, wording))

    if not chooses(wording) or chooses(case.proposal):
        return False
    ruling = settle(case)
    return not (ruling and ruling.label == Label.CORRECT)


def slices_of(obj: Object | None) -> dict[str, str]:
    if obj is None:
        return {}
    century = "" if obj.century is None else str(obj.century)
    return {"region": obj.region, "country": obj.country, "type": obj.object_type, "century": century}


class Reviews:
    """The latest of these decisions on each proposal, and the one made blind, by the proposal's id."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        self.latest: dict[int | None, Decision] = {}
        self.audits: dict[int | None, Decision] = {}
        for one in sorted(decisions, key=lambda one: one.pk):
            self.latest[one.proposal_id] = one
            if one.way == Decision.Way.AUDIT:
                self.audits[one.proposal_id] = one


def mark_fields(run: Run) -> Marking:
    """Against the catalogue as it stands."""
    marking = Marking(on_other_images=run.proposals.filter(image_replaced()).count())
    objects = Object.objects.filter(pk__in=run.proposals.values("object")).defer("raw", "search_text")
    for batch in batches(objects.order_by("pk").iterator(), 150):
        _mark_objects(marking, run, batch)
    return marking


def _mark_objects(marking: Marking, run: Run, objects: Sequence[Object]) -> None:
    proposals = defaultdict(list)
    every = list(run.proposals.filter(~image_replaced(), object__in=objects).order_by("field"))
    for proposal in every:
        proposals[proposal.object_id].append(proposal)
    claims, verdicts = current_claims(obj.pk for obj in objects), current_verdicts(every)
    reviews = Reviews(standing_decisions().filter(proposal__in=every, submission__user__isnull=False))
    for obj in objects:
        slices = slices_of(obj)
        for proposal in proposals[obj.pk]:
            held = claims[obj.pk][proposal.field]
            verdict, decision = verdicts.get(proposal.pk), reviews.latest.get(proposal.pk)
            stands = decision and set(decision.result["standing"]) == {claim.pk for claim in held}
            sources = [claim.source for claim in held if not claim.machine_made]
            marking.add(
                proposal,
                Case(proposal.field, proposal.value, references_in(held)),
                verdict if holds(verdict, held) else None,
                decision if stands else None,
                reviews.audits.get(proposal.pk),
                object=obj.external_id,
                slices=slices,
                own_reference=any(_is_own(source, run) for source in sources),
            )


def _is_own(source: Source, run: Run) -> bool:
    return source.kind in (Source.Kind.ACCEPTED, Source.Kind.POLICY) and source.name == run.model_name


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
