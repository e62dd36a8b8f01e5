"""What is known of an object, what a source makes of it, and what a curator can check. Plain data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from curatorium.catalog.broader_terms import Value
from curatorium.catalog.fields import BUILT_IN, OBJECT_TYPE
from curatorium.catalog.image_text import Box, TextLine
from curatorium.catalog.models import Image
from curatorium.terms.dates import YearRange
from curatorium.terms.text import fold


class EvidenceKind(StrEnum):
    RECORD = "record"  # words in another field
    LABEL = "label"  # words read in a view
    PRECEDENT = "precedent"
    IMPLIED = "implied"  # by a maker, a period or a culture
    LESSON = "lesson"
    MODEL = "model"


@dataclass(frozen=True)
class Evidence:
    """One thing that a curator can check."""

    kind: EvidenceKind
    text: str
    field: str = ""  # that is quoted
    image: int | None = None
    box: Box | None = None
    # Another object that the text tells of. The item is hidden wherever that object is.
    object: int | None = None
    claims: tuple[int, ...] = ()  # of that object, as they stood

    def dump(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value or name == "text"}

    @classmethod
    def load(cls, dump: Mapping[str, Any]) -> "Evidence":
        given: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in dump.items()}
        return cls(EvidenceKind(given.pop("kind")), **given)


@dataclass(frozen=True)
class Candidate:
    """One source's answer for one field."""

    value: str  # as it would be written in the catalogue, with its qualifier
    evidence: Sequence[Evidence]
    strength: float  # the chance that it is right, as far as the source can tell before any is marked
    basis: str  # the pattern that found it, such as "signed". Trust is learnt for each.
    years: YearRange | None = None  # of a date, where its wording does not give them
    is_hint: bool = False  # it narrows the answer down, as a maker's life does, and is none itself
    reason: str = ""  # one line for the curator, which names no other object


@dataclass(frozen=True)
class Facts:
    """What sources and prompts are given of one object.

    The source row and the object's summary columns are left out, since they repeat every field.
    """

    object: int = 0
    record: Mapping[str, Sequence[Value]] = field(default_factory=dict)  # by field
    object_type: str = ""
    views: Sequence[Image] = ()  # the cover first
    text_read: Sequence[TextLine] = ()
    split_group: str = ""
    has_reference: bool = False  # the masked field held a value, against which an answer can be scored

    def wordings(self, name: str) -> list[str]:
        return [value.wording for value in self.record.get(name, ())]

    def masked(self, name: str) -> "Facts":
        """Without that field, and so without a date's years, or a type that was read from the same column."""
        rest = {other: values for other, values in self.record.items() if other != name}
        repeated = (fold(one) in fold(self.object_type) for one in self.wordings(name))
        is_copy = name == OBJECT_TYPE or (name not in BUILT_IN and any(repeated))
        return replace(
            self,
            record=rest,
            object_type="" if is_copy else self.object_type,
            has_reference=self.has_reference or name in self.record,
        )

    def image_only(self) -> "Facts":
        return replace(self, record={}, object_type="", views=self.views[:1], text_read=())


def stored_evidence(items: Iterable[Evidence], reason: str = "", hint: str = "") -> dict[str, Any]:
    """As `Proposal.evidence` holds it. A hint is a region or a span of years, which no key writes."""
    return {"items": [item.dump() for item in dict.fromkeys(items)], "reason": reason, "hint": hint}
