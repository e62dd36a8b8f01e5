"""A language in which every message that extraction finds is translated, and nothing else is."""

import io
import re
import shutil
import string
import subprocess
import sys
from collections import namedtuple
from html.parser import HTMLParser
from pathlib import Path

import pytest
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from curatorium.site import languages

ROOT = Path(__file__).parents[2]
CODE = "ar"  # so that the layout is mirrored, and Django's and CLDR's own words are not Latin either
ATTRIBUTES = (
    "title",
    "alt",
    "aria-label",
    "placeholder",
    "label",
    "data-confirm",
    "data-by-default",
    "data-outcome",
)
# The same in every language.
NAMES = {"Curatorium", "Wikidata", "Parquet", "LoRA", "Getty", "SQLite", "PostgreSQL", "Redis"}
_LETTERS = str.maketrans(string.ascii_letters, "ابجدهفغحيعكلمنوطقرستثذضخظز" * 2)
_KEPT = re.compile(r"(%\(\w+\)s|%[%sd]|<[^>]*>|&\w+;|\{\w*\})")
_WORD = re.compile(r"(?<![\w/@=-])(?<!\w\.)[A-Za-z][A-Za-z'’-]*[a-z](?![\w/@=-]|\.\w)")
Form = namedtuple("Form", "method action values buttons")


def disguised(message):
    return "".join(
        part if at % 2 else part.translate(_LETTERS) for at, part in enumerate(_KEPT.split(message))
    )


def words_in(text):
    """In Latin letters. Capitals alone are an abbreviation, and a digit, dot or slash makes an id."""
    return [word for word in _WORD.findall(re.sub(r"\S+://\S*", "", text)) if word not in NAMES]


class Page(HTMLParser):
    """Its links, its forms, and all the text that a person meets.

    That leaves out code, keys, and what is marked as having a language of its own or none.
    """

    def __init__(self, html):
        super().__init__()
        self.texts, self.links, self.forms, self._open = [], [], [], [("", False, {})]
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        if not (is_exempt := self._open[-1][1]):
            self.texts += [given[name] for name in ATTRIBUTES if name in given]
        self.links += [given[name] for name in ("hx-get", "href" * (tag == "a")) if name in given]
        if tag == "form":
            self.forms.append(Form(given.get("method"), given.get("action", ""), {}, []))
        elif tag in ("input", "option", "button") and any(one[0] == "form" for one in self._open):
            self._add_control(tag, given, self.forms[-1])
        if tag not in ("input", "img", "meta", "link", "br", "hr", "col", "wbr"):
            is_exempt |= tag in ("script", "style", "code", "kbd") or given.get("translate") == "no"
            self._open.append((tag, is_exempt or (tag != "html" and bool(given.get("lang"))), given))

    def _add_control(self, tag, given, form):
        if tag == "button":
            form.buttons.extend([given] * (given.get("type") != "button"))
        elif tag == "option":
            select = next((one[2] for one in self._open if one[0] == "select"), {})
            if "name" in select and ("selected" in given or select["name"] not in form.values):
                form.values[select["name"]] = [given.get("value", "")]
        elif "name" in given and (given.get("type") not in ("radio", "checkbox") or "checked" in given):
            form.values.setdefault(given["name"], []).append(given.get("value", "on" * ("checked" in given)))

    def handle_endtag(self, tag):
        if places := [at for at, one in enumerate(self._open) if one[0] == tag]:
            del self._open[places[-1] :]

    def handle_data(self, data):
        if not self._open[-1][1]:
            self.texts.append(data)


@pytest.fixture(scope="session")
def pseudo_catalogues(tmp_path_factory):
    if not shutil.which("xgettext"):
        pytest.skip("no gettext on PATH")
    folder = tmp_path_factory.mktemp("pseudo")
    subprocess.run([sys.executable, ROOT / "scripts/translations.py", "--template", folder], check=True)
    (folder / CODE / "LC_MESSAGES").mkdir(parents=True)
    for domain in languages.DOMAINS:
        entries = (folder / f"{domain}.pot").read_text("utf-8").partition("\n\n")[2]  # after its blank header
        catalogue = Catalog(CODE, fuzzy=False)
        for one in read_po(io.StringIO(entries)):
            if one.pluralizable:
                catalogue.add(one.id, [disguised(one.id[1])] * catalogue.num_plurals, context=one.context)
            elif one.id:
                catalogue.add(one.id, disguised(one.id), context=one.context)
        with (folder / CODE / f"LC_MESSAGES/{domain}.po").open("wb") as file:
            write_po(file, catalogue, width=0)
    return folder


@pytest.fixture
def pseudo_locale(pseudo_catalogues, settings, monkeypatch):
    monkeypatch.setattr(languages, "SHIPPED", pseudo_catalogues)
    settings.LANGUAGES = [("en", "English"), (CODE, "العربية")]
    settings.LOCALE_PATHS = [pseudo_catalogues / "compiled"]
    languages.compile_catalogues.cache_clear()
    yield CODE
    languages.compile_catalogues.cache_clear()
