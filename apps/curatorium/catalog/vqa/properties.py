"""The Wikidata properties that pairs commonly ask about: their names, and the fields that they state."""

from curatorium.catalog.fields import BUILT_IN, FIELDS

OTHER = "other"  # of a pair that someone added about a fact of its own
# Their values are people, bodies and places, whose names many languages write alike.
NAMES_SOMETHING = {"P19", "P20", "P69", "P84", "P112", "P127", "P131", "P138", "P170", "P195", "P276"}
_NAMES = {
    **{code: name for field in BUILT_IN.values() for code, name in field.properties.items()},
    **{name: field.label.lower() for name, field in BUILT_IN.items() if field.is_proposed},
    OTHER: "something else",
    "P19": "place of birth",
    "P20": "place of death",
    "P31": "instance of",
    "P39": "position held",
    "P69": "educated at",
    "P106": "occupation",
    "P112": "founded by",
    "P127": "owned by",
    "P131": "administrative area",
    "P136": "genre",
    "P138": "named after",
    "P140": "religion",
    "P166": "award received",
    "P180": "depicts",
    "P195": "collection",
    "P276": "location",
    "P361": "part of",
    "P569": "date of birth",
    "P570": "date of death",
    "P1412": "languages spoken",
    "P1435": "heritage designation",
}


def properties_of(field: str) -> list[str]:
    return [field, *(FIELDS[field].properties if field in FIELDS else ())]


def property_name(code: str) -> str:
    name = _NAMES.get(code, "").capitalize()
    return f"{name} ({code})" if name and code.startswith("P") else name or code
