"""The panel on an object's page in which people ask about it."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from curatorium.catalog.queries import objects_of, open_to
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.inference.proposals.asking import ask_about
from curatorium.inference.proposals.models import Question
from curatorium.inference.proposals.templatetags.asking import stage


@requires(Permission.ANNOTATE)
@require_POST
def ask(request: SignedIn, pk: int) -> HttpResponse:
    obj, typed = get_object_or_404(objects_of(request.user), pk=pk), request.POST.get("question", "")
    if not request.headers.get("HX-Request"):
        ask_about(obj, typed, request.user)
        return redirect("object", pk)
    context = {"object": obj, "asking": True}
    try:
        ask_about(obj, typed, request.user)
    except Refused as refusal:
        context |= {"refusal": str(refusal), "typed": typed}
    return render(request, "inference/proposals/ask_panel.html", context)


@requires(Permission.VIEW)
def one_question(request: SignedIn, pk: int) -> HttpResponse:
    questions = open_to(request.user, Question.objects.filter(object__withheld=False), "object__collection")
    question = get_object_or_404(questions.select_related("job__started_by"), pk=pk)
    if request.GET.get("was") == stage(question.job):
        return HttpResponse(status=204)  # so that a screen reader is not told the same thing every second
    return render(request, "inference/proposals/question.html", {"question": question})
