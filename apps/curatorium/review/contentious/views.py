"""The queue of contentious terms, and the glossaries that they come from."""

import uuid
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curatorium.catalog.fields import FIELDS, Field
from curatorium.catalog.glossaries import actions
from curatorium.catalog.glossaries.finder import EVERYWHERE, PAIRS, Term
from curatorium.catalog.glossaries.models import Glossary
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.queries import collections_of, current_claims, find_collection, objects_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.forms import as_id, cleaned
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, plural
from curatorium.review.contentious.queries import ANY_TERM, Flagged, tallies, terms_in_claims, values_for
from curatorium.review.decisions import Choice, Sheet, decide
from curatorium.review.forms import ValuesForm, status_of
from curatorium.review.models import Action
from curatorium.review.statements import Statement
from curatorium.review.undo import undo

PAGE = 25


@dataclass(frozen=True)
class Card:
    """One field of one object. Its values are kept together, as on the desk."""

    object: Object
    field: Field
    claims: list[Claim]
    terms: list[Flagged]
    typed: list[str] | None = None  # what a refused edit held

    @property
    def seen(self) -> str:
        return " ".join([*(str(one.pk) for one in self.claims), *(f"{one.digest:x}" for one in self.terms)])

    @property
    def wordings(self) -> list[str]:
        return self.typed or [claim.wording for claim in self.claims]


def _cards(wanted: dict[tuple[Object, str], list[str] | None]) -> list[Card]:
    claims = current_claims(obj.pk for obj, _ in wanted)
    terms = terms_in_claims(claim for obj, name in wanted for claim in claims[obj.pk][name])
    return [
        Card(obj, FIELDS[name], held, [one for claim in held for one in terms.get(claim, ())], typed)
        for (obj, name), typed in wanted.items()
        if name in FIELDS
        for held in [claims[obj.pk][name]]
    ]


@requires(Permission.REVIEW)
@never_cache
def queue(request: SignedIn) -> HttpResponse:
    return _queue(request)


def _queue(request: SignedIn, refusal: Refused | None = None, refused: Any = None) -> HttpResponse:
    user, name = request.user, request.GET.get("collection")
    collection, key = (
        find_collection(user, name) if name else None,
        Term(request.GET.get("term", "")[:1000]).key,
    )
    counted = tallies(user, collection)
    chosen = next((one for one in counted if one.term.key == key), None)
    waiting = values_for(user, collection, key if chosen else ANY_TERM).select_related("object", "claim")
    page = page_of(waiting.defer("object__raw", "object__search_text"), as_id(request.GET.get("after")), PAGE)
    wanted = dict(refused or {})
    for one in page.rows:
        wanted.setdefault((one.object, one.claim.field), None)
    saved = user.submissions.filter(pk=as_id(request.GET.get("saved")) or 0, undone_by=None).first()
    context = {
        "found": [one for one in counted if one.objects or one.pairs],
        "others": [one for one in counted if not (one.objects or one.pairs)],
        "has_pairs": any(one.pairs for one in counted),
        "chosen": chosen,
        "places": _places(chosen.term) if chosen else [],
        "cards": _cards(wanted),
        "after": page.after,
        "collection": collection,
        "collections": list(collections_of(user)),
        "job": actions.latest_check() if counted else None,
        "saved": saved,
        "refusal": refusal,
        "request_key": uuid.uuid4().hex,
    }
    return render(request, "review/contentious/queue.html", context, status=status_of(refusal))


def _labels() -> dict[str, str]:
    return {**{name: field.label for name, field in FIELDS.items()}, PAIRS: Message("Questions and answers")}


def _places(term: Term) -> list[tuple[str, str, bool]]:
    return [(name, label, term.is_flagged_in(name)) for name, label in _labels().items()]


def _back(request: SignedIn, **more: int) -> HttpResponse:
    kept = {name: request.GET[name] for name in ("collection", "term", "after") if name in request.GET}
    return redirect(reverse("contentious:queue", query=kept | more))


