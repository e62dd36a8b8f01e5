"""The templates and phrases of each language: those that ship, and an admin's, which take their place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from babel import Locale, localedata
from babel.units import format_unit
from django.conf import settings

from curatorium.catalog.fields import proposed_fields
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined
from curatorium.terms.datafiles import TableLine, UnreadableTable, read_table
from curatorium.terms.languages import base_language, language_code

SUBJECTS = ("object", "place", "person")
FOLDER = "pair-templates"
_SHIPPED = Path(__file__).with_name("data")
_SLOT = re.compile(r"\{([^{}]*)\}")
_NUMBERS = ("number", "roman", "ordinal")
_CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_ENGLISH_ORDINALS = "one={number}st|two={number}nd|few={number}rd|other={number}th"
# By column, the slots of which it must hold exactly one.
_TEMPLATE_SLOTS: dict[str, tuple[str, ...]] = {"question": (), "answer": ("value",)}
_PHRASE_SLOTS: dict[str, tuple[str, ...]] = {
    "true_or_false": ("statement",),
    "true": (),
    "false": (),
    "year": ("number",),
    "century": _NUMBERS,
    "bce": ("date",),
    "ce": ("date",),
}


@dataclass(frozen=True)
class Template:
    question: str
    answer: str  # a whole statement, so that it serves for true or false as well
    written_by: str
    place: str  # its file and line

    def answered(self, value: str) -> str:
        # "v. Chr." ends its sentence by itself.
        answer = self.answer.replace("{value}.", "{value}") if value.endswith(".") else self.answer
        return answer.replace("{value}", value)


@dataclass(frozen=True)
class Phrases:
    true_or_false: str
    true: str
    false: str
    year: str
    century: str
    bce: str
    ce: str
    first_century: str
    centuries: str  # a span of them, or empty to name each end in full
    ordinals: dict[str, str]  # by CLDR's category
    locale: Locale

    def ordinal(self, number: int) -> str:
        """With its slot for the number still to fill."""
        return self.ordinals.get(self.locale.ordinal_form(number), self.ordinals["other"])

    def century_word(self, count: int) -> str:
        """As CLDR has it after that number."""
        counted = format_unit(count, "duration-century", "long", locale=self.locale)
        return re.sub(r"\d+", "", counted).strip()


@dataclass(frozen=True)
class Library:
    templates: dict[tuple[str, str, str], Template]  # by language, subject and property
    phrases: dict[str, Phrases]

    @property
    def languages(self) -> list[str]:
        return sorted({language for language, _, _ in self.templates})

    def counts(self) -> dict[str, dict[str, int]]:
        """By language, how many templates there are, and how many of them a model wrote."""
        distinct = {(language, template) for (language, _, _), template in self.templates.items()}
        authors = {code: [one.written_by for of, one in distinct if of == code] for code in self.languages}
        return {code: {"templates": len(by), "by_model": by.count("model")} for code, by in authors.items()}

    def properties_of(self, subject: str) -> list[str]:
        return list(dict.fromkeys(name for _, about, name in self.templates if about == subject))

    def questions(self, language: str, subject: str) -> list[str]:
        found = (one.question for key, one in self.templates.items() if key[:2] == (language, subject))
        return list(dict.fromkeys(found))


def read_library(added: Path | None = None) -> Library:
    """Read afresh, so that an admin's edit needs no restart. A fault is refused by its file and line."""
    folders = [_SHIPPED, added or settings.CURATORIUM_HOME / FOLDER]
    library = Library({}, {})
    try:
        for folder in folders:
            _check_names(folder)
            library.phrases.update(_phrases(folder))
            library.templates.update(_templates(folder, library))
    except UnreadableTable as error:
        place = _place(error.path, TableLine(error.path, error.line, {})) if error.line else str(error.path)
        raise Refused(joined([place, Message.of(error.problem, "", error.parameters)], ": ")) from error
    return library


def _place(file: object, row: TableLine) -> str:
    return Message("%(file)s, line %(line)s", file=file, line=str(row.line))


def _fault(row: TableLine, problem: str) -> Refused:
    return Refused(joined([_place(row.path, row), problem], ": "))


def _check_names(folder: Path) -> None:
    for file in sorted(folder.glob("[!.~]*")):
        if file.is_file() and not re.fullmatch(r"(templates|phrases).*\.csv|.*(~|\.bak|\.md)", file.name):
            raise Refused(
                Message(
                    "%(file)s: the name must begin with “templates” or “phrases”, and end in “.csv”.",
                    file=file,
                )
            )


