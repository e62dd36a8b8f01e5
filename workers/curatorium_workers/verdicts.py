"""The judge as this site has set it up, and recording what it says."""

from collections.abc import Sequence

from django.db.models import QuerySet

from curatorium.jobs.leases import Lease
from curatorium.judging.actions import draft_failure, draft_verdict, record_calibration, record_verdicts
from curatorium.judging.cases import Case, Ruling
from curatorium.judging.queries import awaiting_verdict, thresholds_of
from curatorium.proposals.models import Profile, Proposal
from curatorium.proposals.profiles import choose_model
from curatorium_workers.engines.base import EngineSpec
from curatorium_workers.judge import Failure, calibrate, judge_cases
from curatorium_workers.loaded import engine_for, spec_of


def judge_spec() -> EngineSpec:
    return spec_of(choose_model(use=Profile.Use.JUDGING))


def rule_on(cases: Sequence[Case], spec: EngineSpec) -> list[Ruling | Failure]:
    """A judge model that is new to the site is calibrated first."""
    thresholds = thresholds_of(spec.model)
    if not thresholds:
        thresholds = calibrate(engine_for(spec))
        record_calibration(spec.model, thresholds, "the model-labelled cases that ship with Curatorium")
    return judge_cases(cases, lambda: engine_for(spec), thresholds)


def judge_proposals(lease: Lease, proposals: QuerySet[Proposal]) -> None:
    waiting = list(awaiting_verdict(proposals.filter(object__withheld=False).order_by("pk")))
    if not waiting:
        return
    spec = judge_spec()
    verdicts = [
        draft_failure(proposal, ruling.error)
        if isinstance(ruling, Failure)
        else draft_verdict(proposal, case, ruling, spec.model)
        for (proposal, case), ruling in zip(
            waiting, rule_on([case for _, case in waiting], spec), strict=True
        )
    ]
    with lease.checkpoint():
        record_verdicts(verdicts)
