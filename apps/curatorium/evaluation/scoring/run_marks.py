"""How each proposal of a run fared: on fields, on pairs, or on a snapshot's test split as it was frozen.

A person's decision outranks the judge.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from django.db.models import Exists, F, FilteredRelation, JSONField, OuterRef, Q, Value

from curatorium.catalog.fields import ORIGIN, PERIOD
from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.queries import is_machine_made
from curatorium.catalog.vqa.models import APPROVED, Status
from curatorium.catalog.vqa.queries import works_in
from curatorium.core.accounts.models import User
from curatorium.core.batches import Spool, batches
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.message_field import as_ever_stored
from curatorium.core.translation import Message
from curatorium.datasets.models import Snapshot
from curatorium.datasets.rows import Row
from curatorium.datasets.snapshots.queries import read_rows
from curatorium.evaluation.scoring.marks import Mark, as_row
from curatorium.inference.proposals.models import VQA, Proposal, Run
from curatorium.inference.proposals.queries import image_replaced
from curatorium.judging.actions import PROPOSALS_PER_CHUNK
from curatorium.judging.cases import Case, Label, Reference, Ruling
from curatorium.judging.models import FAILED, Verdict
from curatorium.judging.queries import as_stored, references_in
from curatorium.judging.rules import settle
from curatorium.judging.rules.choices import judge_choice, judge_yes_or_no
from curatorium.judging.vocabularies import settle_here
from curatorium.review.models import Action, Decision
from curatorium.review.queries import standing_decisions
from curatorium.review.workbench.comparison import answers_in
from curatorium.terms.text import fold

FIELD_DIMENSIONS = {
    "region": Message("Region"),
    "country": Message("Country"),
    "type": Message("Object type"),
    "century": Message("Century"),
}
# How the notes begin on abstentions where the model did not decline, but said something of no use.
_UNREADABLE_NOTES = ("The reply ", "It only repeated")
PAIR_DIMENSIONS = {
    "language": Message("Language"),
    "country": Message("Country"),
    "kind": Message("Kind of question"),
    "property": Message("Subject"),
    "reference": Message("Review of the pair"),
}
JUDGE_FROZEN = "judge frozen"
BROADER = {ORIGIN.name: "country", PERIOD.name: "century"}  # the slice that each field falls in
_SLICED_BY = ("region", "country", "object_type", "century")  # an object's columns, as FIELD_DIMENSIONS

References = tuple[tuple[str, int | None, int | None], ...]
# A field's claims, its references as a verdict stores them, and whether each came from the scored model.
_Held = tuple[list[int], list[list[Any]], list[bool]]


class _Proposed(NamedTuple):
    """As much of a Proposal and its Verdict as a mark needs. Instances cost more than all the marking."""

    pk: int
    object_id: int
    pair_id: int | None
    field: str
    status: str
    value: str
    note: str
    raw_output: str
    evidence: dict[str, Any] | None
    # Of its current verdict, if it has one.
    label: str
    reason: str
    judged_by: str
    references: list[list[Any]] | None


@dataclass
class RunMarks:
    """A run's marks as they are gathered, with what its provenance and baseline need."""

    rows: Spool[tuple[tuple[Any, ...], References]] = field(default_factory=Spool)
    # What the baseline is chosen from: of the scored marks, by field.
    references: defaultdict[str, Counter[References]] = field(default_factory=lambda: defaultdict(Counter))
    broader: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    scored: "array[int]" = field(default_factory=lambda: array("q"))  # the object of each scored mark
    judges: set[str] = field(default_factory=set)  # the models whose verdicts count
    precedents: set[int] = field(default_factory=set)  # the claims that memory's answers rest on
    unjudged: int = 0
    waiting: list[tuple[int, Case]] = field(default_factory=list)  # of a snapshot, by the proposal's id
    unanswered: int = 0
    on_other_images: int = 0  # proposals that are left out, since their object's image was replaced

    def __iter__(self) -> Iterator[tuple[Mark, References]]:
        return ((Mark(*row), references) for row, references in self.rows)

    def add(
        self,
        proposal: Proposal | _Proposed,
        case: Case,
        ruling: Verdict | _Proposed | Ruling | None,
        decision: Decision | None = None,
        audit: Decision | None = None,
        **about: Any,
    ) -> Mark:
        """`ruling` and `decision` were both reached on the case's references. `about` is of a Mark."""
        by_person = False
        if unjudgeable := _without_judging(proposal, case):
            outcome, reason = unjudgeable, proposal.note
        elif decision and (label := _persons_label(case, decision)):
            outcome, reason, by_person = label, "", True
        elif proposal.pair_id and _chooses_nothing(case):
            outcome, reason = "unreadable", Message("It chooses none of the answers offered.")
        elif ruling:
            outcome, reason = ruling.label, ruling.reason
            if not isinstance(ruling, Ruling) and ruling.judged_by:
                self.judges.add(ruling.judged_by)
        else:
            outcome, reason = "unjudged", ""
            self.unjudged += 1
        mark = Mark(
            item=str(proposal.pair_id or proposal.field),
            outcome=str(outcome),
            answer=proposal.value or proposal.raw_output[:200] * (outcome == "unreadable"),
            reference="; ".join([one.wording for one in case.references]),
            question=case.question,
            reason=reason,
            object_id=proposal.object_id,
            pair_id=proposal.pair_id,
            by_person=by_person,
            **about,
        )
        if audit:
            mark.audit = _audited(mark, audit)
        references = tuple([(one.wording, one.year_begin, one.year_end) for one in case.references])
        self.rows.append((as_row(mark), references))
        if mark.is_scored and mark.object_id:
            self.scored.append(mark.object_id)
            self.references[proposal.field][references] += 1
            if broader := mark.slices.get(BROADER.get(proposal.field, "")):
                self.broader[proposal.field][broader] += 1
            if proposal.evidence:
                self.precedents.update(_recalled(proposal.evidence))
        return mark


