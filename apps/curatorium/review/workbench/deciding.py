"""Accepting, correcting, rejecting and adding pairs, and taking that back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from curatorium.catalog.models import Source
from curatorium.catalog.vqa import buckets, facts
from curatorium.catalog.vqa.actions import add_pairs, take_back
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import WAITING, Kind, Pair, PairRevision, Shelf, Status
from curatorium.catalog.vqa.properties import OTHER
from curatorium.catalog.vqa.queries import Cursor, pairs_open_to, works_in, worst_first
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.review import decision_core
from curatorium.review.workbench import doubts, editing
from curatorium.review.workbench.models import Action, PairDecision, PairReservation, Reason
from curatorium.terms.languages import language_code, language_name
from curatorium.terms.text import storable

_SPARE = 5  # for pairs that others take at the same moment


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
    with buckets.locked(pair.shelf.collection_id):
        pair = _current(user, pair)
        decision = decision_core.begin(PairDecision, user, request_key, (pair.pk, ruling))
        if decision.pk:
            return decision
        decision_core.check_version("This pair", version, pair.version)
        decision.pair, decision.status_before, decision.flags_before = pair, pair.status, pair.flags
        decision.action, decision.note = ruling.action, storable(ruling.note).strip()[: editing.LONGEST_TEXT]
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
    if found := pairs_open_to(user, undone_too).filter(pk=pair.pk).select_related("shelf", "object").first():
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
    old = editing.tidied(pair.wording)
    new = editing.reconciled(pair.kind, old, editing.tidied(Wording.of(**{**old._asdict(), **parts})))
    decision.action = Action.ACCEPT
    if new != old:
        editing.check_edit(pair.kind, old, new)
        decision.action, decision.revision = Action.CORRECT, _revise(pair, decision.user, new)
    elif fault := editing.fault_of(pair):
        raise Refused(fault)
    pair.status = facts.approved_status(pair)
    return editing.changes_fact(pair.kind, old, new)


def _revise(pair: Pair, user: User, new: Wording) -> PairRevision:
    before, after = pair.wording.as_columns(), new.as_columns()
    Pair.objects.filter(pk=pair.pk).update(**after)
    vars(pair).update(after)
    return PairRevision.objects.create(
        pair=pair, user=user, before=before, after=after, version=pair.version + 1
    )


def _finish(pair: Pair, decision: PairDecision) -> PairDecision:
    pair.version += 1
    buckets.reshelve([pair])
    PairReservation.objects.filter(pair=pair).delete()
    decision_core.append(decision)
    return decision


def add(user: User, beside: Pair, request_key: str, addition: Addition) -> PairDecision:
    """A new pair on the same image. A person wrote it, so it needs no further review."""
    with buckets.locked(beside.shelf.collection_id):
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
    wording = editing.reconciled(addition.kind, Wording("", ""), editing.tidied(addition.wording))
    editing.check(addition.kind, wording)
    pair = Pair(object=beside.object, language=language, kind=addition.kind, **wording.as_columns())
    pair.image_id, pair.image_name, pair.status = beside.image_id, beside.image_name, Status.ACCEPTED
    pair.property, pair.field = (beside.property, beside.field) if addition.same_fact else (OTHER, "")
    return pair


def undo(user: User, decision: PairDecision) -> PairDecision:
    with buckets.locked(decision.pair.shelf.collection_id):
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
    doubts.reconsider(_finish(pair, reversal))
    pair.refresh_from_db()


def reserve_next(user: User, shelves: QuerySet[Shelf], after: Cursor | None = None) -> Pair | None:
    """The worst pair that nobody else has open. The one `after` which it comes was skipped, and is let go."""
    user.require(Permission.ANNOTATE)
    if after:
        decision_core.release(user, PairReservation.objects.filter(pair=after.pair))
    others = PairReservation.objects.filter(decision_core.held_by_others(user))
    taken = set(others.values_list("pair", flat=True))
    for pair in worst_first(shelves.filter(status__in=WAITING), after, len(taken) + _SPARE, user):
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
