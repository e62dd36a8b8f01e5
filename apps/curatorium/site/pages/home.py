"""The home page, which tells each person what waits for them."""

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path

from curatorium.catalog.queries import collections_of, objects_of
from curatorium.core.accounts.access import PUBLIC, SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.jobs.models import Job
from curatorium.inference.proposals.queries import runs_of
from curatorium.site.steps import has_decisions, waiting_for, worth_doing


@requires(Permission.SIGN_IN)
def home(request: SignedIn) -> HttpResponse:
    user = request.user
    if Permission.VIEW not in user.may:
        return redirect("communities:start")
    is_beginning = Permission.IMPORT in user.may and not has_decisions(user)
    context = {
        "needs_password": settings.PASSWORDS and not (user.has_usable_password() or user.is_connected),
        "stage": is_beginning and (2 if objects_of(user).exists() else 1),  # of the way to the first review
        "waiting": waiting_for(user),
        "further": list(worth_doing(user)),
        "collections": collections_of(user),
        "pictured": objects_of(user).filter(cover__isnull=False).order_by("pk")[:12],
        "running": runs_of(user).filter(job__state=Job.State.RUNNING).order_by("pk")[:5],
        "busy": Job.objects.filter(state=Job.State.RUNNING).exists(),
    }
    return render(request, "site/home.html", context)


@requires(PUBLIC)
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [path("", home, name="home"), path("healthz", health), path("healthz/", health)]
