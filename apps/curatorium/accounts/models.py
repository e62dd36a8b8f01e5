from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.exceptions import PermissionDenied
from django.db import models

from curatorium.accounts.roles import GRANTS, May, Role


class User(AbstractBaseUser):
    username = models.CharField("name", max_length=150, unique=True)
    role = models.CharField(max_length=20, choices=Role.choices)
    languages = models.JSONField(default=list, blank=True)  # an annotator's; empty means all
    sees_all_collections = models.BooleanField(default=True)  # otherwise those they are a member of
    is_active = models.BooleanField(default=True)
    created = models.DateTimeField(auto_now_add=True)

    objects = BaseUserManager()
    USERNAME_FIELD = "username"

    @property
    def may(self) -> frozenset[May]:
        return GRANTS[self.role] if self.is_active else frozenset()

    def require(self, permission: May) -> None:
        if permission not in self.may:
            raise PermissionDenied(f"The {self.role} role may not {permission}.")


class Token(models.Model):
    """An API token. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)


class SignInFailure(models.Model):
    """A recent try at a password that did not succeed, or has not yet. See throttle.py."""

    key = models.CharField(max_length=64, db_index=True)
    made = models.DateTimeField(db_index=True)


class SignInLink(models.Model):
    """Signs its holder in once. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="sign_in_links")
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()
