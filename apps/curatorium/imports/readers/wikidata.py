"""Wikidata entities, with their labels in every language."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from curatorium.catalog.fields import (
    CREATOR,
    CULTURE,
    FIELDS,
    ORIGIN,
    PERIOD,
    TITLE,
)
from curatorium.core.translation import Message
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.makers import maker
from curatorium.imports.readers.values import (
    distinct,
    english_first,
    located,
    objects,
    term_list,
    text_at,
    years_in_words,
)
from curatorium.imports.records import ImageRef, Record, Value

Node = dict[str, Any]

_ENTITY = "http://www.wikidata.org/entity/"
_COMMONS = "https://commons.wikimedia.org/wiki/Special:FilePath/"
_MAKERS = {"P170": "", "P84": "architect", "P287": "designer", "P176": "manufacturer", "P50": "author"}
_PLACES = {"P1071": "", "P495": "", "P189": "Found"}
_TIME = re.compile(r"([+-]?\d{1,16})-(\d\d)-(\d\d)T")
_DAY, _YEAR, _DECADE, _CENTURY, _MILLENNIUM = 11, 9, 8, 7, 6


def recognises(node: Node) -> bool:
    is_entity = "labels" in node or "claims" in node or "missing" in node
    return is_entity and bool(re.fullmatch(r"[QPLM]\d+", text_at(node, "id")))


def name_of(node: Node) -> str:
    return "Wikidata"


def what_it_is(node: Node) -> str:
    if "missing" in node:
        return Message(
            "it is Wikidata’s reply that %(id)s does not exist, and holds no object records.",
            id=text_at(node, "id"),
        )
    return (
        ""
        if text_at(node, "id").startswith("Q")
        else Message("it is a Wikidata property, lexeme or media file, and holds no object records.")
    )


def records(row: SourceRow, warnings: list[str]) -> Iterator[Record]:
    entity = _Entity(row)
    titles = [Value(text_at(title, "text"), text_at(title, "language")) for title in entity.values("P1476")]
    fields = {
        TITLE.name: distinct(_labels(row.source) + titles),
        CREATOR.name: distinct(entity.makers()),
        ORIGIN.name: distinct(entity.origins()),
        PERIOD.name: distinct([*map(_date, entity.statements("P571")), *entity.concepts("P2348")]),
        CULTURE.name: distinct(entity.concepts(*CULTURE.properties)),
    }
    for name, field in FIELDS.items():
        if name not in fields and field.properties:
            fields[name] = distinct(entity.named_concepts(*sorted(field.properties)))
    kinds = entity.items("P31")
    if "Q5" in kinds:
        row.warnings.append(Message("It describes a person, not an object."))
    if entity.unnamed:
        row.warnings.append(
            Message(
                "The file has no name for %(names)s, so the id stands in for it.",
                names=", ".join(entity.unnamed),
            )
        )
    files = [name.replace(" ", "_") for name in entity.values("P18") if isinstance(name, str)]
    yield Record(
        row.place,
        text_at(row.source, "id"),
        fields,
        [ImageRef(_COMMONS + quote(name)) for name in files],
        accession_number=next((number for number in entity.values("P217") if isinstance(number, str)), ""),
        object_type="person" if "Q5" in kinds else next(filter(None, map(entity.label, kinds)), ""),
        rights="Public domain" if set(entity.items("P6216")) == {"Q19652"} else "",
        source_url=f"https://www.wikidata.org/wiki/{text_at(row.source, 'id')}",
        raw=row.source,
        warnings=row.warnings,
    )


def _labels(entity: Any, key: str = "labels") -> list[Value]:
    values = [
        Value(label.strip() if isinstance(label, str) else text_at(label, "value"), language)
        for labels in objects(entity, key)
        for language, label in labels.items()
    ]
    return sorted(values, key=lambda value: english_first(value.language))


def _snak_values(snaks: list[Node]) -> list[Any]:
    values = [each["value"] for each in objects(snaks, "datavalue") if "value" in each]
    # Older dumps give an item's number alone.
    return [
        {"id": f"Q{value['numeric-id']}", **value}
        if isinstance(value, dict) and "numeric-id" in value
        else value
        for value in values
    ]


def _qualifiers(statement: Node, *properties: str) -> list[Any]:
    return [value for name in properties for value in _snak_values(objects(statement, "qualifiers", name))]


def _doubt(statement: Node) -> str:
    doubts = term_list("wikidata")["doubts"]
    found = (doubts.get(text_at(value, "id")) for value in _qualifiers(statement, "P1480", "P5102"))
    return next(filter(None, found), "")


class _Entity:
    def __init__(self, row: SourceRow) -> None:
        self.node = row.source
        self.others = next(iter(objects(row.envelope, "entities")), {})
        self.unnamed: dict[str, None] = {}

    def statements(self, name: str) -> list[Node]:
        """The best-ranked ones. A deprecated statement is a view no longer held."""
        held = [each for each in objects(self.node, "claims", name) if each.get("rank") != "deprecated"]
        return [each for each in held if each.get("rank") == "preferred"] or held

    def values(self, name: str) -> list[Any]:
        return _snak_values(objects(self.statements(name), "mainsnak"))

    def label(self, item: str) -> str:
        labels = _labels(self.others.get(item))
        return labels[0].wording if labels else term_list("wikidata")["labels"].get(item, "")

    def _name(self, item: str, stated: str = "") -> str:
        if not (name := self.label(item) or stated) and item:
            self.unnamed[item] = None
        return name or item

    def items(self, *properties: str) -> list[str]:
        return [text_at(value, "id") for name in properties for value in self.values(name)]

    def concepts(self, name: str) -> list[Value]:
        return [Value(self._name(item), authority=_ENTITY + item) for item in self.items(name)]

    def named_concepts(self, *properties: str) -> list[Value]:
        return [Value(self.label(item), authority=_ENTITY + item) for item in self.items(*properties)]

    def makers(self) -> Iterator[Value | None]:
        statements = [(role, each) for name, role in _MAKERS.items() for each in self.statements(name)]
        for role, statement in statements:
            if objects(statement, "qualifiers", "P582"):  # an end time: it was once attributed so
                continue
            related = [
                (words, text_at(value, "id"))
                for name, words in term_list("wikidata")["attributions"].items()
                for value in _qualifiers(statement, name)
            ]
            own = [
                (_doubt(statement), text_at(value, "id"))
                for value in _snak_values(objects(statement, "mainsnak"))
            ]
            stated = next((text for text in _qualifiers(statement, "P1932") if isinstance(text, str)), "")
            if len(statements) == 1 and not related:
                stated = stated or self._maker_in_description()
            for words, item in related or own:
                yield maker(
                    self._name(item, "" if related else stated), words, role=role, authority=_ENTITY + item
                )
            if not related and any(
                snak.get("snaktype") == "somevalue" for snak in objects(statement, "mainsnak")
            ):
                yield Value("Unknown", role=role)

    def _maker_in_description(self) -> str:
        """By convention an artwork is described as "painting by Ger Lataster"."""
        english = [each.wording for each in _labels(self.node, "descriptions") if each.language == "en"]
        named = re.fullmatch(r"[\w -]{1,40} by ([A-Z][^,;(\d]{1,60})", "".join(english))
        return (
            named[1].strip() if named and not re.search(r" (in|at|from|and|for|after|on) ", named[1]) else ""
        )

    def origins(self) -> Iterator[Value | None]:
        # A building's country is where it was made. A painting's is only where it hangs.
        is_fixed = self.statements("P625") and not self.statements("P195") and not self.statements("P276")
        for name, how in (_PLACES | {"P17": "Country"} if is_fixed else _PLACES).items():
            for statement in self.statements(name):
                for value in _snak_values(objects(statement, "mainsnak")):
                    item = text_at(value, "id")
                    yield located(self._name(item), _doubt(statement) or how, authority=_ENTITY + item)


def _date(statement: Node) -> Value | None:
    main = _time(_snak_values(objects(statement, "mainsnak")))
    earliest, latest = (
        _time(_qualifiers(statement, "P1319", "P580")),
        _time(_qualifiers(statement, "P1326", "P582")),
    )
    if earliest and latest:
        first, last = earliest.year_begin, latest.year_end
        return Value(years_in_words(first, last), year_begin=first, year_end=last)
    if not main:
        bound = earliest or latest
        return bound and Value(f"{'after' if earliest else 'before'} {bound.wording}")
    # The years of a doubtful date are left to the rules for its wording.
    return Value(f"{doubt} {main.wording}") if (doubt := _doubt(statement)) else main


def _time(values: list[Any]) -> Value | None:
    """A time, no more exact than its precision: the month and day of a year-only date are padding."""
    if not values or not (match := _TIME.match(text_at(values[0], "time"))):
        return None
    year, stated = int(match[1]), text_at(values[0], "precision")
    precision = int(stated) if re.fullmatch(r"\d\d?", stated) else _YEAR
    era, size = " BCE" * (year < 0), abs(year)
    if precision >= _YEAR or precision < _MILLENNIUM:
        known = [
            part for part in match.groups()[1 : max(min(precision, _DAY) - _YEAR, 0) + 1] if part != "00"
        ]
        wording = "-".join([f"{year:04}", *known]) if known and year > 0 else f"{size}{era}"
        return (
            Value(wording, year_begin=year, year_end=year)
            if precision >= _YEAR
            else Value(f"circa {wording}")
        )
    if precision == _DECADE:
        start = size // 10 * 10
        wording, span = f"{start}s{era}", (start, start + 9)
    else:
        length, unit = (100, "century") if precision == _CENTURY else (1000, "millennium")
        number = max((size - 1) // length + 1, 1)
        ending = "th" if 10 <= number % 100 <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        wording, span = f"{number}{ending} {unit}{era}", ((number - 1) * length + 1, number * length)
    first, last = (-span[1], -span[0]) if year < 0 else span
    return Value(wording, year_begin=first, year_end=last)
