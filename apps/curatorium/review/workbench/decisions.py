"""Accepting, correcting, rejecting and adding pairs, and taking that back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from curatorium.catalog.models import Source
from curatorium.catalog.vqa import buckets, facts
from curatorium.catalog.vqa.actions import add_pairs, take_back
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import WAITING, Bucket, Kind, Pair, PairRevision, Status
from curatorium.catalog.vqa.properties import OTHER
from curatorium.catalog.vqa.queries import Cursor, pairs_open_to, works_in, worst_first
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.review import decision_core
from curatorium.review.workbench import edits
from curatorium.review.workbench.edits import changes_fact
from curatorium.review.workbench.models import Action, PairDecision, PairReservation, Reason
from curatorium.terms.languages import language_code, language_name
from curatorium.terms.text import storable

_SPARE = 5  # for pairs that others take at the same moment


def reconsider(reversal: PairDecision) -> None:
    """Call with the collection locked, once the undo is saved."""
    pairs = Pair.objects.filter(object=reversal.pair.object_id)
    decisions = list(
        PairDecision.objects.filter(pair__in=pairs).select_related("revision", "pair").order_by("pk")
    )
    before, now = _in_doubt([one for one in decisions if one != reversal]), _in_doubt(decisions)
    latest = {one.pair_id: one for one in _standing(decisions)}
    # The undone pair has its old flag back, though the correction behind that may have gone meanwhile.
    if any(reversal.pair_id in _unseen(one, latest) - {one.pair_id} for one in decisions):
        before.add(reversal.pair_id)
    approved = {pk for pk, one in latest.items() if one.action != Action.REJECT}
    facts.unflag(pairs.filter(pk__in=before - now), approved)
    unflagged = [
        one.pk for one in pairs.filter(pk__in=now).only("flags") if not one.flags & Flag.FACT_CHANGED
    ]
    facts.flag_for_fact(pairs.filter(pk__in=unflagged))


def _standing(decisions: Sequence[PairDecision]) -> list[PairDecision]:
    undone = {one.undoes_id for one in decisions}
    return [one for one in decisions if not one.undoes_id and one.pk not in undone]


def _in_doubt(decisions: Sequence[PairDecision]) -> set[int]:
    """A correction holds while it stands, or while one stands that brought another pair into line with it."""
    standing = _standing(decisions)
    latest, following = {one.pair_id: one for one in standing}, list(filter(_follows, standing))
    found: set[int] = set()
    for decision in decisions:
        flagged = {row[0] for row in decision.flagged}
        if decision in standing or any(one.pk > decision.pk and one.pair_id in flagged for one in following):
            found |= _unseen(decision, latest)
    return found


def _unseen(decision: PairDecision, latest: dict[int, PairDecision]) -> set[int]:
    """The pairs on the fact that it corrected, less those that someone has decided since."""
    on_fact = {decision.pair_id, *(row[0] for row in decision.flagged)} if decision.flagged else set()
    return {pk for pk in on_fact if pk not in latest or latest[pk].pk < decision.pk}


def _follows(decision: PairDecision) -> bool:
    if not decision.flags_before & Flag.FACT_CHANGED:
        return False
    if revision := decision.revision:
        return changes_fact(decision.pair.kind, Wording.of(**revision.before), Wording.of(**revision.after))
    return decision.reason == Reason.WRONG_FACT


@dataclass(frozen=True)
class Ruling:
    action: str
    parts: Mapping[str, Any] | None = None  # for a correction: some of the fields of a Wording
    reason: str = ""  # for a rejection
    note: str = ""
    # Whether a changed answer is another fact, and not just other words. None leaves it to `spreads`.
    fact_changed: bool | None = None


@dataclass(frozen=True)
class Addition:
    language: str
    kind: str
    wording: Wording
    same_fact: bool = True


def spreads(pair: Pair) -> bool:
    """A pair that is being brought into line with a correction does not send the others back again."""
    return not pair.flags & Flag.FACT_CHANGED


def standing_decisions() -> QuerySet[PairDecision]:
    return decision_core.standing(PairDecision)


def decisions_open_to(user: User) -> QuerySet[PairDecision]:
    return PairDecision.objects.filter(
        Exists(pairs_open_to(user, undone_too=True).filter(pk=OuterRef("pair")))
    )


def last_undoable(user: User) -> PairDecision | None:
    """Past any of hers on a pair that has been decided again since, or is no longer open to her."""
    later = standing_decisions().filter(pair=OuterRef("pair"), pk__gt=OuterRef("pk"))
    free = decisions_open_to(user).filter(~Exists(later)).select_related("pair__object")
    return decision_core.last_undoable(user, free)


def wording_at(pair: Pair, version: int) -> Wording:
    since = pair.revisions.filter(version__gt=version).order_by("pk").first()
    return Wording.of(**since.before) if since else pair.wording


def decide(user: User, pair: Pair, version: int, request_key: str, ruling: Ruling) -> PairDecision:
    with buckets.locked(pair.bucket.collection_id):
        pair = _current(user, pair)
        decision = decision_core.begin(PairDecision, user, request_key, (pair.pk, ruling))
        if decision.pk:
            return decision
        decision_core.check_version("This pair", version, pair.version)
        decision.pair, decision.status_before, decision.flags_before = pair, pair.status, pair.flags
        decision.action, decision.note = ruling.action, storable(ruling.note).strip()[: edits.LONGEST_TEXT]
        if ruling.action == Action.REJECT:
            is_other_fact = _reject(pair, decision, ruling.reason)
        elif ruling.action in (Action.ACCEPT, Action.CORRECT):
            is_other_fact = _approve(pair, decision, ruling.parts or {})
        else:
            raise Refused("A pair can be accepted, corrected or rejected.")
        if is_other_fact and (spreads(pair) if ruling.fact_changed is None else ruling.fact_changed):
            decision.flagged = facts.flag_for_fact(facts.same_fact(pair))
        pair.flags = 0
        return _finish(pair, decision)


def _current(user: User, pair: Pair, undone_too: bool = False) -> Pair:
    user.require(Permission.ANNOTATE)
    if found := pairs_open_to(user, undone_too).filter(pk=pair.pk).select_related("bucket", "object").first():
        return found
    raise PermissionDenied("This pair is not in your languages and collections.")


def _reject(pair: Pair, decision: PairDecision, reason: str) -> bool:
    if reason not in Reason.values:
        raise Refused(f"A rejection needs one of these reasons: {', '.join(Reason.values)}.")
    if reason == Reason.OTHER and not decision.note:
        raise Refused("Say in the note why the pair is rejected.")
    pair.status, decision.reason = Status.REJECTED, reason
    return reason == Reason.WRONG_FACT


def _approve(pair: Pair, decision: PairDecision, parts: Mapping[str, Any]) -> bool:
    """A correction that changes nothing is an acceptance."""
    old = edits.tidied(pair.wording)
    new = edits.reconciled(pair.kind, old, edits.tidied(Wording.of(**{**old._asdict(), **parts})))
    decision.action = Action.ACCEPT
    if new != old:
        edits.check_edit(pair.kind, old, new)
        decision.action, decision.revision = Action.CORRECT, _revise(pair, decision.user, new)
    elif fault := edits.fault_of(pair):
        raise Refused(fault)
    pair.status = facts.approved_status(pair)
    return edits.changes_fact(pair.kind, old, new)


def _revise(pair: Pair, user: User, new: Wording) -> PairRevision:
    before, after = pair.wording.as_columns(), new.as_columns()
    Pair.objects.filter(pk=pair.pk).update(**after)
    vars(pair).update(after)
    return PairRevision.objects.create(
        pair=pair, user=user, before=before, after=after, version=pair.version + 1
    )


def _finish(pair: Pair, decision: PairDecision) -> PairDecision:
    pair.version += 1
    buckets.move([pair])
    PairReservation.objects.filter(pair=pair).delete()
    decision_core.append(decision)
    return decision


def add(user: User, beside: Pair, request_key: str, addition: Addition) -> PairDecision:
    """A new pair on the same image. A person wrote it, so it needs no further review."""
    with buckets.locked(beside.bucket.collection_id):
        beside = _current(user, beside)
        decision = decision_core.begin(PairDecision, user, request_key, (beside.pk, addition))
        if decision.pk:
            return decision
        source = Source.objects.create(kind=Source.Kind.PERSON, user=user)
        if not (added := add_pairs([_draft(user, beside, addition)], source)):
            raise Refused("This image already has that very pair.")
        decision.pair, decision.action = added[0], Action.ADD
        decision_core.append(decision)
        return decision


def _draft(user: User, beside: Pair, addition: Addition) -> Pair:
    if (language := language_code(addition.language)) is None or addition.kind not in Kind.values:
        raise Refused(f"A pair needs a language code, such as ar, and a kind: {', '.join(Kind.values)}.")
    if not works_in(user, language):
        raise PermissionDenied(f"{language_name(language)} is not one of your languages.")
    wording = edits.reconciled(addition.kind, Wording("", ""), edits.tidied(addition.wording))
    edits.check(addition.kind, wording)
    pair = Pair(object=beside.object, language=language, kind=addition.kind, **wording.as_columns())
    pair.image_id, pair.image_name, pair.status = beside.image_id, beside.image_name, Status.ACCEPTED
    pair.property, pair.field = (beside.property, beside.field) if addition.same_fact else (OTHER, "")
    return pair


def undo(user: User, decision: PairDecision) -> PairDecision:
    with buckets.locked(decision.pair.bucket.collection_id):
        decision.pair = _current(user, decision.pair, undone_too=True)
        return decision_core.undo(user, decision, _obstacle, _reverse)


def _obstacle(decision: PairDecision) -> str:
    later = standing_decisions().filter(pair=decision.pair_id, pk__gt=decision.pk)
    return "This pair has been decided again since" if later.exists() else ""


def _reverse(decision: PairDecision, reversal: PairDecision) -> None:
    pair = decision.pair
    reversal.pair, reversal.status_before, reversal.flags_before = pair, pair.status, pair.flags
    reversal.action = Action.UNDO
    if decision.action == Action.ADD:
        take_back(pair)
        reversal.save()
        return
    if decision.revision:
        reversal.revision = _revise(pair, reversal.user, Wording.of(**decision.revision.before))
    doubted_since = pair.flags & facts.DOUBTED
    pair.status, pair.flags = decision.status_before, decision.flags_before | doubted_since
    if doubted_since and pair.status != Status.REJECTED:
        pair.status = Status.FLAGGED
    reconsider(_finish(pair, reversal))
    pair.refresh_from_db()


def reserve_next(user: User, among: QuerySet[Bucket], after: Cursor | None = None) -> Pair | None:
    """The worst pair that nobody else has open. The one `after` which it comes was skipped, and is let go."""
    user.require(Permission.ANNOTATE)
    if after:
        decision_core.release(user, PairReservation.objects.filter(pair=after.pair))
    others = PairReservation.objects.filter(decision_core.held_by_others(user))
    taken = set(others.values_list("pair", flat=True))
    for pair in worst_first(among.filter(status__in=WAITING), after, len(taken) + _SPARE, user):
        if pair.pk not in taken and reserve(user, pair) == user:
            return pair
    return None


def reserve(user: User, pair: Pair) -> User | None:
    """Returns who has the pair: this person, unless another was first."""
    # Pairs are too many for each to have a row, so one is kept only while it is held.
    PairReservation.objects.exclude(decision_core.held_by_others(None)).delete()
    held = {"reserved_by": user, "reserved_until": timezone.now() + PairReservation.RESERVED_FOR}
    row, _ = PairReservation.objects.get_or_create(pair=pair, defaults=held)
    decision_core.reserve(user, row)
    return row.reserved_by
