"""Comments that people leave on pairs for a lead, who reads and closes them."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from curatorium.catalog.queries import open_to
from curatorium.catalog.vqa.models import WAITING, Pair
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.paging import page_of
from curatorium.core.translation import Message
from curatorium.review.decision_core import LONGEST_KEY
from curatorium.review.workbench import reviews
from curatorium.review.workbench.models import PairComment, PairSkip, ReviewPolicy
from curatorium.terms.text import storable

LONGEST, SHOWN = 2000, 50


def leave(user: User, pair: Pair, request_key: str, text: str) -> str:
    """Returns when a lead will see it."""
    user.require(Permission.ANNOTATE)
    if not 0 < len(text := storable(text).replace("\r\n", "\n").strip()) <= LONGEST:
        raise Refused(Message("A comment needs 1 to %(most)s characters.", most=LONGEST))
    key = storable(request_key)[:LONGEST_KEY]
    PairComment.objects.get_or_create(user=user, pair=pair, request_key=key, text=text)
    if pair.status in WAITING and reviews.policy_of(pair.bucket.collection_id).reviews > 1:
        return Message(
            "A lead will see your comment once this pair’s reviews are in, or at once if you skip it."
        )
    return Message("Your comment was left for a lead.")


def _is_held() -> Q:
    """It could tell a lead of a review that is pending or to come. Whoever skips a pair gives none."""
    blind = ReviewPolicy.objects.filter(reviews__gt=1).values("pk")
    skipped = PairSkip.objects.filter(pair=OuterRef("pair"), user=OuterRef("user"))
    return Q(~Exists(skipped), pair__status__in=WAITING, pair__bucket__collection__in=blind)


def _open(user: User) -> QuerySet[PairComment]:
    return open_to(user, PairComment.objects.filter(closed_by=None), "pair__object__collection")


def shown_to(user: User) -> QuerySet[PairComment]:
    """The open ones: their own, and for a lead those of others that are not held back."""
    own = Q(user=user)
    return _open(user).filter(own | ~_is_held() if reviews.is_lead(user) else own).select_related("user")


@requires(Permission.REVIEW)
def comment_list(request: SignedIn) -> HttpResponse:
    """A POST closes one."""
    user, shown = request.user, shown_to(request.user)
    if request.method == "POST":
        every = open_to(user, PairComment.objects.all(), "pair__object__collection")
        comment = get_object_or_404(every, pk=as_id(request.POST.get("close")))
        shown.filter(pk=comment.pk).update(closed_by=user)
        return redirect(request.get_full_path())
    page = page_of(shown.select_related("pair__object"), as_id(request.GET.get("from")), SHOWN)
    context = {"comments": page.rows, "more": page.after, "held": _open(user).count() - shown.count()}
    return render(request, "review/workbench/comments.html", context)
