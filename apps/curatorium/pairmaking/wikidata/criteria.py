"""Which entities are wanted: by country and by kind."""

from collections.abc import Sequence
from dataclasses import dataclass

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.readers.values import term_list
from curatorium.pairmaking.wikidata.api import Node, Wikimedia
from curatorium.pairmaking.wikidata.statements import HUMAN, ITEM, items_of
from curatorium.terms.places import country_code
from curatorium.terms.text import fold

COUNTRY_PROPERTIES = ("P17", "P495", "P27")
KINDS = {
    "painting": "Q3305213", "sculpture": "Q860861", "statue": "Q179700", "drawing": "Q93184",
    "print": "Q11060274", "photograph": "Q125191", "manuscript": "Q87167", "vase": "Q191851",
    "person": HUMAN, "building": "Q41176", "castle": "Q23413", "church": "Q16970", "mosque": "Q32815",
    "temple": "Q44539", "abbey": "Q160742", "museum": "Q33506",
}  # fmt: skip


def kind_id(typed: str) -> str:
    if found := KINDS.get(fold(typed)) or (typed.upper() if ITEM.fullmatch(typed.upper()) else ""):
        return found
    raise Refused(
        Message(
            "“%(text)s” is not a kind. Give a Wikidata id, or one of: %(choices)s.",
            text=typed[:80],
            choices=", ".join(KINDS),
        )
    )


def country_key(typed: str) -> str:
    """Its Wikidata id where that is known, and else the ISO code by which the API finds it."""
    if ITEM.fullmatch(typed.upper()):
        return typed.upper()
    if not (code := country_code(typed.replace("_", " "))):
        raise Refused(
            Message("“%(text)s” is not a country. Give its name, or its Wikidata id.", text=typed[:80])
        )
    known = term_list("wikidata")["labels"].items()
    return next((item for item, name in known if name.istitle() and country_code(name) == code), code)


@dataclass(frozen=True)
class Criteria:
    countries: list[str]
    kinds: list[str]

    @classmethod
    def of(cls, countries: Sequence[str], kinds: Sequence[str], api: Wikimedia) -> "Criteria":
        ids = []
        for typed in countries:
            key = country_key(typed)
            found = [key] if ITEM.fullmatch(key) else list(api.search([[f"P297={key}"]]))
            if not found:
                raise Refused(
                    Message(
                        "Wikidata has no country with the code %(key)s. Give the id of “%(text)s”.",
                        key=key,
                        text=typed,
                    )
                )
            ids += found
        return cls(ids, list(map(kind_id, kinds)))

    @property
    def conditions(self) -> list[list[str]]:
        places = [f"{name}={country}" for country in self.countries for name in COUNTRY_PROPERTIES]
        return [places, [f"P31={kind}" for kind in self.kinds]]

    def admit(self, node: Node) -> bool:
        tests = ((self.countries, COUNTRY_PROPERTIES), (self.kinds, ("P31",)))
        return all(not wanted or set(wanted) & set(items_of(node, *names)) for wanted, names in tests)
