"""What waits for a person, in all their collections or in one, most pressing first."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import objects_of, open_to
from curatorium.catalog.vqa.models import Status
from curatorium.catalog.vqa.queries import Filter, buckets_open_to, count_pairs
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.jobs.models import Job
from curatorium.core.translation import Message, number
from curatorium.inference.proposals.queries import runs_of
from curatorium.learning.lessons.corrections import catch_up
from curatorium.learning.lessons.queries import lesson_statuses
from curatorium.learning.lessons.style.support import State
from curatorium.review import queues
from curatorium.review.communities.queries import comments_to_answer
from curatorium.review.contentious.queries import objects_waiting
from curatorium.review.queries import items_of, standing_decisions
from curatorium.review.workbench import comments
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.queue import batches_waiting, count_left

_PRESSING: dict[str, str] = {
    "flagged": Message("Flagged for you by a colleague"),
    "disputes": Message("Disagreements about objects"),
    "source": Message("Reviewed values that the source has changed"),
    "second": Message("Objects for a second review"),
    "all": Message("Objects with proposals"),
    "undecided": Message("Objects left partly decided"),
}


@dataclass(frozen=True)
class Step:
    title: str
    button: str
    url: str
    count: str = ""


def waiting_for(user: User, collection: Collection | None = None) -> list[Step]:
    within = {"collection": collection.name} if collection else {}
    steps = [
        Step(
            _assigned(batch.name),
            Message("Check these"),
            _url("workbench:next", batch=batch.pk),
            number(left),
        )
        for batch, left in batches_waiting(user)
        if collection in (None, batch.collection)
    ]
    if Permission.REVIEW in user.may:
        steps += _in_queues(user, collection, within)
        if count := objects_waiting(user, collection, queues.MOST_COUNTED):
            title, url = Message("Objects have contentious terms"), _url("contentious:queue", **within)
            steps.append(Step(title, Message("Review these"), url, queues.size_in_words(count)))
        steps += _for_a_lead(user, collection, within)
    if Permission.ANNOTATE in user.may and (left := count_left(Scope(user, collection, Filter()))):
        title, url = Message("Questions and answers to check"), _url("workbench:next", **within)
        steps.append(Step(title, Message("Start checking"), url, number(left)))
    return steps


def _in_queues(user: User, collection: Collection | None, within: dict[str, str]) -> Iterator[Step]:
    items = items_of(user).filter(collection=collection) if collection else items_of(user)
    titled = {queues.SUGGESTIONS.key: (str(queues.SUGGESTIONS.label), queues.SUGGESTIONS)}
    titled |= {queue.key: (_assigned(queue.label), queue) for queue in queues.assigned_to(user)}
    for key, title in _PRESSING.items():
        titled.setdefault(key, (title, queues.QUEUES[key]))
    shown = []
    for title, queue in titled.values():
        if (first := set(queues.first_in(queue, items, user))) and first not in shown:
            shown.append(first)
            is_usual = queue is queues.EVERYTHING
            url = _url("review:next", **within, **({} if is_usual else {"queue": queue.key}))
            button = Message("Start reviewing") if is_usual else Message("Review these")
            yield Step(title, button, url, queues.size_in_words(len(first)))


def _for_a_lead(user: User, collection: Collection | None, within: dict[str, str]) -> Iterator[Step]:
    buckets = buckets_open_to(user).filter(collection=collection) if collection else buckets_open_to(user)
    if disputed := count_pairs(buckets.filter(status=Status.DISPUTED), user):
        url = _url("workbench:next", **within, status=Status.DISPUTED)
        yield Step(Message("Disagreements about pairs"), Message("Settle these"), url, number(disputed))
    if collection:
        return
    if left := comments.shown_to(user).exclude(user=user).count():
        title = Message("Comments on pairs")
        yield Step(title, Message("Read them"), reverse("workbench:comments"), number(left))
    if left := comments_to_answer(user).count():
        title = Message("Comments from communities")
        yield Step(title, Message("Read them"), reverse("communities:list"), number(left))
    catch_up()
    if suggested := sum(one.state is State.SUGGESTED for one in lesson_statuses(user)):
        title = Message("Suggested lessons")
        yield Step(title, Message("Approve or retire"), reverse("lessons:list"), number(suggested))


def worth_doing(user: User, collection: Collection | None = None) -> Iterator[Step]:
    """What would come next, once nothing waits."""
    of_it, within = ({"collection": collection}, {"collection": collection.name}) if collection else ({}, {})
    runs = runs_of(user).filter(**of_it)
    can_propose = Permission.PROPOSE in user.may and not runs.filter(job__state=Job.State.RUNNING).exists()
    if can_propose and objects_of(user).filter(withheld=False, **of_it).exists():
        yield Step(
            Message("Fill gaps, and find errors"), Message("Ask for proposals"), _url("runs", **within)
        )
    if Permission.EXPORT in user.may and has_decisions(user, collection):
        title = Message("Take reviewed values to your own system, or train a model")
        yield Step(title, Message("Export"), _url("datasets:exports", **within))
    if latest := runs.order_by("pk").last():
        url = reverse("scoring:run", args=[latest.pk]) if collection else reverse("scoring:latest")
        yield Step(Message("See where the proposals fail"), Message("Open the scores"), url)
    yield Step(Message("Explore the objects"), Message("Browse"), _url("browse", **within))
    if not collection and Permission.ADMINISTER in user.may and not User.objects.exclude(pk=user.pk).exists():
        yield Step(Message("Share the work"), Message("Invite a colleague"), reverse("people"))


def has_decisions(user: User, collection: Collection | None = None) -> bool:
    decisions = open_to(user, standing_decisions(), "object__collection")
    return (decisions.filter(object__collection=collection) if collection else decisions).exists()


def _assigned(name: str) -> str:
    return Message("Assigned to you: %(name)s", name=name)


def _url(route: str, **query: str | int) -> str:
    return reverse(route, query=query)
