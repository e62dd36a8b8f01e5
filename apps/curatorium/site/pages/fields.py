"""The fields: switching built-in ones on, and adding, changing and retiring a museum's own."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy

from curatorium.catalog import own_fields
from curatorium.catalog.actions import switch_on_fields
from curatorium.catalog.fields import BUILT_IN, FIELDS, added_fields
from curatorium.catalog.queries import active_fields
from curatorium.catalog.vocabularies.models import Vocabulary
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import cleaned
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message, translated


class FieldsForm(forms.Form):
    field = forms.MultipleChoiceField(choices=[(name, name) for name in BUILT_IN], required=False)


class OwnFieldForm(forms.Form):
    label = forms.CharField(
        label=gettext_lazy("Label"),
        help_text=gettext_lazy("What pages call it. An imported column with this heading fills it."),
        max_length=own_fields.LONGEST_LABEL,
        widget=forms.TextInput({"dir": "auto"}),
    )
    name = forms.CharField(
        label=gettext_lazy("Name in exports"),
        help_text=gettext_lazy("Up to 20 of a to z, digits and “_”, as in local_name. It cannot be changed."),
        widget=forms.TextInput({"dir": "ltr", "autocapitalize": "none"}),
    )
    kind = forms.ChoiceField(
        label=gettext_lazy("What it holds"),
        help_text=gettext_lazy("This decides how values are read and judged, and stays once there are any."),
        choices=own_fields.KINDS,
    )
    vocabularies = forms.MultipleChoiceField(
        label=gettext_lazy("Vocabularies"), required=False, widget=forms.CheckboxSelectMultiple
    )
    guidance = forms.CharField(
        label=gettext_lazy("Guidance for reviewers"),
        help_text=gettext_lazy("Shown wherever the field is reviewed or edited."),
        required=False,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )
    question = forms.CharField(
        label=gettext_lazy("Question for the model"),
        help_text=gettext_lazy("If you leave it empty, one is made from the label."),
        required=False,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
    )
    retired = forms.BooleanField(
        label=gettext_lazy("Retired"),
        help_text=gettext_lazy("It is no longer shown or proposed. Its values and their history are kept."),
        required=False,
    )

    def __init__(self, data: Any, name: str) -> None:
        """`name` is that of the field to change, if any."""
        vocabularies = list(Vocabulary.objects.only("name", "fields"))
        initial = asdict(own_fields.definition_of(name)) if name else {}
        initial["vocabularies"] = [one.name for one in vocabularies if name in one.fields]
        super().__init__(data, initial=initial)
        self.fields["vocabularies"].choices = [(one.name, one.name) for one in vocabularies]  # type: ignore[attr-defined]
        for unasked in ("name" if name else "retired", *["vocabularies"] * (not vocabularies)):
            del self.fields[unasked]


@requires(Permission.ADMINISTER)
def fields(request: SignedIn) -> HttpResponse:
    if request.method == "POST":
        switch_on_fields(request.user, cleaned(FieldsForm(request.POST))["field"])
        messages.success(request, Message("Saved. New runs will propose these fields."))
        return redirect("fields")
    latest = {job.params["field"]: job for job in Job.objects.filter(kind=own_fields.FILL_JOB).order_by("pk")}
    vocabularies = {one["name"]: one["vocabularies"] for one in own_fields.described()}
    context = {
        "fields": [field for field in BUILT_IN.values() if field.is_proposed],
        "active": active_fields(),
        "own": [
            (field, own_fields.KINDS[field.kind], vocabularies[field.name], latest.get(field.name))
            for field in added_fields()
        ],
        "busy": any(job.is_running for job in latest.values()),
    }
    return render(request, "site/fields.html", context)


@requires(Permission.ADMINISTER)
def own_field(request: SignedIn, name: str = "") -> HttpResponse:
    if name and not (name in FIELDS and FIELDS[name].own):
        raise Http404
    form = OwnFieldForm(request.POST if request.method == "POST" else None, name)
    if form.is_valid():
        try:
            if name:
                own_fields.change_field(request.user, name, **form.cleaned_data)
            else:
                own_fields.add_field(request.user, **form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, translated(str(refusal)))
        else:
            said = Message("The field “%(field)s” is saved.", field=form.cleaned_data["label"])
            messages.success(request, said)
            return redirect("fields")
    context = {"form": form, "changed": name and FIELDS[name]}
    return render(request, "site/own_field.html", context, status=400 if form.errors else 200)


urlpatterns = [
    path("fields/", fields, name="fields"),
    path("fields/new/", own_field, name="add_field"),
    path("fields/<slug:name>/change/", own_field, name="change_field"),
]
