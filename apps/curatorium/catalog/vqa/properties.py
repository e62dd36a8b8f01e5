"""The Wikidata properties that pairs commonly ask about: their names, and the fields that they state."""

from curatorium.catalog.fields import BUILT_IN, FIELDS
from curatorium.core.translation import Message

OTHER = "other"  # of a pair that someone added about a fact of its own
# Their values are people, bodies and places, whose names many languages write alike.
NAMES_SOMETHING = {"P19", "P20", "P69", "P84", "P112", "P127", "P131", "P138", "P170", "P195", "P276"}
_NAMES = {
    **{code: name for field in BUILT_IN.values() for code, name in field.properties.items()},
    **{name: field.label for name, field in BUILT_IN.items() if field.is_proposed},
    OTHER: Message("Something else"),
    "P19": Message("Place of birth"),
    "P20": Message("Place of death"),
    "P31": Message("Instance of"),
    "P39": Message("Position held"),
    "P69": Message("Educated at"),
    "P106": Message("Occupation"),
    "P112": Message("Founded by"),
    "P127": Message("Owned by"),
    "P131": Message("Administrative area"),
    "P136": Message("Genre"),
    "P138": Message("Named after"),
    "P140": Message("Religion"),
    "P166": Message("Award received"),
    "P180": Message("Depicts"),
    "P195": Message("Collection"),
    "P276": Message("Location"),
    "P361": Message("Part of"),
    "P569": Message("Date of birth"),
    "P570": Message("Date of death"),
    "P1412": Message("Languages spoken"),
    "P1435": Message("Heritage designation"),
}


def properties_of(field: str) -> list[str]:
    return [field, *(FIELDS[field].properties if field in FIELDS else ())]


def property_name(code: str) -> str:
    name = _NAMES.get(code, "")
    return (
        Message("%(name)s (%(code)s)", name=name, code=code)
        if name and code.startswith("P")
        else name or code
    )
