"""Measuring the judge by people's decisions, and refitting its thresholds to them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from curatorium.catalog.queries import open_to
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, each_of, language_name, plural, script_name
from curatorium.judging.actions import record_calibration
from curatorium.judging.calibration import FEWEST_OF_EACH, fit_thresholds, kind_of
from curatorium.judging.cases import Label
from curatorium.judging.models import Calibration
from curatorium.judging.queries import thresholds_of
from curatorium.review.agreement import LABELS, Confusion
from curatorium.review.models import Decision
from curatorium.review.queries import standing_decisions

LATEST = 20_000


class Check(NamedTuple):
    """A verdict, and what a person then said of the same proposal."""

    decision: int
    proposal: int
    label: str
    right: bool
    margin: float | None
    judged_by: str
    field: str
    region: str
    language: str
    way: str


def checks(user: User | None, audit_only: bool = False) -> list[Check]:
    """Newest first, one for each proposal."""
    decisions = standing_decisions().filter(proposal_right__isnull=False, verdict__label__in=LABELS)
    if audit_only:
        decisions = decisions.filter(way=Decision.Way.AUDIT)
    rows = (
        open_to(user, decisions, "object__collection")
        .order_by("-pk")
        .values_list(
            *("pk", "proposal", "verdict__label", "proposal_right", "verdict__margin", "verdict__judged_by"),
            *("field", "object__region", "item__stratum__language", "way"),
        )
    )
    latest: dict[int, Check] = {}
    for check in map(Check._make, rows[:LATEST]):
        latest.setdefault(check.proposal, check)
    return list(latest.values())


def language_in_words(language: str | None) -> str:
    """A stratum's, which is a code or the name of a script."""
    if not language:
        return Message("No language recorded")
    script, is_script, _ = language.partition(" script")
    return script_name(script) if is_script else language_name(language)


def confusion_of(made: Sequence[Check]) -> Confusion:
    confusion = Confusion()
    confusion.counts.update((check.label, check.right) for check in made)
    return confusion


def confusions_by(made: Sequence[Check], name: Callable[[Check], str]) -> list[tuple[str, Confusion]]:
    groups = defaultdict(list)
    for check in made:
        groups[name(check)].append(check)
    return [(key, confusion_of(group)) for key, group in sorted(groups.items())]


def worst_disagreements(made: Sequence[Check], count: int = 15) -> list[Decision]:
    """A wrong proposal called correct comes first, since auto-accept acts on those; then the surest."""
    opposed = [one for one in made if one.label == (Label.INCORRECT if one.right else Label.CORRECT)]
    opposed.sort(key=lambda one: (one.right, one.margin is not None, -abs(one.margin or 0)))
    ids = [one.decision for one in opposed[:count]]
    found = Decision.objects.select_related("object", "proposal", "verdict", "submission__user").in_bulk(ids)
    return [found[pk] for pk in ids]


def _counted(kind: str, count: int) -> str:
    return {
        "name": plural("%(count)s name", "%(count)s names", count),
        "term": plural("%(count)s term", "%(count)s terms", count),
        "answer": plural("%(count)s answer", "%(count)s answers", count),
    }[kind]


def recalibrate(by: User, audit_only: bool) -> list[Calibration]:
    """Refit each judge model wherever decisions suffice. Its other thresholds stay."""
    by.require(Permission.ADMINISTER)
    examples: dict[str, dict[str, list[tuple[float, bool]]]] = defaultdict(lambda: defaultdict(list))
    for check in checks(None, audit_only):
        if check.judged_by and check.margin is not None:
            examples[check.judged_by][kind_of(check.field)].append((check.margin, check.right))
    made = []
    for model, by_kind in examples.items():
        if refitted := {kind: pair for kind, pairs in by_kind.items() if (pair := fit_thresholds(pairs))}:
            used = each_of(_counted(kind, len(by_kind[kind])) for kind in sorted(refitted))
            basis = (
                Message("blind audits on %(cases)s", cases=used)
                if audit_only
                else Message("decisions on %(cases)s", cases=used)
            )
            made.append(record_calibration(model, thresholds_of(model) | refitted, basis))
    if not made:
        raise Refused(
            Message(
                "Recalibrating needs %(fewest)s right and %(fewest)s wrong proposals of one kind "
                "that the judge model, and not a rule, has judged. There are too few so far.",
                fewest=FEWEST_OF_EACH,
            )
        )
    return made