def _recalled(evidence: dict[str, Any]) -> Iterator[int]:
    """The claims of other objects on which a proposal rests. The first release kept them under "shown"."""
    for claims in (evidence.get("shown") or {}).get("precedents", ()):
        yield from claims
    for item in evidence.get("items", ()):
        yield from item.get("claims", ())


def _without_judging(proposal: Proposal | _Proposed, case: Case) -> str | None:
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
    ruling = settle_here(case)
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


def _field_slices(region: str, country: str, object_type: str, century: int | None) -> dict[str, str]:
    return {
        "region": region,
        "country": country,
        "type": object_type,
        "century": "" if century is None else str(century),
    }


class Reviews:
    """The latest of these decisions on each proposal, and the one made blind, by the proposal's id."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        self.latest: dict[int | None, Decision] = {}
        self.audits: dict[int | None, Decision] = {}
        for one in sorted(decisions, key=lambda one: one.pk):
            self.latest[one.proposal_id] = one
            if one.way == Decision.Way.AUDIT:
                self.audits[one.proposal_id] = one


def mark_fields(run: Run, until_unjudged: bool = False) -> RunMarks:
    """Against the catalogue as it stands. `until_unjudged` gives up once it is plain that judging is due."""
    marking = RunMarks(on_other_images=run.proposals.filter(image_replaced()).count())
    objects = Object.objects.filter(pk__in=run.proposals.values("object")).order_by("pk")
    for batch in batches(objects.values_list("pk", "external_id", *_SLICED_BY).iterator(), 1000):
        _mark_objects(marking, run, {pk: (name, _field_slices(*rest)) for pk, name, *rest in batch})
        if until_unjudged and marking.unjudged:
            break
    return marking


def _mark_objects(marking: RunMarks, run: Run, objects: dict[int, tuple[str, dict[str, str]]]) -> None:
    """`objects` has the external id and the slices of each, by its id."""
    among = Q(object__gte=min(objects), object__lte=max(objects))
    rows = run.proposals.filter(among, ~image_replaced()).annotate(
        verdict=FilteredRelation("verdicts", condition=Q(verdicts__current=True)),
        recalled=F("evidence") if run.memory else Value(None, JSONField()),  # it is long, and seldom needed
    )
    columns = [*_Proposed._fields[:-5], "recalled", *(f"verdict__{name}" for name in _Proposed._fields[-4:])]
    proposals = list(map(_Proposed._make, rows.order_by("object", "field").values_list(*columns)))
    held = _held(run, objects, {proposal.field for proposal in proposals})
    reviews = Reviews(
        standing_decisions().filter(proposal__in=run.proposals.filter(among), submission__user__isnull=False)
    )
    for proposal in proposals:
        if proposal.object_id not in objects:
            continue  # it was proposed for after the marking began
        external_id, slices = objects[proposal.object_id]
        ids, references, is_own = held[proposal.object_id, proposal.field]
        decision = reviews.latest.get(proposal.pk)
        marking.add(
            proposal,
            Case(proposal.field, proposal.value, tuple([Reference(*one) for one in references])),
            proposal if proposal.references == references and proposal.label != FAILED else None,
            decision if decision and set(decision.result["standing"]) == set(ids) else None,
            reviews.audits.get(proposal.pk),
            object=external_id,
            slices=slices,
            own_reference=any(is_own),
        )


def _held(run: Run, objects: Iterable[int], fields: set[str]) -> defaultdict[tuple[int, str], _Held]:
    named = Source.objects.filter(name__in=as_ever_stored(run.model_name))
    accepted = named.filter(kind__in=(Source.Kind.ACCEPTED, Source.Kind.POLICY))
    is_own = Exists(accepted.filter(pk=OuterRef("source")))
    claims = Claim.objects.filter(object__in=objects, field__in=fields, current=True)
    held = defaultdict[tuple[int, str], _Held](lambda: ([], [], []))
    for obj, name, pk, is_guess, own, wording, begin, end in claims.values_list(
        "object", "field", "pk", is_machine_made(), is_own, "wording", "year_begin", "year_end"
    ):
        ids, references, owned = held[obj, name]
        ids.append(pk)
        if not is_guess:
            references.append([wording, begin, end])
            owned.append(own)
    return held


def pair_slices(language: str, country: str, kind: str, subject: str, reviewed: bool) -> dict[str, str]:
    values = (language, country, kind, subject, "reviewed" if reviewed else "unreviewed")
    return dict(zip(PAIR_DIMENSIONS, values, strict=True))


def mark_pairs(run: Run, user: User | None = None) -> RunMarks:
    """Only those in the user's languages."""
    marking = RunMarks()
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
                pair.language, pair.bucket.country, pair.kind, pair.property, pair.status in APPROVED
            ),
        )
    return marking


