"""Who is calling the API, and whether their role and their token allow it."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import DatabaseError
from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from curatorium.core.accounts.actions import digest
from curatorium.core.accounts.models import Token, User

# Only a sign-in shows that someone has left the provider, and those who have left do not try one.
GROUPS_TRUSTED_FOR = timedelta(days=90)
USE_NOTED_EVERY = timedelta(minutes=5)  # so that reading seldom waits to write


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        found = super().authenticate(request)
        # Here, where no view's own permissions can leave it out.
        if found and found[1].read_only and request.method not in SAFE_METHODS:
            raise PermissionDenied("This token is read-only.")
        return found

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or revoked.")
        if token.has_expired:
            raise AuthenticationFailed("This token has expired.")
        user, now = token.user, timezone.now()
        if user.is_connected and now - (user.last_login or user.created) > GROUPS_TRUSTED_FOR:
            raise AuthenticationFailed("This token works again once its owner has signed in to the site.")
        if token.last_used is None or now - token.last_used > USE_NOTED_EVERY:
            with suppress(DatabaseError):  # a full disk still lets people read
                Token.objects.filter(pk=token.pk).update(last_used=now)
        return user, token


class HasRole(BasePermission):
    """Checks the view's `permission` attribute."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.user, User):
            return False
        request.user.require(view.permission)
        return True


def caller(request: Request) -> User:
    assert isinstance(request.user, User)
    return request.user
