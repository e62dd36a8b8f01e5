"""The pages on which a lead makes batches, assigns them and follows them."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from curatorium.catalog.queries import open_to
from curatorium.catalog.vqa.queries import languages_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import GRANTS, Permission
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined, language_name
from curatorium.review.workbench import batches
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.models import PairBatch


class PeopleField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Any) -> str:
        languages = joined(map(language_name, languages_of(obj) or ()), ", ")
        return (
            Message("%(person)s (%(languages)s)", person=obj, languages=languages) if languages else str(obj)
        )


class AssignForm(forms.Form):
    _ROLES = tuple(role for role, may in GRANTS.items() if Permission.ANNOTATE in may)

    people = PeopleField(
        User.objects.filter(is_active=True, role__in=_ROLES).order_by("username"), required=False
    )


class BatchForm(AssignForm):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"dir": "auto"}))
    most = forms.IntegerField(min_value=1, max_value=PairBatch.MOST_LISTED, required=False)


@requires(Permission.REVIEW)
def batch_list(request: SignedIn) -> HttpResponse:
    found = open_to(request.user, PairBatch.objects.filter(is_open=True)).prefetch_related("people")
    rows = [(batch, batches.progress_of(request.user, batch)) for batch in found.order_by("pk")]
    return render(request, "review/workbench/batches.html", {"batches": rows})


@requires(Permission.REVIEW)
def new_batch(request: SignedIn) -> HttpResponse:
    scope, form = Scope.read(request.user, request.GET), BatchForm(request.POST or None)
    if form.is_valid():
        try:
            batch = batches.make_batch(scope, **form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, Message("“%(batch)s” is made.", batch=batch))
            if not form.cleaned_data["most"] and len(batch.listed or ()) == PairBatch.MOST_LISTED:
                messages.warning(
                    request,
                    Message("It is full. Another batch from the same selection takes the next pairs."),
                )
            return redirect("workbench:batches")
    context = {
        "form": form,
        "description": scope.description,
        "query": urlencode(scope.query),
        "scope": scope,
    }
    return _form_page(request, context)


@requires(Permission.REVIEW)
def one_batch(request: SignedIn, pk: int) -> HttpResponse:
    batch = get_object_or_404(open_to(request.user, PairBatch.objects.all()), pk=pk)
    form = AssignForm(request.POST or None, initial={"people": batch.people.all()})
    if "close" in request.POST:
        PairBatch.objects.filter(pk=pk).update(is_open=False)
        messages.success(
            request, Message("“%(batch)s” is closed. Its pairs and decisions stay as they are.", batch=batch)
        )
        return redirect("workbench:batches")
    if form.is_valid():
        try:
            batches.assign(request.user, batch, form.cleaned_data["people"])
            return redirect("workbench:batches")
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "description": batch.description, "query": f"batch={pk}", "batch": batch}
    return _form_page(request, context)


def _form_page(request: SignedIn, context: dict[str, Any]) -> HttpResponse:
    status = 400 if context["form"].errors else 200
    return render(request, "review/workbench/batch.html", context, status=status)
