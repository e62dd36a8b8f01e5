"""Brings the catalogues up to date with the source: .venv/bin/python scripts/translations.py [LOCALE ...]

It needs GNU gettext. With --template FOLDER it only writes the English messages there, as .pot files.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import makemessages

ROOT = Path(__file__).resolve().parents[1]
LOCALE = ROOT / "apps/curatorium/locale"
DOMAINS = {"django": ["py", "html"], "djangojs": ["js"]}
LAYOUT = ["--no-wrap", "--add-location=file"]


class Extract(makemessages.Command):
    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=Message", "--keyword=plural:1,2"]


def write_templates(folder: Path) -> None:
    """From a copy, since Django writes a file beside each template while it works."""
    with tempfile.TemporaryDirectory() as copy:
        for name in ("apps", "workers", "templates", "static"):
            skipped = shutil.ignore_patterns("__pycache__", "locale", "migrations", "data")
            shutil.copytree(ROOT / name, Path(copy, name), ignore=skipped)
        os.chdir(copy)
        Path("locale").mkdir()
        for domain, extensions in DOMAINS.items():
            options = {"extensions": extensions, "add_location": "file"}
            call_command(Extract(), all=True, domain=domain, keep_pot=True, no_wrap=True, **options)
            written = Path(f"locale/{domain}.pot").read_text("utf-8")
            readable = written.replace("INTEGER; plural=EXPRESSION", "2; plural=(n != 1)")  # by Babel too
            (folder / f"{domain}.pot").write_text(readable, "utf-8")
        os.chdir(ROOT)


def update(locale: str, templates: Path) -> None:
    for domain in DOMAINS:
        catalogue, template = LOCALE / locale / f"LC_MESSAGES/{domain}.po", templates / f"{domain}.pot"
        catalogue.parent.mkdir(parents=True, exist_ok=True)
        if not catalogue.exists():
            start = ["msginit", "--no-translator", "-l", f"{locale}.UTF-8", "-i", template, "-o", catalogue]
            subprocess.run(start, check=True)
        subprocess.run(["msgmerge", "-q", "-U", "--backup=none", *LAYOUT, catalogue, template], check=True)
        subprocess.run(["msgattrib", "--no-obsolete", *LAYOUT, "-o", catalogue, catalogue], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locales", nargs="*", help="such as pt_BR; without any, those that are shipped")
    parser.add_argument("--template", type=Path)
    given = parser.parse_args()
    settings.configure()
    django.setup()
    if given.template:
        write_templates(given.template.resolve())
    else:
        with tempfile.TemporaryDirectory() as scratch:
            write_templates(Path(scratch))
            for one in given.locales or sorted(path.name for path in LOCALE.iterdir()):
                update(one, Path(scratch))
