"""Reading the audit log."""

from datetime import date, datetime, time
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import AuditEntry, folded_name
from curatorium.core.accounts.roles import Permission
from curatorium.core.forms import as_id
from curatorium.core.message_field import holding
from curatorium.core.paging import page_of
from curatorium.core.translation import Message

PAGE_SIZE = 100


def _day(label: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, required=False, widget=widget, input_formats=["%Y-%m-%d"])


class Filters(forms.Form):
    event = forms.ChoiceField(
        label=Message("Event"),
        choices=[("", Message("Every event")), *AuditEntry.Event.choices],
        required=False,
    )
    person = forms.CharField(
        label=Message("Done by"), required=False, widget=forms.TextInput({"dir": "auto"})
    )
    q = forms.CharField(
        label=Message("Name or address in it"),
        required=False,
        max_length=200,
        widget=forms.TextInput({"dir": "auto"}),
    )
    since = _day(Message("First day"))
    until = _day(Message("Last day"))

    def clean(self) -> None:
        for name in ("since", "until"):
            if (day := self.cleaned_data.get(name)) and not date(1970, 1, 1) <= day < date(9999, 1, 1):
                self.add_error(name, self.fields[name].error_messages["invalid"])


def entries(given: dict[str, Any]) -> QuerySet[AuditEntry]:
    """`given` are the values of `Filters`."""
    found = AuditEntry.objects.all()
    if given["event"]:
        found = found.filter(event=given["event"])
    if given["person"]:
        names, wanted = found.values_list("person", flat=True).distinct(), folded_name(given["person"])
        found = found.filter(person__in=[name for name in names if folded_name(name) == wanted])
    if given["q"]:
        found = found.filter(text__iregex=holding(given["q"])) | found.filter(address=given["q"])
    for name, lookup, moment in (("since", "at__gte", time.min), ("until", "at__lte", time.max)):
        if given[name]:
            found = found.filter(**{lookup: timezone.make_aware(datetime.combine(given[name], moment))})
    return found


@requires(Permission.ADMINISTER)
def log(request: SignedIn) -> HttpResponse:
    form = Filters(request.GET)
    found = entries(form.cleaned_data) if form.is_valid() else AuditEntry.objects.none()
    page = page_of(found, as_id(request.GET.get("after")), PAGE_SIZE, newest_first=True)
    return render(
        request, "site/access/log.html", {"form": form, "page": page}, status=400 if form.errors else 200
    )
