from importlib.metadata import version

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.site.operations import queries
from curatorium.site.operations.checkups import examine
from curatorium.site.operations.checkups.site import CHECKUPS


@requires(Permission.ADMINISTER)
@require_safe
def status(request: SignedIn) -> HttpResponse:
    context = {
        "queues": queries.queue_states(),
        "workers": queries.worker_states(),
        "jobs": queries.unfinished_jobs(),
        "release": version("curatorium"),
    }
    return render(request, "site/operations/status.html", context)


@requires(Permission.ADMINISTER)
@require_safe
def health(request: SignedIn) -> HttpResponse:
    """Apart from the page, since a service that is down takes a while to say nothing."""
    checkups = {name: checkup for name, checkup in CHECKUPS.items() if name != "workers"}
    return render(request, "site/operations/health.html", {"findings": list(examine(checkups))})
