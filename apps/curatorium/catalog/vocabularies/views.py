from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.views.decorators.http import require_POST

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.vocabularies import actions, services
from curatorium.catalog.vocabularies.forms import AddForm, EditionForm, FieldsForm, OfferForm
from curatorium.catalog.vocabularies.keys import uri_key
from curatorium.catalog.vocabularies.models import Concept, Key, Vocabulary
from curatorium.catalog.vocabularies.queries import ancestors, find_vocabulary, successor
from curatorium.catalog.vocabularies.suggestions import Suggestion, suggest
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, load_message, translated

_PAGE = 60


def _labels(vocabulary: Vocabulary) -> list[str]:
    return [translated(FIELDS[name].label) for name in vocabulary.fields if name in FIELDS]


def _acted(form: forms.BaseForm, act: Callable[[dict[str, Any]], Vocabulary]) -> HttpResponse | None:
    """A refusal goes on the form, so that what was typed stays."""
    try:
        if form.is_valid():
            return redirect("vocabularies:vocabulary", act(form.cleaned_data).pk)
    except Refused as refusal:
        form.add_error(None, translated(refusal.args[0]))
    return None


@requires(Permission.ADMINISTER)
def vocabularies(request: SignedIn) -> HttpResponse:
    def add(given: dict[str, Any]) -> Vocabulary:
        details = (given[name] for name in ("name", "field", "source", "language", "type"))
        return actions.add_vocabulary(request.user, *details)

    form = AddForm(request.POST, request.FILES) if request.method == "POST" else AddForm()
    if done := _acted(form, add):
        return done
    listed = list(Vocabulary.objects.select_related("job"))
    context = {
        "vocabularies": [(one, _labels(one)) for one in listed],
        "is_changing": any(one.job and one.job.is_running for one in listed),
        "form": form,
        "offers": OfferForm(auto_id="offer_%s"),
    }
    return render(request, "catalog/vocabularies/list.html", context, status=400 if form.errors else 200)


@requires(Permission.ADMINISTER)
@require_POST
def turn_on(request: SignedIn) -> HttpResponse:
    given = cleaned(OfferForm(request.POST))
    name = services.OFFERED[given["offer"]].name
    if vocabulary := find_vocabulary(name):
        actions.set_fields(request.user, vocabulary, [*vocabulary.fields, given["field"]])
    else:
        vocabulary = actions.add_vocabulary(request.user, name, [given["field"]], given["offer"])
    return redirect("vocabularies:vocabulary", vocabulary.pk)


@requires(Permission.ADMINISTER)
def vocabulary(request: SignedIn, pk: int) -> HttpResponse:
    one = get_object_or_404(Vocabulary.objects.select_related("job"), pk=pk)

    def load(given: dict[str, Any]) -> Vocabulary:
        return actions.load_edition(request.user, one, given["source"], given["language"], given["type"])

    initial = {"address": one.source if "://" in one.source else "", "language": one.language}
    form = (
        EditionForm(request.POST, request.FILES) if request.method == "POST" else EditionForm(initial=initial)
    )
    if done := _acted(form, load):
        return done
    context = {
        "vocabulary": one,
        "labels": _labels(one),
        "controls": actions.Controls(one, request.user),
        "warnings": [*map(load_message, one.report.get("warnings", ()))],
        "form": form,
        "fields": FieldsForm(initial={"field": one.fields}),
    }
    context |= _browsed(request, one) if one.edition else {}
    return render(
        request, "catalog/vocabularies/vocabulary.html", context, status=400 if form.errors else 200
    )


def _browsed(request: SignedIn, vocabulary: Vocabulary) -> dict[str, Any]:
    typed = request.GET.get("q", "").strip()
    if typed and vocabulary.service:
        answer = services.look_up(vocabulary, [typed], seconds=20)[typed]
        return {"found": Suggestion.of(answer.concepts), "failure": answer.failure}
    if typed:
        return {"found": suggest([vocabulary], typed, _PAGE, get_language())}
    if vocabulary.service:
        return {}
    page = page_of(vocabulary.concepts.filter(retired=False), as_id(request.GET.get("after")), _PAGE)
    return {"found": Suggestion.of(page.rows, get_language()), "after": page.after}


@requires(Permission.ADMINISTER)
@require_POST
def change(request: SignedIn, pk: int) -> HttpResponse:
    one, action = get_object_or_404(Vocabulary, pk=pk), request.POST.get("action", "")
    if action == "remove":
        actions.remove_vocabulary(request.user, one)
        messages.success(request, Message("“%(name)s” is no longer in use.", name=one))
        return redirect("vocabularies:list")
    if action == "fields":
        actions.set_fields(request.user, one, cleaned(FieldsForm(request.POST))["field"])
        messages.success(request, Message("Saved."))
    else:
        actions.Controls(one, request.user).apply(action)
    return redirect("vocabularies:vocabulary", pk)


@requires(Permission.VIEW)
def concept(request: SignedIn, pk: int) -> HttpResponse:
    one = get_object_or_404(
        Concept.objects.select_related("vocabulary").filter(vocabulary__edition__gt=0), pk=pk
    )
    if one.vocabulary.service:  # whose entities would show what colleagues have looked up
        request.user.require(Permission.ADMINISTER)
    below = Key.objects.filter(vocabulary=one.vocabulary, kind=Key.BROADER, key=uri_key(one.uri))
    narrower = Concept.objects.filter(pk__in=below.values("concept"), retired=False)
    context = {
        "concept": one,
        "broader": ancestors([one])[one],
        "narrower": page_of(narrower, as_id(request.GET.get("after")), 200),
        "successor": one.retired and successor(one),
    }
    return render(request, "catalog/vocabularies/concept.html", context)
