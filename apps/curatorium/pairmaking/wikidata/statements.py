"""Reading an entity's statements as facts."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from curatorium.catalog.fields import FIELDS, PERIOD, TITLE
from curatorium.catalog.vqa.properties import properties_of
from curatorium.core.translation import Message
from curatorium.imports.readers import wikidata
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.values import objects, term_list, text_at
from curatorium.pairmaking import museum
from curatorium.pairmaking.distractors import MAKERS
from curatorium.pairmaking.facts import ANY_LANGUAGE, Fact, Selection, Value
from curatorium.pairmaking.museum import DOUBTFUL, UNKNOWN, Unusable
from curatorium.pairmaking.templates import Library
from curatorium.terms.languages import language_code
from curatorium.terms.makers import parse_makers

Node = dict[str, Any]
HUMAN, ANONYMOUS = "Q5", "Q4233718"
ITEM = re.compile(r"Q[1-9][0-9]*")
# Subclass of, part of, administrative area and country. Then: the same as, replaces and replaced by.
HOLDERS, ALIKE = ("P279", "P361", "P131", "P17"), ("P460", "P1365", "P1366")
LEVELS = 4
_ISO_CODE, _END_TIME, _DISSOLVED = "P297", "P582", "P576"
_DOUBTS = {"P1480", "P5102", "P1310"}  # sourcing circumstances, nature of statement, disputed by
_CIRCA = "Q5727902"


def statements(node: Node, name: str) -> list[Node]:
    """Those of the best rank."""
    held = [one for one in objects(node, "claims", name) if one.get("rank") != "deprecated"]
    return [one for one in held if one.get("rank") == "preferred"] or held


def items(snaks: Any) -> list[str]:
    values = objects(snaks, "datavalue", "value")
    ids = (text_at(one, "id") or f"Q{text_at(one, 'numeric-id')}" for one in values)
    return [one for one in ids if ITEM.fullmatch(one)]


def items_of(node: Node, *names: str) -> list[str]:
    return [one for name in names for one in items(objects(statements(node, name), "mainsnak"))]


def texts_of(node: Node, name: str) -> list[str]:
    values = (one.get("value") for one in objects(statements(node, name), "mainsnak", "datavalue"))
    return [one for one in values if isinstance(one, str)]


def subject_of(node: Node) -> str:
    if HUMAN in items_of(node, "P31"):
        return "person"
    return "place" if statements(node, "P625") and not statements(node, "P195") else "object"


def named_in(node: Node, names: Iterable[str]) -> set[str]:
    """Every item that these properties name, whatever its rank, and even as a master or a model."""
    held = [one for name in names for one in objects(node, "claims", name)]
    return {item for one in held for item in _named_by(one)}


def _named_by(statement: Node) -> list[str]:
    related = [objects(statement, "qualifiers", name) for name in term_list("wikidata")["attributions"]]
    return items([*objects(statement, "mainsnak"), *(snak for snaks in related for snak in snaks)])


class Glossary:
    """The items that statements name, with what holds them. It keeps only what pairs need."""

    def __init__(
        self, look_up: Callable[[Collection[str]], Mapping[str, Node]], languages: Sequence[str]
    ) -> None:
        self._look_up, self._languages = (
            look_up,
            {*languages, *(one.partition("-")[0] for one in languages), "en"},
        )
        self._values: dict[str, Value] = {}
        self._holders: dict[str, list[str]] = {}

    def learn(self, ids: set[str]) -> None:
        for _ in range(LEVELS):
            new = ids - self._values.keys()
            found = self._look_up(new)
            for item in new:
                node = found.get(item, {})
                code = "" if statements(node, _DISSOLVED) else next(iter(texts_of(node, _ISO_CODE)), "")
                alike = [text_at(node, "id"), *items_of(node, *ALIKE)]
                self._values[item] = Value(item, self.labels(node), code, None, items_of(node, "P31"), alike)
                self._holders[item] = [] if code else items_of(node, *HOLDERS)
            ids = {holder for item in ids for holder in self._holders[item]}

    def labels(self, node: Node) -> dict[str, str]:
        """In the languages asked for, and in English."""
        found = {}
        for labels in objects(node, "labels"):
            for written, label in labels.items():
                code = ANY_LANGUAGE if written == ANY_LANGUAGE else language_code(written)
                if code and code in {*self._languages, ANY_LANGUAGE} and (text := text_at(label, "value")):
                    found[code] = " ".join(text.split())
        return found

    def envelope(self, ids: Iterable[str]) -> Node:
        """Their labels, as the reader of Wikidata expects them beside an entity."""
        return {"entities": {one: {"labels": self._values[one].labels} for one in ids}}

    def value(self, item: str) -> Value:
        own, above = self._values[item], [item]
        for one in above:
            above += [holder for holder in dict.fromkeys(self._holders.get(one, ())) if holder not in above]
        codes = [self._values[one].country for one in above if one in self._values]
        kin = list(dict.fromkeys(filter(None, [*own.kin, *above, *codes])))
        return Value(item, dict(own.labels), own.country, None, own.classes, kin)


def select_facts(node: Node, glossary: Glossary, library: Library) -> Selection:
    selection = Selection(subject_of(node))
    for name in library.properties_of(selection.subject):
        if name == TITLE.name and (labels := glossary.labels(node)):
            selection.facts.append(
                Fact(
                    name,
                    Value(node["id"], labels),
                    Message("The label of %(entity)s.", entity=node["id"]),
                    name,
                )
            )
        elif name not in FIELDS:
            _select(node, name, glossary, selection)
    return selection


def _select(node: Node, name: str, glossary: Glossary, selection: Selection) -> None:
    held, usable = statements(node, name), []
    is_doubted = any(map(_is_doubted, held))
    for statement in held:
        try:
            if is_doubted:
                raise Unusable(DOUBTFUL)
            usable.append((statement, _value(node, name, statement, glossary)))
        except Unusable as reason:
            selection.dropped.append((str(reason), name))
    if museum.disagree([value for _, value in usable if value.span]):
        selection.dropped += [(DOUBTFUL, name)] * len(usable)
    elif usable:
        selection.dropped += [(museum.ANOTHER_VALUE, name)] * len(usable[1:])
        statement, value = usable[0]
        others = [glossary.value(one) for one in sorted(named_in(node, [name]))] + [v for _, v in usable[1:]]
        field = next((one for one in FIELDS if name in properties_of(one)), "")
        number = text_at(statement, "id") or Message("without an id")
        cited = Message(
            "%(property)s of %(entity)s in Wikidata, statement %(number)s.",
            property=name,
            entity=node["id"],
            number=number,
        )
        several = not value.span and len({str(items(one.get("mainsnak"))) for one in held}) > 1
        selection.facts.append(Fact(name, value, cited, field, None, several, others))


def _is_doubted(statement: Node) -> bool:
    doubts = [snak for name in _DOUBTS for snak in objects(statement, "qualifiers", name)]
    is_circa = items(doubts) == [_CIRCA] * len(doubts)
    related = any(objects(statement, "qualifiers", name) for name in term_list("wikidata")["attributions"])
    return related or not is_circa


def _value(node: Node, name: str, statement: Node, glossary: Glossary) -> Value:
    named = items(statement.get("mainsnak"))
    if not named:
        return _date(node, statement)
    if objects(statement, "qualifiers", _END_TIME) and subject_of(node) != "person":
        raise Unusable(Message("No longer holds"))
    value = glossary.value(named[0])
    if named[0] == ANONYMOUS or (name in MAKERS and any(one.unknown for one in parse_makers(value.name))):
        raise Unusable(UNKNOWN)
    if not value.labels:
        raise Unusable(Message("The value has no label in these languages"))
    if name in MAKERS:  # a name needs no translation
        value.labels.setdefault(ANY_LANGUAGE, value.name)
    return value


def _date(node: Node, statement: Node) -> Value:
    """The reader knows precisions and bounds, and words any time as it would an inception."""
    alone = SourceRow("", {"id": node["id"], "claims": {"P571": [statement]}})
    if dates := next(wikidata.records(alone, [])).fields[PERIOD.name]:
        return museum.date_value(dates[0].wording, dates[0].year_begin, dates[0].year_end)
    is_stated = objects(statement, "mainsnak", "datavalue")
    raise Unusable(Message("The value is neither an item nor a date") if is_stated else UNKNOWN)
