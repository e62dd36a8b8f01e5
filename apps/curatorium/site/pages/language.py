"""Choosing a language, and the translations that scripts use."""

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe
from django.views.i18n import JavaScriptCatalog

from curatorium.core.accounts.access import PUBLIC, requires
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.forms import own_path
from curatorium.core.translation import Message
from curatorium.site.languages import in_language


class LanguageForm(forms.Form):
    language = forms.ChoiceField(choices=lambda: settings.LANGUAGES, required=False)  # empty: the browser's
    next = forms.CharField(required=False)


@requires(PUBLIC)
@require_POST
def choose(request: HttpRequest) -> HttpResponse:
    """It is kept with the person, and in a cookie for the sign-in page."""
    if not (form := LanguageForm(request.POST)).is_valid():
        raise Refused(Message("The site is not in that language."))
    code, back = form.cleaned_data["language"], form.cleaned_data["next"]
    if isinstance(request.user, User):
        User.objects.filter(pk=request.user.pk).update(language=code)
    response = redirect(own_path(back) or "home")
    seconds = 365 * 86_400 if code else 0
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME, code, seconds, secure=request.is_secure(), samesite="Lax"
    )
    return response


@requires(PUBLIC)
@require_safe
@cache_control(max_age=3600)
def script(request: HttpRequest, code: str) -> HttpResponse:
    if code not in dict(settings.LANGUAGES):
        raise Http404
    with in_language(code):
        return JavaScriptCatalog.as_view(packages=["curatorium.site"])(request)  # type: ignore[return-value]


urlpatterns = [
    path("language/", choose, name="choose_language"),
    path("language/<slug:code>.js", script, name="translations"),
]
