"""Signing in and out, and one's own password and API token."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from curatorium.accounts import actions
from curatorium.accounts.access import PUBLIC, SignedIn, requires
from curatorium.accounts.roles import May

_CAME_BY_LINK = "came_by_link"


@requires(PUBLIC)
@require_GET
def enter(request: HttpRequest, secret: str) -> HttpResponse:
    user = actions.redeem_sign_in_link(secret)
    if user is None:
        if request.user.is_authenticated:
            return redirect("home")
        return render(request, "accounts/link_spent.html", status=403)
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session[_CAME_BY_LINK] = True
    return redirect("home")


@requires(May.VIEW)
def account(request: SignedIn) -> HttpResponse:
    # A link is also how someone who forgot their password gets back in.
    knows_password = request.user.has_usable_password() and not request.session.get(_CAME_BY_LINK)
    form = (PasswordChangeForm if knows_password else SetPasswordForm)(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(_CAME_BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("accounts:account")
    return render(request, "accounts/account.html", {"form": form})


@requires(May.VIEW)
@require_POST
def replace_token(request: SignedIn) -> HttpResponse:
    actions.revoke_tokens(request.user)
    return render(request, "accounts/token.html", {"token": actions.issue_token(request.user)})
