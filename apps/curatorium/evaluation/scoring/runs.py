"""Scoring a run: on the catalogue as it stands, or on a snapshot."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from curatorium.core.accounts.models import User
from curatorium.core.batches import collecting_rarely
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message
from curatorium.datasets.models import Snapshot
from curatorium.evaluation.scoring.baselines import with_commonest_answers, with_commonest_values
from curatorium.evaluation.scoring.exposure import warnings_of
from curatorium.evaluation.scoring.marks import METADATA, Mark, Provenance
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.run_marks import (
    FIELD_DIMENSIONS,
    PAIR_DIMENSIONS,
    RunMarks,
    judge_waiting_cases,
    mark_fields,
    mark_on_snapshot,
    mark_pairs,
)
from curatorium.evaluation.scoring.scores import draft_score, keep_score
from curatorium.inference.proposals.models import TASKS_WITHOUT_MODEL, VQA, Profile, Run
from curatorium.inference.proposals.profiles import choose_model
from curatorium.review.workbench.comparison import judge_run

MOST_LIVE = 20_000  # proposals that a page will score while someone waits


def is_too_large(run: Run) -> bool:
    return run.proposals.all()[MOST_LIVE:].exists()


def as_it_stands(run: Run, user: User | None) -> Score:
    """Not kept, and with no call to the judge."""
    if is_too_large(run):
        raise Refused(
            Message(
                "%(run)s is too large to score while you wait. Keep a score of it, and open that.", run=run
            )
        )
    return draft_score(*_described(run, None, _mark(run, None, user)), run)


def score_run(run: Run, snapshot: Snapshot | None, by: User | None, wait: Callable[[Job], None]) -> Score:
    """Judge whatever has no verdict, and keep the score. `wait` returns once a job has stopped."""
    marking = _mark(run, snapshot, until_unjudged=True)
    if marking.unjudged:
        wait(judge_waiting_cases(marking) if snapshot else judge_run(run, by))
        marking = _mark(run, snapshot)
    collections = {run.collection, *(snapshot.collections.all() if snapshot else ())}
    return keep_score(*_described(run, snapshot, marking), by, collections=collections, run=run)


@collecting_rarely()
def _mark(
    run: Run, snapshot: Snapshot | None, user: User | None = None, until_unjudged: bool = False
) -> RunMarks:
    if run.task in TASKS_WITHOUT_MODEL:
        raise Refused(
            Message(
                "“%(run)s” holds no model's proposals, so it is not scored.",
                run=run,
            )
        )
    if snapshot:
        return mark_on_snapshot(run, snapshot)
    return mark_pairs(run, user) if run.task == VQA else mark_fields(run, until_unjudged)


@collecting_rarely()
def _described(run: Run, snapshot: Snapshot | None, marking: RunMarks) -> tuple[Provenance, Iterable[Mark]]:
    is_vqa = run.task == VQA
    marks, guesses = (
        with_commonest_answers([mark for mark, _ in marking]) if is_vqa else with_commonest_values(marking)
    )
    judges = marking.judges or {choose_model(use=Profile.Use.JUDGING).engine.get("model", "")}
    judge, *others = sorted(PurePath(one).name for one in judges)
    for other in others:
        judge = Message("%(one)s or %(other)s", one=judge, other=other)
    about = Provenance(
        task=VQA if is_vqa else METADATA,
        benchmark=Message("Questions about %(collection)s", collection=run.collection)
        if is_vqa
        else Message("Cataloguing %(collection)s", collection=run.collection),
        model=run.model_name,
        judge=Message("The rules, then %(judge)s", judge=judge),
        dimensions=PAIR_DIMENSIONS if is_vqa else FIELD_DIMENSIONS,
        revision=run.revision,
        prompts=run.prompts,
        memory=None if run.name else run.memory,
        evidence=run.evidence,
        run=str(run),
        snapshot=snapshot.name if snapshot else "",
        snapshot_digest=snapshot.digest if snapshot else "",
        unanswered=marking.unanswered,
        baselines=guesses,
        warnings=(*_gaps(run, marking), *warnings_of(run, marking)),
    )
    return about, marks


def _gaps(run: Run, marking: RunMarks) -> Iterator[str]:
    if run.job and run.job.state != Job.State.DONE:
        yield Message("The run is not finished, so this is the score of a part of it.")
    if marking.on_other_images:
        yield Message(
            "Proposals that were made on another image, and are left out: %(count)s.",
            count=marking.on_other_images,
        )
    if marking.unanswered:
        yield Message(
            "Test rows that the run was not asked, and that are left out: %(count)s.",
            count=marking.unanswered,
        )
