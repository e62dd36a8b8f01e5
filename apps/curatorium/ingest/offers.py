"""What a source now says about a field that a person has reviewed. It waits for a reviewer's decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from curatorium.catalog.claims import draft_claim
from curatorium.catalog.models import Claim, Object, Source
from curatorium.ingest.models import Import
from curatorium.ingest.records import Value

SOURCE_TASK = "source"  # the task of a run that holds an import's offers, and no model's proposals


@dataclass(frozen=True)
class Offer:
    obj: Object
    field: str
    values: list[Value]  # none where the source has emptied the field

    @property
    def wording(self) -> str:
        return "; ".join(value.wording for value in self.values)

    def evidence(self, source: Source) -> dict[str, Any]:
        return {"source": source.pk, "claims": [value._asdict() for value in self.values]}


class Reviewers(Protocol):
    """The review queue, which lies in an app above this one."""

    def offer(self, record: Import, offers: Sequence[Offer]) -> None: ...

    def take_back(self, fields: Sequence[tuple[int, str]]) -> None:
        """Drop the undecided offers for these object ids and fields: the source no longer says that."""


def offered_claims(obj: Object, field: str, evidence: dict[str, Any]) -> list[Claim]:
    """The unsaved claims that accepting an offer adds. They cite the import, and count as reviewed."""
    source = Source.objects.get(pk=evidence["source"])
    claims = [draft_claim(obj, field, source=source, **details) for details in evidence["claims"]]
    for claim in claims:
        claim.confirmed = True
    return claims
