from collections.abc import Iterable
from functools import cache

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from curatorium.catalog.fields import FIELDS, FieldKind, fields_of
from curatorium.catalog.models import Claim, Object, ObjectImage
from curatorium.catalog.queries import hidden_from, objects_of, open_to
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.paging import Page, page_of
from curatorium.core.translation import Message, joined
from curatorium.inference.evidence import Evidence
from curatorium.inference.proposals.models import TASKS_WITHOUT_MODEL, VQA, Proposal, Run
from curatorium.terms.text import storable

Reasons = dict[str, list[str]]


def proposable(objects: QuerySet[Object]) -> QuerySet[Object]:
    return objects.filter(withheld=False, cover__isnull=False)


def covered(objects: QuerySet[Object], evidence: str) -> QuerySet[Object]:
    """Those that a run with this evidence can propose for."""
    return proposable(objects) if evidence == Run.Evidence.IMAGE else objects.filter(withheld=False)


def fields_wanted(run: Run, object_ids: Iterable[int]) -> list[tuple[int, str]]:
    """Objects with fields. Anything can be titled otherwise, so a title is left alone unless asked for."""
    ids, titled = sorted(object_ids), set()
    if run.evidence == Run.Evidence.ALL and "fields" not in run.selection:
        titles = Claim.objects.filter(object__in=ids, field__in=fields_of(FieldKind.TEXT), current=True)
        titled = set(titles.values_list("object", "field"))
    return [(pk, field) for pk in ids for field in run.prompts if (pk, field) not in titled]


@cache  # building a subquery takes as long as running it
def image_replaced(through: str = "") -> Q:
    """For proposals and questions: the image that the model saw is no longer one of its object's.

    `through` leads to them from another model, as "proposal__" does from a verdict.
    """
    shown = ObjectImage.objects.filter(object=OuterRef(f"{through}object"), image=OuterRef(f"{through}image"))
    return Q(~Exists(shown), **{f"{through}image__isnull": False})


def answered(proposals: QuerySet[Proposal]) -> QuerySet[Proposal]:
    """Those that need not be asked again. Earlier releases stored a server's empty reply as an abstention."""
    served = Run.objects.filter(engine__base_url__startswith="http")
    empty = Q(status=Proposal.Status.ABSTAINED, raw_output="", run__in=served)
    return proposals.filter(~image_replaced()).exclude(empty | Q(status=Proposal.Status.FAILED))


def runs_of(user: User | None) -> QuerySet[Run]:
    """Those in which a model proposed catalogue values."""
    return _model_runs(user).exclude(task=VQA)


def answering_runs(user: User | None) -> QuerySet[Run]:
    """Those in which a model answered pairs."""
    return _model_runs(user).filter(task=VQA)


def _model_runs(user: User | None) -> QuerySet[Run]:
    """What an import or a community offers for review is kept as a run too, and is left out."""
    return open_to(
        user,
        Run.objects.filter(deleted=False)
        .exclude(task__in=TASKS_WITHOUT_MODEL)
        .select_related("collection", "job"),
    )


def find_run(user: User | None, number_or_name: str) -> Run:
    runs, name = _model_runs(user), storable(number_or_name)
    found = list(runs.filter(pk=as_id(name) or 0) or runs.filter(name=name).exclude(name=""))
    if len(found) > 1:
        choices = joined(
            (
                Message("%(number)s (in “%(collection)s”)", number=str(run.pk), collection=run.collection)
                for run in found
            ),
            ", ",
        )
        raise Refused(
            Message(
                "Several runs are called “%(name)s”. Give its number: %(choices)s.",
                name=name,
                choices=choices,
            )
        )
    if not found:
        latest = ", ".join(str(run.name or run.pk) for run in runs.order_by("-pk")[:10]) or Message(
            "none yet"
        )
        raise Refused(
            Message("There is no run “%(name)s”. The latest runs are: %(latest)s.", name=name, latest=latest)
        )
    return found[0]


def failures_of(run: Run) -> QuerySet[Proposal]:
    return run.proposals.filter(status=Proposal.Status.FAILED)


def failed_objects(
    user: User, run: Run, after: int | None, size: int
) -> tuple[Page[Object], dict[int, Reasons]]:
    """A page of the objects on which something failed, and for each the fields that every reason covers."""
    objects = objects_of(user).filter(pk__in=failures_of(run).values("object")).defer("raw", "search_text")
    page = page_of(objects, after, size)
    reasons: dict[int, Reasons] = {obj.pk: {} for obj in page.rows}
    for failure in failures_of(run).filter(object__in=page.rows).order_by("pk"):
        reasons[failure.object_id].setdefault(failure.note, []).append(FIELDS[failure.field].label)
    return page, reasons


def status_counts(run: Run, user: User | None = None) -> dict[str, int]:
    counted = dict(
        run.proposals.exclude(object__in=hidden_from(user)).values_list("status").annotate(Count("pk"))
    )
    of_models = Proposal.Status.PROPOSED, Proposal.Status.ABSTAINED, Proposal.Status.FAILED
    return {status.value: counted.get(status, 0) for status in of_models}


def evidence_shown(user: User | None, proposals: Iterable[Proposal]) -> dict[int, list[Evidence]]:
    """By proposal, without what tells of an object that is withheld by now, or closed to the user."""
    items = {one.pk: [Evidence.load(dump) for dump in one.evidence.get("items", ())] for one in proposals}
    named = {item.object for own in items.values() for item in own if item.object}
    shown = {None, *objects_of(user).filter(pk__in=named, withheld=False).values_list("pk", flat=True)}
    return {pk: [item for item in own if item.object in shown] for pk, own in items.items()}
