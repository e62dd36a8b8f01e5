from django import template
from django.template.loader import render_to_string

from curatorium.catalog.models import Object
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.jobs.queries import workers_on
from curatorium.inference.proposals.models import Question, Run, Usage
from curatorium.inference.proposals.queries import image_replaced
from curatorium.inference.proposals.spending import usage_of

QUESTIONS_SHOWN = 10
register = template.Library()


@register.filter
def latest_questions(obj: Object) -> list[Question]:
    questions = obj.questions.filter(~image_replaced()).select_related("job__started_by")
    return list(questions.order_by("-pk")[:QUESTIONS_SHOWN])


@register.filter
def model_tag(run: object) -> str:
    """The model's name and its mark as a stand-in, to be placed in a sentence."""
    return render_to_string("inference/proposals/model.html", {"run": run})


@register.filter
def usages(run: Run) -> list[Usage]:
    return list(usage_of(run))


@register.filter
def stage(job: Job) -> str:
    """What a person who waits for a short job is told: unattended, waiting or working; else its state."""
    if not job.is_running:
        return job.state
    if not workers_on(Queue.MODELS).exists():
        return "unattended"
    return "working" if job.paced_from else "waiting"
