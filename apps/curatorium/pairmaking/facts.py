"""What pairs are made from, wherever it was found."""

from dataclasses import asdict, dataclass, field
from typing import Any

from babel import Locale, UnknownLocaleError

from curatorium.pairmaking.dates import Span
from curatorium.pairmaking.templates import Phrases
from curatorium.terms.languages import base_language

ANY_LANGUAGE = "mul"  # Wikidata's code for a name that is written alike in every language


@dataclass
class Value:
    """A country, a date, or something with labels. `key` tells one from another."""

    key: str
    labels: dict[str, str] = field(default_factory=dict)
    country: str = ""  # its ISO code, if it is a present-day one
    date: list[Any] | None = None  # the fields of a Span
    classes: list[str] = field(default_factory=list)  # what it is an instance of
    kin: list[str] = field(default_factory=list)  # the keys of what holds it, or may be the same as it
    region: str = ""  # of an object that has this value, and its year: near ones make plausible options
    year: int | None = None

    @property
    def span(self) -> Span | None:
        return Span(*self.date) if self.date else None

    @property
    def name(self) -> str:
        """In English if it can be, as the rules read that best."""
        return self.labels.get("en") or next(iter(self.labels.values()), self.key)

    def worded(self, language: str, phrases: Phrases) -> str:
        """Empty where it has no wording in that language."""
        if self.span:
            return self.span.worded(phrases)
        own = self.labels.get(language) or self.labels.get(base_language(language))
        return own or _country_name(self.country, language) or self.labels.get(ANY_LANGUAGE, "")


@dataclass
class Fact:
    property: str  # Wikidata's, or a field's name
    value: Value
    cited: str  # where it is stated, in words
    field: str = ""
    claim: int | None = None
    is_one_of_several: bool = False
    # All else that is said of the object on this matter, even in doubt. No wrong option may agree with it.
    others: list[Value] | None = None


@dataclass
class Selection:
    """One object's facts, and the reason for each statement that gave none."""

    subject: str = "object"
    kind: str = ""  # "bowl"
    facts: list[Fact] = field(default_factory=list)
    dropped: list[tuple[str, str]] = field(default_factory=list)  # a reason, and the statement's wording

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Selection":
        facts = [
            Fact(
                **{**one, "value": Value(**one["value"]), "others": [Value(**v) for v in one["others"] or ()]}
            )
            for one in stored["facts"]
        ]
        return cls(stored["subject"], stored["kind"], facts, list(map(tuple, stored["dropped"])))


def _country_name(code: str, language: str) -> str:
    try:
        return Locale.parse(language, sep="-").territories.get(code, "") if code else ""
    except (UnknownLocaleError, ValueError):
        return ""
