"""The page of a run that answers pairs: its progress, and its scores so far."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.evaluation.scoring.views import standing_of
from curatorium.inference.judging.queries import failure_causes
from curatorium.inference.proposals.actions import cancel_run, pause_run, resume_run
from curatorium.inference.proposals.queries import answering_runs, failures_of
from curatorium.review.workbench.answering import retry_answers
from curatorium.review.workbench.comparing import judge_run

_CONTROLS: dict[str, Callable[..., object]] = {
    "pause": pause_run,
    "resume": resume_run,
    "cancel": cancel_run,
    "retry": retry_answers,
    "judge": judge_run,
}


@requires(Permission.VIEW)
def answers(request: SignedIn, pk: int) -> HttpResponse:
    run = get_object_or_404(answering_runs(request.user), pk=pk)
    if request.method == "POST":
        if (action := _CONTROLS.get(request.POST.get("action", ""))) is None:
            raise Refused(f"A run can be told to {', '.join(_CONTROLS)}.")
        action(run, request.user)
        return redirect("scoring:answers", pk)
    judging = run.judgings.select_related("job").order_by("pk").last()
    context: dict[str, Any] = {"run": run, "judging": judging}
    # Scoring reads every answer, so it waits until the page has stopped refreshing itself.
    if any(job and job.is_changing for job in (run.job, judging and judging.job)):
        return render(request, "review/workbench/answers.html", context | {"busy": True})
    context |= {"failed": failures_of(run).exists(), "judge_failures": failure_causes(run, request.user)}
    return render(request, "review/workbench/answers.html", context | standing_of(run, request.user))
