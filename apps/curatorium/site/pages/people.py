"""Where admins invite people, and set their roles, languages and collections."""

import json
import re
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_POST

from curatorium.catalog.models import Collection
from curatorium.core.accounts import actions as accounts
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission, Role
from curatorium.core.accounts.views import ways_in
from curatorium.core.errors import Refused, Stale
from curatorium.core.forms import as_id
from curatorium.core.translation import Message, joined, language_name
from curatorium.site.access import actions


class AccessForm(forms.Form):
    role = forms.ChoiceField(
        label=Message("Role"),
        choices=Role.choices,
        help_text=Message(
            "Viewers look. Annotators also correct questions and answers. Curators also import, "
            "propose and review. Admins also export, and manage people and models. "
            "Community reviewers see only their community’s objects."
        ),
    )
    languages = forms.CharField(
        label=Message("Languages"),
        required=False,
        help_text=Message("For an annotator: names or codes, such as “Arabic, ja”. Empty means all."),
    )
    sees_all_collections = forms.BooleanField(
        label=Message("May see every collection"), required=False, initial=True
    )
    collections = forms.ModelMultipleChoiceField(
        Collection.objects.order_by("name"),
        label=Message("Only these collections"),
        help_text=Message("Ticking any limits them to those."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    is_active = forms.BooleanField(label=Message("May sign in"), required=False, initial=True)
    seen = forms.CharField(required=False, widget=forms.HiddenInput)  # a digest of what the page showed

    def clean_languages(self) -> tuple[str, ...]:
        try:
            return actions.language_codes(re.split("[,;،、，]", self.cleaned_data["languages"]))
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean(self) -> None:
        given = self.cleaned_data
        # Ticks that were just made outweigh “every collection”, which may only have been left as it was.
        if given.get("collections") and "collections" in self.changed_data:
            given["sees_all_collections"] = False
            if given.get("role") == Role.ADMIN:
                self.add_error(
                    "collections", Message("An admin sees every collection. Tick none, or change the role.")
                )

    def changes(self) -> dict[str, Any]:
        given = self.cleaned_data
        changes = {"languages": given["languages"], "may_sign_in": given["is_active"]}
        if "role" in given:
            collections = None if given["sees_all_collections"] else frozenset(given["collections"])
            changes |= {"role": given["role"], "collections": collections}
        return changes


class ConnectedForm(AccessForm):
    """The provider's groups give the rest."""

    role = sees_all_collections = collections = None  # type: ignore[assignment]


class InvitationForm(AccessForm):
    name = forms.CharField(
        label=Message("Name"), max_length=150, widget=forms.TextInput({"dir": "auto", "autocomplete": "off"})
    )
    is_active = forms.BooleanField(initial=True, disabled=True, widget=forms.HiddenInput)
    seen = None  # type: ignore[assignment]
    field_order = ["name"]


def _link_page(request: SignedIn, person: User) -> HttpResponse:
    link = request.build_absolute_uri(accounts.issue_sign_in_path(person, request.user))
    context = {"person": person, "link": link, "access": actions.Access.of(person).in_words()}
    page = render(request, "site/invitation.html", context | ways_in())
    add_never_cache_headers(page)
    return page


@requires(Permission.ADMINISTER)
def people(request: SignedIn) -> HttpResponse:
    form = InvitationForm(request.POST or None, initial={"role": Role.CURATOR})
    if form.is_valid():
        try:
            return _link_page(
                request, actions.invite(request.user, form.cleaned_data["name"], **form.changes())
            )
        except Refused as refusal:
            form.add_error("name", str(refusal))
    everyone = (
        User.objects.filter(is_imported=False)
        .order_by("-is_active", "username")
        .prefetch_related("collections")
    )
    rows = [(one, joined(map(language_name, one.languages), ", ")) for one in everyone]
    context = {"form": form, "people": rows} | ways_in()
    return render(request, "site/people.html", context, status=400 if form.errors else 200)


def _access_of(person: User) -> dict[str, Any]:
    return {
        "role": person.role,
        "sees_all_collections": person.sees_all_collections,
        "is_active": person.is_active or person.lacks_group,
        "languages": ", ".join(person.languages),
        "collections": list(person.collections.order_by("pk").values_list("pk", flat=True)),
    }


@requires(Permission.ADMINISTER)
def one_person(request: SignedIn, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk, is_imported=False)
    now, form_class = _access_of(person), ConnectedForm if person.is_connected else AccessForm
    initial = now | {"seen": accounts.digest(json.dumps(now))}
    form = form_class(request.POST or None, initial=initial)
    status = 400 if form.errors else 200
    if form.is_valid():
        try:
            with transaction.atomic():
                actions.grant(request.user, person, **form.changes())
                # Or an old page would let someone back in. A form that is sent twice changes nothing.
                if form.cleaned_data["seen"] not in ("", initial["seen"]) and _access_of(person) != now:
                    raise Stale(
                        Message(
                            "Nothing was saved. What %(name)s may do was changed meanwhile. "
                            "This is how it stands now.",
                            name=person,
                        )
                    )
            messages.success(request, Message("Saved what %(name)s may do.", name=person))
            return redirect("home" if person == request.user else "people")
        except Stale as refusal:
            messages.error(request, str(refusal))
            form, status = form_class(initial=initial), 409
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = 400
        person.refresh_from_db()
    context = {"form": form, "person": person, "tokens": person.tokens.order_by("pk")}
    context["access"] = actions.Access.of(person).in_words()
    return render(request, "site/person.html", context | ways_in(), status=status)


@requires(Permission.ADMINISTER)
@require_POST
def credentials(request: SignedIn, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    if "disconnect" in request.POST:
        actions.disconnect(person, request.user)
        said = Message("%(name)s is disconnected, and needs a sign-in link now.", name=person)
    elif "revoke" not in request.POST:
        return _link_page(request, person)
    elif which := request.POST["revoke"]:
        accounts.revoke_tokens(person.tokens.filter(pk=as_id(which) or 0), request.user)
        said = Message("That token no longer works.")
    else:
        accounts.revoke_credentials(person, request.user)
        said = Message(
            "%(name)s is signed out everywhere, and has no API token or sign-in link now.", name=person
        )
    messages.success(request, said)
    return redirect("person", pk)


urlpatterns = [
    path("people/", people, name="people"),
    path("people/<int:pk>/", one_person, name="person"),
    path("people/<int:pk>/credentials/", credentials, name="credentials"),
]
