"""Signing in and out, and one's own password and API token."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from curatorium.core.accounts import actions, throttle
from curatorium.core.accounts.access import PUBLIC, SignedIn, requires
from curatorium.core.accounts.roles import Permission

_CAME_BY_LINK = "came_by_link"


class SignIn(LoginView):
    template_name = "core/accounts/sign_in.html"

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return throttle.remembering_browser(super().form_valid(form), form.get_user().get_username())


def too_many_tries(request: Any, *_: Any) -> HttpResponse:
    """What django-axes replies with."""
    seconds, form = (
        request.seconds_to_wait,
        AuthenticationForm(initial={"username": request.POST["username"]}),
    )
    context = {"form": form, "minutes": -(-seconds // 60), "next": SignIn(request=request).get_redirect_url()}
    response = render(request, SignIn.template_name, context, status=429)
    response["Retry-After"] = str(seconds)
    add_never_cache_headers(response)
    return response


@requires(PUBLIC)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def enter(request: HttpRequest, secret: str) -> HttpResponse:
    """Only the page's button spends the link, since mail programs open links to preview them."""
    link, is_sent = actions.live_link(secret), request.method == "POST"
    if link:
        is_anothers = request.user.is_authenticated and request.user != link.user
        if is_anothers or not is_sent:
            context = {"holder": link.user, "is_anothers": is_anothers}
            return render(request, "core/accounts/link.html", context, status=409 if is_sent else 200)
    if not (user := link and actions.spend_link(link)):
        if request.user.is_authenticated:
            return redirect("home")
        return render(request, "core/accounts/link_spent.html", status=403)
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session[_CAME_BY_LINK] = True
    return throttle.remembering_browser(redirect("home"), user.username)


@requires(Permission.SIGN_IN)
@sensitive_post_parameters()
def account(request: SignedIn) -> HttpResponse:
    # A link is also how someone who forgot their password gets back in.
    knows_password = request.user.has_usable_password() and not request.session.get(_CAME_BY_LINK)
    form = (PasswordChangeForm if knows_password else SetPasswordForm)(request.user, request.POST or None)
    if form.is_valid():
        form.save(commit=False).save(update_fields=["password"])  # not what an admin changed meanwhile
        update_session_auth_hash(request, request.user)
        request.session.pop(_CAME_BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("accounts:account")
    return render(request, "core/accounts/account.html", {"form": form, "token": request.user.tokens.last()})


@requires(Permission.VIEW)
@require_POST
@never_cache
def token(request: SignedIn) -> HttpResponse:
    actions.revoke_tokens(request.user)
    if "revoke" in request.POST:
        messages.success(request, "Your token no longer works.")
        return redirect("accounts:account")
    return render(request, "core/accounts/token.html", {"token": actions.issue_token(request.user)})
