"""Accepting, correcting, rejecting and adding pairs, and taking that back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet

from curatorium.catalog.models import Source
from curatorium.catalog.vqa import buckets, facts
from curatorium.catalog.vqa.actions import add_pairs, take_back
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import Kind, Pair, PairRevision, Status
from curatorium.catalog.vqa.properties import OTHER
from curatorium.catalog.vqa.queries import pairs_open_to, works_in
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.request_keys import RequestKey
from curatorium.review.workbench import doubts, editing
from curatorium.review.workbench.models import Action, PairDecision, PairReservation, Reason
from curatorium.terms.languages import language_code, language_name
from curatorium.terms.text import storable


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
    return PairDecision.objects.filter(
        ~Exists(PairDecision.objects.filter(undoes=OuterRef("pk"))), undoes=None
    )


def decisions_open_to(user: User) -> QuerySet[PairDecision]:
    return PairDecision.objects.filter(
        Exists(pairs_open_to(user, undone_too=True).filter(pk=OuterRef("pair")))
    )


def last_undoable(user: User) -> PairDecision | None:
    """Past any of hers on a pair that has been decided again since, or is no longer open to her."""
    later = standing_decisions().filter(pair=OuterRef("pair"), pk__gt=OuterRef("pk"))
    own = (standing_decisions() & decisions_open_to(user)).filter(~Exists(later), user=user)
    return own.select_related("pair__object").order_by("pk").last()


def wording_at(pair: Pair, version: int) -> Wording:
    since = pair.revisions.filter(version__gt=version).order_by("pk").first()
    return Wording.of(**since.before) if since else pair.wording


def decide(user: User, pair: Pair, version: int, request_key: str, ruling: Ruling) -> PairDecision:
    with buckets.locked(pair.shelf.collection_id):
        pair = _current(user, pair)
        decision = _begin(user, pair, request_key, ruling)
        if decision.pk:
            return decision
        if version != pair.version:
            raise Stale("This pair has changed since you opened it, so nothing was saved.")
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


def _begin(user: User, pair: Pair, request_key: str, content: object) -> PairDecision:
    """An unsaved decision, or the one that this very request has already made."""
    request = RequestKey.of(request_key, (pair.pk, content))
    if earlier := user.pair_decisions.filter(request_key=request.key).first():
        request.check_repeat(earlier.request_digest)
        return earlier
    before = {"status_before": pair.status, "flags_before": pair.flags}
    return PairDecision(
        pair=pair, user=user, request_key=request.key, request_digest=request.digest, **before
    )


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
    decision.save()
    return decision


def add(user: User, beside: Pair, request_key: str, addition: Addition) -> PairDecision:
    """A new pair on the same image. A person wrote it, so it needs no further review."""
    with buckets.locked(beside.shelf.collection_id):
        beside = _current(user, beside)
        decision = _begin(user, beside, request_key, addition)
        if decision.pk:
            return decision
        source = Source.objects.create(kind=Source.Kind.PERSON, user=user)
        if not (added := add_pairs([_draft(user, beside, addition)], source)):
            raise Refused("This image already has that very pair.")
        decision.pair, decision.action = added[0], Action.ADD
        decision.status_before, decision.flags_before = "", 0
        decision.save()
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
    """Undoing twice gives the same undo."""
    with buckets.locked(decision.pair.shelf.collection_id):
        pair = _current(user, decision.pair, undone_too=True)
        if decision.user_id != user.pk:
            user.require(Permission.ADMINISTER)
        if earlier := PairDecision.objects.filter(undoes=decision).first():
            return earlier
        if standing_decisions().filter(pair=pair).order_by("pk").last() != decision:
            raise Stale("This pair has been decided again since, so that cannot be undone.")
        reversal = _begin(user, pair, f"\x01undo {decision.pk}", None)
        reversal.action, reversal.undoes = Action.UNDO, decision
        if decision.action == Action.ADD:
            take_back(pair)
            reversal.save()
            return reversal
        if decision.revision:
            reversal.revision = _revise(pair, user, Wording.of(**decision.revision.before))
        doubted_since = pair.flags & facts.DOUBTED
        pair.status, pair.flags = decision.status_before, decision.flags_before | doubted_since
        if doubted_since and pair.status != Status.REJECTED:
            pair.status = Status.FLAGGED
        doubts.reconsider(_finish(pair, reversal))
        pair.refresh_from_db()
        return reversal
