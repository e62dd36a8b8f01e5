from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from curatorium.catalog.models import Object
from curatorium.catalog.queries import collections_of, find_collection
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.jobs.models import Job
from curatorium.core.paging import page_of
from curatorium.core.translation import Message
from curatorium.inference.proposals.profiles import choose_model
from curatorium.learning.lessons import actions
from curatorium.learning.lessons.corrections import catch_up
from curatorium.learning.lessons.forms import LessonForm, PlanForm
from curatorium.learning.lessons.models import Lesson
from curatorium.learning.lessons.queries import LessonStatus, lesson_statuses, trials_of
from curatorium.learning.lessons.sandbox.learner import SETTINGS
from curatorium.learning.lessons.sandbox.reports import findings_of
from curatorium.learning.lessons.style.support import ENOUGH_OBJECTS, State
from curatorium.review.forms import status_of

_SECTIONS = {
    Message("Waiting for a curator"): (State.SUGGESTED,),
    Message("In use"): (State.IN_USE,),
    Message("Not in use"): (State.LAPSED, State.UNSUPPORTED, State.RETIRED),
}
_CHANGES = {
    "approve": (actions.approve, Message("Approved")),
    "retire": (actions.retire, Message("Retired")),
    "restore": (actions.restore, Message("Restored")),
}
_CORRECTIONS_LISTED = 5


@requires(Permission.VIEW)
def lessons(request: SignedIn) -> HttpResponse:
    catch_up()
    found = lesson_statuses(request.user)
    context = {
        "sections": [
            (name, [one for one in found if one.state in states]) for name, states in _SECTIONS.items()
        ],
        "any_lessons": bool(found),
        "enough": ENOUGH_OBJECTS,
        "listed": f":{_CORRECTIONS_LISTED}",
        "reflection": Job.objects.filter(kind=actions.REFLECT, started_by=request.user).order_by("pk").last(),
    }
    return render(request, "learning/lessons/list.html", context)


def _status(request: SignedIn, pk: int) -> LessonStatus:
    found = lesson_statuses(request.user, Lesson.objects.filter(pk=pk))
    if not found:
        raise Http404
    return found[0]


def _to_lesson(lesson: Lesson) -> HttpResponse:
    return redirect(f"{reverse('lessons:list')}#lesson-{lesson.pk}")


@requires(Permission.VIEW)
def one_lesson(request: SignedIn, pk: int) -> HttpResponse:
    catch_up()
    return render(request, "learning/lessons/lesson.html", {"standing": _status(request, pk), "listed": ":"})


@requires(Permission.REVIEW)
def write(request: SignedIn, pk: int | None = None) -> HttpResponse:
    old = None if pk is None else _status(request, pk).lesson
    if old and not actions.may_change(request.user, old):
        raise PermissionDenied(actions.NO_SAY)
    form, status = LessonForm(request.POST or None, initial=LessonForm.initial_for(old) if old else None), 400
    if form.is_valid():
        given = form.cleaned_data
        try:
            return _to_lesson(
                actions.write_lesson(request.user, given["field"], form.rule(), given["note"], old)
            )
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = status_of(refusal)
    return render(
        request,
        "learning/lessons/write.html",
        {"form": form, "old": old},
        status=status if form.is_bound else 200,
    )


@requires(Permission.REVIEW)
@require_POST
def change(request: SignedIn, pk: int) -> HttpResponse:
    lesson = _status(request, pk).lesson
    if (chosen := _CHANGES.get(request.POST.get("change", ""))) is None:
        raise Refused(Message("A lesson can be approved, retired or restored."))
    chosen[0](request.user, lesson)
    messages.success(
        request,
        Message(
            "%(change)s: %(lesson)s. Proposals already made stay as they are.",
            change=chosen[1],
            lesson=lesson,
        ),
    )
    return _to_lesson(lesson)


@requires(Permission.PROPOSE)
@require_POST
def reflect(request: SignedIn) -> HttpResponse:
    actions.start_reflection(request.user)
    return redirect("lessons:list")


@requires(Permission.VIEW)
def sandbox(request: SignedIn, form: PlanForm | None = None) -> HttpResponse:
    trials = trials_of(request.user).defer("report", "job__params")
    context = {
        "page": page_of(trials, as_id(request.GET.get("after")), 20, newest_first=True),
        "collections": collections_of(request.user),
        "form": form or PlanForm(),
    }
    return render(request, "learning/lessons/sandbox.html", context, status=400 if form else 200)


@requires(Permission.PROPOSE)
@require_POST
def start_trial(request: SignedIn) -> HttpResponse:
    form = PlanForm(request.POST)
    if form.is_valid():
        try:
            collection = find_collection(request.user, request.POST.get("collection", ""))
            trial = actions.start_trial(
                collection, choose_model(), actions.Plan(**form.cleaned_data), request.user
            )
            return redirect("lessons:trial", trial.pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return sandbox(request, form)


@requires(Permission.VIEW)
def one_trial(request: SignedIn, pk: int) -> HttpResponse:
    trial = get_object_or_404(trials_of(request.user), pk=pk)
    findings = findings_of(trial.report) if trial.report else []
    context = {
        "trial": trial,
        "controls": actions.TrialControls(trial, request.user),
        "findings": findings,
        "settings": SETTINGS.values(),
        # Exchanges and lessons quote the values of the objects that were taught.
        "quotes_withheld": Object.objects.filter(withheld=True, pk__in=trial.job.params["taught"]).exists(),
    }
    return render(request, "learning/lessons/trial.html", context)


@requires(Permission.PROPOSE)
@require_POST
def stop_trial(request: SignedIn, pk: int) -> HttpResponse:
    actions.TrialControls(get_object_or_404(trials_of(request.user), pk=pk), request.user).cancel()
    return redirect("lessons:trial", pk)
