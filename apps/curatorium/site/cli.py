"""The `curatorium` command: Django's management commands, with the project's own listed first."""

import json
import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

from curatorium.terms.extensions import TermsFileError


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "curatorium.site.settings"
    try:
        django.setup()
    except (ImproperlyConfigured, TermsFileError) as error:
        print(f"curatorium: {error}", file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": str(error)}))
        sys.exit(2)
    arguments = sys.argv[1:]
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        print(_usage())
    elif arguments == ["--version"]:
        print(version("curatorium"))
    elif arguments[0] not in {*get_commands(), "help"}:
        print(f"curatorium: there is no command “{arguments[0]}”.\n\n{_usage()}", file=sys.stderr)
        sys.exit(2)
    else:
        execute_from_command_line(["curatorium", *arguments])


def _usage() -> str:
    ours = {name: app for name, app in sorted(get_commands().items()) if app.startswith("curatorium")}
    lines = [f"  {name:<9} {load_command_class(app, name).help}" for name, app in ours.items()]
    return "\n".join(["usage: curatorium COMMAND [--help]", "", *lines])
