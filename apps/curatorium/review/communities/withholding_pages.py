"""Withholding a selection, and what has become of each. Curators and communities use the same pages."""

from django.db.models import Count
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from curatorium.catalog import holds
from curatorium.catalog.queries import objects_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.paging import page_of
from curatorium.review.browsing.preview import Preview
from curatorium.review.communities.own_pages import PAGE, searched
from curatorium.review.forms import NoteForm, status_of


@requires(Permission.WITHHOLD)
def withhold(request: SignedIn) -> HttpResponse:
    user, reason, refusal = request.user, cleaned(NoteForm(request.POST))["reason"], None
    if Permission.VIEW in user.may:
        preview = Preview.asked(objects_of(user), request.GET)
    else:
        preview = Preview(objects_of(user), searched(QueryDict(request.GET.get("within", ""))))
    if request.method == "POST":
        try:
            made = holds.withhold_all(user, preview.confirmed(request.POST), reason, preview.description)
            return redirect("communities:withholding", made.pk)
        except Refused as error:
            refusal = error
    context = {
        "preview": preview,
        "withheld": preview.objects.filter(withheld=True).count(),
        "reason": reason,
        "refusal": refusal,
    }
    return render(request, "review/communities/withhold.html", context, status=status_of(refusal))


@requires(Permission.WITHHOLD)
def withholdings(request: SignedIn) -> HttpResponse:
    made = holds.with_standing(holds.withholdings_of(request.user))
    page = page_of(made, as_id(request.GET.get("after")), PAGE, newest_first=True)
    return render(request, "review/communities/withholdings.html", {"page": page})


@requires(Permission.WITHHOLD)
def withholding(request: SignedIn, pk: int) -> HttpResponse:
    user = request.user
    made = get_object_or_404(holds.withholdings_of(user), pk=pk)
    controls = holds.WithholdingControls(made, user)
    if request.method == "POST":
        if "undo" in request.POST:
            holds.undo_withholding(user, made, cleaned(NoteForm(request.POST))["reason"])
        else:
            controls.apply(request.POST.get("action", ""))
        return redirect("communities:withholding", pk)
    objects = objects_of(user).filter(pk__in=made.holds.values("object"))
    liftings = made.holds.exclude(lifted=None).values("lifted_by__username", "lifted_reason", "lifted__date")
    context = {
        "withholding": made,
        "standing": made.holds.filter(lifted=None).count(),
        "liftings": liftings.annotate(count=Count("pk")).order_by("-lifted__date")[:100],
        "still_withheld": objects.filter(withheld=True).count() if made.undone else 0,
        "page": page_of(objects.defer("raw", "search_text"), as_id(request.GET.get("after")), PAGE),
        "controls": controls,
        "may_undo": holds.may_undo(user, made),
        "overrules": holds.overrules(user, made),
    }
    return render(request, "review/communities/withholding.html", context)
