"""“How well would this work here?”"""

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curatorium.catalog.queries import collections_of, find_collection, is_open_to
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.forms import cleaned
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message
from curatorium.learning.assessment import ASSESS, assessments_of, prospects_in, start_assessment


class AssessForm(forms.Form):
    """The part of the run form that it needs."""

    collection = forms.CharField(strip=False)
    memory_from = forms.CharField(required=False, strip=False)


@requires(Permission.PROPOSE)
@require_POST
def start(request: SignedIn) -> HttpResponse:
    given = cleaned(AssessForm(request.POST))
    collection = find_collection(request.user, given["collection"])
    lender = find_collection(request.user, given["memory_from"]) if given["memory_from"] else None
    running = assessments_of(collection).filter(state=Job.State.RUNNING)
    job = next((one for one in running if one.params["lender"] == (lender and lender.pk)), None)
    return redirect("assessment", (job or start_assessment(collection, request.user, lender)).pk)


@requires(Permission.PROPOSE)
def assessment(request: SignedIn, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, kind=ASSESS, pk=pk)
    if not is_open_to(request.user, job.params["lender"]):
        raise Http404(Message("There is no such trial."))
    collections = collections_of(request.user)
    context = {
        "job": job,
        "collection": get_object_or_404(collections, pk=job.params["collection"]),
        "lender": collections.filter(pk=job.params["lender"]).first(),
        "prospects": prospects_in(job).values(),
    }
    return render(request, "learning/assessment.html", context)


urlpatterns = [
    path("runs/assess/", start, name="assess"),
    path("runs/assess/<int:pk>/", assessment, name="assessment"),
]
