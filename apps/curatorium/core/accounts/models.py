import unicodedata

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.exceptions import PermissionDenied
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy, pgettext_lazy

from curatorium.core.accounts.roles import GRANTS, Permission, Role, refusal
from curatorium.core.message_field import MessageField


def folded_name(name: str) -> str:
    """The same for names that differ only in letter case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).split())


class UserManager(BaseUserManager["User"]):
    def named_like(self, name: str) -> list["User"]:
        # Compared here, since SQLite folds only ASCII and PostgreSQL folds by its locale.
        wanted, names = folded_name(name), self.values_list("pk", "username")
        return list(
            self.filter(pk__in=[pk for pk, one in names if folded_name(one) == wanted]).order_by("pk")
        )

    def named(self, name: str) -> "User | None":
        """In any letter case. Where stored names differ in that alone, each must be spelt exactly."""
        alike, exact = self.named_like(name), self.model.normalize_username(name.strip())
        return alike[0] if len(alike) == 1 else next((one for one in alike if one.username == exact), None)

    def get_by_natural_key(self, username: str | None) -> "User":
        if person := self.named(username or ""):
            return person
        raise self.model.DoesNotExist


class User(AbstractBaseUser):
    username = models.CharField(pgettext_lazy("of a person", "name"), max_length=150, unique=True)
    role = models.CharField(max_length=20, choices=Role.choices)
    languages = models.JSONField(default=list, blank=True)  # an annotator's; empty means all
    sees_all_collections = models.BooleanField(default=True)  # otherwise those they are a member of
    is_active = models.BooleanField(default=True)
    # Only a name for work that was done in another tool. It is never active.
    is_imported = models.BooleanField(default=False, db_default=False)
    revocations = models.PositiveIntegerField(default=0, db_default=0)  # each ends the sessions before it
    language = models.CharField(max_length=20, blank=True, default="", db_default="")  # of the pages
    # Who they are at an OpenID Connect provider. No name or address stands in for these two.
    issuer = models.CharField(max_length=255, blank=True, default="", db_default="")
    subject = models.CharField(max_length=255, blank=True, default="", db_default="")
    # Inactive only for want of a mapped group, so the provider can let them in again.
    lacks_group = models.BooleanField(default=False, db_default=False)
    created = models.DateTimeField(auto_now_add=True)

    objects = UserManager()
    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["issuer", "subject"],
                condition=~models.Q(subject=""),
                name="one_account_for_a_subject",
            )
        ]

    @property
    def may(self) -> frozenset[Permission]:
        return GRANTS[self.role] if self.is_active else frozenset()

    @property
    def is_connected(self) -> bool:
        """To the provider that the site has now, whose groups then say what they may do."""
        return bool(self.subject and settings.SIGN_ON and self.issuer == settings.SIGN_ON.issuer)

    def get_session_auth_hash(self) -> str:
        """Django ends a session once this has changed."""
        of_password = super().get_session_auth_hash()
        return f"{of_password}-{self.revocations}" if self.revocations else of_password

    def require(self, permission: Permission) -> None:
        if permission not in self.may:
            raise PermissionDenied(refusal(self.role, permission))


class Token(models.Model):
    """An API token. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100, blank=True, default="", db_default="")
    read_only = models.BooleanField(default=False, db_default=False)
    expires = models.DateTimeField(null=True)
    last_used = models.DateTimeField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires <= timezone.now()


class SignInLink(models.Model):
    """Signs its holder in once. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="sign_in_links")
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()


class AuditEntry(models.Model):
    """Append-only. It names people and things in words, so that it outlives them."""

    class Event(models.TextChoices):
        SIGN_IN = "sign_in", pgettext_lazy("in the log", "Sign-in")
        FAILED_SIGN_IN = "failed_sign_in", gettext_lazy("Failed sign-in")
        RIGHTS = "rights", gettext_lazy("Change of rights")
        EXPORT = "export", pgettext_lazy("in the log", "Export")
        DELETION = "deletion", gettext_lazy("Deletion")
        WITHHOLDING = "withholding", gettext_lazy("Withholding")

    at = models.DateTimeField(default=timezone.now, db_index=True)
    event = models.CharField(max_length=20, choices=Event.choices)
    person = models.CharField(max_length=150, blank=True)  # empty for a command, or a stranger
    text = MessageField()
    address = models.CharField(max_length=45, blank=True)  # of a sign-in
