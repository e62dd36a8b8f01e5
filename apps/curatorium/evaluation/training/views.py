from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.paging import page_of
from curatorium.core.translation import Message
from curatorium.evaluation.training.actions import TrainingControls
from curatorium.evaluation.training.comparison import comparisons
from curatorium.evaluation.training.curve import curve_of
from curatorium.evaluation.training.forms import TrainingForm
from curatorium.evaluation.training.queries import left_out, trainings, withheld_since
from curatorium.evaluation.training.reports import terms_of


@requires(Permission.ADMINISTER)
def all_trainings(request: SignedIn) -> HttpResponse:
    given = request.POST if request.method == "POST" else None
    form = TrainingForm(request.user, given, initial={"snapshot": as_id(request.GET.get("snapshot"))})
    if form.is_valid():
        try:
            return redirect("training:training", form.start().pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    page = page_of(trainings().defer("scores"), as_id(request.GET.get("after")), 20, newest_first=True)
    return render(
        request,
        "evaluation/training/list.html",
        {"form": form, "page": page},
        status=400 if form.is_bound else 200,
    )


@requires(Permission.ADMINISTER)
def one_training(request: SignedIn, pk: int) -> HttpResponse:
    training = get_object_or_404(trainings(), pk=pk)
    context = {
        "training": training,
        "controls": TrainingControls(training, request.user),
        "terms": terms_of(training.plan),
        "curve": curve_of(training),
        "comparisons": comparisons(training),
        "withheld": withheld_since(training),
        "left_out": left_out(training),
    }
    return render(request, "evaluation/training/training.html", context)


@requires(Permission.ADMINISTER)
@require_POST
def change(request: SignedIn, pk: int) -> HttpResponse:
    training = get_object_or_404(trainings(), pk=pk)
    try:
        TrainingControls(training, request.user).apply(request.POST.get("change", ""))
    except Refused as refusal:
        messages.error(request, str(refusal))
    if training.pk is None:
        messages.success(
            request, Message("“%(training)s” and its files have been deleted.", training=training)
        )
        return redirect("training:list")
    return redirect("training:training", pk)
