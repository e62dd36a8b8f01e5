"""Who is calling the API, and whether their role allows it."""

from typing import Any

from django.db.models import QuerySet
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from curatorium.core.accounts.actions import digest
from curatorium.core.accounts.models import Token, User
from curatorium.core.prepared import Prepared, Slot


@Prepared
def _live_token(hashed: Slot) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=hashed, user__is_active=True)


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = _live_token.first(digest(key))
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
