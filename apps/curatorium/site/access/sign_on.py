"""The way to the provider and back.

It starts with a link. A form could not, since the content security policy's `form-action` also binds the
redirects that follow one, and the provider may pass people on to hosts that we do not know.
"""

import time
from dataclasses import asdict

from django.contrib import messages
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from curatorium.core.accounts import audit, views
from curatorium.core.accounts.access import PUBLIC, requires
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused, ServiceUnavailable
from curatorium.core.forms import own_path
from curatorium.core.translation import Message
from curatorium.site.access import actions, provider
from curatorium.site.access.provider import Identity

_WAITING, _SECONDS_TO_CONFIRM = "sign_on_to_confirm", 600


def _refused(request: HttpRequest, refusal: Refused, who: Identity | None = None) -> HttpResponse:
    if who:
        said = Message(
            "%(name)s (%(subject)s) was refused: “%(reason)s”",
            name=who.name,
            subject=who.subject,
            reason=str(refusal),
        )
    else:
        said = Message("Single sign-on failed: “%(reason)s”", reason=str(refusal))
    audit.record_failure(request, actions.account_of(who.subject) if who else None, said)
    status = 503 if isinstance(refusal, ServiceUnavailable) else 403 if who else 400
    context = {"form": AuthenticationForm(), "refusal": str(refusal), "next": _next(request)}
    return render(request, views.SignIn.template_name, context | views.ways_in(), status=status)


def _next(request: HttpRequest) -> str:
    return own_path(request.GET.get("next", ""))


def _enter(request: HttpRequest, person: User, then: str) -> HttpResponse:
    views.sign_in(
        request, person, Message("Signed in with %(provider)s.", provider=provider.configured().name)
    )
    return redirect(then or "home")


@requires(PUBLIC)
@require_GET
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    provider.configured()
    try:
        return redirect(provider.address_to_sign_in(request, _next(request)))
    except Refused as refusal:
        return _refused(request, refusal)


@requires(PUBLIC)
@require_GET
@never_cache
def finish(request: HttpRequest) -> HttpResponse:
    sign_on, who = provider.configured(), None
    if request.user.is_authenticated and not provider.kept_for(request):  # Back, or a reload
        return redirect("home")
    try:
        who, then = provider.answer_in(request)
        is_connecting = isinstance(request.user, User) and not request.user.is_connected
        account = actions.account_of(who.subject)
        if account and is_connecting:
            raise Refused(
                Message("That sign-on belongs to the account %(name)s. Sign out to use it.", name=account)
            )
        if not account and sign_on.grant_for(who.groups) and (is_connecting or _namesake(who)):
            until = time.time() + _SECONDS_TO_CONFIRM
            request.session[_WAITING] = [asdict(who), then, request.user.pk, until]
            return redirect("access:confirm")
        return _enter(request, actions.admit(who), then)
    except Refused as refusal:
        return _refused(request, refusal, who)


def _namesake(who: Identity) -> User | None:
    """An account that may be theirs. Only signing in to it shows that it is."""
    alike = User.objects.named_like(who.name)
    return next((one for one in alike if not (one.is_imported or one.is_connected)), None)


@requires(PUBLIC)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def confirm(request: HttpRequest) -> HttpResponse:
    """Asks someone signed in whether to connect their account, and a namesake whether to start another."""
    identity, then, asker, until = request.session.get(_WAITING, [None, "", None, 0])
    if asker != request.user.pk or until < time.time():
        return redirect("home")
    who, sign_on = Identity(**identity), provider.configured()
    if not (given := sign_on.grant_for(who.groups)):
        return _refused(request, Refused(actions.NO_GROUP), who)
    if request.method != "POST":
        context = {"who": who, "provider": sign_on.name, "access": actions.access_for(given).in_words()}
        return render(request, "site/access/confirm.html", context)
    del request.session[_WAITING]
    if isinstance(request.user, User):
        response = _enter(request, actions.connect_oneself(request.user, who), then)
        messages.success(
            request, Message("From now on you sign in with %(provider)s.", provider=sign_on.name)
        )
        return response
    return _enter(request, actions.admit(who), then)
