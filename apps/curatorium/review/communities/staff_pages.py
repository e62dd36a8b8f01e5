"""What curators read of each community, and where admins set one up."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import add_never_cache_headers

from curatorium.catalog import communities
from curatorium.catalog.models import Community, CommunityObject
from curatorium.catalog.queries import comments_of, objects_of, open_to
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.actions import add_user, issue_sign_in_path
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission, Role
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.paging import page_of
from curatorium.core.translation import Message, plural
from curatorium.review.browsing.preview import Preview
from curatorium.review.communities.own_pages import PAGE, searched
from curatorium.review.communities.queries import outcomes, suggestions_of
from curatorium.review.forms import Id, Text, status_of
from curatorium.review.queues import suggestions_waiting


class CommunityForm(forms.Form):
    do = Text()
    name = Text()
    person = Id()
    community = Id()


@requires(Permission.REVIEW)
def listed(request: SignedIn) -> HttpResponse:
    user = request.user
    if request.method == "POST":
        added = communities.name_community(user, cleaned(CommunityForm(request.POST))["name"])
        return redirect("communities:one", added.pk)
    entries = open_to(user, CommunityObject.objects.all(), "object__collection")
    sizes = dict(entries.values_list("community").annotate(Count("pk")))
    shown = Community.objects.all() if user.sees_all_collections else Community.objects.filter(pk__in=sizes)
    made = suggestions_of(user).select_related("object")
    page = page_of(made, as_id(request.GET.get("after")), PAGE, newest_first=True)
    context = {
        "communities": [(one, sizes.get(one.pk, 0)) for one in shown],
        "waiting": suggestions_waiting(user),
        "page": page,
        "outcomes": outcomes(page.rows),
        "comments": comments_of(user).exclude(community=None).select_related("object").reverse()[:PAGE],
    }
    return render(request, "review/communities/list.html", context)


@requires(Permission.ADMINISTER)
def one(request: SignedIn, pk: int) -> HttpResponse:
    community = get_object_or_404(Community, pk=pk)
    if request.method == "POST":
        return _change(request, community)
    selected = searched(request.GET)
    objects = selected.of(communities.objects_in(community)).defer("raw", "search_text")
    context = {
        "community": community,
        "reviewers": communities.reviewers_of(community),
        "unplaced": User.objects.filter(role=Role.COMMUNITY, membership=None, is_active=True),
        "selected": selected,
        "total": objects.count(),
        "page": page_of(objects, as_id(request.GET.get("after")), PAGE),
    }
    return render(request, "review/communities/one.html", context)


@transaction.atomic
def _change(request: SignedIn, community: Community) -> HttpResponse:
    by, given = request.user, cleaned(CommunityForm(request.POST))
    match given["do"]:
        case "invite":
            communities.set_community(by, person := add_user(given["name"], Role.COMMUNITY), community)
            link = request.build_absolute_uri(issue_sign_in_path(person))
            page = render(request, "site/invitation.html", {"person": person, "link": link})
            add_never_cache_headers(page)
            return page
        case "join":
            communities.set_community(by, get_object_or_404(User, pk=given["person"]), community)
        case "leave":
            for person in communities.reviewers_of(community).filter(pk=given["person"]):
                communities.set_community(by, person, None)
        case "rename":
            communities.name_community(by, given["name"], community)
        case "remove":
            communities.remove_community(by, community)
            return redirect("communities:list")
    return redirect("communities:one", community.pk)


@requires(Permission.ADMINISTER)
def choose_objects(request: SignedIn) -> HttpResponse:
    """Opens a selection to a community. With `close`, it takes one out of that community's objects."""
    user, closing, refusal = request.user, None, None
    if "close" in request.GET:
        closing = get_object_or_404(Community, pk=as_id(request.GET["close"]) or 0)
    preview = Preview.asked(communities.objects_in(closing) if closing else objects_of(user), request.GET)
    given = cleaned(CommunityForm(request.POST))
    if request.method == "POST":
        try:
            community = closing or Community.objects.filter(pk=given["community"]).first()
            if community is None:
                raise Refused(Message("Choose a community."))
            change = communities.close_objects if closing else communities.open_objects
            count = change(user, community, preview.confirmed(request.POST), preview.description)
            said = (
                plural("%(count)s object was taken out.", "%(count)s objects were taken out.", count)
                if closing
                else plural("%(count)s object was added.", "%(count)s objects were added.", count)
            )
            messages.success(request, said)
            return redirect("communities:one", community.pk)
        except Refused as error:
            refusal = error
    context = {
        "preview": preview,
        "closing": closing,
        "communities": Community.objects.all(),
        "chosen": given["community"],
        "withheld": preview.objects.filter(withheld=True).count(),
        "refusal": refusal,
    }
    return render(request, "review/communities/choose.html", context, status=status_of(refusal))
