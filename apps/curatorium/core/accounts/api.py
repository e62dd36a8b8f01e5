"""Who is calling the API, and whether their role allows it."""

from typing import Any

from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from curatorium.core.accounts.actions import digest
from curatorium.core.accounts.models import Token, User


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or revoked.")
        return token.user, token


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
