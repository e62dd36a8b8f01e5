"""An object as the API and the `jsonl` export give it."""

from collections.abc import Sequence
from typing import Any

from curatorium.catalog.fields import Field
from curatorium.catalog.models import Object
from curatorium.catalog.queries import ClaimsByField


def object_document(obj: Object, claims: ClaimsByField, fields: Sequence[Field]) -> dict[str, Any]:
    document: dict[str, Any] = {
        "external_id": obj.external_id,
        "fields": {field.name: [claim.wording for claim in claims[field.name]] for field in fields},
    }
    if guessed := [field.name for field in fields if any(c.machine_made for c in claims[field.name])]:
        document["machine_made"] = guessed
    return document