def _phrases(folder: Path) -> Iterator[tuple[str, Phrases]]:
    optional = ["first_century", "centuries", "ordinals", "written_by"]
    for row in read_table("phrases", folder, ["language", *_PHRASE_SLOTS], optional):
        texts = {column: _text(row, column, slots) for column, slots in _PHRASE_SLOTS.items()}
        if texts["true"] == texts["false"]:
            raise _fault(row, Message("“true” and “false” are the same."))
        texts |= {"first_century": _text(row, "first_century", ()), "centuries": _centuries(row)}
        base = base_language(_language(row))
        locale = Locale(base if row["ordinals"] and localedata.exists(base) else "en")
        yield _language(row), Phrases(**texts, ordinals=_ordinals(row), locale=locale)


def _centuries(row: TableLine) -> str:
    slots = sorted(_SLOT.findall(text := row["centuries"]))
    if text and not (row["ordinals"] and slots in (["first", "last"], ["centuries", "first", "last"])):
        raise _fault(row, Message("“centuries” needs “ordinals”, and must hold {first} and {last}."))
    return text


def _ordinals(row: TableLine) -> dict[str, str]:
    found = {}
    for entry in (row["ordinals"] or _ENGLISH_ORDINALS).split("|"):
        category, _, form = (part.strip() for part in entry.partition("="))
        if category not in _CATEGORIES or _SLOT.findall(form) not in (["number"], ["roman"]):
            raise _fault(
                row,
                Message(
                    "“%(entry)s” is no ordinal. Write a CLDR category and a form, as one={number}st.",
                    entry=entry,
                ),
            )
        found[category] = form
    if "other" not in found:
        raise _fault(row, Message("“ordinals” needs a form for “other”."))
    return found


def _templates(folder: Path, library: Library) -> dict[tuple[str, str, str], Template]:
    found: dict[tuple[str, str, str], Template] = {}
    columns = ["language", "property", *_TEMPLATE_SLOTS]
    for row in read_table("templates", folder, columns, ["subject", "written_by"]):
        language, subject = _language(row), row["subject"].lower() or SUBJECTS[0]
        if language not in library.phrases:
            raise _fault(
                row,
                Message(
                    "“%(language)s” has no row in a phrases file, which a new language needs.",
                    language=language,
                ),
            )
        if subject not in SUBJECTS:
            raise _fault(
                row,
                Message(
                    "the subject “%(subject)s” is not one of %(choices)s.",
                    subject=row["subject"],
                    choices=", ".join(SUBJECTS),
                ),
            )
        question, answer = (_text(row, column, slots) for column, slots in _TEMPLATE_SLOTS.items())
        template = Template(question, answer, row["written_by"], _place(row.path.name, row))
        for name in dict.fromkeys(_property(row, name) for name in row.several("property") or ["|"]):
            if earlier := found.get((language, subject, name)):
                raise _fault(
                    row,
                    Message(
                        "“%(name)s” has a template in this language already, at %(place)s.",
                        name=name,
                        place=earlier.place,
                    ),
                )
            found[language, subject, name] = template
    return found


def _language(row: TableLine) -> str:
    if (code := language_code(row["language"])) is None:
        raise _fault(
            row,
            Message(
                "“%(language)s” is not a language. Write a code, such as sw or pt-br.",
                language=row["language"],
            ),
        )
    return code


def _property(row: TableLine, name: str) -> str:
    if name.lower() in proposed_fields():
        return name.lower()
    if not re.fullmatch(r"[Pp][1-9][0-9]*", name):
        raise _fault(
            row,
            Message(
                "“%(name)s” is neither a Wikidata property, as P170, nor one of %(choices)s.",
                name=name,
                choices=", ".join(proposed_fields()),
            ),
        )
    return name.upper()


def _text(row: TableLine, column: str, slots: tuple[str, ...]) -> str:
    text = re.sub(r"[ \t\r\n]+", " ", row[column])
    used = _SLOT.findall(text)
    if "\0" in text or "\ufffd" in text:
        raise _fault(row, Message("“%(column)s” holds a damaged character.", column=column))
    if len(used) != bool(slots) or not set(used) <= set(slots) or re.search("[{}]", _SLOT.sub("", text)):
        needs = " or ".join(f"{{{slot}}}" for slot in slots)
        raise _fault(
            row,
            Message(
                "“%(column)s” must hold %(needs)s once, and nothing else in braces.",
                column=column,
                needs=needs,
            )
            if slots
            else Message("“%(column)s” must hold nothing in braces.", column=column),
        )
    return text