@requires(Permission.REVIEW)
@require_POST
def decide_value(request: SignedIn, pk: int) -> HttpResponse:
    obj, given = get_object_or_404(objects_of(request.user), pk=pk), cleaned(ValuesForm(request.POST))
    name, typed = given["field"], given["wording"]
    if not (cards := _cards({(obj, name): None})):
        raise Refused(Message("There is no field “%(name)s”.", name=name[:60]))
    try:
        # A change to another field is no conflict. A repeat is known by its key, whatever has changed.
        if given["seen"] != cards[0].seen and not request.user.submissions.filter(
            request_key=given["request_key"]
        ):
            raise Stale(Message("That value has changed since you opened the page. Nothing was saved."))
        choice = (
            Choice(name, Action.CORRECT, statements=_edited(cards[0], typed))
            if typed
            else Choice(name, Action.KEEP)
        )
        saved = decide(
            request.user, given["request_key"], [Sheet(obj.pk, obj.version, [choice])], request.POST
        )
    except Refused as refusal:
        return _queue(request, refusal, {(obj, name): typed})
    said = (
        Message("Saved “%(object)s”.", object=obj)
        if typed
        else Message("Kept as it is: “%(object)s”.", object=obj)
    )
    messages.success(request, said)
    return _back(request, saved=saved.pk)


def _edited(card: Card, typed: list[str]) -> list[Statement]:
    """Other words may name another thing, so they keep neither the identifier nor the source of the old."""
    return [
        Statement.of(claim)
        if text.split() == claim.wording.split()
        else Statement(text.replace("\r\n", "\n"), language=claim.language, role=claim.role)
        for claim, text in zip(card.claims, typed, strict=False)
        if text.strip()
    ]


@requires(Permission.REVIEW)
@require_POST
def undo_decision(request: SignedIn, pk: int) -> HttpResponse:
    try:
        undo(request.user, get_object_or_404(request.user.submissions, pk=pk))
    except Refused as refusal:
        return _queue(request, refusal)
    messages.success(request, Message("That was undone."))
    return _back(request)


@requires(Permission.ADMINISTER)
@require_POST
def exceptions(request: SignedIn) -> HttpResponse:
    not_in = _labels().keys() - set(ticked := request.POST.getlist("flagged_in"))
    actions.set_exceptions(
        request.user, request.GET.get("term", "")[:1000], not_in if ticked else [EVERYWHERE]
    )
    messages.success(request, Message("Saved. The queue is being brought up to date."))
    return _back(request)


class GlossaryForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=100,
        help_text=gettext_lazy("A name that is in use makes this a new edition."),
    )
    file = forms.FileField(
        label=gettext_lazy("File"),
        help_text=gettext_lazy("RDF, such as Words Matter, or a table with a column called “term”."),
    )
    languages = forms.CharField(
        label=gettext_lazy("Only these languages"),
        required=False,
        max_length=200,
        help_text=gettext_lazy("Codes, such as “en” or “en, nl”. Leave it empty for all."),
    )


@requires(Permission.ADMINISTER)
def glossaries(request: SignedIn) -> HttpResponse:
    form = GlossaryForm(request.POST, request.FILES) if request.method == "POST" else GlossaryForm()
    if form.is_valid():
        given = form.cleaned_data
        languages = given["languages"].replace(",", " ").split()
        try:
            glossary, _ = actions.add_uploaded(request.user, given["name"], given["file"], languages)
        except Refused as refusal:
            return _glossaries(request, form, refusal)
        count = len(glossary.terms)
        messages.success(request, plural("%(count)s term is loaded.", "%(count)s terms are loaded.", count))
        return redirect("contentious:queue")
    return _glossaries(request, form)


def _glossaries(request: SignedIn, form: GlossaryForm, refusal: Refused | None = None) -> HttpResponse:
    context = {"form": form, "refusal": refusal, "glossaries": Glossary.objects.all()}
    return render(
        request, "review/contentious/glossaries.html", context, status=400 if form.is_bound else 200
    )


@requires(Permission.ADMINISTER)
@require_POST
def remove(request: SignedIn, pk: int) -> HttpResponse:
    actions.remove_glossary(request.user, get_object_or_404(Glossary, pk=pk))
    messages.success(request, Message("The glossary is removed. The catalogue is untouched."))
    return redirect("contentious:glossaries")


@requires(Permission.ADMINISTER)
@require_POST
def check_again(request: SignedIn) -> HttpResponse:
    actions.check_again(request.user)
    return redirect("contentious:queue")
