"""All that a community reviewer sees. They share no page with staff, so a new panel there leaks nothing."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.text import Truncator

from curatorium.catalog import actions
from curatorium.catalog.fields import TITLE
from curatorium.catalog.holds import holds_on, withhold_all, withholdings_of
from curatorium.catalog.models import Object
from curatorium.catalog.queries import (
    ClaimsByField,
    comments_of,
    community_of,
    current_claims,
    objects_of,
    shown_fields,
)
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, locale
from curatorium.review.browsing.selection import Selected
from curatorium.review.communities.actions import suggest, take_back
from curatorium.review.communities.queries import outcomes, suggestions_of, unanswered
from curatorium.review.forms import Id, Text, status_of
from curatorium.review.models import Suggestion

PAGE = 24
NEWS_FOR = timedelta(days=180)


class ObjectForm(forms.Form):
    """The page's several forms, of which `do` names the one that was sent."""

    do = Text()
    about = Text()  # a field's name, and after a colon the claim that is corrected
    wording = Text()
    language = Text()
    reason = Text()
    comment = Text()
    withholding_reason = Text()
    suggestion = Id()


def searched(query: QueryDict) -> Selected:
    """Only by words: the other filters tell of the museum's own work, such as verdicts."""
    words = QueryDict(mutable=True)
    words["q"] = query.get("q", "")
    return Selected(words)


@requires(Permission.SUGGEST)
def start(request: SignedIn) -> HttpResponse:
    user, selected = request.user, searched(request.GET)
    objects = selected.of(objects_of(user)).defer("raw", "search_text")
    suggestions = suggestions_of(user)
    context = {
        "community": community_of(user),
        "needs_password": not user.has_usable_password(),
        "selected": selected,
        "total": objects.count(),
        "page": page_of(objects, as_id(request.GET.get("after")), PAGE),
        "suggested": (suggested := suggestions.count()),
        "waiting": (waiting := unanswered(suggestions).count()),
        "answered": suggested - waiting,
        "reply": comments_of(user).exclude(user__membership__community=community_of(user)).last(),
        "overruled": withholdings_of(user)
        .filter(holds__lifted_reason__gt="", holds__lifted__gt=timezone.now() - NEWS_FOR)
        .last(),
    }
    return render(request, "review/communities/start.html", context)


@requires(Permission.SUGGEST)
def suggestions(request: SignedIn) -> HttpResponse:
    made = suggestions_of(request.user).select_related("object")
    page = page_of(made, as_id(request.GET.get("after")), PAGE, newest_first=True)
    context = {
        "page": page,
        "outcomes": outcomes(page.rows),
        "comments": comments_of(request.user).select_related("object").reverse()[:PAGE],
    }
    return render(request, "review/communities/suggestions.html", context)


@requires(Permission.SUGGEST)
def one_object(request: SignedIn, pk: int) -> HttpResponse:
    user, given, refusal = request.user, cleaned(ObjectForm(request.POST)), None
    obj = get_object_or_404(objects_of(user), pk=pk)
    if request.method == "POST":
        try:
            messages.success(request, _act(request, obj, given))
            return redirect("communities:object", pk)
        except Refused as error:
            refusal = error
    claims, made = current_claims([pk])[pk], suggestions_of(user)
    holds = list(holds_on(obj, user))
    last = made.filter(user=user).order_by("pk").last()
    context = {
        "object": obj,
        "community": community_of(user),
        "record": [(field, claims[field.name]) for field in shown_fields()],
        "subjects": _subjects(claims),
        "outcomes": outcomes(made.filter(object=obj).order_by("-pk")),
        "comments": comments_of(user).filter(object=obj),
        "holds": holds,
        "is_held": any(not hold.lifted for hold in holds),
        "languages": sorted(set(locale().languages.values())),
        "typed": given | {"language": given["language"] or (last.language_name if last else "")},
        "refusal": refusal,
    }
    return render(request, "review/communities/object.html", context, status=status_of(refusal))


def _subjects(claims: ClaimsByField) -> list[tuple[Message, list[tuple[str, Message]]]]:
    """What a suggestion can be about, in groups."""
    fields = shown_fields()
    held = [
        (
            f"{field.name}:{claim.pk}",
            Message(
                "Correct “%(value)s” (%(field)s)", value=Truncator(claim.wording).chars(60), field=field.label
            ),
        )
        for field in fields
        for claim in claims[field.name]
    ]
    others = [(one.name, Message("Add: %(field)s", field=one.label)) for one in fields if one is not TITLE]
    groups = [
        (Message("A name"), [(TITLE.name, Message("Our name for this object"))]),
        (Message("Something that is wrong"), held),
        (Message("Something that is missing"), others),
    ]
    return [group for group in groups if group[1]]


def _act(request: SignedIn, obj: Object, given: dict[str, Any]) -> str:
    user = request.user
    match given["do"]:
        case "suggest":
            field, _, claim = given["about"].partition(":")
            corrected = obj.claims.filter(field=field, pk=as_id(claim) or 0).first()
            if claim and not corrected:
                raise Refused(Message("Choose what your suggestion is about."))
            replaces = corrected.wording if corrected else ""
            suggest(user, obj, field, given["wording"], given["language"], given["reason"], replaces)
            return Message("Thank you. Your suggestion is with the curators, and their answer will be here.")
        case "take_back":
            made = Suggestion.objects.filter(object=obj, user=user)
            take_back(user, get_object_or_404(made, pk=given["suggestion"]))
            return Message("Your suggestion is taken back.")
        case "comment":
            actions.comment(user, obj, given["comment"])
            return Message("Your comment is saved.")
        case "withhold":
            withhold_all(user, Object.objects.filter(pk=obj.pk), given["withholding_reason"])
            return Message("It is withheld.")
        case "release":
            return actions.release(user, obj) or Message("It is no longer withheld.")
    raise Refused(Message("Nothing was asked for."))
