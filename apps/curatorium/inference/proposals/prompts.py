"""What a model is asked about an image, one field at a time. It sees nothing of the catalogue."""

from curatorium.catalog.fields import FIELDS, Prompt
from curatorium.core.errors import Refused


def field_prompt(field: str) -> Prompt:
    if field not in FIELDS:
        raise Refused(f"There is no prompt for “{field}”. The fields are {', '.join(FIELDS)}.")
    return FIELDS[field].prompt
