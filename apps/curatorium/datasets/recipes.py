"""What goes into a training set."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db import models

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, in_few_digits, joined, language_name, place_name
from curatorium.review.browsing.preview import strictly
from curatorium.review.browsing.selection import Selected
from curatorium.terms.languages import language_code
from curatorium.terms.text import storable

NOT_RECORDED = "(none)"  # how a filter names an empty country or licence


class Trust(models.TextChoices):
    """Most trusted first."""

    TWO = "two", Message("Reviewed by two people")
    PERSON = "person", Message("Reviewed by a person")
    AUTO = "auto", Message("Accepted by machine")
    SOURCE = "source", Message("Unreviewed source")


class RowEvidence(models.TextChoices):
    """What a field's row shows beside its question. The values are those of a run's evidence."""

    IMAGE = "image", Message("The first image only")
    ALL = "all", Message("The first image, the rest of the record, and the text read in every view")


@dataclass(frozen=True)
class Recipe:
    """An empty filter lets everything through. Caps and temperature thin the training split alone."""

    collections: Sequence[str]  # their names
    trust: Sequence[str] = (Trust.PERSON,)
    countries: Sequence[str] = ()
    languages: Sequence[str] = ()
    licences: Sequence[str] = ()
    within: str = ""  # a browsing.selection.Selected
    country_cap: int | None = None
    language_cap: int | None = None
    temperature: float = 1.0
    evidence: str = RowEvidence.IMAGE.value

    @property
    def admitted(self) -> set[str]:
        """Every level takes in what people reviewed. The two unreviewed levels do not imply each other."""
        return {Trust.TWO} if set(self.trust) == {Trust.TWO} else {Trust.TWO, Trust.PERSON, *self.trust}

    def checked(self) -> "Recipe":
        """The recipe as it is stored."""
        if not self.collections:
            raise Refused(Message("Choose at least one collection."))
        if not self.trust or set(self.trust) - set(Trust.values):
            raise Refused(f"The levels of trust are {', '.join(Trust.values)}.")
        if self.evidence not in RowEvidence.values:
            raise Refused(f"The evidence is {' or '.join(RowEvidence.values)}.")
        if not 1 <= self.temperature <= 100:
            raise Refused(Message("The temperature runs from 1, which keeps every row, to 100."))
        if any(cap is not None and cap < 1 for cap in (self.country_cap, self.language_cap)):
            raise Refused(Message("A cap is a whole number above 0."))
        if unknown := [one for one in self.languages if not language_code(one)]:
            raise Refused(
                Message(
                    "“%(text)s” is not a language. Give a code such as ar.", text=storable(unknown[0])[:60]
                )
            )
        return replace(
            self,
            collections=_tidy(self.collections),
            trust=[str(level) for level in Trust if level in self.trust],
            countries=_tidy(self.countries),
            languages=_tidy([language_code(one) or "" for one in self.languages]),
            licences=_tidy(self.licences),
            within=str(strictly(self.within)),
        )

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def terms(self) -> list[tuple[str, str]]:
        """In words, for pages and dataset cards."""
        said = {
            Message("Collections"): "; ".join(self.collections),
            Message("Selection"): Selected(self.within).description,
            Message("Trust"): joined((level.label for level in Trust if level in self.admitted), "; "),
            Message("Evidence"): RowEvidence(self.evidence).label,
            Message("Countries"): joined(map(place_name, self.countries), "; "),
            Message("Languages"): joined(map(language_name, self.languages), "; "),
            Message("Licences"): "; ".join(self.licences),
            Message("Training rows for each country"): Message("at most %(count)s", count=self.country_cap)
            if self.country_cap
            else "",
            Message("Training rows for each language"): Message("at most %(count)s", count=self.language_cap)
            if self.language_cap
            else "",
            Message("Temperature"): in_few_digits(self.temperature) if self.temperature > 1 else "",
        }
        return [(label, text) for label, text in said.items() if text]


def _tidy(names: Sequence[str]) -> list[str]:
    return sorted({storable(name).strip() for name in names} - {""})