def mark_on_snapshot(run: Run, snapshot: Snapshot) -> RunMarks:
    marking = RunMarks()
    tests = (
        row
        for row in read_rows(snapshot, "test")
        if row.collection_id == run.collection_id and bool(row.pair_id) == (run.task == VQA)
    )
    for rows in batches(tests, 500):
        _mark_rows(marking, run, snapshot, rows)
    if not any(marking):
        raise Refused(
            Message(
                "%(run)s has answered nothing in the test split of “%(snapshot)s”.",
                run=run,
                snapshot=snapshot,
            )
        )
    return marking


def _mark_rows(marking: RunMarks, run: Run, snapshot: Snapshot, rows: Sequence[Row]) -> None:
    objects = Object.objects.defer("raw", "search_text").in_bulk({row.object_id for row in rows})
    asked = run.proposals.filter(object__in=list(objects))
    proposals = {(one.object_id, one.field, one.pair_id): one for one in asked.select_related("image")}
    verdicts = defaultdict(list)
    for verdict in Verdict.objects.filter(proposal__in=asked).exclude(label=FAILED).order_by("pk"):
        verdicts[verdict.proposal_id].append(verdict)
    decisions = Decision.objects.filter(
        proposal__in=asked, submission__user__isnull=False, submission__created__lte=snapshot.taken
    )
    reviews = Reviews(decisions.exclude(submission__undone_by__created__lte=snapshot.taken))
    left = {pk for one in reviews.latest.values() for pk in one.result["standing"]}
    claims = Claim.objects.select_related("source").in_bulk(left)
    for row in rows:
        if not (proposal := proposals.get((row.object_id, row.field or VQA, row.pair_id))):
            marking.unanswered += 1
            continue
        if proposal.image and row.image and proposal.image.sha256 != row.image.sha256:
            marking.on_other_images += 1
            continue
        case, decision = _case(row, proposal), reviews.latest.get(proposal.pk)
        stored = as_stored(case.references)
        # The earliest that fits, so that judging again later does not move the score.
        fitting = next((one for one in verdicts[proposal.pk] if one.references == stored), None)
        standing = [claims[pk] for pk in decision.result["standing"] if pk in claims] if decision else []
        mark = marking.add(
            proposal,
            case,
            fitting or (settle_here(case) if proposal.value else None),
            decision if as_stored(references_in(standing)) == stored else None,
            reviews.audits.get(proposal.pk),
            object=row.external_id,
            slices=_slices(row, objects.get(row.object_id)),
            own_reference=f"; Proposed by {run.model_name}; " in f"; {row.source}; ",
        )
        if mark.outcome == "unjudged":
            marking.waiting.append((proposal.pk, case))


def _case(row: Row, proposal: Proposal) -> Case:
    references = tuple(Reference(*one) for one in row.references)
    if not row.pair_id:
        return Case(row.field, proposal.value, references)
    # An answer to a question that was reworded in between has nothing to be held against.
    question = proposal.evidence["question"]
    return Case(VQA, proposal.value, references * (fold(question) == fold(row.asked)), question, row.language)


def _slices(row: Row, obj: Object | None) -> dict[str, str]:
    if row.pair_id:
        return pair_slices(row.language, row.country, row.kind, row.subject, bool(row.reviewers))
    current = _field_slices(*(getattr(obj, name) for name in _SLICED_BY)) if obj else {}
    return current | {"region": row.region, "country": row.country} | (row.slices or {})


def judge_waiting_cases(marking: RunMarks) -> Job:
    items = [[pk, asdict(case)] for pk, case in marking.waiting]
    return start_job(JUDGE_FROZEN, Queue.MODELS, {}, None, items=items, chunk_size=PROPOSALS_PER_CHUNK)
