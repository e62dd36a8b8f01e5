"""Finding scores, and ranking those that can be ranked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from curatorium.catalog.queries import closed_to, open_to
from curatorium.catalog.vqa.queries import languages_of, works_in
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.translation import Message
from curatorium.datasets.snapshots.queries import snapshots_of
from curatorium.evaluation.scoring.models import Score, Scoring
from curatorium.evaluation.scoring.runs import as_it_stands
from curatorium.evaluation.scoring.scores import seen_by
from curatorium.inference.proposals.queries import find_run
from curatorium.terms.text import storable

MOST_RANKED = 500


def scores_of(user: User | None) -> QuerySet[Score]:
    """Those whose every collection, and every language, is open to the user."""
    scores = Score.objects.all()
    if user and not user.sees_all_collections:
        scores = scores.exclude(collections__in=closed_to(user)).exclude(run__memory_from__in=closed_to(user))
    if languages_of(user) is not None:
        held = scores.values_list("pk", "languages")
        scores = scores.exclude(
            pk__in=[pk for pk, codes in held if not all(works_in(user, c) for c in codes)]
        )
    return scores


def scorings_of(user: User) -> QuerySet[Scoring]:
    scorings = Scoring.objects.filter(Q(snapshot=None) | Q(snapshot__in=snapshots_of(user)))
    return open_to(user, scorings, "run__collection").select_related("job", "run")


def find_score(user: User | None, key: str) -> Score:
    """A kept score by its number, or `run-R` for a run as it stands."""
    key = storable(key).strip()
    if key.startswith("run-"):
        return seen_by(user, as_it_stands(find_run(user, key.removeprefix("run-")), user))
    if found := scores_of(user).filter(pk=as_id(key) or 0).first():
        return seen_by(user, found)
    latest = ", ".join(map(str, scores_of(user).order_by("-pk").values_list("pk", flat=True)[:10]))
    latest = latest or Message("none yet")
    raise Refused(
        Message(
            "There is no score “%(key)s”. The latest scores are: %(latest)s.", key=key[:80], latest=latest
        )
    )


@dataclass(frozen=True)
class Entry:
    score: Score
    rank: int

    @property
    def figure(self) -> dict[str, Any]:
        return self.score.headline

    @property
    def baseline(self) -> float | None:
        return self.score.headlines["overall"]["baseline"]["value"]


def leaderboards(user: User | None) -> Iterator[list[Entry]]:
    """One for each contest, the newest first. A run stands in each once, with its latest score there."""
    contests: dict[str, dict[object, Score]] = {}
    for score in scores_of(user).defer("summary").order_by("-pk")[:MOST_RANKED]:
        if seen_by(user, score).headline["n"]:
            contests.setdefault(score.contest, {}).setdefault(score.run_id or score.digest, score)
    for latest in contests.values():
        scores = sorted(latest.values(), key=lambda one: -one.headline["value"])
        values = [one.headline["value"] for one in scores]
        yield [Entry(one, values.index(one.headline["value"]) + 1) for one in scores]
