from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.accounts import actions
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Role
from curatorium.core.errors import Refused
from curatorium.site import commands
from curatorium.site.supervisor import site_url
from curatorium.terms.text import storable


class Command(commands.Command):
    help = "Add a person, give them a new sign-in link or API token, or revoke those and sign them out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "action", choices=["add", "link", "token", "revoke"], help="a new link or token replaces the old"
        )
        parser.add_argument("name")
        parser.add_argument("--role", choices=Role.values, help="required with add")

    def run(self, **options: Any) -> commands.Outcome:
        action, name = options["action"], options["name"]
        if action == "add" and not options["role"]:
            raise Refused(f"Give a --role: {', '.join(Role.values)}.")
        if action == "add":
            user = actions.add_user(name, options["role"])
        elif found := User.objects.named(name):
            user = found
        elif alike := User.objects.named_like(name):
            raise Refused(f"Spell the name exactly: {' or '.join(f'“{one}”' for one in alike)}.")
        else:
            raise Refused(f"There is nobody called “{storable(name)}”.")
        data: dict[str, Any] = {"name": user.username, "role": user.role}
        lines = [f"{user} ({user.role})"]
        if action == "revoke":
            data["revoked"] = actions.revoke_credentials(user)
            lines = [f"{user} is signed out everywhere, and has no API token and no sign-in link now."]
            if user.is_active and user.has_usable_password():
                lines.append("Their password still works. To shut them out, use the People page.")
            return commands.Outcome(data, "\n".join(lines))
        if action != "token":
            data["sign_in"] = site_url() + actions.issue_sign_in_path(user)
            lines.append(f"Sign in, once: {data['sign_in']}")
        if action != "link":
            actions.revoke_tokens(user)
            data["token"] = actions.issue_token(user)
            lines.append(f"API token, shown only now: {data['token']}")
        return commands.Outcome(data, "\n".join(lines))
