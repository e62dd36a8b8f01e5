"""Every page declares who may open it. One that declares nothing is closed to everybody."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import resolve_url
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.translation import Message

View = TypeVar("View", bound=Callable[..., Any])
PUBLIC = "public"


class SignedIn(HttpRequest):
    """The request that a view under `requires` receives."""

    user: User


def requires(permission: Permission | str) -> Callable[[View], View]:
    def declare(view: View) -> View:
        vars(view)["permission"] = permission
        return view

    return declare


def declared_permission(view: Callable[..., Any]) -> Permission | str | None:
    return getattr(getattr(view, "cls", view), "permission", None)


class AccessMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        permission = declared_permission(view)
        if permission is None:
            raise PermissionDenied(Message("This page does not say who may open it."))
        # An API view has its own authentication, after which HasRole makes the same check.
        if permission == PUBLIC or hasattr(view, "cls"):
            return None
        if not isinstance(request.user, User):
            if request.headers.get("HX-Request"):
                return HttpResponseClientRedirect(resolve_url(settings.LOGIN_URL))
            return redirect_to_login(request.get_full_path())
        request.user.require(Permission(permission))
        return None
