"""Signing in and out, and one's own password and API tokens."""

from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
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

from curatorium.core.accounts import actions, audit, throttle
from curatorium.core.accounts.access import PUBLIC, SignedIn, requires
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id, cleaned
from curatorium.core.translation import Message, plural

SIGN_ON_LASTS = timedelta(hours=12)  # and then the provider is asked for the person's groups again
_CAME_BY_LINK = "came_by_link"


def ways_in() -> dict[str, Any]:
    return {"has_passwords": settings.PASSWORDS, "provider": settings.SIGN_ON and settings.SIGN_ON.name}


def sign_in(request: HttpRequest, person: User, how: str) -> None:
    login(request, person, settings.AUTHENTICATION_BACKENDS[-1])
    if person.is_connected:
        request.session.set_expiry(SIGN_ON_LASTS)
    audit.record(audit.Event.SIGN_IN, person, how, throttle.client_address(request))


class SignIn(LoginView):
    template_name = "core/accounts/sign_in.html"

    def get_context_data(self, **more: Any) -> dict[str, Any]:
        return super().get_context_data(**more) | ways_in()

    def post(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        if not settings.PASSWORDS:
            raise Refused(Message("This site does not take passwords."))
        return super().post(request, *args, **options)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        sign_in(self.request, person := form.get_user(), Message("Signed in with a password."))
        return throttle.remembering_browser(redirect(self.get_success_url()), person.username)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        if form.non_field_errors() and not getattr(self.request, "axes_locked_out", False):
            # What was typed is kept only if it is someone's name, since it may be a password.
            person = User.objects.named(form.cleaned_data["username"])
            if person is None:
                said = Message("A name that nobody has.")
            else:
                said = Message("A wrong password.") if person.is_active else Message("They are shut out.")
            audit.record(audit.Event.FAILED_SIGN_IN, person, said, throttle.client_address(self.request))
        return super().form_invalid(form)


def too_many_tries(request: Any, *_: Any) -> HttpResponse:
    """What django-axes replies with."""
    seconds, typed = request.seconds_to_wait, request.POST["username"]
    audit.record_failure(
        request, User.objects.named(typed), Message("Put off after too many wrong passwords.")
    )
    form = AuthenticationForm(initial={"username": typed})
    context = {"form": form, "minutes": -(-seconds // 60), "next": SignIn(request=request).get_redirect_url()}
    response = render(request, SignIn.template_name, context | ways_in(), status=429)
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
            context = {"holder": link.user, "is_anothers": is_anothers} | ways_in()
            return render(request, "core/accounts/link.html", context, status=409 if is_sent else 200)
    if not (user := link and actions.spend_link(link)):
        if request.user.is_authenticated:
            return redirect("home")
        audit.record_failure(request, None, Message("A sign-in link that no longer works."))
        return render(request, "core/accounts/link_spent.html", status=403)
    sign_in(request, user, Message("Signed in with a link."))
    request.session[_CAME_BY_LINK] = True
    return throttle.remembering_browser(redirect("home"), user.username)


class TokenForm(forms.Form):
    name = forms.CharField(
        label=Message("What it is for"),
        help_text=Message("A new token replaces the one with the same name."),
        required=False,
        max_length=100,
        widget=forms.TextInput({"dir": "auto", "autocomplete": "off"}),
    )
    days = forms.TypedChoiceField(
        label=Message("Expires"),
        choices=[
            *((days, plural("In %(count)s day", "In %(count)s days", days)) for days in (7, 30, 90, 365)),
            ("", Message("Never")),
        ],
        coerce=int,
        empty_value=None,
        required=False,
        initial=90,
    )
    read_only = forms.BooleanField(label=Message("Read-only: it can change nothing"), required=False)


@requires(Permission.SIGN_IN)
@sensitive_post_parameters()
def account(request: SignedIn) -> HttpResponse:
    user, form = request.user, None
    if settings.PASSWORDS and not user.is_connected:
        # A link is also how someone who forgot their password gets back in.
        knows_password = user.has_usable_password() and not request.session.get(_CAME_BY_LINK)
        form = (PasswordChangeForm if knows_password else SetPasswordForm)(user, request.POST or None)
    elif request.method == "POST":
        raise Refused(Message("You cannot have a password on this site."))
    if form and form.is_valid():
        form.save(commit=False).save(update_fields=["password"])  # not what an admin changed meanwhile
        update_session_auth_hash(request, user)
        request.session.pop(_CAME_BY_LINK, None)
        audit.record(audit.Event.RIGHTS, user, Message("Set their password."))
        messages.success(request, Message("Your password is set."))
        return redirect("accounts:account")
    context = {"form": form, "token_form": TokenForm(), "tokens": user.tokens.order_by("pk")}
    return render(request, "core/accounts/account.html", context | ways_in())


@requires(Permission.VIEW)
@require_POST
@never_cache
def token(request: SignedIn) -> HttpResponse:
    user = request.user
    if "revoke" in request.POST:
        actions.revoke_tokens(user.tokens.filter(pk=as_id(request.POST["revoke"]) or 0), user)
        messages.success(request, Message("That token no longer works."))
        return redirect("accounts:account")
    secret = actions.replace_token(user, user, **cleaned(TokenForm(request.POST)))
    return render(request, "core/accounts/token.html", {"token": secret})
