"""The page of a field's values, the preview of a replacement, and its progress."""

import hashlib
import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from curatorium.catalog.fields import CULTURE, FIELDS, Field
from curatorium.catalog.models import Claim, Collection
from curatorium.catalog.queries import active_fields, collections_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.forms import as_id, cleaned
from curatorium.core.paging import page_of
from curatorium.core.translation import Message
from curatorium.review.forms import status_of
from curatorium.review.rewording import Rewording
from curatorium.review.values import actions, queries
from curatorium.review.values.forms import Confirmation, WordingForm
from curatorium.terms.text import storable

GROUPS_SHOWN, OBJECTS_SHOWN, MOST_MERGED = 50, 12, 200


class Scope(NamedTuple):
    """One field of one collection."""

    collection: Collection
    field: Field

    @property
    def query(self) -> str:
        return urlencode({"collection": self.collection.pk, "field": self.field.name})


def scope_of(request: SignedIn) -> Scope:
    collections, name = collections_of(request.user), request.GET.get("field") or CULTURE.name
    if asked := request.GET.get("collection"):
        collections = collections.filter(pk=as_id(asked) or 0)
    if name not in FIELDS or not (collection := collections.first()):
        raise Http404
    return Scope(collection, FIELDS[name])


def choices_for(request: SignedIn, scope: Scope) -> dict[str, Any]:
    fields = {one.name: one for one in (*active_fields(), scope.field)}
    return {"scope": scope, "collections": collections_of(request.user), "fields": fields.values()}


@requires(Permission.REVIEW)
def values(request: SignedIn) -> HttpResponse:
    if not collections_of(request.user).exists():
        return render(request, "review/values/list.html")
    scope = scope_of(request)
    groups = queries.grouped_values(scope.collection, scope.field.name, request.GET.get("q", ""))
    alike = [group for group in groups if group[1:]]
    context = {
        "page": Paginator(alike if request.GET.get("alike") else groups, GROUPS_SHOWN).get_page(
            request.GET.get("page")
        ),
        "value_count": sum(map(len, groups)),
        "alike_count": len(alike),
    }
    return render(request, "review/values/list.html", choices_for(request, scope) | context)


def _chosen(request: SignedIn, scope: Scope) -> list[str]:
    """Values are named by a claim that has had them, or else by their wording."""
    ids, typed = request.GET.getlist("value"), request.GET.getlist("old")
    if len(ids) + len(typed) > MOST_MERGED:
        raise Refused(Message("At most %(most)s values can be merged at once.", most=MOST_MERGED))
    claims = Claim.objects.filter(object__collection=scope.collection, field=scope.field.name)
    named = claims.filter(pk__in=[as_id(one) or 0 for one in ids]).values_list("wording", flat=True)
    return list(dict.fromkeys([*named, *map(storable, typed)]))


@requires(Permission.REVIEW)
def replace(request: SignedIn) -> HttpResponse:
    """Asks for the new wording, and once it has one shows the preview."""
    scope = scope_of(request)
    olds = _chosen(request, scope)
    chosen = queries.values_among(
        queries.claims_in(scope.collection, scope.field.name).filter(wording__in=olds)
    )
    if "new" in request.GET:
        form = WordingForm(request.GET)
    else:
        form = WordingForm(initial={"new": chosen[0].wording if chosen else ""})
    if form.is_valid() and "edit" not in request.GET:
        given = form.cleaned_data
        authority = given["identifier"] or ("" if given["unlink"] else None)
        try:
            rewordings = queries.plan(scope.collection, scope.field.name, olds, given["new"], authority)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            return preview(request, scope, rewordings, may_edit=True)
    context = {"scope": scope, "chosen": chosen, "form": form, "linked": sum(one.linked for one in chosen)}
    return render(request, "review/values/wording.html", context, status=400 if form.errors else 200)


def preview(request: SignedIn, scope: Scope, rewordings: Sequence[Rewording], **more: Any) -> HttpResponse:
    """Shows what the rewordings would do, and when the page is sent back, does no more than it showed."""
    as_of, refusal = queries.newest_decision(), None
    effects = queries.effects_of(scope.collection, scope.field.name, sorted(rewordings))
    ids = queries.objects_in(effects)
    digest = hashlib.sha256(ascii([one.rewording for one in effects]).encode()).hexdigest()
    if request.method == "POST":
        given, left = cleaned(Confirmation(request.POST)), request.POST.getlist("leave")
        try:
            if given["previewed"] != digest or len(ids) > given["count"]:
                raise Stale(Message("The catalogue has changed since the preview, so nothing was replaced."))
            if not (wanted := [one.rewording for at, one in enumerate(effects) if str(at) not in left]):
                raise Refused(Message("Every value was left as it is, so nothing was replaced."))
            replacement = actions.start_replacement(
                request.user,
                scope.collection,
                scope.field.name,
                wanted,
                request_key=given["request_key"],
                as_of=given["as_of"],
            )
        except Refused as error:
            refusal = error
        else:
            actions.finish_if_small(replacement)
            return redirect("values:replacement", replacement.pk)
    context = {
        "scope": scope,
        "effects": sorted(enumerate(effects), key=lambda pair: -len(pair[1].objects)),
        "count": len(ids),
        "reviewed": len({pk for one in effects for pk in one.reviewed}),
        "machine_made": len({pk for one in effects for pk in one.machine_made}),
        # From all through the list, since an import's first rows are much alike.
        "examples": queries.examples(ids[:: max(1, len(ids) // OBJECTS_SHOWN)][:OBJECTS_SHOWN]),
        "digest": digest,
        "as_of": as_of,
        "request_key": uuid.uuid4().hex,
        "refusal": refusal,
    }
    return render(request, "review/values/preview.html", context | more, status=status_of(refusal))


@requires(Permission.REVIEW)
def replacements(request: SignedIn) -> HttpResponse:
    scope = scope_of(request)
    made = queries.replacements_of(request.user).filter(collection=scope.collection, field=scope.field.name)
    page = page_of(made, as_id(request.GET.get("after")), GROUPS_SHOWN, newest_first=True)
    return render(request, "review/values/replacements.html", choices_for(request, scope) | {"page": page})


@requires(Permission.REVIEW)
def one_replacement(request: SignedIn, pk: int) -> HttpResponse:
    replacement = get_object_or_404(queries.replacements_of(request.user), pk=pk)
    controls = actions.ReplacementControls(replacement, request.user)
    if request.method == "POST":
        if (action := request.POST.get("action", "")) == "undo":
            actions.finish_if_small(actions.undo_replacement(request.user, replacement))
        else:
            controls.apply(action)
        if "reconciling" in request.POST:
            messages.success(request, Message("Undone: %(what)s", what=replacement.summary))
            return redirect(f"{reverse('values:reconcile')}?{request.GET.urlencode()}")
        return redirect("values:replacement", pk)
    context = {
        "scope": Scope(replacement.collection, FIELDS[replacement.field]),
        "replacement": replacement,
        "reversal": getattr(replacement, "undone_by", None),
        "rewordings": [Rewording(*one) for one in replacement.rewordings],
        "controls": controls,
        "may_undo": replacement.user_id == request.user.pk or Permission.ADMINISTER in request.user.may,
    }
    return render(request, "review/values/replacement.html", context)
