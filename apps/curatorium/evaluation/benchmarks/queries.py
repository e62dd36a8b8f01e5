from collections.abc import Mapping

from django.db.models import QuerySet

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import collections_of, open_to
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.evaluation.benchmarks.models import Answer, BenchmarkRun, Intake, Question
from curatorium.terms.text import storable

FILTERS = ("setting", "country", "language", "kind", "outcome", "said")


def benchmark_runs(user: User | None) -> QuerySet[BenchmarkRun]:
    return open_to(user, BenchmarkRun.objects.select_related("collection", "job", "scoring"))


def find_benchmark_run(user: User | None, number: str) -> BenchmarkRun:
    runs = benchmark_runs(user)
    if found := runs.filter(pk=as_id(number) or 0).first():
        return found
    latest = ", ".join(map(str, runs.order_by("-pk").values_list("pk", flat=True)[:10])) or "none yet"
    raise Refused(f"There is no benchmark run “{storable(number)}”. The latest are: {latest}.")


def intakes_of(user: User | None) -> QuerySet[Intake]:
    return open_to(
        user,
        Intake.objects.select_related("record__collection", "record__job", "record__source"),
        "record__collection",
    )


def with_questions(user: User | None) -> QuerySet[Collection]:
    return collections_of(user).filter(pk__in=Question.objects.values("collection"))


def answers_in(run: BenchmarkRun, wanted: Mapping[str, str]) -> QuerySet[Answer]:
    chosen = {name: storable(wanted[name]) for name in FILTERS if wanted.get(name)}
    answers = run.answers.filter(**chosen, object__withheld=False).select_related("object")
    return answers.defer("object__raw", "object__search_text")
