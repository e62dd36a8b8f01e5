from importlib.metadata import version

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.translation import Message
from curatorium.site.operations import queries
from curatorium.site.operations.checkups import examine
from curatorium.site.operations.checkups.site import CHECKUPS
from curatorium.site.operations.job_names import work_of

_CHECKS = {
    "database": Message("Database"),
    "locale": Message("Locale"),
    "broker": Message("Broker"),
    "storage": Message("Storage"),
    "access": Message("Access"),
    "sign_on": Message("Single sign-on"),
}


@requires(Permission.ADMINISTER)
@require_safe
def status(request: SignedIn) -> HttpResponse:
    context = {
        "queues": queries.queue_states(),
        "workers": [(one, one.job and work_of(one.job)) for one in queries.worker_states()],
        "jobs": [(job, work_of(job)) for job in queries.unfinished_jobs()],
        "release": version("curatorium"),
    }
    return render(request, "site/operations/status.html", context)


@requires(Permission.ADMINISTER)
@require_safe
def health(request: SignedIn) -> HttpResponse:
    """Apart from the page, since a service that is down takes a while to say nothing."""
    checkups = {_CHECKS.get(name, name): checkup for name, checkup in CHECKUPS.items() if name != "workers"}
    return render(request, "site/operations/health.html", {"findings": list(examine(checkups))})
