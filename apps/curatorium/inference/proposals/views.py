"""The panel in which people ask about an object, and the pages on which an admin sets up models."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from curatorium.catalog.queries import collections_of, objects_of, open_to
from curatorium.catalog.search.queries import matching
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.translation import Message, joined
from curatorium.inference.proposals import confirmations, profile_actions
from curatorium.inference.proposals.models import Confirmation, Profile, Question, Tryout
from curatorium.inference.proposals.profile_form import (
    AddressForm,
    ConfirmationForm,
    DefaultForm,
    ProfileForm,
)
from curatorium.inference.proposals.profiles import default_for
from curatorium.inference.proposals.queries import proposable
from curatorium.inference.proposals.questions import ask_about
from curatorium.inference.proposals.servers import SERVERS
from curatorium.inference.proposals.templatetags.asking import stage
from curatorium.terms.text import storable


@requires(Permission.ANNOTATE)
@require_POST
def ask(request: SignedIn, pk: int) -> HttpResponse:
    obj, typed = get_object_or_404(objects_of(request.user), pk=pk), request.POST.get("question", "")
    if not request.headers.get("HX-Request"):
        ask_about(obj, typed, request.user)
        return redirect("object", pk)
    context = {"object": obj, "asking": True}
    try:
        ask_about(obj, typed, request.user)
    except Refused as refusal:
        context |= {"refusal": str(refusal), "typed": typed}
    return render(request, "inference/proposals/ask_panel.html", context)


@requires(Permission.VIEW)
def one_question(request: SignedIn, pk: int) -> HttpResponse:
    questions = open_to(request.user, Question.objects.filter(object__withheld=False), "object__collection")
    question = get_object_or_404(questions.select_related("job__started_by"), pk=pk)
    if request.GET.get("was") == stage(question.job):
        return HttpResponse(status=204)  # so that a screen reader is not told the same thing every second
    return render(request, "inference/proposals/question.html", {"question": question})


@requires(Permission.ADMINISTER)
def profiles(request: SignedIn) -> HttpResponse:
    everything = list(Profile.objects.order_by("name"))
    uses = [(use, default_for(use), [one for one in everything if one.use == use]) for use in Profile.Use]
    return render(request, "inference/proposals/profiles.html", {"uses": uses, "servers": SERVERS})


@requires(Permission.ADMINISTER)
@sensitive_post_parameters()
def edit(request: SignedIn, pk: int | None = None) -> HttpResponse:
    profile = None if pk is None else get_object_or_404(Profile, pk=pk)
    form = ProfileForm(request.POST if request.method == "POST" else None, profile)
    if form.is_valid():
        had_key = bool(form.profile.encrypted_key)
        saved = profile_actions.save_profile(form, request.user)
        messages.success(request, Message("“%(profile)s” is saved.", profile=saved))
        if had_key and not saved.encrypted_key:
            messages.warning(request, Message("Its key was forgotten. Enter one if this model needs it."))
        return redirect("proposals:profile", saved.pk)
    context: dict[str, Any] = {"form": form}
    if profile:
        context |= _with_tryout(profile) | _with_confirmations(profile)
        context["left_behind"] = joined(map(str, profile_actions.left_behind(profile)), ", ")
    else:
        form.initial["use"] = request.GET.get("use")
        if server := SERVERS.get(request.GET.get("server", "")):
            form.initial = {**form.initial, **asdict(server), "served": True}
            context["server"] = server
    return render(request, "inference/proposals/profile.html", context, status=400 if form.is_bound else 200)


def _with_tryout(profile: Profile) -> dict[str, Any]:
    tryout = Tryout.objects.filter(profile=profile).select_related("job", "object").order_by("pk").last()
    return {"profile": profile, "tryout": tryout}


def _with_confirmations(profile: Profile) -> dict[str, Any]:
    if not (host := confirmations.outside_host(profile.engine)):
        return {}
    given = {one.collection_id: one for one in Confirmation.objects.filter(host=host).select_related("by")}
    return {"host": host, "collections": [(one, given.get(one.pk)) for one in collections_of(None)]}


@requires(Permission.ADMINISTER)
@require_POST
def confirm(request: SignedIn, pk: int) -> HttpResponse:
    given = cleaned(ConfirmationForm(request.POST))
    if given["confirm"]:
        confirmations.confirm(given["host"], given["confirm"], request.user)
    if given["withdraw"]:
        confirmations.withdraw(given["host"], given["withdraw"], request.user)
    return redirect("proposals:profile", pk)


@requires(Permission.ADMINISTER)
@require_POST
def follow(request: SignedIn, pk: int) -> HttpResponse:
    profile, address = get_object_or_404(Profile, pk=pk), cleaned(AddressForm(request.POST))["address"]
    profile_actions.confirm_address(profile, address, request.user)
    messages.success(
        request, Message("Unfinished runs will go on at this address. Resume any that have stopped.")
    )
    return redirect("proposals:profile", pk)


@requires(Permission.ADMINISTER)
def try_out(request: SignedIn, pk: int) -> HttpResponse:
    profile = get_object_or_404(Profile, pk=pk)
    if request.method != "POST":
        return render(request, "inference/proposals/tryout.html", _with_tryout(profile))
    wanted = storable(request.POST.get("object", "")).strip()
    objects = proposable(objects_of(request.user))
    obj = objects.filter(external_id=wanted).first() or matching(objects, wanted).first()
    try:
        profile_actions.try_profile(profile, obj, request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("proposals:profile", pk)


@requires(Permission.ADMINISTER)
@require_POST
def default(request: SignedIn) -> HttpResponse:
    given = cleaned(DefaultForm(request.POST))
    profile = get_object_or_404(Profile, pk=as_id(given["profile"])) if given["profile"] else None
    profile_actions.set_default(given["use"], profile, request.user)
    return redirect("proposals:profiles")


@requires(Permission.ADMINISTER)
@require_POST
def delete(request: SignedIn, pk: int) -> HttpResponse:
    profile = get_object_or_404(Profile, pk=pk)
    profile_actions.delete_profile(profile, request.user)
    messages.success(request, Message("“%(profile)s” is deleted. Its runs are kept.", profile=profile))
    return redirect("proposals:profiles")
