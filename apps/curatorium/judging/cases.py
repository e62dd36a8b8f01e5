"""What the judge is asked, and what it answers. Plain Python, shared by the rules and the language model."""

from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as dataclass_field
from enum import StrEnum

from curatorium.catalog.vocabularies.meaning import Meaning


class Label(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partial"
    INCORRECT = "incorrect"
    UNSURE = "unsure"
    NO_REFERENCE = "no_reference"


@dataclass(frozen=True)
class Reference:
    wording: str
    year_begin: int | None = None  # the catalogue's own years, where it states them
    year_end: int | None = None


@dataclass(frozen=True)
class Case:
    field: str  # a catalogue field, or "vqa"
    proposal: str
    references: tuple[Reference, ...]  # any one of them is acceptable
    question: str = ""
    language: str = ""
    # The object's other catalogued fields, in which to look for contradictions.
    record: Mapping[str, tuple[Reference, ...]] = dataclass_field(default_factory=dict)
    # What the field's vocabulary says of the proposal and the references, by their wordings.
    meanings: Mapping[str, Meaning] = dataclass_field(default_factory=dict)


@dataclass(frozen=True)
class Ruling:
    label: Label
    reason: str  # a sentence that a curator can read
    method: str  # "rule" or "model"
    reference: str = ""  # the wording that decided it
    suggestion: str = ""  # a value to offer in place of a wrong or partial proposal
    contradiction: bool = False  # at odds with the object's other fields
    margin: float | None = None  # the model's raw score, kept so that thresholds can be refitted
