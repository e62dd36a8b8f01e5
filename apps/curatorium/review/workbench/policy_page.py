"""The page on which a lead says how a collection's pairs are reviewed."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from curatorium.catalog.queries import collections_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.translation import Message
from curatorium.review.workbench.decisions import set_policy
from curatorium.review.workbench.models import ReviewPolicy
from curatorium.review.workbench.reviews import policy_of


class PolicyForm(forms.Form):
    reviews = forms.IntegerField(
        label=Message("Reviews of each pair"),
        min_value=1,
        max_value=ReviewPolicy.MOST_REVIEWS,
        help_text=Message("Nobody sees another’s first. Where they differ, a lead settles the pair."),
    )
    share = forms.FloatField(
        label=Message("Pairs that need that many, in percent"),
        min_value=0.01,
        max_value=100,
        help_text=Message("They are drawn at random, and the rest need one."),
    )
    check_share = forms.FloatField(
        label=Message("Checks, in percent of the pairs served"),
        min_value=0,
        max_value=100 * ReviewPolicy.MOST_CHECKS,
        help_text=Message("A check is a pair that a lead has settled, shown as it was before."),
    )


@requires(Permission.REVIEW)
def policy(request: SignedIn, pk: int) -> HttpResponse:
    collection = get_object_or_404(collections_of(request.user), pk=pk)
    now = policy_of(pk)
    shares = {name: f"{100 * getattr(now, name):g}" for name in ("share", "check_share")}
    form = PolicyForm(request.POST or None, initial={"reviews": now.reviews, **shares})
    if form.is_valid():
        given = form.cleaned_data
        set_policy(
            request.user, collection, reviews=given["reviews"], **{one: given[one] / 100 for one in shares}
        )
        messages.success(request, Message("Saved. Pairs that are decided already stay as they are."))
        return redirect(reverse("workbench:pairs", query={"collection": collection.name}))
    context = {"collection": collection, "form": form}
    return render(request, "review/workbench/policy.html", context, status=400 if form.errors else 200)
