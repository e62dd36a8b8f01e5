"""Each collection's own page, renaming and deleting collections, and deleting runs."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import collections_of, objects_of, open_to, shown_fields
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import resume
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import TASKS_WITHOUT_MODEL, Run
from curatorium.inference.proposals.queries import runs_of
from curatorium.review.browsing.completeness import Completeness, completeness_of
from curatorium.review.browsing.counts import are_few, lately
from curatorium.site.operations import managing
from curatorium.site.steps import waiting_for, worth_doing

_TEXT = forms.TextInput({"dir": "auto", "autocomplete": "off"})


class RenameForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200, widget=_TEXT)


class DeleteForm(forms.Form):
    typed = forms.CharField(label=gettext_lazy("Type its name to confirm"), widget=_TEXT)


@requires(Permission.VIEW)
def collections(request: SignedIn) -> HttpResponse:
    user = request.user
    deletions = managing.deletions()[:50] if Permission.ADMINISTER in user.may else ()
    jobs = [job for at, job in enumerate(deletions) if at < 3 or job.state != Job.State.DONE]
    context = {
        "collections": [
            (one, objects_of(user).filter(collection=one).count()) for one in collections_of(user)
        ],
        "deletions": jobs,
        "busy": any(job.is_running for job in jobs),
    }
    return render(request, "site/collections.html", context)


@requires(Permission.VIEW)
def one_collection(request: SignedIn, pk: int) -> HttpResponse:
    user, collection = request.user, get_object_or_404(collections_of(request.user), pk=pk)
    objects = objects_of(user).filter(collection=collection)
    is_large = not are_few(objects)
    total, by_field = (
        lately(user, f"completeness {pk}", lambda: completeness_of(objects))
        if is_large
        else completeness_of(objects)
    )
    counted = [(field, by_field.get(field.name, Completeness(empty=total))) for field in shown_fields()]
    context = {
        "collection": collection,
        "browse": reverse("browse", query={"collection": collection.name}),
        "total": total,
        "is_large": is_large,
        "fields": [(field, counts, _share(counts.recorded, total)) for field, counts in counted],
        "waiting": waiting_for(user, collection),
        "further": list(worth_doing(user, collection)),
        "running": runs_of(user).filter(collection=collection, job__state=Job.State.RUNNING).order_by("pk"),
        "pictured": objects.filter(cover__isnull=False).order_by("pk")[:6],
    }
    return render(request, "site/collection.html", context)


def _share(part: int, total: int) -> float:
    """Rounded down, so that a field with a gap is never said to be complete."""
    return part * 100 // total / 100 if total else 0


@requires(Permission.ADMINISTER)
def rename(request: SignedIn, pk: int) -> HttpResponse:
    collection = get_object_or_404(collections_of(request.user), pk=pk)
    form = RenameForm(request.POST if request.method == "POST" else None, initial={"name": collection.name})
    if form.is_valid():
        try:
            managing.rename_collection(collection, form.cleaned_data["name"], request.user)
        except Refused as refusal:
            form.add_error("name", str(refusal))
        else:
            messages.success(request, Message("It is now called “%(name)s”.", name=collection))
            return redirect("collections")
    context = {"collection": collection, "form": form}
    return render(request, "site/rename.html", context, status=400 if form.is_bound else 200)


@requires(Permission.ADMINISTER)
def delete_collection(request: SignedIn, pk: int) -> HttpResponse:
    if managing.deletions().filter(kind=managing.DELETE_COLLECTION, params__id=pk).exists():
        return redirect("collections")
    return _delete(request, get_object_or_404(collections_of(request.user), pk=pk))


@requires(Permission.ADMINISTER)
def delete_run(request: SignedIn, pk: int) -> HttpResponse:
    if managing.deletions().filter(kind=managing.DELETE_RUN, params__id=pk).exists():
        return redirect("collections")
    return _delete(
        request,
        get_object_or_404(open_to(request.user, Run.objects.exclude(task__in=TASKS_WITHOUT_MODEL)), pk=pk),
    )


def _delete(request: SignedIn, doomed: Collection | Run) -> HttpResponse:
    form = DeleteForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            managing.start_deletion(doomed, form.cleaned_data["typed"], request.user)
            return redirect("collections")
        except Refused as refusal:
            form.add_error("typed", str(refusal))
    contents = managing.contents_of_run(doomed) if isinstance(doomed, Run) else managing.contents_of(doomed)
    context = {
        "doomed": doomed,
        "is_run": isinstance(doomed, Run),
        "contents": managing.in_words(contents),
        "why_kept": managing.why_kept(doomed),
        "form": form,
    }
    return render(request, "site/delete.html", context, status=400 if form.is_bound else 200)


@requires(Permission.ADMINISTER)
@require_POST
def go_on(request: SignedIn, pk: int) -> HttpResponse:
    resume(get_object_or_404(managing.deletions(), pk=pk))
    return redirect("collections")


urlpatterns = [
    path("collections/", collections, name="collections"),
    path("collections/<int:pk>/", one_collection, name="collection"),
    path("collections/<int:pk>/rename/", rename, name="rename_collection"),
    path("collections/<int:pk>/delete/", delete_collection, name="delete_collection"),
    path("collections/deletions/<int:pk>/", go_on, name="resume_deletion"),
    path("runs/<int:pk>/delete/", delete_run, name="delete_run"),
]
