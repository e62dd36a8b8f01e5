"""The `curatorium` command: Django's management commands, with the project's own listed first."""

import gc
import io
import json
import os
import sys
from contextlib import suppress
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

from curatorium.terms.extensions import TermsFileError


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # No file, collection or person with an accent could be named, and Python decides this as it starts.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(10_000)  # at Python's 700, collecting takes a fifth of the time that imports do
    try:
        _run()
    finally:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            try:
                stream.flush()
            except OSError:  # or Python would try again as it exits, and change the exit status
                with suppress(OSError):
                    stream.close()


def _run() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "curatorium.site.settings"
    try:
        django.setup()
    except (ImproperlyConfigured, TermsFileError, OSError) as error:
        reason = f"CURATORIUM_HOME cannot be used: {error}." if isinstance(error, OSError) else str(error)
        print(f"curatorium: {reason}", file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": reason}))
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
        if app := get_commands().get(arguments[0]):
            load_command_class(app, arguments[0])
        gc.freeze()  # or all that was imported is walked again and again, and taken apart at the end
        execute_from_command_line(["curatorium", *arguments])


def _usage() -> str:
    ours = {name: app for name, app in sorted(get_commands().items()) if app.startswith("curatorium")}
    lines = [f"  {name:<9} {load_command_class(app, name).help}" for name, app in ours.items()]
    return "\n".join(["usage: curatorium COMMAND [--help]", "", *lines])
