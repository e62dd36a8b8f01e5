from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from curatorium.core.accounts import actions
from curatorium.core.accounts.models import Token, User
from curatorium.core.accounts.roles import Role
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.site import commands
from curatorium.site.access.actions import connect, disconnect
from curatorium.site.supervisor import site_url
from curatorium.terms.text import storable

_OF_A_TOKEN = ("token_name", "read_only", "days")
_OPTIONS = {
    "add": ("role", *_OF_A_TOKEN),
    "link": ("role",),  # where it has never had any effect
    "token": ("role", *_OF_A_TOKEN),
    "tokens": (),
    "revoke": ("role", "token"),
    "connect": ("subject",),
    "disconnect": (),
}


class Command(commands.Command):
    help = "Add a person, make, list or revoke their sign-in link and API tokens, or connect them to sign-on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=list(_OPTIONS))
        parser.add_argument("name")
        parser.add_argument("--role", choices=Role.values, help="required with add")
        parser.add_argument(
            "--token-name", help="a new token replaces the one with the same name, or with none"
        )
        parser.add_argument(
            "--read-only", action="store_true", default=None, help="the token can change nothing"
        )
        parser.add_argument("--days", type=commands.positive, help="until the token expires; never otherwise")
        parser.add_argument("--token", metavar="NAME_OR_NUMBER", help="revoke only this one")
        parser.add_argument("--subject", help="for connect: their `sub` at the provider")

    def run(self, **options: Any) -> commands.Outcome:
        action = options["action"]
        for name in sorted(set().union(*_OPTIONS.values()).difference(_OPTIONS[action])):
            if options[name] is not None:
                raise Refused(f"`user {action}` takes no --{name.replace('_', '-')}.")
        if action == "add":
            with transaction.atomic():
                if not options["role"]:
                    raise Refused(f"Give a --role: {', '.join(Role.values)}.")
                return _let_in(actions.add_user(options["name"], options["role"]), options)
        user = _find(options["name"])
        if action == "tokens":
            tokens = list(user.tokens.order_by("pk"))
            lines = "\n".join(map(_line, tokens)) or f"{user} has no API token."
            return _outcome(user, lines, tokens=list(map(_document, tokens)))
        if action == "revoke":
            return _revoke(user, options["token"])
        if action == "connect":
            if not options["subject"]:
                raise Refused("Give the --subject by which the provider knows them.")
            connect(user, options["subject"], None)
            return _outcome(user, f"{user} now signs in at {user.issuer}, and has no password.")
        if action == "disconnect":
            disconnect(user, None)
            return _outcome(user, f"{user} is connected to no provider. `user link` lets them in.")
        return _let_in(user, options)


def _find(name: str) -> User:
    if found := User.objects.named(name):
        return found
    if alike := User.objects.named_like(name):
        raise Refused(f"Spell the name exactly: {' or '.join(f'“{one}”' for one in alike)}.")
    raise Refused(f"There is nobody called “{storable(name)}”.")


def _outcome(user: User, text: str, **data: Any) -> commands.Outcome:
    return commands.Outcome({"name": user.username, "role": user.role, **data}, text)


def _let_in(user: User, options: dict[str, Any]) -> commands.Outcome:
    data, lines = {}, [f"{user} ({user.role})"]
    if options["action"] != "token":
        data["sign_in"] = site_url() + actions.issue_sign_in_path(user)
        lines.append(f"Sign in, once: {data['sign_in']}")
    if options["action"] != "link":
        name, read_only = options["token_name"] or "", bool(options["read_only"])
        data["token"] = actions.replace_token(user, None, name, read_only, options["days"])
        lines.append(f"API token, shown only now: {data['token']}")
    return _outcome(user, "\n".join(lines), **data)


def _revoke(user: User, which: str | None) -> commands.Outcome:
    if which is not None:
        tokens = user.tokens.filter(name=storable(which)) or user.tokens.filter(pk=as_id(which) or 0)
        if not (revoked := actions.revoke_tokens(tokens, None)):
            raise Refused(f"{user} has no token “{storable(which)}”. `user tokens` lists them.")
        return _outcome(user, "That token no longer works.", revoked=revoked)
    revoked = actions.revoke_credentials(user, None)
    text = f"{user} is signed out everywhere, and has no API token and no sign-in link now."
    if user.is_active and (user.has_usable_password() or user.is_connected):
        way = "single sign-on" if user.is_connected else "password"
        text += f"\nTheir {way} still works. To shut them out, use the People page."
    return _outcome(user, text, revoked=revoked)


def _document(token: Token) -> dict[str, Any]:
    moments = {name: getattr(token, name) for name in ("created", "expires", "last_used")}
    about = {"id": token.pk, "name": token.name, "read_only": token.read_only}
    return about | {name: moment and moment.isoformat() for name, moment in moments.items()}


def _line(token: Token) -> str:
    ends = "expired" if token.has_expired else "expires"
    parts = [
        f"“{token.name}”" if token.name else "no name",
        "read-only" if token.read_only else "reads and writes",
        f"{ends} {token.expires:%Y-%m-%d}" if token.expires else "never expires",
        f"last used {token.last_used:%Y-%m-%d %H:%M} UTC" if token.last_used else "no use recorded",
    ]
    return f"{token.pk}: {', '.join(parts)}"
