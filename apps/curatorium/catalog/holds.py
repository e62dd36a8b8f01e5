"""Withholding a selection at once, and all that a community withholds: a hold on each object.

Holds are independent of each other and of the object's own reasons, so lifting one lifts nothing else.
"""

import hashlib
from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from curatorium.catalog.models import Hold, Object, Withholding
from curatorium.catalog.queries import closed_to, community_of, objects_of
from curatorium.catalog.withholding import follow_holds
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission, Role
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import resume, start_job, stop
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message, joined, plural
from curatorium.terms.text import storable

HOLD_JOB = "withhold"
AT_ONCE = 250  # more than this is a job, with chunks of this size
LONGEST_REASON = 10_000
_PARTLY_LIFTED = Exists(Hold.objects.filter(withholding=OuterRef("pk"), lifted__isnull=False))


class WithholdingControls(JobControls[Withholding]):
    permission = Permission.WITHHOLD
    allowed = ("resume",)


def withholdings_of(user: User | None) -> QuerySet[Withholding]:
    """A reason tells of its objects, so one that reaches into a closed collection is not shown."""
    every = Withholding.objects.select_related("user", "community", "job", "undone_by")
    if user and user.role == Role.COMMUNITY:
        return every.filter(community__memberships__user=user)
    if user is None or user.sees_all_collections:
        return every
    holds = Hold.objects.filter(withholding=OuterRef("pk"))
    is_open = Q(Exists(holds), ~Exists(holds.filter(object__collection__in=closed_to(user))))
    return every.filter(is_open | Q(user=user))


def with_standing(withholdings: QuerySet[Withholding]) -> QuerySet[Withholding]:
    """Each has `standing`: for how many objects it holds now."""
    standing = Hold.objects.filter(withholding=OuterRef("pk"), lifted=None).values("withholding")
    return withholdings.annotate(standing=Coalesce(Subquery(standing.annotate(n=Count("pk")).values("n")), 0))


def checked_reason(text: str) -> str:
    if not 0 < len(text := storable(text).strip()) <= LONGEST_REASON:
        raise Refused(Message("A reason needs 1 to %(most)s characters.", most=LONGEST_REASON))
    return text


def withhold_all(by: User | None, objects: QuerySet[Object], reason: str, which: str = "") -> Withholding:
    """Those of them that are open to `by`. `which` describes the selection. A repeat changes nothing."""
    if by:
        by.require(Permission.WITHHOLD)
    reason, community = checked_reason(reason), community_of(by)
    chosen = objects_of(by).filter(pk__in=objects.values("pk"))
    if not (ids := list(chosen.order_by("pk").values_list("pk", flat=True))):
        raise Refused(Message("The selection holds no object."))
    digest = hashlib.sha256(str(ids).encode()).hexdigest()
    about = {"user": by, "community": community, "reason": reason, "size": len(ids), "digest": digest}
    with transaction.atomic():
        if same := Withholding.objects.filter(**about, undone=None).filter(~_PARTLY_LIFTED).last():
            if same.job:
                resume(same.job)
            return same
        withholding = Withholding.objects.create(**about, selection=which)
        said = plural("Withheld %(count)s object.", "Withheld %(count)s objects.", len(ids))
        audit.record(audit.Event.WITHHOLDING, by, joined([said, _named(withholding)]))
        _start(withholding, by, ids)
    return withholding


def may_undo(user: User | None, withholding: Withholding) -> bool:
    """An admin may. Otherwise a community's is for any of its reviewers, and a curator's is their own."""
    if user is None or Permission.ADMINISTER in user.may:
        return True
    if withholding.community_id:
        return community_of(user) == withholding.community
    return withholding.user_id == user.pk and Permission.REVIEW in user.may


def overrules(user: User | None, withholding: Withholding) -> bool:
    """Whether lifting it would go over a community's head. That needs a reason, which the community reads."""
    return bool(withholding.community_id) and community_of(user) != withholding.community


@transaction.atomic
def undo_withholding(by: User | None, withholding: Withholding, reason: str = "") -> None:
    """Lift the holds that still stand, even while they are being placed. Undoing twice changes nothing."""
    if not may_undo(by, withholding):
        raise PermissionDenied(Message("Only whoever withheld these, or an admin, may undo it."))
    if overrules(by, withholding) and not reason.strip():
        raise Refused(Message("Give a reason, which “%(name)s” will read.", name=withholding.community))
    reason = checked_reason(reason) if reason.strip() else ""
    standing = Withholding.objects.filter(pk=withholding.pk, undone=None)
    is_first = standing.update(undone=timezone.now(), undone_by=by, undone_reason=reason)
    withholding.refresh_from_db()
    if not is_first:
        if withholding.job:
            resume(withholding.job)
        return
    if withholding.job:  # this waits for a chunk that is being written, so its holds are among those below
        stop(withholding.job, Job.State.CANCELLED)
    audit.record(audit.Event.WITHHOLDING, by, joined([Message("Undid a withholding."), _named(withholding)]))
    _start(withholding, by, list(withholding.holds.filter(lifted=None).values_list("object", flat=True)))


def _named(withholding: Withholding) -> str:
    """For the log, which keeps no reason: that may be the very knowledge that is withheld."""
    number = str(withholding.pk)
    if withholding.community:
        return Message("Withholding %(number)s, of “%(name)s”.", number=number, name=withholding.community)
    return Message("Withholding %(number)s.", number=number)


def _start(withholding: Withholding, by: User | None, ids: Sequence[int]) -> None:
    withholding.job = None
    if len(ids) <= AT_ONCE:
        carry_out(withholding, ids)
    else:
        params = {"withholding": withholding.pk}
        withholding.job = start_job(HOLD_JOB, Queue.FILES, params, by, items=ids, chunk_size=AT_ONCE)
    withholding.save(update_fields=["job"])


def carry_out(withholding: Withholding, ids: Sequence[int]) -> None:
    """Place its holds on these objects, or lift them once it is undone. Call it inside a transaction."""
    locking = Object.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)
    ids = list(locking.values_list("pk", flat=True))
    if withholding.undone:
        lift(withholding.holds.filter(object__in=ids), withholding.undone_by, withholding.undone_reason)
    else:
        holds = [Hold(withholding=withholding, object_id=pk) for pk in ids]
        Hold.objects.bulk_create(holds, ignore_conflicts=True)
    follow_holds(ids)


def lift(holds: QuerySet[Hold], by: User | None, reason: str = "") -> int:
    """Call with their objects locked, and `follow_holds` afterwards."""
    return holds.filter(lifted=None).update(lifted=timezone.now(), lifted_by=by, lifted_reason=reason)


def holds_on(obj: Object, user: User | None) -> QuerySet[Hold]:
    """Newest first. A community is shown only its own."""
    holds = obj.holds.select_related("withholding__user", "withholding__community", "lifted_by")
    if user and user.role == Role.COMMUNITY:
        holds = holds.filter(withholding__community__memberships__user=user)
    return holds.order_by("-pk")
