import os
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from curatorium.core.errors import Refused
from curatorium.inference.proposals import profile_actions
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profile_form import DTYPES, LOCAL_SETTINGS, SERVER_SETTINGS, ProfileForm
from curatorium.site import commands
from curatorium.terms.text import storable


class Command(commands.Command):
    help = "List, add or remove model profiles, or make one the default."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["list", "add", "default", "remove"])
        parser.add_argument("name", nargs="?", default="", help="of the profile")
        parser.add_argument("--model", help="a hub id, a folder, or the name that the server uses")
        parser.add_argument("--use", choices=Profile.Use.values, default=Profile.Use.PROPOSING)
        parser.add_argument("--revision", help="a tag or commit; for a server, a label for its weights")
        parser.add_argument("--default", action="store_true", help="make it the default for its use")
        local = parser.add_argument_group("a model that the workers load")
        local.add_argument("--device", help="auto, cpu, mps, cuda or cuda:N")
        local.add_argument("--dtype", choices=[name for name in DTYPES if name])
        local.add_argument("--four-bit", action="store_true")
        local.add_argument("--split-images", action="store_true")
        served = parser.add_argument_group("a model on an OpenAI-compatible server")
        served.add_argument("--url", dest="base_url", metavar="ADDRESS")
        # Not the key itself, which other users could read in the list of processes.
        served.add_argument(
            "--key-env", metavar="VARIABLE", help="the environment variable that holds the key"
        )
        served.add_argument("--concurrency", metavar="N")
        served.add_argument("--timeout", metavar="SECONDS")

    @transaction.atomic
    def run(self, **options: Any) -> commands.Outcome:
        action = options["action"]
        if action != "list":
            profile = _add(options) if action == "add" else _find(storable(options["name"]))
            if action == "remove":
                profile_actions.delete_profile(profile, None)
            elif action == "default" or options["default"]:
                profile_actions.set_default(profile.use, profile, None)
        profiles = Profile.objects.order_by("name")
        rows = [
            {"name": one.name, "use": one.use, "default": one.is_default, "has_key": bool(one.encrypted_key)}
            | one.engine
            for one in profiles
        ]
        return commands.Outcome(
            {"profiles": rows}, "\n".join(map(_line, profiles)) or "There are no profiles."
        )


def _add(options: dict[str, Any]) -> Profile:
    served, variable = options["base_url"] is not None, options["key_env"]
    for name in LOCAL_SETTINGS if served else (*SERVER_SETTINGS, "key_env"):
        if options[name]:
            raise Refused(f"--{name.replace('_', '-')} {'does not go with' if served else 'needs'} --url.")
    if variable and not os.environ.get(variable):
        raise Refused("--key-env takes the name of an environment variable, and that one is not set.")
    given = {**options, "served": served, "api_key": variable and os.environ[variable]}
    return profile_actions.save_profile(ProfileForm(given), None)


def _find(name: str) -> Profile:
    if profile := Profile.objects.filter(name=name).first():
        return profile
    known = ", ".join(f"“{one}”" for one in Profile.objects.order_by("name")) or "none yet"
    raise Refused(f"There is no profile called “{name}”. The profiles are: {known}.")


def _line(profile: Profile) -> str:
    where = f" at {profile.engine['base_url']}" if "base_url" in profile.engine else ""
    use = f"the default for {profile.use}" if profile.is_default else f"for {profile.use}"
    return f"{profile}: {profile.engine['model']}{where}, {use}"
