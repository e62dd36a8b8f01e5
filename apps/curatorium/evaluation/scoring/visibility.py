"""A score as it is shown to someone who may not see withheld objects. What is stored never changes."""

import hashlib
from dataclasses import replace

from django.core.cache import cache

from curatorium.catalog.queries import hidden_from
from curatorium.core.accounts.models import User
from curatorium.evaluation.scoring.keeping import draft_score
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.wording import slice_name
from curatorium.terms.text import fold

LEFT_OUT = "Some objects are withheld, and are left out of these figures."
_DRAWN_FROM_MARKS = ("provenance", "summary", "headlines")


def seen_by(user: User | None, score: Score) -> Score:
    """Figures are drawn again without those objects, since a slice or a baseline repeats their values."""
    hidden = hidden_from(user)
    hidden = hidden.filter(collection__in=score.collections.all()) if score.pk else hidden
    if not (ids := frozenset(hidden.values_list("pk", flat=True))):
        return score
    if score.pk:
        key = f"score:{score.digest}:{hashlib.sha256(repr(sorted(ids)).encode()).hexdigest()}"
        drawn = cache.get_or_set(key, lambda: _drawn_without(ids, score))
    else:
        drawn = _drawn_without(ids, score)
    vars(score).update(drawn or {}, hidden=ids)
    vars(score).pop("about", None)
    return score


def _drawn_without(ids: frozenset[int], score: Score) -> dict[str, object]:
    every = list(score.marks())
    if len(marks := [mark for mark in every if mark.object_id not in ids]) == len(every):
        return {}
    said = {mark.reference for mark in marks} | {slice_name(*one) for m in marks for one in m.slices.items()}
    known = fold("\n".join(said))
    about = replace(
        score.about,
        baselines={name: guess for name, guess in score.about.baselines.items() if fold(guess) in known},
        warnings=(*score.about.warnings, LEFT_OUT),
    )
    redrawn = draft_score(about, marks)
    return {name: getattr(redrawn, name) for name in _DRAWN_FROM_MARKS}
