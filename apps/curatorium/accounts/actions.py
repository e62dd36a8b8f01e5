import hashlib
import secrets
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone

from curatorium.accounts.models import SignInLink, Token, User
from curatorium.accounts.roles import May, Role
from curatorium.core.errors import Refused

LINK_LIFE = timedelta(days=3)


def digest(secret: str) -> str:
    # The secrets are random and long, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add_user(name: str, role: str) -> User:
    name = User.normalize_username(name.strip())
    if not name or len(name) > 150 or not name.isprintable():
        raise Refused("A name needs 1 to 150 printable characters.")
    if role not in Role.values:
        raise Refused(f"“{role}” is not a role. The roles are {', '.join(Role.values)}.")
    user = User(username=name, role=role)
    user.set_unusable_password()
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise Refused(f"There is already someone called “{name}”.") from None
    return user


@transaction.atomic
def change_access(by: User, person: User, role: str, languages: list[str], active: bool) -> None:
    by.require(May.ADMINISTER)
    admins = (
        User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk").select_for_update(no_key=True)
    )
    if list(admins) == [person] and not (active and role == Role.ADMIN):
        raise Refused(f"{person} is the only admin. Make someone else an admin first.")
    person.role, person.languages, person.is_active = Role(role), languages, active
    person.save(update_fields=["role", "languages", "is_active"])


def first_admin() -> User:
    """The longest-standing admin, who is added if there is none."""
    if admin := User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk").first():
        return admin
    taken = User.objects.filter(username="admin").exists()
    return add_user(f"admin-{secrets.token_hex(2)}" if taken else "admin", Role.ADMIN)


def issue_token(user: User) -> str:
    secret = secrets.token_hex(24)
    Token.objects.create(user=user, digest=digest(secret))
    return secret


def revoke_tokens(user: User) -> int:
    return user.tokens.all().delete()[0]


def revoke_sign_in_links(user: User) -> int:
    return user.sign_in_links.all().delete()[0]


def issue_sign_in_path(user: User) -> str:
    """A path that signs the user in once. It replaces any that they had."""
    secret = secrets.token_hex(24)
    revoke_sign_in_links(user)
    SignInLink.objects.create(user=user, digest=digest(secret), expires=timezone.now() + LINK_LIFE)
    return reverse("accounts:enter", args=[secret])


def redeem_sign_in_link(secret: str) -> User | None:
    links = SignInLink.objects.filter(digest=digest(secret), expires__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user").first()
    # Of two requests that found the link, only one deletes it.
    return link.user if link and link.delete()[0] else None
