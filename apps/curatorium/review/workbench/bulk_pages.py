"""The pages on which a lead acts on a selection of pairs."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from curatorium.catalog.vqa.queries import for_listing, pairs_open_to
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.review.workbench import bulk, edits
from curatorium.review.workbench.diffs import differences
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.models import Action, BulkChange, Reason

CHANGES_SHOWN = 20
_ANY_SCRIPT = forms.TextInput({"dir": "auto"})


class ChangeForm(forms.Form):
    action = forms.ChoiceField(choices=[one for one in Action.choices if one[0] not in ("add", "undo")])
    reason = forms.ChoiceField(choices=[("", Message("Choose one")), *Reason.choices], required=False)
    note = forms.CharField(max_length=2000, required=False, widget=_ANY_SCRIPT)
    old = forms.CharField(max_length=500, required=False, strip=False, widget=_ANY_SCRIPT)
    new = forms.CharField(max_length=500, required=False, strip=False, widget=_ANY_SCRIPT)
    reworded = forms.BooleanField(required=False)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("action") == Action.REJECT and not given.get("reason"):
            raise forms.ValidationError(Message("Choose a reason for rejecting them."))
        if given.get("reason") == Reason.OTHER and not given.get("note"):
            raise forms.ValidationError(Message("Say in the note why they are rejected."))
        if given.get("action") == Action.CORRECT and given.get("old", "") in ("", given.get("new")):
            raise forms.ValidationError(Message("Give a text to replace, and another to put in its place."))
        return given


@requires(Permission.REVIEW)
def choose(request: SignedIn) -> HttpResponse:
    scope = Scope.read(request.user, request.GET)
    form = ChangeForm(request.POST or None, initial={"old": scope.words}, auto_id=False)
    if form.is_valid():
        try:
            change = bulk.preview(scope, form.cleaned_data.pop("action"), form.cleaned_data)
            return redirect("workbench:change", change.pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    made = BulkChange.objects.filter(user=request.user).exclude(job=None).defer("pairs").order_by("-pk")
    context = {
        "scope": scope,
        "query": urlencode(scope.query),
        "form": form,
        "most": bulk.MOST_PAIRS,
        "changes": made[:CHANGES_SHOWN],
    }
    return render(request, "review/workbench/selection.html", context, status=400 if form.errors else 200)


@requires(Permission.REVIEW)
@never_cache
def one_change(request: SignedIn, pk: int) -> HttpResponse:
    """Its preview, and later its outcome."""
    user, changes = request.user, BulkChange.objects.defer("pairs")
    change = get_object_or_404(
        changes if Permission.ADMINISTER in user.may else changes.filter(user=user), pk=pk
    )
    if request.method == "POST":
        (bulk.start_undo if "undo" in request.POST else bulk.start)(user, change)
        return redirect("workbench:change", pk)
    shown = () if change.job else change.previewed["sample"]
    sample = list(for_listing(pairs_open_to(user).filter(pk__in=shown)).order_by("pk"))
    context = {
        "change": change,
        "job": change.undo_job or change.job,
        "query": urlencode(change.query),
        "reason": dict(Reason.choices).get(change.details.get("reason")),
        "pairs": sample,
        "replacements": [
            (pair, differences(edits.tidied(pair.wording), bulk.replaced(pair, change.details)))
            for pair in (sample if change.action == Action.CORRECT else ())
        ],
    }
    return render(request, "review/workbench/change.html", context)
