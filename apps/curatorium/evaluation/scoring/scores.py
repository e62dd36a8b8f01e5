"""Turning marks into a score, keeping it for good, and showing it without withheld objects."""

import gzip
import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from itertools import tee
from typing import Any

from django.core.cache import cache
from django.db import IntegrityError, transaction

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import hidden_from
from curatorium.core.accounts.models import User
from curatorium.core.batches import batches, collecting_rarely
from curatorium.core.storage import appearing_whole, share
from curatorium.core.translation import Message, dump_message
from curatorium.evaluation.scoring.baselines import with_commonest
from curatorium.evaluation.scoring.labels import slice_name
from curatorium.evaluation.scoring.marks import MARK_FIELDS, Mark, Provenance, as_row
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.summary import summarise
from curatorium.evaluation.scoring.table import Table
from curatorium.inference.proposals.models import Run
from curatorium.terms.text import fold

_as_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode
LEFT_OUT = Message("Some objects are withheld, and are left out of these figures.")
_DRAWN_FROM_MARKS = ("provenance", "summary", "headlines")


def draft_score(about: Provenance, marks: Iterable[Mark], run: Run | None = None) -> Score:
    """Unsaved. Marks that come without a baseline get that of their commonest reference."""
    about, marks = _with_baselines(about, marks)
    score = _drawn(about, marks := list(marks), run)
    score.unkept_marks = marks
    return score


def _with_baselines(about: Provenance, marks: Iterable[Mark]) -> tuple[Provenance, Iterable[Mark]]:
    marks, ahead = tee(marks)
    if any(mark.baseline is not None for mark in ahead):
        return about, marks
    guessed, guesses = with_commonest(list(marks))
    return replace(about, baselines=guesses), guessed


@collecting_rarely()
def _drawn(about: Provenance, marks: Iterable[Mark], run: Run | None) -> Score:
    summary = summarise(table := Table(marks, about.dimensions), about)
    return Score(
        run=run,
        languages=sorted(table.languages),
        provenance=asdict(about),
        summary=summary,
        headlines=summary | {"dimensions": [one | {"slices": []} for one in summary["dimensions"]]},
        contest=_contest(about, table),
    )


def _contest(about: Provenance, table: Table) -> str:
    """The `_digest` of a list of the task, the setting, the judge and all that was asked, made piecemeal."""
    digest = hashlib.sha256(f"{_as_json([about.task, about.setting, about.judge])[:-1]}, [".encode())
    for at, asked in enumerate(table.asked()):
        digest.update(f"{', ' * bool(at)}{_as_json(asked)[1:-1]}".encode())
    digest.update(b"]]")
    return digest.hexdigest()


def keep_score(
    about: Provenance,
    marks: Iterable[Mark],
    by: User | None,
    *,
    collections: Iterable[Collection] = (),
    run: Run | None = None,
) -> Score:
    """The same marks with the same provenance give the score that was kept before. Callers check the role."""
    about, marks = _with_baselines(about, marks)
    collections, content = sorted(collections, key=lambda one: one.pk), hashlib.sha256()
    with tempfile.TemporaryFile() as packed:
        with gzip.GzipFile("", "wb", 1, packed, mtime=0) as file:
            score = _drawn(about, _written(marks, file.write, content.update), run)
        owners = [run and run.pk, [one.pk for one in collections]]
        score.digest = _digest([score.provenance, owners, content.hexdigest()])
        if earlier := Score.objects.filter(digest=score.digest).first():
            return earlier
        packed.seek(0)
        score.checksum, score.made_by = hashlib.file_digest(packed, "sha256").hexdigest(), by
        packed.seek(0)
        with appearing_whole(score.path) as partial, partial.open("wb") as kept:
            shutil.copyfileobj(packed, kept)
    share(score.path)
    try:
        with transaction.atomic():
            score.save()
            score.collections.set(collections)
    except IntegrityError:  # a colleague has just kept the same
        return Score.objects.get(digest=score.digest)
    return score


def _written(
    marks: Iterable[Mark], write: Callable[[bytes], object], digest: Callable[[bytes], object]
) -> Iterator[Mark]:
    """The same marks, each written as a line on its way. The digest is of their English alone."""
    for batch in batches(marks, 1000):
        # Encoded together, which is twice as quick. No text can hold the joint, since its quotes are escaped.
        listed = _as_json([dict(zip(MARK_FIELDS, as_row(mark), strict=True)) for mark in batch])
        lines = (listed[1:-1].replace('}, {"answer": ', '}\n{"answer": ') + "\n").encode()
        if reasons := dict.fromkeys(mark.reason for mark in batch if isinstance(mark.reason, Message)):
            write(f"{_as_json(list(map(dump_message, reasons)))}\n".encode())
        write(lines)
        digest(lines)
        yield from batch


def _digest(content: Any) -> str:
    return hashlib.sha256(_as_json(content).encode()).hexdigest()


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
