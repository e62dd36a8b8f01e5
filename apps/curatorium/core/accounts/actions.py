import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils import timezone

from curatorium.core.accounts import audit
from curatorium.core.accounts.models import SignInLink, Token, User
from curatorium.core.accounts.roles import Permission, Role
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined

LINK_LIFE = timedelta(days=3)
LONGEST_TOKEN_DAYS = 3650


def digest(secret: str) -> str:
    # The secrets are random and long, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def take_turns() -> None:
    """Changes to people are made one at a time, each until its transaction ends."""
    list(User.objects.order_by("pk").select_for_update(no_key=True).values_list("pk"))


@transaction.atomic
def add_user(name: str, role: str, by: User | str | None = None) -> User:
    name = User.normalize_username(name.strip())
    if not name or len(name) > 150 or not name.isprintable():
        raise Refused(Message("A name needs 1 to 150 printable characters."))
    if role not in Role.values:
        raise Refused(f"“{role}” is not a role. The roles are {', '.join(Role.values)}.")
    take_turns()
    if alike := User.objects.named_like(name):
        raise Refused(Message("There is already someone called “%(name)s”.", name=alike[0]))
    user = User(username=name, role=role)
    user.set_unusable_password()
    user.save()
    audit.record(
        audit.Event.RIGHTS, by, Message("Added %(name)s as “%(role)s”.", name=user, role=Role(role).label)
    )
    return user


def imported_person(name: str) -> User:
    """Whom imported work is credited to. It is never someone who can sign in, whatever they are called."""
    name = User.normalize_username("".join(filter(str.isprintable, name)))
    while (found := User.objects.named_like(name)) and not found[0].is_imported:
        name += "*"
    if found:
        return found[0]
    about = {"role": Role.ANNOTATOR, "is_active": False, "password": make_password(None)}
    return User.objects.get_or_create(username=name, is_imported=True, defaults=about)[0]


@transaction.atomic
def change_access(by: User, person: User, role: str, languages: list[str], active: bool) -> None:
    by.require(Permission.ADMINISTER)
    if person.is_imported:
        raise Refused(Message("%(name)s only names imported work. Invite the person instead.", name=person))
    take_turns()
    admins = User.objects.filter(role=Role.ADMIN, is_active=True)
    if list(admins) == [person] and not (active and role == Role.ADMIN):
        raise Refused(Message("%(name)s is the only admin. Make someone else an admin first.", name=person))
    # On letting back in too, since someone shut out by an earlier release still has theirs.
    if not User.objects.filter(pk=person.pk, is_active=active).exists():
        end_credentials(person)
    person.role, person.languages, person.is_active = Role(role), languages, active
    person.save(update_fields=["role", "languages", "is_active"])


def first_admin() -> User:
    """The longest-standing admin, who is added if there is none."""
    if admin := User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk").first():
        return admin
    taken = User.objects.named_like("admin")
    return add_user(f"admin-{secrets.token_hex(2)}" if taken else "admin", Role.ADMIN)


def _require_active(user: User) -> None:
    if user.lacks_group:
        raise Refused(Message("%(name)s is in no group that may use this site.", name=user))
    if not user.is_active:
        raise Refused(
            Message("%(name)s is shut out. Let them sign in again first, on the People page.", name=user)
        )


def issue_token(user: User, name: str = "", read_only: bool = False, days: int | None = None) -> str:
    _require_active(user)
    if len(name) > 100 or not name.replace("\u200c", "").isprintable():
        raise Refused(Message("A token’s name has at most 100 printable characters."))
    if days is not None and days > LONGEST_TOKEN_DAYS:
        raise Refused(f"A token lasts at most {LONGEST_TOKEN_DAYS:,} days, or else for ever.")
    secret, expires = secrets.token_hex(24), None if days is None else timezone.now() + timedelta(days=days)
    Token.objects.create(user=user, digest=digest(secret), name=name, read_only=read_only, expires=expires)
    return secret


@transaction.atomic
def replace_token(user: User, by: User | None, name: str, read_only: bool, days: int | None) -> str:
    """A new one, in place of any that has its name."""
    take_turns()
    user.refresh_from_db()  # they may have been shut out just now
    secret = issue_token(user, name := " ".join(name.split()), read_only, days)
    revoke_tokens(user.tokens.filter(name=name).exclude(digest=digest(secret)), by)
    token = _token_in_words(user.tokens.get(digest=digest(secret)))
    audit.record(
        audit.Event.RIGHTS, by, Message("Made a token for %(name)s: %(token)s.", name=user, token=token)
    )
    return secret


def _token_in_words(token: Token) -> str:
    return joined([f"#{token.pk}", token.name, Message("read-only") if token.read_only else ""], " · ")


@transaction.atomic
def revoke_tokens(tokens: QuerySet[Token], by: User | None) -> int:
    for token in tokens.select_related("user"):
        said = Message(
            "Revoked a token of %(name)s: %(token)s.", name=token.user, token=_token_in_words(token)
        )
        audit.record(audit.Event.RIGHTS, by, said)
    return tokens.delete()[0]


@transaction.atomic
def end_credentials(user: User) -> int:
    """Ends every way in but the password and the provider. Returns how many tokens and links there were."""
    User.objects.filter(pk=user.pk).update(revocations=F("revocations") + 1)
    user.refresh_from_db(fields=["revocations"])
    return user.tokens.all().delete()[0] + user.sign_in_links.all().delete()[0]


@transaction.atomic
def revoke_credentials(user: User, by: User | None) -> int:
    audit.record(audit.Event.RIGHTS, by, Message("Signed %(name)s out, and revoked their tokens.", name=user))
    return end_credentials(user)


@transaction.atomic
def issue_sign_in_path(user: User, by: User | None = None) -> str:
    """A path that signs the user in once. It replaces any that they had."""
    _require_active(user)
    secret = secrets.token_hex(24)
    user.sign_in_links.all().delete()
    SignInLink.objects.create(user=user, digest=digest(secret), expires=timezone.now() + LINK_LIFE)
    audit.record(audit.Event.RIGHTS, by, Message("Made a sign-in link for %(name)s.", name=user))
    return reverse("accounts:enter", args=[secret])


def live_link(secret: str) -> SignInLink | None:
    links = SignInLink.objects.filter(digest=digest(secret), expires__gt=timezone.now(), user__is_active=True)
    return links.select_related("user").first()


def spend_link(link: SignInLink) -> User | None:
    # Of two requests that found the link, only one deletes it.
    return link.user if link.delete()[0] else None
