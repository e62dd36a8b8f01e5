"""Which objects a tuned model has learnt from, for scoring and for withholding."""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet, Sum

from curatorium.catalog.models import Object
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.storage import fetched
from curatorium.core.translation import Message
from curatorium.datasets.models import Snapshot
from curatorium.datasets.rows import Row
from curatorium.datasets.snapshots.queries import stored_rows
from curatorium.datasets.withheld import held_among, withheld_objects
from curatorium.evaluation.scoring.exposure import TEACHERS
from curatorium.evaluation.training.examples import is_wanted
from curatorium.evaluation.training.models import Training
from curatorium.evaluation.training.plans import Plan
from curatorium.terms.text import storable


def taught(model: str, objects: Iterable[Object]) -> Iterator[Object]:
    """By its own training, or by that of its base, which may have been tuned here too."""
    # By the folder's last parts, which stay the same when a home is restored elsewhere.
    for training in Training.objects.only("engine").order_by("-pk"):
        if model.endswith("/".join(training.model_folder.parts[-3:])):
            yield from held_among(list(objects), training.held_path)
            model = training.engine.get("model", "")


def check_usable(model: str) -> None:
    """It names no object, since whoever asked may not be allowed to see them."""
    if "/tuned-" in model and next(taught(model.rstrip("/"), withheld_objects()), None):
        raise Refused(
            Message(
                "This model learned from an object that has since been withheld, and could repeat what "
                "it learned. Choose another model, train again, or release the object."
            )
        )


TEACHERS.append(taught)


def trainings() -> QuerySet[Training]:
    return Training.objects.select_related("job__started_by", "snapshot", "result")


def find_training(name: str) -> Training:
    """By its name, or else its number."""
    name = storable(name.strip())
    found = trainings().filter(name=name).first()
    if not found and name.isdecimal() and len(name) < 18:
        found = trainings().filter(pk=int(name)).first()
    if not found:
        raise Refused(f"There is no training called “{name}”.")
    return found


def withheld_since(training: Training) -> list[Object]:
    """The objects that the model was given to learn from, and that have been withheld since."""
    return held_among(withheld_objects(), training.held_path) if fetched(training.held_path).exists() else []


def left_out(training: Training) -> int:
    """How many times an answer was passed over, in all epochs together."""
    return training.steps.aggregate(count=Sum("left_out"))["count"] or 0


def scored_snapshots(training: Training) -> list[Snapshot]:
    return [training.snapshot, *training.benchmarks.order_by("pk")]


def rows_to_score(training: Training, snapshot: Snapshot) -> Iterator[tuple[int, Row]]:
    """Test rows with their positions. Another snapshot is scored in every field, taught or not."""
    plan = training.plan if snapshot == training.snapshot else Plan()
    tests = enumerate(stored_rows(snapshot, "test"))
    for some in batches(((at, row) for at, row in tests if row.references and is_wanted(row, plan)), 500):
        objects = [Object(collection_id=row.collection_id, external_id=row.external_id) for _, row in some]
        # Finding a duplicate of its image can move an object to another split between two snapshots.
        taught = {(obj.collection_id, obj.external_id) for obj in held_among(objects, training.held_path)}
        yield from ((at, row) for at, row in some if (row.collection_id, row.external_id) not in taught)
