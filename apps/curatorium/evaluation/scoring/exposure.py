"""Warnings that a model has met the objects on which it is scored."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from django.utils.module_loading import autodiscover_modules

from curatorium.catalog.models import Claim, Object
from curatorium.catalog.splits import TEST_FROM
from curatorium.core.batches import batches
from curatorium.core.translation import Message
from curatorium.evaluation.scoring.run_marks import RunMarks
from curatorium.imports.culturalground import PAIR_IMPORT
from curatorium.imports.models import Import
from curatorium.inference.proposals.models import PANGEA, VQA, Run

# Given a model's folder and some objects, those that it was taught. An app that trains models adds one,
# in a module called `taught`, since this app lies beneath it.
Teacher = Callable[[str, Iterable[Object]], Iterable[Object]]
TEACHERS: list[Teacher] = []


def trained_on(engine: Mapping[str, Any], object_ids: Iterable[int]) -> list[str]:
    """One that shows the same photograph as a taught object counts too, in whatever collection."""
    autodiscover_modules("taught")
    ids, taught = sorted(set(object_ids)), 0
    for batch in batches(ids, 2000):
        objects = Object.objects.filter(pk__in=batch)
        alike = Object.objects.filter(split_group__in=objects.values("split_group"))
        alike = alike.only("collection_id", "external_id", "split_group")  # read only if the model was tuned
        met = {obj.split_group for teacher in TEACHERS for obj in teacher(engine.get("model", ""), alike)}
        taught += objects.filter(split_group__in=met).count()
    if not taught:
        return []
    return [
        Message(
            "The model was trained on %(taught)s of these %(total)s objects, or on copies of their "
            "photographs. Score it on a snapshot's test split to learn how it does on objects it "
            "has not seen.",
            taught=taught,
            total=len(ids),
        )
    ]


def warnings_of(run: Run, marking: RunMarks) -> Iterator[str]:
    scored = set(marking.scored)
    yield from trained_on(run.engine, scored)
    if run.name:
        yield Message(
            "Another system made this run. Nothing is known of what it was trained on, or could look up."
        )
    is_pangea = PANGEA.rpartition("/")[2].lower() in run.model_name.lower()
    published = Import.objects.filter(collection=run.collection_id, job__kind=PAIR_IMPORT)
    if run.task == VQA and is_pangea and published.exists():
        yield Message(
            "CulturalPangea was trained on CulturalGround, so it has seen any pairs imported from there."
        )
    if run.memory and (recallable := _recallable(run, scored, marking.precedents)):
        yield (
            Message(
                "Memory was on, and could recall %(recallable)s of these %(total)s objects: never an "
                "object for itself, but each for the others. A snapshot's test split is kept out of "
                "memory.",
                recallable=recallable,
                total=len(scored),
            )
        )


def _recallable(run: Run, scored: set[int], precedents: set[int]) -> int:
    """Those outside the test split, and any that have joined it since they were recalled."""
    found: set[int] = set()
    for batch in batches(precedents, 2000):
        found.update(Claim.objects.filter(pk__in=batch).values_list("object", flat=True))
    if run.memory_from_id in (None, run.collection_id):
        found.update(run.collection.holdings.filter(split_group__lt=TEST_FROM).values_list("pk", flat=True))
    return len(found & scored)
