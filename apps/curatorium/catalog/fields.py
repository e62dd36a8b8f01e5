"""The fields of an object. Those that are not standard are stored always, and used once an admin says so."""

from dataclasses import dataclass

from curatorium.core.options import get_option

EXTRA_FIELDS_OPTION = "extra_fields"


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    standard: bool = True


FIELDS = {
    field.name: field
    for field in (
        Field("title", "Title"),
        Field("creator", "Maker"),
        Field("culture", "Culture"),
        Field("origin", "Origin"),
        Field("period", "Date"),
        Field("medium", "Medium", standard=False),
        Field("technique", "Technique", standard=False),
        Field("style", "Style", standard=False),
    )
}
TOMBSTONE = ("creator", "culture", "origin", "period")  # what a museum's label gives under the title


def active_fields() -> list[Field]:
    extra = get_option(EXTRA_FIELDS_OPTION, [])
    return [field for field in FIELDS.values() if field.standard or field.name in extra]
