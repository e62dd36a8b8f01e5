"""Turning marks into a score, keeping it for good, and showing it without withheld objects."""

import gzip
import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

from django.core.cache import cache
from django.db import IntegrityError, transaction

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import hidden_from
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.storage import appearing_whole, share
from curatorium.evaluation.scoring.baselines import with_commonest
from curatorium.evaluation.scoring.labels import slice_name
from curatorium.evaluation.scoring.marks import NOT_SCORED, SCORED, Mark, Provenance
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.summary import summarise
from curatorium.inference.proposals.models import Run
from curatorium.terms.text import fold

_MARK_FIELDS = [one.name for one in fields(Mark)]
LEFT_OUT = "Some objects are withheld, and are left out of these figures."
_DRAWN_FROM_MARKS = ("provenance", "summary", "headlines")


def draft_score(about: Provenance, marks: Iterable[Mark], run: Run | None = None) -> Score:
    """Unsaved. Marks that come without a baseline get that of their commonest reference."""
    marks = list(marks)
    _check(marks)
    if all(mark.baseline is None for mark in marks):
        marks, guesses = with_commonest(marks)
        about = replace(about, baselines=guesses)
    summary = summarise(marks, about)
    headlines = summary | {"dimensions": [one | {"slices": []} for one in summary["dimensions"]]}
    asked = sorted((one.object, one.item, one.reference) for one in marks if one.outcome != "no_reference")
    score = Score(
        run=run,
        languages=sorted({mark.slices.get("language", "") for mark in marks if mark.pair_id}),
        provenance=asdict(about),
        summary=summary,
        headlines=headlines,
        contest=_digest([about.task, about.setting, about.judge, asked]),
    )
    score.unkept_marks = marks
    return score


def keep_score(
    about: Provenance,
    marks: Iterable[Mark],
    by: User | None,
    *,
    collections: Iterable[Collection] = (),
    run: Run | None = None,
) -> Score:
    """The same marks with the same provenance give the score that was kept before. Callers check the role."""
    score = draft_score(about, marks, run)
    lines = b"".join(map(_line, score.marks()))
    collections = sorted(collections, key=lambda one: one.pk)
    owners = [run and run.pk, [one.pk for one in collections]]
    score.digest = _digest([score.provenance, owners, hashlib.sha256(lines).hexdigest()])
    if earlier := Score.objects.filter(digest=score.digest).first():
        return earlier
    packed = gzip.compress(lines, 3, mtime=0)
    score.checksum, score.made_by = hashlib.sha256(packed).hexdigest(), by
    with appearing_whole(score.path) as partial:
        partial.write_bytes(packed)
    share(score.path)
    try:
        with transaction.atomic():
            score.save()
            score.collections.set(collections)
    except IntegrityError:  # a colleague has just kept the same
        return Score.objects.get(digest=score.digest)
    return score


def _check(marks: Sequence[Mark]) -> None:
    seen = set()
    for mark in marks:
        if mark.outcome not in SCORED + NOT_SCORED:
            raise ValueError(f"{mark.outcome!r} is not an outcome.")
        if (mark.object, mark.item) in seen:
            raise Refused(f"“{mark.object}” has two answers to “{mark.item}”, so it cannot be scored.")
        seen.add((mark.object, mark.item))


def _line(mark: Mark) -> bytes:
    return json.dumps({name: getattr(mark, name) for name in _MARK_FIELDS}, sort_keys=True).encode() + b"\n"


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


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
