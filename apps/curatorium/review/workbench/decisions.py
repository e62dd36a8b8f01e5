"""Accepting, correcting, rejecting and adding pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet

from curatorium.catalog.models import Collection, Source
from curatorium.catalog.vqa import buckets, facts, search
from curatorium.catalog.vqa.actions import add_pairs
from curatorium.catalog.vqa.corrections import history_of
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import APPROVED, WAITING, Kind, Pair, PairRevision, Status
from curatorium.catalog.vqa.properties import OTHER
from curatorium.catalog.vqa.queries import pairs_open_to, works_in
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.translation import Message, language_name
from curatorium.review import decision_core
from curatorium.review.contentious.keeping import keep_in_pair
from curatorium.review.contentious.queries import terms_in_pairs
from curatorium.review.workbench import checks, edits, feed, reviews, siblings
from curatorium.review.workbench.models import (
    Action,
    Check,
    PairDecision,
    PairReservation,
    PairSkip,
    Reason,
    ReviewPolicy,
    Way,
)
from curatorium.terms.languages import language_code
from curatorium.terms.text import storable


@dataclass(frozen=True)
class Ruling:
    action: str
    parts: Mapping[str, Any] | None = None  # for a correction: some of the fields of a Wording
    reason: str = ""  # for a rejection
    note: str = ""
    # Whether a changed answer is another fact, and not just other words. None leaves it to `spreads`.
    fact_changed: bool | None = None
    # The person was shown the pair's contentious terms, and those that they leave are to stay.
    keeps_terms: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Addition:
    language: str
    kind: str
    wording: Wording
    same_fact: bool = True


def spreads(pair: Pair) -> bool:
    """A pair that is being brought into line with a correction does not send the others back again."""
    return not pair.flags & facts.TO_FOLLOW


def standing_decisions() -> QuerySet[PairDecision]:
    return decision_core.standing(PairDecision)


def decisions_open_to(user: User) -> QuerySet[PairDecision]:
    return PairDecision.objects.filter(
        Exists(pairs_open_to(user, undone_too=True).filter(pk=OuterRef("pair")))
    )


def wording_at(pair: Pair, version: int) -> Wording:
    since = pair.revisions.filter(version__gt=version).order_by("pk").first()
    return Wording.of(**since.before) if since else pair.wording


def ruling_of(lead: User, pair: Pair, review_id: int) -> Ruling:
    """What one side of a disagreement wanted."""
    lead.require(Permission.REVIEW)
    if (review := pair.decisions.filter(pk=review_id, way=Way.BLIND).first()) is None:
        raise Refused(Message("That is no review of this pair."))
    if review.outcome is None:
        return Ruling(Action.REJECT, None, review.reason, review.note)
    return Ruling(Action.CORRECT, review.outcome._asdict())


def decide(
    user: User, pair: Pair, version: int, request_key: str, ruling: Ruling, as_lead: bool = False
) -> PairDecision:
    """Where the pair needs several reviews this is one of them, unless it is made `as_lead`."""
    if as_lead:
        user.require(Permission.REVIEW)
    with buckets.locked(pair.bucket.collection_id):
        pair = locked_pair(user, pair)
        decision = decision_core.begin(PairDecision, user, request_key, (pair.pk, ruling))
        if decision.pk:
            return decision
        decision_core.check_version(Message("This pair"), version, pair.version)
        check = checks.open_check(user, pair)
        read_ruling(decision, checks.unsettled(pair, check.settlement) if check else pair, ruling)
        if check:
            return _answer_check(decision, check)
        terms = terms_in_pairs([pair]).get(pair, [])
        undecided = [one.term.wording for one in terms if not one.kept_by]
        if undecided and decision.action == Action.ACCEPT and not ruling.keeps_terms:
            raise Refused(
                Message("“%(term)s” is a contentious term, which only a person can keep.", term=undecided[0])
            )
        pending = reviews.reviews_of(pair) if decision.stood_before else []
        decision.way = _way(decision, pending, as_lead)
        if decision.way in (Way.BLIND, Way.SETTLING):
            decision.round = pending[0].round if pending else pair.version
        if decision.way == Way.BLIND:
            _review(decision, pending, ruling.fact_changed)
        else:
            apply_decision(decision, ruling.fact_changed)
        if ruling.keeps_terms and decision.action != Action.REJECT:
            keep_in_pair(decision, terms)
        return decision


def _note_before(decision: PairDecision, pair: Pair) -> None:
    decision.pair, decision.status_before, decision.flags_before = pair, pair.status, pair.flags
    decision.stood_before = list(pair.decisions.filter(stands_at=pair.version).values_list("pk", flat=True))


def read_ruling(decision: PairDecision, pair: Pair, ruling: Ruling) -> None:
    """Check the ruling, and fill the decision in. A correction that changes nothing is an acceptance."""
    _note_before(decision, pair)
    decision.action, decision.note = ruling.action, storable(ruling.note).strip()[: edits.LONGEST_TEXT]
    if decision.note == ruling.note:  # which may be a message of ours
        decision.note = ruling.note
    if ruling.action == Action.REJECT:
        if ruling.reason not in Reason.values:
            raise Refused(
                Message(
                    "A rejection needs one of these reasons: %(reasons)s.", reasons=", ".join(Reason.values)
                )
            )
        if ruling.reason == Reason.OTHER and not decision.note:
            raise Refused(Message("Say in the note why the pair is rejected."))
        decision.reason = ruling.reason
        return
    if ruling.action not in (Action.ACCEPT, Action.CORRECT):
        raise Refused(Message("A pair can be accepted, corrected or rejected."))
    old = edits.tidied(pair.wording)
    typed = edits.tidied(Wording.of(**{**old._asdict(), **(ruling.parts or {})}))
    new = edits.reconciled(pair.kind, old, typed)
    if new != old:
        edits.check_edit(pair.kind, old, new)
    elif fault := edits.fault_of(pair):
        raise Refused(fault)
    decision.action, decision.wording = Action.ACCEPT if new == old else Action.CORRECT, new.as_columns()


def _way(decision: PairDecision, pending: Sequence[PairDecision], as_lead: bool) -> Way:
    pair, is_lead = decision.pair, reviews.is_lead(decision.user)
    if pair.status == Status.DISPUTED:
        return Way.SETTLING if is_lead else Way.BLIND
    if as_lead:
        return Way.LEAD
    if not pending and reviews.reviews_needed(pair) == 1:
        return Way.PLAIN
    return Way.LEAD if is_lead and pair.status not in WAITING else Way.BLIND


def _review(
    decision: PairDecision, pending: Sequence[PairDecision], fact_changed: bool | None
) -> PairDecision:
    pair = decision.pair
    if any(one.user_id == decision.user_id for one in pending):
        raise Stale(Message("You have reviewed this pair already. To change your review, undo it first."))
    is_same = decision.action == (Action.REJECT if pair.status == Status.REJECTED else Action.ACCEPT)
    if is_same and pair.status in (*APPROVED, Status.REJECTED):
        raise Stale(Message("This pair has had its reviews, and they say the same."))
    decision.stands_at = pair.version
    decision_core.append(decision)
    PairReservation.objects.filter(pair=pair).delete()
    PairSkip.objects.filter(pair=pair, user=decision.user, by_lead=False).delete()
    _conclude([*pending, decision], fact_changed)
    return decision


def _conclude(given: Sequence[PairDecision], fact_changed: bool | None = None) -> None:
    """Once there are enough. One person alone never overturns a pair that has had its reviews."""
    last = given[-1]
    pair = last.pair
    if pair.status in WAITING and len(given) < reviews.reviews_needed(pair):
        return
    if pair.status in WAITING and reviews.agree(given):
        last.way = Way.AGREED
        apply_decision(last, fact_changed)
        return
    pair.status = Status.DISPUTED
    save_version(pair, [one.pk for one in given])


def apply_decision(decision: PairDecision, fact_changed: bool | None) -> PairDecision:
    pair, new, old = decision.pair, decision.outcome, edits.tidied(decision.pair.wording)
    if new is None:
        pair.status, is_other_fact = Status.REJECTED, decision.reason == Reason.WRONG_FACT
    else:
        if decision.action == Action.CORRECT:
            decision.revision = revise(pair, decision.user, new)
        pair.status, is_other_fact = facts.approved_status(pair), edits.changes_fact(pair.kind, old, new)
    is_new_fact = is_other_fact and (spreads(pair) if fact_changed is None else fact_changed)
    was_flagged, pair.flags = pair.flags, 0
    if is_new_fact:
        decision.flagged = facts.flag_for_fact(facts.same_fact(pair))
        if decision.revision:
            siblings.note_new_fact(pair.kind, decision.revision)
    elif new and (is_other_fact or was_flagged & facts.TO_FOLLOW) and not _overrules(decision):
        siblings.flag_if_contradicting(pair, old)
    save_version(pair)
    if pair.status == Status.FLAGGED:
        PairSkip.objects.create(pair=pair, user=decision.user)
    decision.stands_at = pair.version if decision.way == Way.SETTLING else None
    decision.wording = None if decision.way == Way.PLAIN else decision.wording
    decision_core.append(decision)
    if was_flagged & facts.AT_ODDS or new is None:
        siblings.release_agreeing(pair.object_id)
    return decision


def _overrules(decision: PairDecision) -> bool:
    """Two values may both be right, so a lead who has been shown the contradiction has the last word."""
    is_warned = bool(decision.flags_before & Flag.CONTRADICTS) and reviews.is_lead(decision.user)
    return is_warned or decision.way == Way.SETTLING


def _answer_check(decision: PairDecision, check: Check) -> PairDecision:
    decision.way, decision.is_right = Way.CHECK, checks.passes(decision, check.settlement)
    decision_core.append(decision)
    Check.objects.filter(pk=check.pk).update(is_open=False)
    return decision


def send_back(lead: User, pair: Pair, request_key: str, author: User) -> PairDecision:
    """For someone other than `author` to review again. The text stays as it is."""
    lead.require(Permission.REVIEW)
    with buckets.locked(pair.bucket.collection_id):
        pair = locked_pair(lead, pair)
        decision = decision_core.begin(PairDecision, lead, request_key, (pair.pk, author.pk))
        if decision.pk:
            return decision
        _note_before(decision, pair)
        decision.action, decision.way = Action.SEND_BACK, Way.LEAD
        others = [one.pk for one in reviews.reviews_of(pair) if one.user_id != author.pk]
        barred = {author.pk, *PairSkip.objects.filter(pair=pair, by_lead=True).values_list("user", flat=True)}
        pair.status, pair.flags = Status.FLAGGED, pair.flags | Flag.SENT_BACK.value
        save_version(pair, others)
        PairSkip.objects.bulk_create(PairSkip(pair=pair, user_id=pk, by_lead=True) for pk in barred)
        decision_core.append(decision)
        return decision


def set_policy(user: User | None, collection: Collection, **settings: float) -> ReviewPolicy:
    """Pairs that are decided stay so. Those that now have reviews enough are concluded."""
    if user:
        user.require(Permission.REVIEW)
    policy = reviews.policy_of(collection.pk)
    vars(policy).update(settings)
    if not 1 <= policy.reviews <= ReviewPolicy.MOST_REVIEWS:
        raise Refused(Message("A pair can have 1 to %(most)s reviews.", most=ReviewPolicy.MOST_REVIEWS))
    if not (0 < policy.share <= 1 and 0 <= policy.check_share <= ReviewPolicy.MOST_CHECKS):
        raise Refused(Message("The share of pairs is above 0% and up to 100%, and that of checks up to 50%."))
    policy.save()
    begun = reviews.pending().filter(pair__bucket__collection=collection, pair__status__in=WAITING)
    for pk in sorted(set(begun.values_list("pair", flat=True))):
        with buckets.locked(collection.pk):
            pair = Pair.objects.select_related("bucket").get(pk=pk)
            if pair.status in WAITING and (given := reviews.reviews_of(pair)):
                _conclude(given)
                if given[-1].way == Way.AGREED:
                    feed.outdate_cursors(collection)
    return policy


def locked_pair(user: User, pair: Pair, undone_too: bool = False) -> Pair:
    user.require(Permission.ANNOTATE)
    if found := pairs_open_to(user, undone_too).filter(pk=pair.pk).select_related("bucket", "object").first():
        return found
    raise PermissionDenied(Message("This pair is not in your languages and collections."))


def revise(pair: Pair, user: User, new: Wording) -> PairRevision:
    before, after = pair.wording.as_columns(), new.as_columns()
    Pair.objects.filter(pk=pair.pk).update(**after)
    vars(pair).update(after)
    search.reindex([pair.object_id])
    return PairRevision.objects.create(
        pair=pair, object_id=pair.object_id, user=user, before=before, after=after, version=pair.version + 1
    )


def save_version(pair: Pair, standing: Sequence[int] = ()) -> None:
    """As its next version, for which only the reviews or settlement with these ids stand."""
    pair.version += 1
    buckets.move([pair])
    PairReservation.objects.filter(pair=pair).delete()
    PairSkip.objects.filter(pair=pair).delete()
    pair.decisions.filter(stands_at__isnull=False).update(stands_at=None)
    if standing:
        pair.decisions.filter(pk__in=standing).update(stands_at=pair.version)


def add(user: User, beside: Pair, request_key: str, addition: Addition) -> PairDecision:
    """A new pair on the same image. Writing it counts as a review."""
    with buckets.locked(beside.bucket.collection_id):
        beside = locked_pair(user, beside)
        decision = decision_core.begin(PairDecision, user, request_key, (beside.pk, addition))
        if decision.pk:
            return decision
        source = Source.objects.create(kind=Source.Kind.PERSON, user=user)
        if not (added := add_pairs([_draft(user, beside, addition)], source)):
            raise Refused(Message("This image already has that very pair."))
        decision.pair, decision.action = added[0], Action.ADD
        pair = decision.pair
        if history_of(pair.object_id).was_corrected(pair) or siblings.contradicted_by(pair, pair.wording):
            pair.status, pair.flags = Status.FLAGGED, Flag.CONTRADICTS.value
            buckets.move([pair])
        if reviews.reviews_needed(pair) > 1:
            pair.status = Status.UNREVIEWED
            buckets.move([pair])
            decision.way, decision.wording = Way.BLIND, pair.wording.as_columns()
            decision.round = decision.stands_at = pair.version
        decision_core.append(decision)
        return decision


def _draft(user: User, beside: Pair, addition: Addition) -> Pair:
    if (language := language_code(addition.language)) is None or addition.kind not in Kind.values:
        raise Refused(
            Message(
                "A pair needs a language code, such as ar, and a kind: %(kinds)s.",
                kinds=", ".join(Kind.values),
            )
        )
    if not works_in(user, language):
        raise PermissionDenied(
            Message("%(language)s is not one of your languages.", language=language_name(language))
        )
    wording = edits.reconciled(addition.kind, Wording("", ""), edits.tidied(addition.wording))
    edits.check(addition.kind, wording)
    pair = Pair(object=beside.object, language=language, kind=addition.kind, **wording.as_columns())
    pair.image_id, pair.image_name, pair.status = beside.image_id, beside.image_name, Status.ACCEPTED
    pair.property, pair.field = (beside.property, beside.field) if addition.same_fact else (OTHER, "")
    return pair
