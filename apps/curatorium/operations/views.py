from importlib.metadata import version

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.operations import queries
from curatorium.operations.checkups import examine
from curatorium.operations.checkups.site import CHECKUPS


@requires(May.ADMINISTER)
@require_safe
def status(request: SignedIn) -> HttpResponse:
    context = {
        "queues": queries.queue_states(),
        "workers": queries.worker_states(),
        "jobs": queries.unfinished_jobs(),
        "release": version("curatorium"),
    }
    return render(request, "operations/status.html", context)


@requires(May.ADMINISTER)
@require_safe
def health(request: SignedIn) -> HttpResponse:
    """Apart from the page, since a service that is down takes a while to say nothing."""
    checkups = {name: checkup for name, checkup in CHECKUPS.items() if name != "workers"}
    return render(request, "operations/health.html", {"findings": list(examine(checkups))})
