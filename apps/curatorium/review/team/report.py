"""The team's figures, by person and language, as the page and the command give them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from curatorium.catalog.models import Collection
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.statistics import Estimate
from curatorium.core.translation import Message, joined, language_name
from curatorium.review.team import objects, pairs
from curatorium.review.team.tally import Figures, Tally
from curatorium.review.workbench.reviews import is_lead

_WORK = {"pairs": pairs.tallies, "objects": objects.tallies}


@dataclass(frozen=True)
class Part:
    work: str  # "pairs" or "objects"
    language: str

    def __str__(self) -> str:
        name = self.language and language_name(self.language)
        return name if self.work == "pairs" else joined([Message("Objects"), name], ", ")


@dataclass(frozen=True)
class Person:
    user: User
    figures: Figures
    parts: list[tuple[Part, Figures]]

    @property
    def work(self) -> set[str]:
        return {part.work for part, _ in self.parts}


@dataclass(frozen=True)
class Agreement:
    share: Estimate
    alpha: float | None

    @classmethod
    def of(cls, tallies: Iterable[Tally]) -> "Agreement":
        total = Tally.sum(tallies)
        return cls(total.agreement(), total.alpha())


@dataclass(frozen=True)
class Report:
    people: list[Person]
    ranked_by: str  # the name of a figure
    agreement: Agreement | None  # everyone's, for a lead
    parts: list[tuple[Part, Agreement]]


def report(user: User | None, collections: Iterable[Collection]) -> Report:
    """A lead is told of everyone, and others of themselves."""
    if user:
        user.require(Permission.ANNOTATE)
    only, ids = None if user is None or is_lead(user) else user, [one.pk for one in collections]
    by_person: defaultdict[int, dict[Part, Tally]] = defaultdict(dict)
    by_part = defaultdict(list)
    for work, tallies in _WORK.items():
        for (person, language), tally in sorted(tallies(ids, only).items()):
            if tally.counts["decisions"]:
                by_person[person][part := Part(work, language)] = tally
                by_part[part].append(tally)
    people = [_person(one, by_person[one.pk]) for one in User.objects.filter(pk__in=list(by_person))]
    ranked_by = _rank(people)
    if only:
        return Report(people, ranked_by, None, [])
    parts = [(part, Agreement.of(by_part[part])) for part in sorted(by_part, key=str)]
    whole = Agreement.of(tally for tallies in by_part.values() for tally in tallies)
    return Report(people, ranked_by, whole, [(part, one) for part, one in parts if one.share.n])


def _person(user: User, tallies: dict[Part, Tally]) -> Person:
    parts = [(part, tallies[part].figures()) for part in sorted(tallies, key=str)]
    return Person(user, Tally.sum(tallies.values()).figures(), parts)


def _rank(people: list[Person]) -> str:
    """Sort them, best first. Agreement depends on whom one met, so what leads upheld is preferred."""
    ranked = [one for one in people if not one.figures.agreement.small]
    name = "upheld" if all(one.figures.upheld.n for one in ranked) else "agreement"

    def place(person: Person) -> tuple[float, int, str]:
        figures = person.figures
        value = -1 if figures.agreement.small else getattr(figures, name).value
        return -value, -figures.decisions, person.user.username

    people.sort(key=place)
    return name if ranked else "decisions"
