"""The judge as this site has set it up, and recording what it says."""

from collections.abc import Sequence

from django.db.models import QuerySet

from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message, dump_message, load_message
from curatorium.inference.proposals.models import Profile, Proposal, Run
from curatorium.inference.proposals.profiles import choose_model
from curatorium.judging.actions import (
    draft_failure,
    draft_verdict,
    record_calibration,
    record_verdicts,
    verdicts_by_rule,
)
from curatorium.judging.cases import Case, Ruling
from curatorium.judging.models import Judging
from curatorium.judging.queries import awaiting_verdict, thresholds_of
from curatorium.judging.rules import settle
from curatorium.judging.vocabularies import with_meanings
from curatorium.review.enqueue import after_judging, enqueue
from curatorium_workers import ensemble
from curatorium_workers.asking import CachingEngine
from curatorium_workers.engines.base import EngineSpec, EngineUnavailable
from curatorium_workers.judge import Failure, calibrate, judge_cases
from curatorium_workers.loaded import engine_for, spec_of
from curatorium_workers.served import borrowing

_GAVE_UP = "judge_unavailable"  # in a job's params, so that each chunk does not wait for the same dead model


def judge_spec() -> EngineSpec:
    return spec_of(choose_model(use=Profile.Use.JUDGING))


def rule_on(cases: Sequence[Case], spec: EngineSpec) -> list[Ruling | Failure]:
    """The model is loaded only if the rules leave something. One that is new here is calibrated first."""
    cases, thresholds = with_meanings(cases), thresholds_of(spec.model)
    if not thresholds and not all(map(settle, cases)):
        thresholds = calibrate(engine_for(spec))
        record_calibration(
            spec.model, thresholds, Message("the model-labelled cases that ship with Curatorium")
        )
    models = ensemble.ensemble_for(spec.model, lambda: CachingEngine(ensemble.open_reader(), ensemble.READER))
    return judge_cases(cases, lambda: engine_for(spec), thresholds, models)


def rule_without_model(cases: Sequence[Case], why: str) -> list[Ruling | Failure]:
    """What the rules settle still counts when the model is unavailable. The rest has failed."""
    return [settle(case) or Failure(why) for case in cases]


def judge_and_queue(lease: Lease, run: Run) -> None:
    """For one chunk of a run. Nobody waits for the judge model, which may first have to be downloaded."""
    proposals = run.proposals.filter(object__in=lease.items, object__withheld=False)
    is_judged = run.judge_at_once or run.evidence == Run.Evidence.ALL
    verdicts = verdicts_by_rule(proposals) if is_judged else []
    with lease.checkpoint():
        record_verdicts(verdicts)
        enqueue(run, lease.items)
    if run.judge_at_once and (waiting := list(awaiting_verdict(proposals.order_by("pk")))):
        judge_waiting(lease, waiting)
        with lease.checkpoint():
            after_judging(run, lease.items)


def judge_proposals(lease: Lease, proposals: QuerySet[Proposal]) -> None:
    waiting = list(awaiting_verdict(proposals.filter(object__withheld=False).order_by("pk")))
    judge_waiting(lease, waiting)


def judge_waiting(lease: Lease, waiting: Sequence[tuple[Proposal, Case]]) -> None:
    if not waiting:
        return
    spec = judge_spec()
    borrowing(Run.objects.filter(pk__in={proposal.run_id for proposal, _ in waiting}))
    rulings = _rulings(lease.job, [case for _, case in waiting], spec)
    verdicts = [
        draft_failure(proposal, ruling.error)
        if isinstance(ruling, Failure)
        else draft_verdict(proposal, case, ruling, spec.model)
        for (proposal, case), ruling in zip(waiting, rulings, strict=True)
    ]
    with lease.checkpoint():
        record_verdicts(verdicts)
        if Judging.objects.filter(job=lease.job).exists():  # else it is a run, which counts its proposals
            lease.count(one.error if isinstance(one, Failure) else "" for one in rulings)


def _rulings(job: Job, cases: Sequence[Case], spec: EngineSpec) -> list[Ruling | Failure]:
    if _GAVE_UP not in job.params:
        try:
            return rule_on(cases, spec)
        except EngineUnavailable as error:
            job.params[_GAVE_UP] = dump_message(
                Message("The judge model is unavailable. %(error)s", error=error)
            )
            Job.objects.filter(pk=job.pk).update(params=job.params)
    return rule_without_model(cases, load_message(job.params[_GAVE_UP]))
